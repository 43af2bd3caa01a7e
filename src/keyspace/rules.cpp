#include "keyspace/rules.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "keyspace/rule_machine.h"

namespace quern::keyspace {

RuleSet::RuleSet(const std::vector<Words>& rules) {
  for (const Words& rule : rules) add(rule);
}

// All the files are measured before any is multiplied.
RuleSet::RuleSet(const std::vector<Path>& files, const Warn& warn, Edition edition) {
  std::vector<RuleSet> factors;
  size_t rules = 1, functions = 0;  // in the product so far
  for (const Path& file : files) {
    RuleSet factor;
    const auto take = [&](std::string_view line) {
      factor.add(parse_rule(line, edition));
      if (rules * factor.size() > max_rules)
        throw Error("with {}, there are too many rules; the limit is {}", name_of(file), max_rules);
      if (functions * factor.size() + rules * factor.code_->size() > max_rule_code_words)
        throw Error("with {}, the rules take too much memory; the limit is 2 GiB", name_of(file));
    };
    skipped_ += take_good_lines(file, warn, take, edition);
    if (factor.size() == 0) throw Error("{} has no rule that can be used", name_of(file));
    functions = functions * factor.size() + rules * (factor.code_->size() - factor.size());
    rules *= factor.size();
    factors.push_back(std::move(factor));
  }
  add({});
  for (const RuleSet& factor : factors) multiply(factor);
}

void RuleSet::add(const Words& rule) {
  starts_.push_back(u32(code_->size()));
  code_->insert(code_->end(), rule.begin(), rule.end());
  code_->push_back(0);
}

void RuleSet::multiply(const RuleSet& other) {
  const Words earlier = std::exchange(*code_, {}), starts = std::exchange(starts_, {});
  code_->reserve((earlier.size() - starts.size()) * other.size() + starts.size() * other.code_->size());
  for (const u32 start : starts) {
    for (const u32 other_start : other.starts_) {
      starts_.push_back(u32(code_->size()));
      for (const u32* code : {&earlier[start], &std::as_const(*other.code_)[other_start]})
        while (*code != 0) code_->push_back(*code++);
      code_->push_back(0);
    }
  }
}

Bytes RuleSet::apply(u32 start, std::string_view word) const { return apply_code(&(*code_)[start], Bytes(word)); }

size_t RuleSet::longest_result(u32 start, size_t length) const {
  for (const u32* code = &(*code_)[start]; *code != 0; ++code)
    length = std::max(length, std::min<size_t>(longest_word, length + growth_of(*code, u32(length))));
  return length;
}

}  // namespace quern::keyspace
