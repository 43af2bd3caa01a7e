// Patterns that steer guessing, such as VO_Miller_?w, in which ?w is whatever the model would put there.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace quern::guess {

class Patterns {
 public:
  // A pattern with its sets and repeats spelled out: texts, with a gap between each two.
  struct Template {
    std::vector<Bytes> texts;
    double share;  // of all
  };
  struct Match {
    double share;
    std::vector<std::pair<size_t, size_t>> gaps;  // where each begins and ends
  };

  Patterns(const std::vector<std::string>& patterns, bool ignores_case);

  const std::vector<Template>& templates() const { return templates_; }
  std::vector<Match> matches_of(std::string_view name) const;

 private:
  bool ignores_case_;
  std::vector<Template> templates_;
  std::map<size_t, std::multimap<u64, size_t>> by_start_;  // by the length and the key of their first text
};

}  // namespace quern::guess
