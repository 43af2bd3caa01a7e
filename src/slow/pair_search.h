// A search of stored hashes, as its workers see it: positions are pairs of a candidate and a salt.
#pragma once

#include <map>
#include <set>

#include "base/lines.h"
#include "runner/shard.h"
#include "runner/sweep.h"
#include "slow/batch.h"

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

// Positions that follow each other in one class. The salt changes fastest.
struct PairStretch {
  size_t cost_class;
  u32 salt;
  Big end;
  // Up to so many of its candidates, as far as they are at hand.
  std::function<std::vector<keyspace::Listing>(u64 count)> listings;
  // If it is there, each candidate has only this salt, counted from `first_own`.
  std::shared_ptr<const Words> own_salts{};
  u64 first_own = 0;
  std::function<bool(std::string_view candidate)> needless{};
};

class PairSearch : public runner::SweepOf<targets::FindHit> {
 public:
  // Targets that are in none of the classes stay unsolved.
  PairSearch(std::shared_ptr<const targets::Targets> targets, CostClasses classes, SlowOptions options);

  void restore(const Bytes& state) override { hashed = parse_big(state).value_or(0); }
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;
  Bytes record_of(const targets::FindHit& hit) const override { return hit_record(hit); }
  targets::FindHit confirm(const Bytes& record) const override;
  bool accept(const targets::FindHit& hit) override;
  bool narrows_with_hits() const override { return !options_.all; }
  bool goal_met() const override { return !options_.all && solved_ == targets_->size(); }

  virtual PairStretch stretch_at(const Big& position) const = 0;
  // All that there will be, or a great many if that is not known yet.
  virtual Big expected_candidates() const = 0;
  // A worker has taken positions up to `end`, and would have liked so many pairs, or 0 if it does not know.
  virtual void note_taken(size_t /*cost_class*/, const Big& /*end*/, u64 /*wanted*/) {}
  virtual void note_batch(const CostClass& /*own*/, u64 /*pairs*/, double /*seconds*/) {}

  const SlowOptions& options() const { return options_; }
  const CostClasses& classes() const { return classes_; }
  bool is_solved(u32 target) const { return is_solved_[target]; }
  // The numbers of the class's salts that still have a target.
  std::shared_ptr<const Words> open_salts(size_t cost_class);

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

 protected:
  const std::shared_ptr<const targets::Targets> targets_;

 private:
  CostClasses classes_;
  SlowOptions options_;
  double positions_of_run_ = 0, pairs_of_run_ = 0;

  std::vector<bool> is_solved_;
  u32 solved_ = 0;
  Words open_in_group_, class_of_group_;
  std::vector<std::shared_ptr<const Words>> open_salts_;  // null when out of date

  std::map<u64, double> room_seen_at_;
  std::set<std::string> topics_;
};

std::unique_ptr<runner::Worker> make_slow_worker(PairSearch& job, const std::shared_ptr<device::Device>& device);

// The classes that are not absurdly costly, and fit the host and one of the devices, if any are given. A warning names
// each of the others.
CostClasses searchable_classes(const CostClasses& all, const std::vector<std::shared_ptr<device::Device>>& devices,
                               u64 max_memory, const Warn& warn);

}  // namespace quern::slow
