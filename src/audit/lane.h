// The search of one set of targets. It is run in turns with the others, and goes on where it was.
#pragma once

#include "audit/guess_stream.h"
#include "runner/sweep.h"
#include "slow/cost_class.h"

namespace quern::audit {

struct LaneSetting {
  std::shared_ptr<const targets::Targets> targets;
  std::vector<const Account*> accounts;  // those with such a target
  Plan& plan;
  u64 max_guesses, max_memory;  // the first is for each account
  std::function<void(u32 target, const Bytes& password, u64 guesses)> on_found;
  Warn note;
};

// Where a stream goes on after a restart: the chance down to which all is done, and the guesses that that took.
struct Bookmark {
  double chance = 2;
  u64 guesses = 0;
};

class Lane {
 public:
  virtual ~Lane() = default;

  virtual runner::Sweep& job() = 0;
  // What the host does by itself before a turn, until it is done or `is_stopped`.
  virtual void prepare(const std::function<bool()>& /*is_stopped*/) {}
  // Likewise after the last turn.
  virtual void try_at_last(const StringList& /*passwords*/) {}
  // For a target that an earlier run has solved.
  virtual void drop(u32 target) = 0;

  virtual bool is_searched(u32 /*target*/) const { return true; }
  // That an account, by its number among the setting's, has withstood.
  virtual u64 guesses_of(size_t account) const = 0;
  virtual double hashes() const = 0;  // in this run

  virtual std::vector<Bookmark> bookmarks() const = 0;
  virtual void go_on_from(const std::vector<Bookmark>& bookmarks) = 0;
};

std::unique_ptr<Lane> make_fast_lane(LaneSetting setting);
// Targets that are in none of the classes are not searched.
std::unique_ptr<Lane> make_slow_lane(LaneSetting setting, slow::CostClasses classes);

}  // namespace quern::audit
