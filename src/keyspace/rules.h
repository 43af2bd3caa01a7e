// hashcat's rules, parsed.
#pragma once

#include <memory>
#include <vector>

#include "base/lines.h"

namespace quern::keyspace {

constexpr size_t max_rule_functions = 31, max_rules = 1 << 25;

// The functions of rule_machine.h, without the closing zero. Only a rule for the host may reject words.
Words parse_rule(std::string_view text, bool may_reject = false);

// Returns false if the rule rejects the word.
bool apply_rule_or_reject(const Words& rule, Bytes& word);

class RuleSet {
 public:
  // Each rule of the first file, followed by each of the second, and so on.
  RuleSet(const std::vector<Path>& files, const Warn& warn);
  explicit RuleSet(const std::vector<Words>& rules);

  size_t size() const { return starts_.size(); }
  u32 start(size_t rule) const { return starts_[rule]; }
  const std::shared_ptr<Words>& code() const { return code_; }

  Bytes apply(u32 start, std::string_view word) const;
  // No step of the rule makes a word of this length any longer than this.
  size_t longest_result(u32 start, size_t length) const;

 private:
  std::shared_ptr<Words> code_ = std::make_shared<Words>();
  Words starts_;
};

// Rules that go through one kernel, on words of one length.
struct RuleGroup {
  std::shared_ptr<const RuleSet> set;
  Words starts;
  size_t longest_result = 0;
};

}  // namespace quern::keyspace
