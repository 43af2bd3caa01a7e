// The rule of -j or -k. The host applies it to each word as a list is read, so it may also reject words and remember.
#pragma once

#include "keyspace/rule_syntax.h"

namespace quern::keyspace {

class WordRule {
 public:
  WordRule() = default;
  explicit WordRule(std::string_view text, Edition edition = Edition::current);

  // Returns false if the rule rejects the word.
  bool apply(Bytes& word) const;
  // Equal for equal rules, and empty for one that does nothing.
  const Words& identity() const { return identity_; }

 private:
  std::vector<std::pair<RuleStep, Words>> steps_;  // each with its code, unless that depends on the position p
  Words identity_;
  bool remembers_ = false;
};

}  // namespace quern::keyspace
