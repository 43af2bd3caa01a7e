// Sorts each target's hits by how much they look like the known names, and gives each its chance of being the true one.
//
// A target's name came from one of the model's three ways, or was any of the candidates tried, or was not tried at all.
// By Bayes' rule a hit's chance is its likelihood over that of all its target's hits and of an untried name giving this
// digest. How often each of the five happens is fitted to the targets themselves.
#pragma once

#include "guess/name_model.h"
#include "targets/find_hit.h"

namespace quern::guess {

class Ranking {
 public:
  struct Entry {
    targets::FindHit hit;
    Likelihoods likelihoods;
    size_t names_known;  // to the model, when it gave those
    double chance = 0;
    bool is_learnt = false;
  };

  // `prior_for_any` is how many targets' worth of belief there is that names are just any of the candidates.
  Ranking(const targets::Targets& targets, const StringList& names, const StringList& dictionary, double prior_for_any);

  const NameModel& model() const { return model_; }

  // Only so many are kept for each target; the least likely give way.
  void add(targets::FindHit hit);
  u64 dropped() const;

  // Brings the order and the chances up to date, after so many candidates.
  void rank(double tried);
  // Teaches the model the hits that are all but sure.
  void learn();

  // The likeliest first.
  const std::vector<Entry>& of(u32 target) const { return targets_[target].entries; }
  // Of an untried name giving a target's digest, for the target where that is least.
  double min_luck() const;

 private:
  using Weights = std::array<double, 5>;

  struct Target {
    std::vector<Entry> entries;
    double luck = 1;
    u64 dropped = 0;
    Likelihoods of_dropped{};
  };

  Weights evidence_of(const Target& target, double tried) const;
  double weighted(const Entry& entry) const;
  void trim(Target& target, size_t kept);

  NameModel model_;
  bool ignores_case_;
  std::vector<Target> targets_;
  size_t max_kept_;
  Weights priors_, weights_;
};

}  // namespace quern::guess
