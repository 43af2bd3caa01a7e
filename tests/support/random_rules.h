#pragma once

#include <random>
#include <vector>

#include "base/text.h"

namespace quern::test {

// hashcat 6 lacks the newer functions.
inline std::string random_rule(std::mt19937& random, bool with_newer = false) {
  if (with_newer && random() % 2 == 0)
    return random_rule(random) +
           std::vector<std::string>{"h", "v2€", "v1-", "sa€", "~s?lé", "~@?l", "$€", "o1é", "S"}[random() % 9];
  const auto forms = split(
      ": l u c C t TN 3NX r d pN f { } $X ^X [ ] DN xNN ONN iNX oNX 'N sXX @X zN ZN q k K *NN LN RN +N -N .N ,N yN YN "
      "E eX",
      ' ');
  std::string rule;
  for (size_t functions = 1 + random() % 4; functions > 0; --functions) {
    const std::string_view form = forms[random() % forms.size()];
    rule += form[0];
    for (const char kind : form.substr(1))
      rule += kind == 'N' ? std::string(1, "001122334567A"[random() % 13])
                          : std::vector<std::string>{"a", "R", "e", "-", " ", "\\xc3"}[random() % 6];
    if (random() % 2 == 0) rule += ' ';
  }
  return rule + ":";
}

}  // namespace quern::test
