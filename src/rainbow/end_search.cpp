// Each read of a sorted table is aimed, by interpolation, at the middle one of the ends that are wanted. It parts both
// the records and the ends, so later reads aim better, and most ends take one. An unsorted table is read whole.
#include "rainbow/end_search.h"

#include <numeric>

#include "base/in_parallel.h"

namespace quern::rainbow {

// One thread's work, all in one table.
struct EndSearch::Share {
  std::vector<Range> ranges;
  std::vector<Match> matches{};
  std::optional<TableFile::Reader> reader{};
  std::vector<Chain> block{};
};

EndSearch::EndSearch(TableFiles tables, std::span<const u64> ends) : tables_(std::move(tables)) {
  const u64 highest = std::ranges::max(ends);
  shift_ = std::max(0, int(std::bit_width(highest)) - int(std::bit_width(4 * ends.size())));
  directory_.resize((highest >> shift_) + 2);
  for (const u64 end : ends) ++directory_[end >> shift_];
  std::partial_sum(directory_.begin(), directory_.end(), directory_.begin());
  wanted_.resize(ends.size());
  for (u32 number = 0; const u64 end : ends) wanted_[--directory_[end >> shift_]] = {end, number++};
  for (size_t slot = 0; slot + 1 < directory_.size(); ++slot)
    if (directory_[slot + 1] - directory_[slot] > 1)
      std::ranges::sort(&wanted_[directory_[slot]], wanted_.data() + directory_[slot + 1], {}, &Wanted::end);
  for (const auto& table : tables_)
    ranges_.push_back({table.get(), 0, table->spec().chains, 0, table->spec().keyspace->size() - 1, wanted_});
}

std::span<const EndSearch::Wanted> EndSearch::with_end(u64 end) const {
  const u64 slot = end >> shift_;
  if (slot >= directory_.size() - 1 || directory_[slot] == directory_[slot + 1]) return {};
  const auto near = std::span(wanted_).subspan(directory_[slot], directory_[slot + 1] - directory_[slot]);
  return {std::ranges::lower_bound(near, end, {}, &Wanted::end), std::ranges::upper_bound(near, end, {}, &Wanted::end)};
}

void EndSearch::read_block(Share& share, std::atomic<std::ptrdiff_t>& room) const {
  const Range range = share.ranges.back();
  share.ranges.pop_back();
  const TableFile& table = *range.table;
  const bool is_sorted = table.seems_sorted();
  const u64 records = range.end - range.begin;
  const u64 count = std::min<u64>(records, !is_sorted || records <= 256 * range.wanted.size() ? 16384 : 256);
  // A long run of equal ends misleads the aim, so after some misses the range is halved.
  const u64 middle = range.wanted[range.wanted.size() / 2].end;
  const double aim =
      !is_sorted || range.misses > 3 ? 0.5 : double(middle - range.lowest) / (double(range.highest - range.lowest) + 1);
  const u64 first =
      range.begin + std::min(std::max(u64(aim * double(records)), count / 2) - count / 2, records - count);

  std::vector<Chain>& block = share.block;
  block.resize(count);
  if (!share.reader) share.reader.emplace(table);
  share.reader->read(first, block);
  if (is_sorted && (block[0].end < range.lowest || block.back().end > range.highest ||
                    !std::ranges::is_sorted(block, {}, &Chain::end)))
    throw Error("{} is out of order or damaged near chain {}; see `quern table check` and `quern table sort`",
                name_of(table.path()), first);

  size_t seen = 0;
  for (bool has_room = true; seen < count && has_room; ++seen) {
    const std::span<const Wanted> found = with_end(block[seen].end);
    if (found.empty() || block[seen].start >= table.spec().keyspace->size()) continue;
    for (const Wanted& wanted : found) share.matches.push_back({block[seen].start, wanted.number});
    has_room = (room -= std::ssize(found)) > 0;
  }

  const auto add = [&](u64 begin, u64 end, u64 lowest, u64 highest) {
    std::span<const Wanted> wanted = range.wanted;
    if (is_sorted)
      wanted = {std::ranges::lower_bound(wanted, lowest, {}, &Wanted::end),
                std::ranges::upper_bound(wanted, highest, {}, &Wanted::end)};
    if (begin != end && !wanted.empty())
      share.ranges.push_back(
          {&table, begin, end, lowest, highest, wanted, wanted.size() == range.wanted.size() ? range.misses + 1 : 0});
  };
  add(first + seen, range.end, block[seen - 1].end, range.highest);
  add(range.begin, first, range.lowest, block[0].end);
}

std::vector<EndSearch::Match> EndSearch::next(size_t enough) {
  std::vector<Match> matches;
  std::atomic<std::ptrdiff_t> room = std::ptrdiff_t(enough);
  while (!is_over() && room > 0) {
    // Until there is work for all threads, each range is only parted.
    const bool is_enough = ranges_.size() >= 4 * host_threads();
    std::vector<Share> shares(ranges_.size());
    const auto work = [&](size_t k) {
      Share& share = shares[k];
      share.ranges = {ranges_[k]};
      for (bool goes_on = true; goes_on && room > 0 && !share.ranges.empty(); goes_on = is_enough)
        read_block(share, room);
      share.reader.reset();
      share.block = std::vector<Chain>();
    };
    if (is_enough) in_parallel(shares.size(), work);
    for (size_t k = 0; !is_enough && k < shares.size(); ++k) work(k);
    ranges_.clear();
    for (const Share& share : shares) {
      ranges_.insert(ranges_.end(), share.ranges.begin(), share.ranges.end());
      matches.insert(matches.end(), share.matches.begin(), share.matches.end());
    }
  }
  return matches;
}

}  // namespace quern::rainbow
