// The rules of -r, which devices apply.
#pragma once

#include <memory>
#include <vector>

#include "base/lines.h"
#include "keyspace/rule_syntax.h"

namespace quern::keyspace {

constexpr size_t max_rules = 1 << 25, max_rule_code_words = 1 << 29;

class RuleSet {
 public:
  // Each rule of the first file, followed by each of the second, and so on.
  RuleSet(const std::vector<Path>& files, const Warn& warn, Edition edition = Edition::current);
  explicit RuleSet(const std::vector<Words>& rules);

  size_t size() const { return starts_.size(); }
  u64 skipped() const { return skipped_; }  // bad lines
  u32 start(size_t rule) const { return starts_[rule]; }
  const std::shared_ptr<Words>& code() const { return code_; }

  Bytes apply(u32 start, std::string_view word) const;
  // No step of the rule makes a word of this length any longer than this.
  size_t longest_result(u32 start, size_t length) const;

 private:
  RuleSet() = default;
  void add(const Words& rule);
  void multiply(const RuleSet& other);

  std::shared_ptr<Words> code_ = std::make_shared<Words>();
  Words starts_;
  u64 skipped_ = 0;
};

// Rules that go through one kernel, on words of one length.
struct RuleGroup {
  std::shared_ptr<const RuleSet> set;
  Words starts;
  size_t longest_result = 0;
};

}  // namespace quern::keyspace
