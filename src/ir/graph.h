// The expression graph: unsigned words of 8 to 64 bits. Equal nodes are shared, and a node follows its operands.
#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/types.h"

namespace quern::ir {

using Id = u32;
constexpr Id no_id = ~Id(0);

enum class Op : u8 {
  constant,  // the number `detail`
  input,     // the launch's input word `detail`
  row,
  column,
  state,  // word `detail` of what the launch before left for this row
  add,
  sub,
  mul,
  mul_high,
  bit_and,
  bit_or,
  bit_xor,
  shl,  // shifts take their amount modulo the width
  shr,
  sar,
  rotl,  // by `detail`
  popcount,
  byte_swap,  // of 32 bits
  equal,      // comparisons give 0 or 1, in their operands' width
  less,
  select,   // (condition, if not zero, if zero)
  resize,   // cut, or extend with zeros
  load,     // a word of table `detail`
  fetch,    // (index): a word of the row's memory
  store,    // (index, value)
  loop,     // (count): the counter of a loop
  carried,  // (loop, first value): its value in this pass; `detail` tells them apart
  result,   // (carried, next value): its value after the loop
  // Only lowering makes these.
  and_not,          // ~first & second
  logic3,           // any function of three words, bit by bit; `detail` is its truth table
  add_by_multiply,  // an addition that must run on the multiply pipe
};

// What a value changes with. A constant has none of these.
namespace axis {
constexpr u8 job = 1, row = 2, column = 4, loop = 8;
constexpr u8 cell = row | column;
}  // namespace axis

// A launch brings six tables. The seventh is what its program's prologue has made for the cell.
constexpr size_t launch_tables = 6, scratch_table = launch_tables;
using TableViews = std::array<std::span<const u32>, launch_tables + 1>;

// The truth tables of logic3's operands. Any expression in these is that expression's table.
constexpr std::array<u8, 3> operand_truth = {0xf0, 0xcc, 0xaa};
constexpr u8 bit_select_truth = 0xca;

constexpr u64 ones(unsigned width) { return ~u64(0) >> (64 - width); }

struct Node {
  Op op = Op::constant;
  u8 width = 32;
  std::array<Id, 3> in = {no_id, no_id, no_id};
  u64 detail = 0;

  std::span<const Id> operands() const {
    return {in.data(), size_t(in[0] != no_id) + size_t(in[1] != no_id) + size_t(in[2] != no_id)};
  }
  bool is_shift() const { return op == Op::shl || op == Op::shr || op == Op::sar; }
  bool uses_memory() const { return op == Op::fetch || op == Op::store; }
  bool operator==(const Node&) const = default;
};

class Graph {
 public:
  Id add(const Node& node);
  // A node as wide as its last operand.
  Id add(Op op, std::initializer_list<Id> operands, u64 detail = 0);
  // A loop, fetch or store happens where it is recorded. So `detail` tells it from its like, and its last operand is
  // the loop that is being recorded, if there is one.
  Id add_in_place(Op op, std::initializer_list<Id> operands);
  Id constant(u64 value, unsigned width = 32) { return add({.width = u8(width), .detail = value & ones(width)}); }

  Node operator[](Id id) const { return entries_[id].node; }
  Id size() const { return Id(entries_.size()); }

  std::optional<u64> constant_value(Id id) const;
  // Exact for axis::loop. A loop's result may vary with more than is said here: staging works that out.
  u8 axes(Id id) const { return entries_[id].axes; }
  // The counter of the innermost loop that a node changes with, or no_id.
  Id loop_of(Id id) const { return entries_[id].loop; }
  Id loop_around(Id counter) const { return entries_[counter].node.in[1]; }
  bool in_loop(Id id) const { return loop_of(id) != no_id; }
  // A loop that takes one pass or none.
  bool is_branch(Id counter) const { return possible_bits(entries_[counter].node.in[0]) <= 1; }
  // Only a branch can.
  bool differs_by_row(Id counter) const { return (axes(entries_[counter].node.in[0]) & axis::row) != 0; }
  // The longest chain of operations that leads to a node.
  u32 depth(Id id) const { return entries_[id].depth; }
  // A bit that is clear here is always clear in the value.
  u64 possible_bits(Id id) const { return entries_[id].possible_bits; }

  Id open_loop = no_id;  // whose body is being recorded

 private:
  struct Entry {
    Node node;
    u8 axes;
    Id loop;
    u32 depth;
    u64 possible_bits;
  };

  Id& slot_for(const Node& node);
  Id derive_loop(const Node& node) const;
  u8 derive_axes(const Node& node) const;
  u64 derive_possible_bits(const Node& node) const;

  std::vector<Entry> entries_;
  // A table of the nodes, with open addressing: compilers on many threads would otherwise queue up for the allocator.
  std::vector<Id> slots_;
};

// C code that fills each cell's scratch table, for work on bytes that a graph would be slow at.
struct Prologue {
  struct Step {
    std::string statement;  // for GPUs: it may name `scratch`, `table0` and so on, and `index`
    std::function<void(u32* scratch, const TableViews& tables, u32 index)> on_host;
  };

  std::string source;
  u32 scratch_words = 0;
  Step for_row, for_column;  // the first runs once, before all the columns of its row

  // A shortcut for SIMD lanes. It is given their scratch tables, end to end, as `for_row` has left them. What it
  // returns writes those of a column with word k of lane i at k * lanes + i, or else says that `for_column` must.
  using AllLanes = std::function<bool(u32 column, u32* words)>;
  std::function<AllLanes(std::span<const u32> scratch, const TableViews& tables)> for_lanes{};

  // A shortcut for GPUs. One thread of a block fills a column's `plan`, which `for_column` may then read in all.
  u32 plan_words = 0;
  std::string for_plan{};
};

struct Native;

// What a kernel computes for each cell of a rectangle of rows and columns. Both kinds of output have 32 bits.
struct Program {
  Graph graph{};
  Id score = no_id;              // cells that score below the launch's bound are reported
  std::vector<Id> next_state{};  // kept for each row until the next launch
  bool state_by_cell = false;    // each cell fills a row of the state, so next_state may vary by column
  std::shared_ptr<const Prologue> prologue{};
  // A program without cells may fetch and store this many words of each row's state, in the order of recording. Words
  // that it stores must not be in next_state, nor be read as Op::state.
  u32 memory_words = 0;
  bool has_many_rows = false;              // for one without cells: enough that each thread of a GPU may take several
  std::shared_ptr<const Native> native{};  // takes the place of all the rest

  bool has_cells() const { return score != no_id || state_by_cell; }

  std::vector<Id> outputs() const;
};

// The value of an operation that needs nothing but its operands.
u64 evaluate(const Node& node, u64 a, u64 b, u64 c);

}  // namespace quern::ir
