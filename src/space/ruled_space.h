// Each candidate of some patterns under each rule. In the public order, the rule changes fastest.
#pragma once

#include "space/pattern_space.h"
#include "space/rules.h"

namespace quern {

struct Recipe {
  std::vector<Pattern> patterns;
  std::shared_ptr<const RuleSet> rules{};  // may be null
  Range range{};
};

std::shared_ptr<Space> make_space(const Recipe& recipe);

// In the public order.
void list_candidates(const Recipe& recipe, const std::function<void(std::string_view)>& visit);

}  // namespace quern
