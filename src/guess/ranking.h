// Sorts each target's hits by how much they look like the known names, and gives each its chance of being the true one.
//
// A target's name came from one of the model's ways, or was any of the candidates tried, or was not tried at all.
// By Bayes' rule a hit's chance is its likelihood over that of all its target's hits and of an untried name giving this
// digest. How often each case happens is fitted to the targets themselves.
#pragma once

#include <unordered_map>
#include "guess/siblings.h"
#include "targets/find_hit.h"

namespace quern::guess {

class Ranking {
 public:
  struct Entry {
    targets::FindHit hit;
    u64 key;
    Appraisal appraisal{};
    size_t names_known = 0;  // to the model, when it gave that
    double doubt = 0;        // of a find whose head it has
    double chance = 0;
    double followed_at = 0;  // its chance when it last was a lead
    bool is_learnt = false;
  };
  // A hit whose siblings are worth looking for, or more so than before.
  struct Lead {
    std::string_view name;
    double gain, chance;
  };

  // `prior_for_any` is how many targets' worth of belief there is that names are just any of the candidates.
  Ranking(const targets::Targets& targets, Knowledge knowledge, double prior_for_any);

  const NameModel& model() const { return model_; }

  // Only so many are kept for each target; the least likely give way.
  void add(targets::FindHit hit);
  u64 dropped() const;

  // Brings the order and the chances up to date, after so many candidates.
  void rank(double tried);
  // Teaches the model the hits that are all but sure, and says how many were new.
  size_t learn();
  // They last until the next change. With `again`, it gives those of earlier calls too.
  std::vector<Lead> take_leads(bool again);

  // The likeliest first.
  const std::vector<Entry>& of(u32 target) const { return targets_[target].entries; }
  size_t targets() const { return targets_.size(); }
  // Of an untried name giving a target's digest, for the target where that is least.
  double min_luck() const;
  // Of the missing names, those that take after each other more than after the list.
  double share_like_finds() const;

 private:
  using Weights = std::array<double, ways + 2>;

  struct Target {
    std::vector<Entry> entries;
    double luck = 1;
    u64 dropped = 0;
    Likelihoods of_dropped{};
    bool has_news = false;
  };

  void appraise(const std::vector<Entry*>& entries) const;
  void take_pending();
  Weights evidence_of(const Target& target, double tried) const;
  void fit_weights(const std::vector<Weights>& evidence);
  double weighted(const Entry& entry) const;
  void trim(Target& target) const;

  NameModel model_;
  bool is_linear_;
  std::vector<Target> targets_;
  size_t max_kept_;
  Weights priors_, weights_;  // the second add up to 1
  std::vector<Entry> pending_;
  std::unordered_map<u64, double> doubts_;  // of the heads that the model has from finds
};

}  // namespace quern::guess
