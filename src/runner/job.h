// Long work, as the runner sees it: positions from 0 to a size. A job is a SequentialJob or a Sweep.
#pragma once

#include <memory>

#include "device/device.h"
#include "runner/worker.h"

namespace quern::runner {

class Job {
 public:
  virtual ~Job() = default;

  // Everything that decides what the positions mean and which results are wanted, except the seed.
  virtual Bytes identity() const = 0;
  virtual Big size() const = 0;
  // Takes the state of a checkpoint, before any worker is opened. It is the last that an audit gave, or empty.
  virtual void restore(const Bytes& /*state*/) {}
  virtual std::unique_ptr<Worker> open(const std::shared_ptr<device::Device>& device) = 0;
  // This many positions from the start are all counted, and their hits accepted.
  virtual void on_finished(const Big& /*positions*/) {}

 private:
  friend class SequentialJob;
  friend class Sweep;
  Job() = default;
};

// Its positions are steps, which one device takes in order while any others stand by. The job keeps the last state
// that was audited, for the next worker to go on from, and has its result at the end.
class SequentialJob : public Job {
 public:
  // An audit brings the whole state back, so a large one is audited seldom.
  virtual double seconds_between_states() const { return 2; }
};

}  // namespace quern::runner
