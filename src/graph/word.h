// A symbolic word. Code written for integers records a graph when it is given these instead.
#pragma once

#include <bit>
#include <functional>
#include <vector>

#include "graph/graph.h"

namespace quern {

class Word {
 public:
  Word() = default;
  Word(Graph& graph, Id id) : graph_(&graph), id_(id) {}

  Graph& graph() const { return *graph_; }
  Id id() const { return id_; }
  unsigned width() const { return graph()[id_].width; }

  std::optional<u64> known() const { return graph().constant_value(id_); }

  // A constant as wide as this word.
  Word like(u64 value) const { return {graph(), graph().constant(value, width())}; }
  Word apply(Op op, u64 detail = 0) const { return {graph(), graph().add(op, {id_}, detail)}; }
  Word apply(Op op, Word other) const;

 private:
  Graph* graph_ = nullptr;
  Id id_ = no_id;
};

inline Word constant(Graph& graph, u64 value, unsigned width = 32) { return {graph, graph.constant(value, width)}; }
inline Word input(Graph& graph, size_t index) { return {graph, graph.add(Op::input, {}, index)}; }
inline Word state(Graph& graph, size_t index) { return {graph, graph.add(Op::state, {}, index)}; }
inline Word row_index(Graph& graph) { return {graph, graph.add(Op::row, {})}; }
inline Word column_index(Graph& graph) { return {graph, graph.add(Op::column, {})}; }

#define QUERN_BINARY(name, op)                                \
  inline Word name(Word a, Word b) { return a.apply(op, b); } \
  inline Word name(Word a, u64 b) { return a.apply(op, a.like(b)); }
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

inline Word operator~(Word a) { return a ^ ~u64(0); }
inline Word rotl(Word a, int amount) { return a.apply(Op::rotl, unsigned(amount) % a.width()); }
inline Word rotr(Word a, int amount) { return rotl(a, -amount); }
inline Word popcount(Word a) { return a.apply(Op::popcount); }

inline Word byte_swap(Word a) { return a.apply(Op::byte_swap); }
// All ones for a condition of 1, and zero for 0.
inline Word mask_of(Word condition) { return condition.like(0) - condition; }

Word resize(Word a, unsigned width);
Word select(Word condition, Word if_set, Word if_zero);
Word load(size_t table, Word index);

// Applies `body` to the carried words `count` times. The count is the same for a whole launch. Loops do not nest,
// but one with a constant count is written out inside another.
using LoopBody = std::function<std::vector<Word>(Word counter, std::vector<Word> carried)>;
std::vector<Word> repeat(Word count, const std::vector<Word>& first, const LoopBody& body);

}  // namespace quern
