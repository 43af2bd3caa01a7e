#include "support/random_program.h"

#include <random>

#include "ir/value.h"

namespace quern::test {
namespace {

using namespace ir;

u64 tricky_number(std::mt19937_64& random) {
  const u64 bit = u64(1) << random() % 64;
  const std::array<u64, 12> numbers = {0,        1,        ~u64(0),  bit,     bit - 1, 0xff, 32, random() % 64,
                                       random(), random(), random(), random()};
  return numbers[random() % numbers.size()];
}

class Builder {
 public:
  Builder(Graph& graph, u64 seed, bool with_state, bool with_memory)
      : graph_(graph),
        has_memory_(with_memory),
        branches_by_row_(with_state && !with_memory),
        random_(seed),
        pool_{row_index(graph)} {
    for (u32 k = 0; k < random_inputs; ++k) pool_.push_back(input(graph, k));
    for (u32 k = 0; with_state && k < random_state_words; ++k) pool_.push_back(state(graph, k));
    if (!with_state) pool_.push_back(column_index(graph));
    // Rows and columns are small numbers. These fill whole words.
    for (const Value leaf : std::vector(pool_)) pool_.push_back(resize(leaf, 64) * (random_() | 1));
  }

  void grow(size_t operations, size_t depth) {
    for (size_t i = 0; i < operations; ++i) {
      if (depth < max_depth && below(depth == 0 ? 40 : 16) == 0)
        add_loop(depth);
      else if (has_memory_ && below(4) == 0)
        add_access();
      else
        pool_.push_back(operation(std::array{8u, 16u, 32u, 32u, 32u, 64u, 64u}[below(7)]));
    }
  }

  // So much plain work on 64 bits that a CPU takes the whole program in wide lanes.
  void add_wide_loop(size_t steps) {
    const auto body = [&](Value, std::vector<Value> v) {
      for (size_t i = 0; i < steps; ++i) v = {v[1], rotl(v[0], int(below(64))) - v[1]};
      return v;
    };
    const Value last = repeat(constant(graph_, 1), {resize(pool_.back(), 64), pick(64)}, body)[1];
    pool_.insert(pool_.end(), 2, last);
  }

  // Every `stride`-th word, mixed so that each of their bits matters.
  Id fold(size_t first, size_t stride) {
    Value sum = constant(graph_, 0);
    for (size_t i = first; i < pool_.size(); i += stride) {
      sum = rotl(sum, 5) * 0x9e3779b1 + resize(pool_[i], 32);
      if (pool_[i].width() == 64) sum = rotl(sum, 9) + resize(pool_[i] >> 32, 32);
    }
    return sum.id();
  }

 private:
  static constexpr size_t max_depth = 3;

  size_t below(size_t limit) { return random_() % limit; }

  // Early words keep the outer stages busy, and late ones make deep chains.
  Value pick(unsigned width) {
    if (below(7) == 0) return constant(graph_, tricky_number(random_), width);
    const size_t reach = below(std::min<size_t>(pool_.size(), below(3) == 0 ? 1000 : 20));
    const Value word = pool_[below(2) == 0 ? reach : pool_.size() - 1 - reach];
    return word.width() == width ? word : resize(word, width);
  }

  Value operation(unsigned width) {
    const Value a = pick(width), b = pick(width), c = pick(width);
    const int amount = int(below(width));
    constexpr std::array binary = {Op::add,     Op::sub, Op::mul, Op::mul_high, Op::bit_and, Op::bit_or,
                                   Op::bit_xor, Op::shl, Op::shr, Op::sar,      Op::equal,   Op::less};
    switch (below(22)) {
      case 0: return rotl(rotl(a, amount), int(below(width)));
      case 1: return width == 32 && below(2) == 0 ? byte_swap(a ^ b) : popcount(a);
      case 2: return select(below(2) == 0 ? a : a & 1, b, c);
      case 3: return load(below(2), resize(a, 32) & (random_table_words - 1));
      case 4: return a + b + rotl(c, amount) + tricky_number(random_);
      case 5: return rotl(a ^ b, amount) ^ c ^ a;
      case 6: return (rotr(a, 2) ^ rotr(a, 5) ^ rotl(a, amount)) + b;
      case 7: return (a & b) | (~a & c);
      case 8: return (a & b) ^ (a & c) ^ (b & c);
      case 9: return (a << u64(amount)) | (b & (ones(width) >> (width - 1 - unsigned(amount)) >> 1));
      case 10: return equal(rotl((a ^ c) + b, amount), below(2) == 0 ? c : rotl((pick(width) ^ c) + b, amount));
      case 11: return equal((a & 3) + (b & 1), c & 3);
      case 12: return (a ^ b).apply(binary[7 + below(3)], a.like(below(70)));
      default: return a.apply(binary[below(binary.size())], b);
    }
  }

  void add_access() {
    const Value index = (pick(32) & (random_memory_words - 1)) + random_state_words;
    below(2) == 0 ? store(index, pick(32)) : pool_.push_back(fetch(index));
  }

  // An inner count may follow the outer counter, and one of a single bit makes a branch.
  void add_loop(size_t depth) {
    const bool is_by_row = branches_by_row_ && below(4) == 0;
    const Value varying = input(graph_, below(random_inputs)) + (depth == 0 ? constant(graph_, 0) : counters_.back());
    const Value count = is_by_row ? less(rotl(row_index(graph_) * 0x9e3779b1, 9) + pick(32), 1u << (24 + below(8)))
                        : below(3) != 0 ? varying & (1 + 2 * below(2))
                                        : constant(graph_, below(4));
    const std::vector<Value> outside = pool_;
    const auto body = [&](Value counter, std::vector<Value> carried) {
      pool_.push_back(counter);
      pool_.insert(pool_.end(), carried.begin(), carried.end());
      counters_.push_back(counter);
      grow(8, is_by_row ? max_depth : depth + 1);
      counters_.pop_back();
      return std::vector{carried[1], carried[0], pick(64) + carried[2] + resize(counter, 64), pick(8),
                         pick(32) ^ carried[4]};
    };
    const std::vector<Value> results = repeat(count, {pick(32), pick(32), pick(64), pick(8), pick(32)}, body);
    pool_ = outside;
    pool_.insert(pool_.end(), results.begin(), results.end());
  }

  Graph& graph_;
  bool has_memory_, branches_by_row_;
  std::mt19937_64 random_;
  std::vector<Value> pool_, counters_;
};

}  // namespace

Program random_program(u64 seed, size_t operations, bool with_state, bool with_memory) {
  Program program;
  if (with_memory) program.memory_words = random_state_words + random_memory_words;
  Builder builder(program.graph, seed, with_state, with_memory);
  builder.grow(operations, 0);
  if (seed % 5 == 4) builder.add_wide_loop(6 * operations);
  for (u32 k = 0; with_state && k < random_state_words; ++k)
    program.next_state.push_back(builder.fold(k, random_state_words + 1));
  if (!with_state) program.score = builder.fold(seed % 2, 2);
  return program;
}

Words random_words(u64 seed, size_t count) {
  std::mt19937_64 random(seed);
  Words words(count);
  for (u32& word : words) word = u32(tricky_number(random));
  return words;
}

}  // namespace quern::test
