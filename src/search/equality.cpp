#include "search/equality.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

#include "base/huge_pages.h"
#include "base/in_parallel.h"
#include "ir/passes.h"
#include "search/shape.h"

namespace quern::search {
namespace {

class EqualTo final : public Goal {
 public:
  EqualTo(const hash::Hash& hash, Bytes digest) : hash_(hash), digest_(std::move(digest)) {}

  std::string kernel_key() const override { return "one target"; }

  void record(ir::Program& program, const hash::Digest& digest) const override {
    std::vector<ir::Value> halves;
    while (4 * halves.size() < hash_.digest_bytes) halves.push_back(input(program.graph, halves.size()));
    std::vector<ir::Id> values, targets;
    for (const ir::Value word : digest.words) values.push_back(word.id());
    for (const ir::Value word : hash_.from_halves(halves).words) targets.push_back(word.id());
    program = score_equality(std::move(program), values, targets);
  }

  void aim(device::Launch& launch) const override {
    launch.inputs = hash_.to_halves(digest_);
    launch.bound = 1;
  }

  std::shared_ptr<const Goal> met_by(const Bytes& digest, std::mt19937_64&) const override {
    return equal_to(hash_, digest);
  }

 private:
  const hash::Hash& hash_;
  Bytes digest_;
};

// A digest's halves, those that a kernel has soonest first.
Words earliest_halves(const hash::Hash& hash) {
  if (hash.digest_bytes <= 8) return hash.digest_bytes <= 4 ? Words{0} : Words{0, 1};  // both are needed anyway
  static std::mutex mutex;
  static std::map<const hash::Hash*, Words> known;
  const std::lock_guard lock(mutex);
  Words& order = known[&hash];
  if (!order.empty()) return order;
  ir::Graph graph;
  const std::vector<ir::Value> halves = hash.digest(hash::SymbolicBytes({row_index(graph)}, 4)).halves();
  order.resize(halves.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](u32 half) { return graph.depth(halves[half].id()); });
  return order;
}

constexpr size_t batch_size = 64;

// Calls `work` with the first number and the size of each batch below `count`, on several threads if there are many.
template <class Work>
void in_batches(size_t count, const Work& work) {
  in_shares(divide_up(count, batch_size), 1024,
            [&](size_t k) { work(k * batch_size, std::min(batch_size, count - k * batch_size)); });
}

// Three sums are made of some 64 bits of a digest. Two bits of one word of a Bloom filter stop all but one false
// positive in 200. The others look for the third sum in two slots of a cuckoo table. Those that were stopped look in
// slot 0 instead, which is in every cache, so the kernel needs no branch and only one load goes far.
class OneOf final : public Goal {
 public:
  OneOf(const hash::Hash& hash, size_t count, const DigestAt& digest_at, std::string_view mask) : hash_(hash) {
    while (4 * mask_.size() < hash.digest_bytes) mask_.push_back(half_of(mask, mask_.size()));
    Words order = earliest_halves(hash);
    std::ranges::stable_sort(order, std::greater(), [&](u32 half) { return std::popcount(mask_[half]); });
    int bits = 0;
    for (const u32 half : order) {
      if (!used_.empty() && (bits >= 64 || mask_[half] == 0)) break;
      used_.push_back(half);
      bits += std::popcount(mask_[half]);
      is_partial_ |= mask_[half] != ~0u;
    }
    std::mt19937 random(count);
    for (size_t slots = 5 * count / 2 + 16; !try_to_build(count, digest_at, slots, random);) slots += slots / 8;
  }

  std::string kernel_key() const override {
    return fmt::format("targets in {}{}", fmt::join(used_, " "), is_partial_ ? ", masked" : "");
  }

  void record(ir::Program& program, const hash::Digest& digest) const override {
    size_t inputs = 0;
    const auto next_input = [&] { return input(program.graph, inputs++); };
    const ir::Value slots = next_input(), filter_words = next_input();
    const auto half_at = [halves = digest.halves()](u32 half) { return halves[half]; };
    const auto [first, second, print] = sums_of(half_at, slots.like(0), next_input);
    const ir::Value filter = load(table::goal, slots + mul_high(first, filter_words));
    const ir::Value passes = (filter >> first) & (filter >> (second >> 27)) & 1, reach = passes * slots;
    const auto holds_it = [&, wanted = print](ir::Value sum) {
      return equal(load(table::goal, mul_high(sum, reach)), wanted);
    };
    program.score = (((holds_it(first) | holds_it(second)) & passes) ^ 1).id();
  }

  void aim(device::Launch& launch) const override {
    launch.inputs = inputs_;
    launch.tables[table::goal] = table_;
    launch.bound = 1;
  }

  std::shared_ptr<const Goal> met_by(const Bytes& digest, std::mt19937_64&) const override {
    return one_of(
        hash_, 1, [&](size_t) { return std::string_view(digest); }, hash_.to_bytes(mask_));
  }

