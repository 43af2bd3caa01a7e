// A symbolic word. Code written for integers records a graph when it is given these instead.
#pragma once

#include <bit>
#include <functional>
#include <vector>

#include "ir/graph.h"

namespace quern::ir {

class Value {
 public:
  Value() = default;
  Value(Graph& graph, Id id) : graph_(&graph), id_(id) {}

  Graph& graph() const { return *graph_; }
  Id id() const { return id_; }
  unsigned width() const { return graph()[id_].width; }

  std::optional<u64> known() const { return graph().constant_value(id_); }

  // A constant as wide as this word.
  Value like(u64 value) const { return {graph(), graph().constant(value, width())}; }
  Value apply(Op op, u64 detail = 0) const { return {graph(), graph().add(op, {id_}, detail)}; }
  Value apply(Op op, Value other) const;

 private:
  Graph* graph_ = nullptr;
  Id id_ = no_id;
};

inline Value constant(Graph& graph, u64 value, unsigned width = 32) { return {graph, graph.constant(value, width)}; }
inline Value input(Graph& graph, size_t index) { return {graph, graph.add(Op::input, {}, index)}; }
inline Value state(Graph& graph, size_t index) { return {graph, graph.add(Op::state, {}, index)}; }
inline Value row_index(Graph& graph) { return {graph, graph.add(Op::row, {})}; }
inline Value column_index(Graph& graph) { return {graph, graph.add(Op::column, {})}; }

#define QUERN_BINARY(name, op)                                   \
  inline Value name(Value a, Value b) { return a.apply(op, b); } \
  inline Value name(Value a, u64 b) { return a.apply(op, a.like(b)); }
QUERN_BINARY(operator+, Op::add)
QUERN_BINARY(operator-, Op::sub)
QUERN_BINARY(operator*, Op::mul)
QUERN_BINARY(operator&, Op::bit_and)
QUERN_BINARY(operator|, Op::bit_or)
QUERN_BINARY(operator^, Op::bit_xor)
QUERN_BINARY(operator<<, Op::shl)
QUERN_BINARY(operator>>, Op::shr)
QUERN_BINARY(shift_signed, Op::sar)
QUERN_BINARY(mul_high, Op::mul_high)
QUERN_BINARY(equal, Op::equal)
QUERN_BINARY(less, Op::less)
#undef QUERN_BINARY

// So that one spelling serves integers and words.
using std::rotl;
using std::rotr;

inline Value operator~(Value a) { return a ^ ~u64(0); }
inline Value rotl(Value a, int amount) { return a.apply(Op::rotl, unsigned(amount) % a.width()); }
inline Value rotr(Value a, int amount) { return rotl(a, -amount); }
inline Value popcount(Value a) { return a.apply(Op::popcount); }

inline Value byte_swap(Value a) { return a.apply(Op::byte_swap); }
// All ones for a condition of 1, and zero for 0.
inline Value mask_of(Value condition) { return condition.like(0) - condition; }

Value resize(Value a, unsigned width);
Value select(Value condition, Value if_set, Value if_zero);
Value load(size_t table, Value index);

// The row's memory: see Program::memory_words.
Value fetch(Value index);
void store(Value index, Value word);

// Applies `body` to the carried words `count` times. The count is the same for all rows and columns; one of 0 or 1
// makes a branch, which may differ by row if the program has no cells and no memory. Its loads must then be safe for
// any row. Loops nest, and one with a constant count is written out inside another. What the body computes from outer
// words alone is computed outside.
using LoopBody = std::function<std::vector<Value>(Value counter, std::vector<Value> carried)>;
std::vector<Value> repeat(Value count, const std::vector<Value>& first, const LoopBody& body);

}  // namespace quern::ir
