// Long work, as the runner sees it: positions from 0 to a size, which workers take in launches of a given cost.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/big.h"
#include "device/device.h"

namespace quern::runner {

// A result that the host has confirmed.
struct Hit {
  Bytes candidate, digest;
  u32 score = 0;  // or whatever else the job must know of it
  u32 round = 0;  // for a job that learns between rounds
};

struct Launched {
  Big taken = 0;  // positions, from the start of the offer
  u64 cost = 0;   // in the unit of the budget; 0 for a launch that is not paced, such as an audit
};

struct KernelProfile {
  u64 calls = 0;
  double seconds = 0;
  u32 registers = 0;
  double occupancy = 0;
};

struct Completion {
  Interval done{};
  std::vector<Hit> hits{};
  bool audited = false;  // vouches for all that has landed so far
  Bytes state{};         // of a chain, when audited
  double start = 0, end = 0;
  std::string kernel_name{};
  std::shared_ptr<const device::Kernel> kernel{};
  std::map<std::string, KernelProfile> batch{};  // for a launch of several kernels, in place of the two above
  // A chain that checks itself may have to go back. So it takes nothing from offers, and its audits say how many
  // steps their state has taken. `done` then only measures its speed.
  std::optional<Big> position{};
};

// One job on one device. No call may wait for the device. Failures are DeviceErrors.
class Worker {
 public:
  virtual ~Worker() = default;

  // Submits at most one launch, which costs about `budget`: one of its own if it is busy, else from the offer.
  // A budget of 0 allows only launches that are not paced.
  virtual std::optional<Launched> launch(const Interval& offer, u64 budget) = 0;
  // The oldest launch, if it has finished.
  virtual std::optional<Completion> poll() = 0;
  // Whether it has launches of its own to make: an audit, or the rest of something that it took.
  virtual bool busy() const = 0;

  // Asks for an audit that covers all it has launched.
  virtual void request_audit() = 0;
  // The run is ending: what it took but has not finished will be redone by someone else.
  virtual void drop_unfinished() = 0;
};

class Job {
 public:
  virtual ~Job() = default;

  // Everything that decides what the positions mean and which hits are wanted, except the seed.
  virtual Bytes identity() const = 0;
  virtual Big size() const = 0;
  // For a job whose input is still arriving: takes it in, and says whether the size may yet grow.
  virtual bool grow() { return false; }
  // This many positions from the start are all counted, and their hits accepted.
  virtual void on_finished(const Big& /*positions*/) {}
  // A sweep's positions are independent. A chain's are steps, taken in order by one device at a time.
  virtual bool is_chain() const { return false; }
  // A chain's audit brings its whole state back, so a large one is audited seldom.
  virtual double seconds_between_states() const { return 2; }
  // A chain's state from a checkpoint, before any worker is opened.
  virtual void on_resumed(const Bytes& /*state*/) {}

  virtual void set_seed(u64 /*seed*/) {}
  // `state` is the last that a chain's worker landed, or empty.
  virtual std::unique_ptr<Worker> open(const std::shared_ptr<device::Device>& device, const Bytes& state) = 0;

  // What a checkpoint or another rank is told of a hit, and the hit computed again from that.
  virtual Bytes record_of(const Hit& hit) const { return hit.candidate; }
  virtual Hit confirm(const Bytes& record) const { return {record, {}, 0}; }
  // Hits that need no search. They are counted before any other work.
  virtual std::vector<Hit> take_known_hits() { return {}; }
  // Takes note of a hit whose work has been counted, and says whether it is news.
  virtual bool accept(const Hit& /*hit*/) { return true; }
  // Whether its hits leave less to look for.
  virtual bool narrows_with_hits() const { return false; }
  virtual bool goal_met() const { return false; }
};

}  // namespace quern::runner
