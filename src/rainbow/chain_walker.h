// Takes batches of segments through as many launches as they need, on one device. The host computes some segments of
// each batch too, on a thread of its own, and the batch ends only if they agree.
#pragma once

#include <deque>
#include <map>
#include <random>

#include "base/background.h"
#include "rainbow/chain_program.h"
#include "runner/job.h"

namespace quern::rainbow {

struct SegmentBatch {
  std::shared_ptr<const Keyspace> keyspace;
  std::vector<ChainSegment> segments;  // the longest first; only the first, if they are counted
  u32 rows;
  Interval positions{};  // of the job, which land bit by bit with the launches
  std::function<void(std::vector<u64> ends, runner::Completion& completion)> on_end{};
};

class ChainWalker {
 public:
  ChainWalker(std::shared_ptr<device::Device> device, Segments kind, std::string name)
      : device_(std::move(device)), kind_(kind), name_(std::move(name)) {}

  // The rows that the device works on at once. Nothing until this keyspace's kernel is compiled.
  std::optional<u32> wave(const std::shared_ptr<const Keyspace>& keyspace);
  // No batch may have more rows than the first call asks for.
  void reserve(u32 rows);
  u32 capacity() const { return state_ ? state_->rows : 0; }

  void add(SegmentBatch batch);
  bool has_work() const { return !waiting_.empty(); }
  // Submits a launch for the oldest batch, and returns its cost.
  u64 launch(u64 budget);
  // Lands after the launches so far, without being one.
  void pass_through(runner::Completion completion);
  std::optional<runner::Completion> poll();
  void drop_waiting() { waiting_.clear(); }

 private:
  struct Audit {
    u32 row;
    Background<u64> end;
  };
  struct Work {
    SegmentBatch batch;
    device::Launch launch;
    std::vector<Audit> audits{};
    u32 taken = 0;
  };
  struct Flight {
    runner::Completion completion;
    std::optional<device::Launch> launch{};
    std::shared_ptr<Work> ended{};
    std::optional<device::Outcome> outcome{};
  };

  u64 occupied_rows(const device::Kernel& kernel, u32 rows) const;
  void end(Flight& flight) const;

  std::shared_ptr<device::Device> device_;
  Segments kind_;
  std::string name_;
  std::map<Bytes, Background<std::shared_ptr<const device::Kernel>>> kernels_;
  std::shared_ptr<device::State> state_;
  std::deque<std::shared_ptr<Work>> waiting_;
  std::deque<Flight> flying_;
  std::mt19937 random_{std::random_device()()};
};

// What a row costs on a device: its state, two snapshots of that, and the segments of three batches, with buffers that
// may be twice as large as their contents.
constexpr u64 device_bytes_a_segment = 8 + 2 * (2 * 8 + 3 * 16);

}  // namespace quern::rainbow
