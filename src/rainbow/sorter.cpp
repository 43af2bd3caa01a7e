// Samples give the bounds of buckets that fit the memory. One pass counts each bucket, a second deals the chains to
// their buckets' places in the new file, and a third sorts each bucket there.
#include "rainbow/sorter.h"

#include <fcntl.h>

#include <numeric>
#include <utility>

#include "base/in_parallel.h"

namespace quern::rainbow {
namespace {

using SortKey = __uint128_t;

constexpr auto sort_key = [](const Chain& chain) { return SortKey(chain.end) << 64 | chain.start; };

// Ends are spread evenly, so their top bits nearly sort them.
void sort_in_memory(std::vector<Chain>& chains, std::vector<Chain>& binned) {
  if (chains.empty()) return;
  const auto [low, high] = std::ranges::minmax(chains, {}, &Chain::end);
  const u64 lowest = low.end, span = high.end - low.end;
  const int shift = std::max(0, int(std::bit_width(span)) - int(std::bit_width(chains.size() / 4 + 1)));
  std::vector<u32> next((span >> shift) + 1);
  for (const Chain& chain : chains) ++next[(chain.end - lowest) >> shift];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0u);
  binned.resize(chains.size());
  for (const Chain& chain : chains) binned[next[(chain.end - lowest) >> shift]++] = chain;
  for (size_t bin = 0, begin = 0; bin < next.size(); begin = next[bin++])
    std::ranges::sort(std::span(binned).subspan(begin, next[bin] - begin), {}, sort_key);
  chains.swap(binned);
}

class Sorter {
 public:
  Sorter(u64 count, const ReadChains& read, const File& out, const SortOptions& options)
      : count_(count),
        read_(read),
        out_(out),
        options_(options),
        memory_(std::max<u64>(options.memory, 1 << 16)),
        bucket_chains_(std::min(std::max<u64>(count / 1024, 1 << 19), memory_ / 64)) {}

  // How many chains were kept.
  std::optional<u64> run() {
    choose_bounds();
    std::vector<u64> firsts(bounds_.size() + 2);
    if (!for_each_chain([&](const Chain&, size_t bucket) { ++firsts[bucket + 1]; })) return std::nullopt;
    if (std::ranges::max(firsts) > std::max<u64>(4 * bucket_chains_, 1 << 20))
      throw Error("a great many of the chains are copies of one, so the table is damaged; copy or make it again");
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    return deal(firsts) ? sort_buckets(firsts) : std::nullopt;
  }

 private:
  void choose_bounds() {
    constexpr size_t runs_a_bucket = 4, run = 32;
    const u64 buckets = divide_up(count_, bucket_chains_), runs = runs_a_bucket * buckets;
    if (buckets == 1) return;
    std::vector<Chain> samples(runs * run);
    for (u64 k = 0; k < runs; ++k) read_(count_ / runs * k, std::span(samples).subspan(k * run, run));
    std::ranges::sort(samples, {}, sort_key);
    for (u64 bucket = 1; bucket < buckets; ++bucket) bounds_.push_back(sort_key(samples[bucket * runs_a_bucket * run]));
  }

  // A binary search whose branches do not depend on the key.
  size_t bucket_of(SortKey key) const {
    size_t first = 0;
    for (size_t count = bounds_.size() + 1; count > 1; count -= count / 2)
      first += count / 2 * size_t(bounds_[first + count / 2 - 1] <= key);
    return first;
  }

  template <class Visit>
  bool for_each_chain(Visit visit) const {
    std::vector<Chain> chains;
    for (u64 first = 0; first < count_; first += chains.size()) {
      if (options_.is_stopped()) return false;
      chains.resize(std::min<u64>(count_ - first, 1 << 16));
      read_(first, chains);
      for (const Chain& chain : chains) visit(chain, bucket_of(sort_key(chain)));
    }
    return true;
  }

  void write(u64& place, std::span<const Chain> chains) const {
    out_.write_at(place * sizeof(Chain), std::as_bytes(chains));
    place += chains.size();
  }

