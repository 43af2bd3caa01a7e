// What the recorder can tell of a value that depends on the text. That is how a loop over a trimmed text comes to an
// end, and how an index is known to stay in its table.
#pragma once

#include <unordered_map>

#include "ir/value.h"
#include "lang/syntax.h"

namespace quern::lang {

class Bounds {
 public:
  __extension__ using Integer = __int128;
  struct Range {
    Integer least, most;
  };

  // As a number of that sign.
  Range of(ir::Value value, bool is_signed = false);
  // For what the caller knows by the way in which it made the value.
  void narrow(ir::Value value, u64 most);
  // 0 or 1 for a comparison that the ranges decide.
  std::optional<u64> decide(Expression::Kind kind, ir::Value a, ir::Value b, bool is_signed);
  // Those that an address may be in.
  const std::vector<size_t>& objects_of(ir::Value address);

 private:
  struct Facts {
    Range range;  // of some integers that are congruent to it
    std::vector<size_t> objects;
  };

  const Facts& facts_of(ir::Value value);
  Range derive(const ir::Graph& graph, ir::Id id) const;

  std::unordered_map<ir::Id, Facts> known_;
};

// The value over a power of two, if its operations show that nothing is left over.
std::optional<ir::Value> divided_exactly(ir::Value value, unsigned shift, int depth = 8);

}  // namespace quern::lang