 private:
  u32 half_of(std::string_view bytes, size_t half) const {
    const size_t end = std::min(bytes.size(), hash_.digest_bytes);
    u32 word = 0;
    if (4 * half + 4 <= end)
      std::memcpy(&word, &bytes[4 * half], 4);
    else if (4 * half < end)
      std::memcpy(&word, &bytes[4 * half], end % 4);
    return hash_.byte_order == std::endian::big ? __builtin_bswap32(word) : word;
  }

  // Each half that is used has four inputs: its mask, and its factor in each sum.
  template <class W, class HalfAt, class NextInput>
  std::array<W, 3> sums_of(const HalfAt& half_at, W zero, NextInput next_input) const {
    std::array<W, 3> sums = {zero, zero, zero};
    for (size_t i = 0; i < used_.size(); ++i) {
      W key = half_at(used_[i]);
      const W mask = next_input();
      if (is_partial_) {  // products lose the top bits of a sum, so a few bits there must be spread
        key = ir::rotl(key & mask, int(11 * i));
        key = key ^ key >> 15;
      }
      for (W& sum : sums) sum = sum + key * next_input();
    }
    return sums;
  }

  struct Entry {
    u32 slot, other_slot, print, filter_word, filter_bits;

    bool operator==(const Entry&) const = default;
  };

  Entry entry_of(std::string_view digest) const {
    const auto [first, second, print] =
        sums_of([&](u32 half) { return half_of(digest, half); }, 0u, [at = &inputs_[2]]() mutable { return *at++; });
    const auto scaled = [](u64 sum, u32 size) { return u32(sum * size >> 32); };
    const u32 slots = inputs_[0];
    return {scaled(first, slots), scaled(second, slots), print, slots + scaled(first, inputs_[1]),
            1u << first % 32 | 1u << (second >> 27)};
  }

  // Several threads may do this at once. For now, a slot holds a digest's number plus one.
  bool try_to_place(u32 number, Entry entry, const DigestAt& digest_at) {
    const auto word = [&](u32 at) { return std::atomic_ref((*table_)[at]); };
    word(entry.filter_word) |= entry.filter_bits;
    u32 slot = word(entry.slot) == 0 ? entry.slot : entry.other_slot, held = number + 1;
    for (size_t moves = 0; moves < 1000; ++moves) {
      if ((held = word(slot).exchange(held)) == 0) return true;
      const Entry evicted = entry_of(digest_at(held - 1));
      if (std::exchange(entry, evicted) == evicted) return true;
      slot ^= entry.slot ^ entry.other_slot;
    }
    return false;
  }

  // In batches, so that the cache fetches all that a batch needs at once.
  bool try_to_build(size_t count, const DigestAt& digest_at, size_t slots, std::mt19937& random) {
    const size_t filter_words = count + 1024;
    inputs_ = {u32(slots), u32(filter_words)};
    for (const u32 half : used_)
      inputs_.insert(inputs_.end(), {mask_[half], u32(random() | 1), u32(random() | 1), u32(random() | 1)});
    Words& table = *table_ = Words();
    table = zeros_in_huge_pages(slots + filter_words);

    std::atomic<bool> is_stuck = false;
    in_batches(count, [&](size_t first, size_t size) {
      std::array<Entry, batch_size> entries;
      for (size_t i = 0; i < size; ++i) {
        const Entry& entry = entries[i] = entry_of(digest_at(first + i));
        for (const u32 at : {entry.slot, entry.other_slot, entry.filter_word}) __builtin_prefetch(&table[at]);
      }
      for (size_t i = 0; i < size && !is_stuck; ++i)
        if (!try_to_place(u32(first + i), entries[i], digest_at)) is_stuck = true;
    });
    if (is_stuck) return false;
    in_batches(slots, [&](size_t first, size_t size) {
      std::array<u32*, batch_size> taken;
      std::array<std::string_view, batch_size> digests;
      size_t found = 0;
      for (u32& slot : std::span(table).subspan(first, size)) found += size_t(*(taken[found] = &slot) != 0);
      for (size_t i = 0; i < found; ++i) __builtin_prefetch((digests[i] = digest_at(*taken[i] - 1)).data());
      for (size_t i = 0; i < found; ++i) *taken[i] = entry_of(digests[i]).print;
    });
    return true;
  }

  const hash::Hash& hash_;
  Words mask_, used_;
  bool is_partial_ = false;
  Words inputs_;
  std::shared_ptr<Words> table_ = std::make_shared<Words>();  // the slots, and then the filter
};

}  // namespace

std::shared_ptr<const Goal> equal_to(const hash::Hash& hash, Bytes digest) {
  return std::make_shared<EqualTo>(hash, std::move(digest));
}

std::shared_ptr<const Goal> one_of(const hash::Hash& hash, size_t count, const DigestAt& digest_at,
                                   std::string_view mask) {
  return std::make_shared<OneOf>(hash, count, digest_at, mask);
}

}  // namespace quern::search
