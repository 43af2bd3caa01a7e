// A sweep shared among ranks. Rank 0 keeps the progress store and hands out work on demand; the others ask for about a
// second of it at a time, and send back what their audits have vouched for.
#pragma once

#include "base/clock.h"
#include "runner/dispatcher.h"
#include "runner/network.h"
#include "runner/sweep.h"

namespace quern::runner {

// Rank 0's side. Without a network it has no followers, and needs no job.
class Leader {
 public:
  Leader(Network* network, const Sweep* job, u64 seed, Listener& listener);

  void serve(IntervalSet& pool, const std::function<void(Counted)>& count);
  // So that the others stop looking for what is found.
  void share(const std::vector<AnyHit>& hits);
  void stop();

  bool has_worked() const { return has_worked_; }
  bool asked_to_quit() const { return asked_to_quit_; }
  bool all_gone() const { return lent_.empty(); }

 private:
  Network* network_;
  const Sweep* job_;
  Listener& listener_;
  std::map<int, IntervalSet> lent_;  // by rank, for those still here
  bool has_worked_ = false, asked_to_quit_ = false;
};

// The other ranks' side. Returns once rank 0 has said to stop, or this rank has no device left.
void follow(Network& network, Job& job, const std::vector<MonitoredDevice>& monitored, const ThrottleOptions& throttle,
            Listener& listener, Clock& clock);

}  // namespace quern::runner
