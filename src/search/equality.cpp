#include "search/equality.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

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

// Three sums are made of some 64 bits of a digest. Two bits of one word of a Bloom filter stop all but one false
// positive in 200. The others look for the third sum in two slots of a cuckoo table. Those that were stopped look in
// slot 0 instead, which is in every cache, so the kernel needs no branch and only one load goes far.
class OneOf final : public Goal {
 public:
  OneOf(const hash::Hash& hash, std::span<const std::string_view> digests, std::string_view mask)
      : hash_(hash), mask_(halves_of(mask)) {
    Words order = earliest_halves(hash);
    std::ranges::stable_sort(order, std::greater(), [&](u32 half) { return std::popcount(mask_[half]); });
    int bits = 0;
    for (const u32 half : order) {
      if (!used_.empty() && (bits >= 64 || mask_[half] == 0)) break;
      used_.push_back(half);
      bits += std::popcount(mask_[half]);
      is_partial_ |= mask_[half] != ~0u;
    }
    std::mt19937 random(digests.size());
    for (size_t slots = 5 * digests.size() / 2 + 16; !try_to_build(digests, slots, random);) slots += slots / 8;
  }

  std::string kernel_key() const override {
    return fmt::format("targets in {}{}", fmt::join(used_, " "), is_partial_ ? ", masked" : "");
  }

  void record(ir::Program& program, const hash::Digest& digest) const override {
    size_t inputs = 0;
    const auto next_input = [&] { return input(program.graph, inputs++); };
    const ir::Value slots = next_input(), filter_words = next_input();
    const auto [first, second, print] = sums_of(digest.halves(), slots.like(0), next_input);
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
    return one_of(hash_, std::array{std::string_view(digest)}, hash_.to_bytes(mask_));
  }

 private:
  Words halves_of(std::string_view bytes) const {
    Bytes whole(bytes);
    whole.resize(hash_.digest_bytes);
    return hash_.to_halves(whole);
  }

  // Each half that is used has four inputs: its mask, and its factor in each sum.
  template <class W, class NextInput>
  std::array<W, 3> sums_of(const std::vector<W>& halves, W zero, NextInput next_input) const {
    std::array<W, 3> sums = {zero, zero, zero};
    for (size_t i = 0; i < used_.size(); ++i) {
      W key = halves[used_[i]];
      const W mask = next_input();
      if (is_partial_) {  // products lose the top bits of a sum, so a few bits there must be spread
        key = ir::rotl(key & mask, int(11 * i));
        key = key ^ key >> 15;
      }
      for (W& sum : sums) sum = sum + key * next_input();
    }
    return sums;
  }

  bool try_to_build(std::span<const std::string_view> digests, size_t slots, std::mt19937& random) {
    const size_t filter_words = digests.size() + 1024;
    inputs_ = {u32(slots), u32(filter_words)};
    for (const u32 half : used_)
      inputs_.insert(inputs_.end(), {mask_[half], u32(random() | 1), u32(random() | 1), u32(random() | 1)});
    Words& table = *table_ = Words(slots + filter_words);
    constexpr u32 vacant = ~0u;
    Words other_slot(slots, vacant);
    const auto scaled = [](u32 sum, size_t size) { return u32(sum * size >> 32); };
    for (const std::string_view digest : digests) {
      auto [first, second, print] =
          sums_of(halves_of(digest), 0u, [at = inputs_.begin() + 2]() mutable { return *at++; });
      table[slots + scaled(first, filter_words)] |= 1u << first % 32 | 1u << (second >> 27);
      u32 slot = scaled(first, slots), other = scaled(second, slots);
      const auto is_there = [&](u32 at, u32 or_at) { return other_slot[at] == or_at; };
      if ((is_there(slot, other) && table[slot] == print) || (is_there(other, slot) && table[other] == print)) continue;
      for (size_t moves = 0; slot != vacant; ++moves) {
        if (moves == 1000) return false;
        std::swap(print, table[slot]);
        other = std::exchange(slot, std::exchange(other_slot[slot], other));
      }
    }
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

std::shared_ptr<const Goal> one_of(const hash::Hash& hash, std::span<const std::string_view> digests,
                                   std::string_view mask) {
  return std::make_shared<OneOf>(hash, digests, mask);
}

}  // namespace quern::search
