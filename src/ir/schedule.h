#pragma once

#include <vector>

#include "ir/graph.h"

namespace quern::ir {

struct Section;
using Code = std::vector<Section>;

// Straight-line code, or a loop. A loop's nodes are its results: the variables that take values from one pass to the
// next. Its body starts with their carried nodes, and ends with straight-line code.
struct Section {
  Id counter = no_id;
  std::vector<Id> nodes{};
  Code body{};

  bool is_loop() const { return counter != no_id; }
};

// Orders the live nodes so that each is computed just before it is needed, which keeps few values alive.
Code schedule(const Program& program);

// In the order of their first run, with loops' counters and bodies.
std::vector<Id> nodes_of(const Section& section);
std::vector<Id> nodes_of(const Code& code);
inline size_t count_nodes(const Code& code) { return nodes_of(code).size(); }

}  // namespace quern::ir
