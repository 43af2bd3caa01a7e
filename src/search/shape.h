// How a kernel makes its candidates and salts. A candidate is its base candidate XOR one entry of each part's table.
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
  };

  Bounds candidate, salt, wide_salt;
  bool has_many_salts = false;
  bool has_prologue = false, prologue_widens = false;
  // In a kernel for one mask's shape alone: the bytes that the columns change, and then those of each part of the
  // rows, as a mask.
  std::vector<Bytes> changed{};

  size_t loops_from = 0;  // if not 0, such a kernel takes the fixed bytes from here on in a loop

  auto fields() const {
    return std::tie(candidate.shortest, candidate.longest, salt.shortest, salt.longest, wide_salt.shortest,
                    wide_salt.longest, has_many_salts, has_prologue, prologue_widens, changed, loops_from);
  }
  bool is_special() const { return !changed.empty(); }
  bool operator<(const Shape& other) const { return fields() < other.fields(); }
};

// The sources refer to the program's graph.
hash::Sources record_sources(ir::Program& program, const Shape& shape);

}  // namespace quern::search