  bool deal(std::vector<u64> places) const {
    std::vector<std::vector<Chain>> waiting(bounds_.size() + 1);
    const size_t maximum = std::clamp<u64>(memory_ / 2 / sizeof(Chain) / waiting.size(), 16, 1 << 14);
    for (std::vector<Chain>& chains : waiting) chains.reserve(maximum);
    const bool is_whole = for_each_chain([&](const Chain& chain, size_t bucket) {
      waiting[bucket].push_back(chain);
      if (waiting[bucket].size() < maximum) return;
      write(places[bucket], waiting[bucket]);
      waiting[bucket].clear();
    });
    for (size_t bucket = 0; is_whole && bucket < waiting.size(); ++bucket) write(places[bucket], waiting[bucket]);
    return is_whole;
  }

  // What is kept never outruns what has been read, so it can go back into the same file.
  std::optional<u64> sort_buckets(const std::vector<u64>& firsts) const {
    const size_t buckets = firsts.size() - 1, at_once = std::min(memory_ / 64 / bucket_chains_, host_threads());
    // Kept from bucket to bucket, since fresh pages cost as much as the sorting.
    std::vector<std::vector<Chain>> sorted(at_once), spare(at_once);
    for (size_t k = 0; k < std::min(at_once, buckets); ++k)
      for (auto* chains : {&sorted[k], &spare[k]}) chains->reserve(std::min(count_, 3 * bucket_chains_ / 2));
    u64 kept = 0;
    std::optional<u64> last_end;
    const auto is_repeat = [&](const Chain& chain) { return std::exchange(last_end, chain.end) == chain.end; };
    for (size_t first = 0; first < buckets; first += at_once) {
      if (options_.is_stopped()) return std::nullopt;
      sorted.resize(std::min(at_once, buckets - first));
      in_parallel(sorted.size(), [&](size_t k) {
        sorted[k].resize(firsts[first + k + 1] - firsts[first + k]);
        out_.read_at(firsts[first + k] * sizeof(Chain), std::as_writable_bytes(std::span(sorted[k])));
        sort_in_memory(sorted[k], spare[k]);
      });
      for (std::vector<Chain>& chains : sorted) {
        size_t count = 0;
        for (const Chain& chain : chains)
          if (!options_.perfect || !is_repeat(chain)) chains[count++] = chain;
        write(kept, std::span(chains).first(count));
      }
    }
    return kept;
  }

  u64 count_;
  const ReadChains& read_;
  const File& out_;
  const SortOptions& options_;
  u64 memory_, bucket_chains_;
  std::vector<SortKey> bounds_;  // the lowest key of each bucket but the first
};

}  // namespace

std::optional<SortedTable> write_sorted(TableSpec spec, const ReadChains& read, const Path& folder,
                                        const SortOptions& options, const std::optional<Path>& original) {
  namespace fs = std::filesystem;
  const Path pending = folder / (spec.file_name() + ".sorting"), disk = fs::absolute(pending).parent_path();
  const std::unique_ptr<File> locked = open_locked(pending);
  if (!locked) throw Error("another process is writing {}; wait for it", name_of(pending));
  std::error_code error;
  try {
    const File& out = *locked;
    out.resize(0);
    require_disk_space(disk, spec.chains * sizeof(Chain), "sorting");
    if (const std::optional<u64> kept = Sorter(spec.chains, read, out, options).run()) {
      const bool is_in_place = original && spec.chains == *kept;
      spec.chains = *kept;
      out.resize(*kept * sizeof(Chain));
      out.sync();
      const Path path = is_in_place ? *original : folder / spec.file_name();
      if (const fs::file_status old = fs::status(path, error); fs::exists(old)) {
        if (!options.replaces && !is_in_place)
          throw Error("{} exists; move it away, or replace it with --fresh", name_of(path));
        fs::permissions(pending, old.permissions(), error);
      }
      fs::rename(pending, path, error);
      if (error) throw Error("cannot write {}: {}", name_of(path), error.message());
      File(disk, O_RDONLY).sync();
      return SortedTable{path, spec};
    }
  } catch (...) {
    fs::remove(pending, error);
    throw;
  }
  fs::remove(pending, error);
  return std::nullopt;
}

std::optional<SortedTable> sort_table(const TableFile& table, const SortOptions& options) {
  const Path path = std::filesystem::is_symlink(table.path()) ? std::filesystem::canonical(table.path()) : table.path();
  const TableFile::Reader reader(table);
  return write_sorted(table.spec(), std::bind_front(&TableFile::Reader::read, &reader), path.parent_path(), options,
                      table.is_compact() ? std::nullopt : std::optional(path));
}

}  // namespace quern::rainbow
