// What every pass needs: which nodes matter, and a way to copy them with changes.
#pragma once

#include <functional>
#include <vector>

#include "ir/graph.h"

namespace quern::ir {

// How often each node is used on the way to the program's outputs and stores. Zero means that it is dead.
std::vector<u32> count_uses(const Program& program);

// Builds a new program from the live nodes of an old one, in order.
class Rewriter {
 public:
  explicit Rewriter(const Program& program);

  // `replace` gets each old node's id, and the node with its operands already replaced.
  Program run(const std::function<Id(Id old, const Node& node)>& replace);

  const Graph& before() const { return old_.graph; }
  Graph& after() { return new_.graph; }
  Id replacement(Id old) const { return replacements_[old]; }
  bool used_once(Id old) const { return uses_[old] == 1; }

  // Whether an old node's only use is as an operand of the same operation, as (a + b) is in (a + b) + c.
  bool is_inner(Id old) const { return used_once(old) && inner_[old]; }
  // The old operands of a chain of one operation, looking through the inner nodes for which `open` holds.
  std::vector<Id> terms(Id old, const std::function<bool(Id)>& open) const;

 private:
  const Program& old_;
  Program new_;
  std::vector<u32> uses_;
  std::vector<bool> inner_;
  std::vector<Id> replacements_;
};

}  // namespace quern::ir
