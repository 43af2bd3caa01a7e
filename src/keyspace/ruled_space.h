// Each candidate of some patterns under each rule. In the public order, the rule changes fastest.
#pragma once

#include "keyspace/pattern_space.h"
#include "keyspace/rules.h"

namespace quern::keyspace {

struct AttackSpec {
  std::vector<Pattern> patterns;
  std::shared_ptr<const RuleSet> rules{};  // may be null
  Range range{};
};

std::shared_ptr<Space> make_space(const AttackSpec& spec);

// In the public order.
void list_candidates(const AttackSpec& spec, const std::function<void(std::string_view)>& visit);

}  // namespace quern::keyspace
