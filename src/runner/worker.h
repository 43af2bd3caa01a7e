// One job on one device, as the runner sees it: launches of a given cost go in, and completions come out.
#pragma once

#include <any>
#include <functional>
#include <optional>
#include <vector>

#include "base/big.h"
#include "gpu/kernel_profile.h"

namespace quern::runner {

// A result of a sweep, of the type that the sweep names. The runner holds it until its audit, and never looks inside.
using AnyHit = std::any;

struct Completion {
  Interval done{}, undone{};      // the second goes back to be offered again, as when its hits did not fit
  std::vector<AnyHit> hits{};     // that the host has confirmed
  bool audited = false;           // vouches for this launch and all before it
  Bytes state{};                  // for the checkpoint, when audited
  double start = 0, end = 0;      // seconds, by the device's clock
  gpu::KernelProfiles kernels{};  // one that has the launch to itself needs no seconds
  // A sequential job that checks itself may have to go back. So it takes nothing from offers, and its audits say how
  // many steps their state has taken. `done` then only measures its speed.
  std::optional<Big> position{};
  std::optional<u64> cost{};  // from a worker whose costs are times: what it turned out to be
};

// Finishes a launch, or gives nothing while it runs. It is called only once all earlier launches have completed.
using Poll = std::function<std::optional<Completion>()>;

// For what the host has done: it completes in its turn, like a launch.
inline Poll done_on_host(Completion completion) {
  return [done = std::move(completion)]() mutable { return std::move(done); };
}

struct PendingLaunch {
  Poll poll;
  u64 cost = 0;                 // in the unit of the budget; 0 for a launch that is not paced, such as an audit
  Big taken = 0;                // positions, from the start of the offer
  bool is_independent = false;  // it shares no memory that it writes, so any number of such may be pending
};

// No call may wait for the device. Failures are DeviceErrors.
class Worker {
 public:
  virtual ~Worker() = default;

  // Submits at most one launch, which costs about `budget`: one of its own if it is busy, else from the offer.
  // A budget of 0 allows only launches that are not paced.
  virtual std::optional<PendingLaunch> launch(const Interval& offer, u64 budget) = 0;
  // Whether it has launches of its own to make: an audit, or the rest of something that it took.
  virtual bool busy() const = 0;

  // Asks for an audit that covers all it has launched. A worker that ends each batch with one has nothing to do.
  virtual void request_audit() {}
  // The run is ending: what it took but has not finished will be redone by someone else.
  virtual void drop_unfinished() = 0;
};

}  // namespace quern::runner
