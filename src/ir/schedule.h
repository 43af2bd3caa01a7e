#pragma once

#include <vector>

#include "ir/graph.h"

namespace quern::ir {

// Straight-line code. If it is a loop's body, `counter` is the loop, the carried nodes come first and their
// results last. A result is the variable that takes a value from one pass to the next.
struct Section {
  Id counter = no_id;
  std::vector<Id> nodes;

  bool is_loop() const { return counter != no_id; }
};
using Code = std::vector<Section>;

// Orders the live nodes so that each is computed just before it is needed, which keeps few values alive.
Code schedule(const Program& program);

size_t count_nodes(const Code& code);

}  // namespace quern::ir
