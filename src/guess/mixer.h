// Blends several chances of a token, with weights that depend on how much its context has been seen.
#pragma once

#include <array>
#include <vector>

#include "base/types.h"

namespace quern::guess {

class Mixer {
 public:
  static constexpr size_t inputs = 11, cases = 96;
  struct Opinions {
    size_t situation;  // below `cases`
    std::array<double, inputs> chances;
  };

  Mixer() { weights_.fill(prior); }

  double operator()(const Opinions& opinions) const;
  // To tokens that the opinions knew nothing of, each with its importance.
  void fit(const std::vector<std::pair<Opinions, double>>& samples);

 private:
  using Weights = std::array<double, inputs>;
  static constexpr Weights prior = {0.4, 0.1, 0.1, 0.1, 0.08, 0.06, 0.04, 0.03, 0.04, 0.04, 0.01};

  std::array<Weights, cases> weights_{};
};

}  // namespace quern::guess
