// The search for names like the known ones. It goes in rounds, each about as long as all before it, and learns from
// the sure hits between them. A round follows from the hits of those before, so a checkpoint needs nothing else.
#pragma once

#include "guess/guesser.h"
#include "guess/ranking.h"
#include "search/target_search.h"

namespace quern::guess {

struct GuessHit : targets::FindHit {
  u32 round = 0;
};

class GuessJob final : public runner::SweepOf<GuessHit, search::TargetSearch> {
 public:
  GuessJob(const std::shared_ptr<const targets::Targets>& targets, const StringList& names,
           const StringList& dictionary, std::optional<Big> limit = {}, u64 memory_budget = ~u64(0));

  Bytes identity() const override { return identity_; }
  Big size() const override { return limit_ ? std::min(*limit_, products_->size()) : products_->size(); }
  bool grow() override;
  Bytes record_of(const GuessHit& hit) const override;
  GuessHit confirm(const Bytes& record) const override;
  bool accept(const GuessHit& hit) override;
  bool goal_met() const override { return is_sure_of_all_; }
  search::EnumerationOrder order(const keyspace::Mask& mask) const override;
  runner::AnyHit judge(const search::Pass& pass, u32 salt, Bytes candidate, Bytes digest) const override;

  // As of the end of the last round.
  const Ranking& ranking() const { return ranking_; }
  u32 rounds() const { return rounds_; }
  // Takes the unfinished round into the ranking too. The job cannot go on after that.
  void conclude();

 private:
  GuessJob(const std::shared_ptr<const targets::Targets>& targets, std::shared_ptr<ProductSpace> products,
           const StringList& names, const StringList& dictionary, std::optional<Big> limit, u64 memory_budget);

  void rank_round();

  std::shared_ptr<ProductSpace> products_;
  std::optional<Big> limit_;
  Bytes identity_;
  Ranking ranking_;
  Guesser guesser_;
  u32 rounds_ = 0;
  std::map<u32, std::vector<targets::FindHit>> unranked_;  // by round
  bool is_sure_of_all_ = false;
};

// A hit with this chance is as good as found.
constexpr double sure_chance = 0.99;

}  // namespace quern::guess
