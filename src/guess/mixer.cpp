#include "guess/mixer.h"

#include <numeric>

namespace quern::guess {

double Mixer::operator()(const Opinions& opinions) const {
  return std::inner_product(opinions.chances.begin(), opinions.chances.end(), weights_[opinions.situation].begin(),
                            0.0);
}

// By expectation and maximisation.
void Mixer::fit(const std::vector<std::pair<Opinions, double>>& samples) {
  constexpr double samples_in_prior = 6;
  for (int pass = 0; pass < 25; ++pass) {
    std::array<Weights, cases> shares{};
    for (const auto& [opinions, importance] : samples) {
      const double scale = importance / (*this)(opinions);
      for (size_t k = 0; k < inputs; ++k)
        shares[opinions.situation][k] += scale * opinions.chances[k] * weights_[opinions.situation][k];
    }
    for (size_t i = 0; i < cases; ++i) {
      const double total = std::accumulate(shares[i].begin(), shares[i].end(), samples_in_prior);
      for (size_t k = 0; k < inputs; ++k) weights_[i][k] = (shares[i][k] + samples_in_prior * prior[k]) / total;
    }
  }
}

}  // namespace quern::guess
