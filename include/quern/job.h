// Long work with your own kernels: cut into short launches, saved as it goes, and resumed after a crash.
#pragma once

#include "quern/device.h"
#include "quern/run.h"

namespace quern::detail {
class OwnJob;
}

namespace quern::v1 {

// A copy on the host of a sweep's results or a chain's state. It lasts only as long as the check that it is given to.
class Snapshot {
 public:
  // It shows the buffers after exactly this many positions or steps.
  std::uint64_t done() const { return done_; }
  // How many had passed a check before.
  std::uint64_t checked() const { return checked_; }

  // The contents of one of the job's buffers.
  template <class T>
  std::span<const T> of(const Buffer<T>& buffer) const {
    return {static_cast<const T*>(start_of(buffer)), buffer.size()};
  }

 private:
  friend detail::OwnJob;
  Snapshot(const detail::OwnJob& job, std::uint64_t now, std::uint64_t before)
      : job_(job), done_(now), checked_(before) {}
  const void* start_of(const AnyBuffer& buffer) const;

  const detail::OwnJob& job_;
  std::uint64_t done_, checked_;
};

// Your audit. It sees each snapshot before that is counted or saved: up to four a second, and always the last. If it
// returns false, the run ends with an Error and keeps its last good checkpoint. Without one, nothing notices a device
// that computes wrongly. No work is queued while it runs, so keep it to about a launch's length.
using Check = std::function<bool(const Snapshot&)>;

// Work on the positions from 0 to `size`, which can be cut anywhere.
struct Sweep {
  // Tells it from other jobs: see Job.
  std::string name{};
  std::uint64_t size = 0;
  // All buffers in which a launch leaves something that is wanted later. Each position takes effect on them exactly
  // once, however often the process is killed, so they may hold sums and counters too.
  std::vector<AnyBuffer> results{};
  // Queues the work of `count` positions from `first` on, which are at most 2^31. Ranges come in rising order.
  std::function<void(Queue&, std::uint64_t first, std::uint64_t count)> launch{};
  Check check{};
  // No range but the last is shorter. If one position takes longer than a slice, ask for enough to fill the device.
  std::uint64_t fewest = 1;
  // The other buffers that are written. They are not saved, so each launch must write them before it reads them.
  std::vector<AnyBuffer> scratch{};
};

// Steps that are taken one after the other.
struct Chain {
  // Tells it from other jobs: see Job.
  std::string name{};
  std::uint64_t steps = 0;
  // All buffers that carry anything from one step to a later one.
  std::vector<AnyBuffer> state{};
  // Queues one step, counted from 0. A launch is as many steps as fit into a slice, and at least one.
  std::function<void(Queue&, std::uint64_t step)> step{};
  Check check{};
  // The other buffers that are written. They are not saved, so each step must write them before it reads them.
  std::vector<AnyBuffer> scratch{};
};

// A sweep or a chain on one device, and how far it has come.
//
// Its callback must use only the queue that it is given, and decide what to queue by its arguments alone: it is called
// ahead of the device, is not called for what a checkpoint covers, and is called once for a trial that runs nothing.
//
// A checkpoint is resumed only by the same job. That means the same name, size and first contents of the buffers, and
// the same work in that trial of the first step or position: the kernels' source, their numbers, and the contents of
// their buffers. Put whatever else decides the result into the name.
//
// With checkpoints, the results or state may have 10^9 bytes. So that a crash cannot lose anything unnoticed, it is
// then an Error to download, or to write to a buffer that the job does not name. A kernel writes all but its `const`
// buffers.
class Job {
 public:
  Job(const Device& device, Sweep sweep);
  Job(const Device& device, Chain chain);

  // Goes on from its checkpoint if there is one, and else from where its last run ended. When it returns, the buffers
  // are as `progress.done` positions or steps leave them. After a failure in mid-run they are of no use, and neither is
  // this Job: make them anew, and the checkpoint is resumed.
  Outcome run(const RunOptions& options = {});

 private:
  std::shared_ptr<detail::OwnJob> inner_;
};

}  // namespace quern::v1
