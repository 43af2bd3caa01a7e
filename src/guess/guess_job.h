// The search for names like the known ones. It goes in rounds. While a device takes one, another thread ranks the hits
// of the one before, learns from them and plans the next. A round follows from those hits, so a checkpoint needs
// nothing else.
#pragma once

#include "guess/guesser.h"
#include "search/target_search.h"

namespace quern::guess {

struct GuessHit : targets::FindHit {
  u32 round = 0;
};

// A target's first answer.
struct Answer {
  targets::FindHit hit{};
  double chance = 0;
};

class GuessJob final : public runner::SweepOf<GuessHit, search::TargetSearch> {
 public:
  GuessJob(const std::shared_ptr<const targets::Targets>& targets, Knowledge knowledge, std::optional<Big> limit = {},
           u64 memory_budget = ~u64(0));

  Bytes identity() const override { return identity_; }
  Big size() const override { return limit_ ? std::min(*limit_, parcels_->size()) : parcels_->size(); }
  bool grow() override;
  Bytes state() const override { return fmt::format("{} {}", order_, carried_); }
  void upgrade(runner::Checkpoint& saved) override;
  Bytes record_of(const GuessHit& hit) const override;
  GuessHit confirm(const Bytes& record) const override;
  bool accept(const GuessHit& hit) override;
  bool goal_met() const override { return is_sure_of_all_; }
  search::EnumerationOrder order(const keyspace::Mask&) const override { return {}; }
  runner::AnyHit judge(const search::Pass& pass, u32 salt, Bytes candidate, Bytes digest,
                       const Big& position) const override;

  // By target, as of the last round that was ranked.
  const std::vector<Answer>& answers() const { return answers_; }
  std::function<void()> on_answers = [] {};
  Warn note = [](const std::string&) {};
  // Takes all hits into the ranking. The job cannot go on after that.
  const Ranking& conclude();

 private:
  struct Planner {
    Planner(const targets::Targets& targets, Knowledge knowledge, u64 memory_budget);

    // Gives each target's first answer.
    std::vector<Answer> rank(std::vector<targets::FindHit> hits, u64 tried);

    Ranking ranking;
    Guesser guesser;
  };
  struct Plan {
    std::vector<Answer> answers;
    std::vector<keyspace::Parcel> round;
  };

  GuessJob(const std::shared_ptr<const targets::Targets>& targets, std::shared_ptr<keyspace::ParcelSpace> parcels,
           Knowledge knowledge, std::optional<Big> limit, u64 memory_budget);

  void take_answers(std::vector<Answer> answers);

  std::shared_ptr<keyspace::ParcelSpace> parcels_;
  std::optional<Big> limit_;
  Bytes identity_, order_;
  std::shared_ptr<Planner> planner_;  // the other thread has it while `plan_` is there
  std::optional<Background<std::shared_ptr<Plan>>> plan_;
  std::vector<u64> ends_ = {0, 0};                         // of the rounds, of which the first two are empty
  std::map<u32, std::vector<targets::FindHit>> unranked_;  // by round
  u64 accepted_ = 0, carried_ = 0;  // hits; the first may be from guesses in another order, and count as round 0
  std::vector<Answer> answers_;
  bool is_sure_of_all_ = false;
};

// A hit with this chance is as good as found.
constexpr double sure_chance = 0.99;

}  // namespace quern::guess
