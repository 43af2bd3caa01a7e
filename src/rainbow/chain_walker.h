// The stepping worker for segments of chains: a row is a segment, and its state an index.
#pragma once

#include "rainbow/chain_program.h"
#include "search/stepping_worker.h"

namespace quern::rainbow {

struct SegmentBatch {
  std::shared_ptr<const Keyspace> keyspace;
  std::vector<ChainSegment> segments;  // the longest first; only the first, if they are counted
  u32 rows;
  Interval positions{};  // of the job, which are done bit by bit with the launches
  std::function<void(std::vector<u64> ends, runner::Completion& completion)> on_end{};
};

class ChainWalker : public search::SteppingWorker {
 protected:
  ChainWalker(const std::shared_ptr<device::Device>& device, Segments kind, std::string name)
      : SteppingWorker(device), kind_(kind), name_(std::move(name)) {}

  // The rows that the device works on at once. Nothing until this keyspace's kernel is compiled.
  std::optional<u32> wave(const std::shared_ptr<const Keyspace>& keyspace);
  // Says how many rows a batch may have, which the first call decides.
  u32 reserve(u32 rows);

  void add_batch(SegmentBatch batch);
  // For positions that need no more of the device.
  runner::Poll done(const Interval& positions, std::vector<runner::AnyHit> hits = {}) const;

 private:
  const search::Compiled* kernel_for(const std::shared_ptr<const Keyspace>& keyspace) {
    return kernel(keyspace->identity(), [=, kind = kind_] { return chain_program(*keyspace, kind); });
  }

  Segments kind_;
  std::string name_;
  std::shared_ptr<device::State> state_;
};

// What a row costs on a device: its state, two snapshots of that, and the segments of three batches, with buffers that
// may be twice as large as their contents.
constexpr u64 device_bytes_a_segment = 8 + 2 * (2 * 8 + 3 * 16);

}  // namespace quern::rainbow
