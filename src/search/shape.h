// How a kernel makes its candidates and salts.
#pragma once

#include <tuple>

#include "hash/expression.h"

namespace quern::search {

namespace table {
constexpr size_t parts = 0, base = 1, salts = 2, rules = 3, goal = 4;
}

constexpr size_t any_length = 1 << 27;

// All that a kernel is compiled for, besides its hash and its kind of goal. The rest comes from the tables.
struct Shape {
  struct Bounds {
    size_t shortest = 0, longest = 0;

    auto operator<=>(const Bounds&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
  };

  Bounds candidate, salt, wide_salt;
  bool has_many_salts = false;
  bool has_prologue = false, prologue_widens = false;
  // In a kernel for one mask's shape alone: the bytes that the columns change, and then those of each part of the
  // rows, as a mask.
  std::vector<Bytes> changed{};

  size_t loops_from = 0;  // if not 0, such a kernel takes the fixed bytes from here on in a loop

  // For a splice. Only a special kernel knows what its rows are.
  std::vector<Bounds> pieces{};
  std::optional<bool> rows_are_frames{};
  bool is_ascii = false;

  auto fields() const {
    return std::tie(candidate, salt, wide_salt, has_many_salts, has_prologue, prologue_widens, changed, loops_from,
                    pieces, rows_are_frames, is_ascii);
  }
  bool is_special() const { return !changed.empty() || rows_are_frames; }
  bool operator<(const Shape& other) const { return fields() < other.fields(); }
};

// Word `index` of `count` that start at `first`, or zero. Every table has a word 0.
ir::Value load_within(size_t table, ir::Value first, ir::Value index, ir::Value count);
inline ir::Value words_in(ir::Value bytes) { return (bytes + 3) >> 2; }

// The sources refer to the program's graph.
hash::Sources record_sources(ir::Program& program, const Shape& shape);

}  // namespace quern::search
