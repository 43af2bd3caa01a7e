// How a kernel makes its candidates and salts. A candidate is its sheet XOR one entry of each part's table.
#pragma once

#include <compare>

#include "hash/expression.h"

namespace quern {

namespace table {
constexpr size_t parts = 0, sheet = 1, salts = 2, rules = 3, goal = 4;
}

constexpr size_t any_length = 1 << 27;

// All that a kernel is compiled for, besides its hash and its kind of goal. The rest comes from the tables.
struct Shape {
  struct Bounds {
    size_t shortest = 0, longest = 0;

    auto operator<=>(const Bounds&) const = default;
  };

  Bounds candidate, salt, wide_salt;
  bool has_many_salts = false;
  bool has_routine = false, routine_widens = false;
  // In a kernel for one box's shape alone: the bytes that the columns change, and then those of each part of the
  // rows, as a mask.
  std::vector<Bytes> changed{};

  bool is_special() const { return !changed.empty(); }
  auto operator<=>(const Shape&) const = default;
};

// The sources refer to the program's graph.
Sources record_sources(Program& program, const Shape& shape);

}  // namespace quern
