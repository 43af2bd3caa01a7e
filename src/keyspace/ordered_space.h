// For the earliest answer in the public order, which a search does not follow.
#pragma once

#include "keyspace/pattern_space.h"

namespace quern::keyspace {

class OrderedSpace : public Space {
 public:
  // Where a candidate of the space first comes in the public order.
  virtual Big rank_of(std::string_view candidate) const = 0;
  // An index before which lie all the candidates up to that rank.
  virtual Big horizon_of(const Big& rank) const = 0;
};

// Takes the public order in stripes, each in whichever order is fastest. They grow with their distance from the
// start, so a long search goes at most an eighth past its answer. Lists must be in `choices`.
std::shared_ptr<OrderedSpace> in_stripes(std::vector<Pattern> patterns, const Range& range);

}  // namespace quern::keyspace
