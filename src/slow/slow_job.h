// The search for the passwords behind stored hashes, of any mix of schemes and costs.
#pragma once

#include <map>

#include "base/lines.h"
#include "runner/shard.h"
#include "runner/sweep.h"
#include "slow/batch.h"
#include "slow/pair_order.h"

namespace quern::slow {

struct SlowOptions {
  enum class Loops { by_work, general, special };

  bool all = false;  // a solved target stays in the search
  runner::Shard shard{};
  u64 max_memory = ~u64(0);
  // The first release took PBKDF2's candidates mask by mask, and counted them in the place of pairs. Otherwise they
  // come in the public order, in which a list's likeliest words are first.
  bool has_first_order = false;
  Loops loops = Loops::by_work;
  Warn note = [](const std::string&) {};
};

class SlowJob final : public runner::SweepOf<targets::FindHit> {
 public:
  // Targets that are in none of the classes stay unsolved.
  SlowJob(std::shared_ptr<const targets::Targets> targets, CostClasses classes, std::shared_ptr<keyspace::Space> space,
          SlowOptions options = {});

  Bytes identity() const override;
  Big size() const override { return order_.size(); }
  bool grow() override;
  void on_finished(const Big& positions) override { finished_ = order_.candidates_before(positions); }
  void restore(const Bytes& state) override { hashed = parse_big(state).value_or(0); }
  void upgrade(runner::Checkpoint& saved) override;
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  Bytes record_of(const targets::FindHit& hit) const override { return hit_record(hit); }
  targets::FindHit confirm(const Bytes& record) const override;
  bool accept(const targets::FindHit& hit) override;
  bool narrows_with_hits() const override { return !options_.all; }
  bool goal_met() const override { return !options_.all && solved_ == targets_->size(); }

  const SlowOptions& options() const { return options_; }
  const CostClasses& classes() const { return classes_; }
  const PairOrder& order() const { return order_; }
  // All that there will be, or a great many if that is not known yet.
  Big expected_candidates() const;
  // The numbers of the class's salts that still have a target.
  std::shared_ptr<const Words> open_salts(size_t cost_class);
  // Up to `count` candidates from the job's `first` on, as far as they are at hand.
  std::vector<keyspace::Listing> listings(Big first, u64 count) const;

  // Workers say what memory they have, so that one may leave to another what is too large for it.
  void note_room(u64 bytes);
  bool has_room_for(u64 bytes) const;
  // Of the positions that were done in this run: the rest had solved salts.
  double share_hashed() const { return positions_of_run_ == 0 ? 1 : pairs_of_run_ / positions_of_run_; }
  void note_done(const Big& positions, u64 pairs);
  void note_once(const std::string& topic, const std::string& text);

  const std::shared_ptr<References> references = std::make_shared<References>();
  Big hashed = 0;     // pairs, over all runs
  u64 ruled_out = 0;  // pairs of this run whose candidate the scheme does not take

 private:
  Big candidates() const { return options_.shard.size_within(space_->size()); }

  std::shared_ptr<const targets::Targets> targets_;
  CostClasses classes_;
  std::shared_ptr<keyspace::Space> space_;
  SlowOptions options_;
  PairOrder order_;
  Big finished_ = 0;
  bool may_grow_ = true;
  double positions_of_run_ = 0, pairs_of_run_ = 0;

  std::vector<bool> is_solved_;
  u32 solved_ = 0;
  Words open_in_group_, class_of_group_;
  std::vector<std::shared_ptr<const Words>> open_salts_;  // null when out of date

  std::map<u64, double> room_seen_at_;
  std::set<std::string> topics_;
};

std::unique_ptr<runner::Worker> make_slow_worker(SlowJob& job, const std::shared_ptr<device::Device>& device);

// The classes that are not absurdly costly, and fit the host and one of the devices, if any are given. A warning names
// each of the others.
CostClasses searchable_classes(const CostClasses& all, const std::vector<std::shared_ptr<device::Device>>& devices,
                               u64 max_memory, const Warn& warn);

}  // namespace quern::slow
