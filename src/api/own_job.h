// A user's sweep or chain. To the runner both are sequential jobs that say where they stand: launches go in order
// through one queue, so a copy of the buffers that is queued among them belongs to an exact position.
#pragma once

#include "api/handles.h"
#include "api/public_run.h"
#include "gpu/timed_stream.h"

namespace quern::detail {

// What a sweep and a chain have in common.
struct Plan {
  std::string_view kind;
  std::string name;
  u64 size;
  std::vector<v1::AnyBuffer> buffers, scratch;
  std::function<void(v1::Queue&, u64 first, u64 count)> queue_range;
  v1::Check check;
  u64 fewest, maximum;  // positions that `queue_range` takes at once
};

class OwnJob final : public runner::SequentialJob {
 public:
  OwnJob(const v1::Device& device, Plan plan);

  v1::Outcome run(const v1::RunOptions& options);
  const void* copy_of(const v1::AnyBuffer& buffer) const;

  Bytes identity() const override { return identity_; }
  Big size() const override { return plan_.size; }
  double seconds_between_states() const override;
  void restore(const Bytes& state) override;
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

 private:
  class Forwarder;

  void prepare();
  Bytes identify();
  void queue_range(u64 first, u64 count, const std::function<void(const Operation&)>& take);
  void require_named(const DeviceMemory* written, std::string_view writer) const;
  void go();
  void settle();

  std::optional<runner::PendingLaunch> launch(u64 budget);
  void queue_snapshot();
  std::optional<runner::Completion> poll();
  void accept_snapshot(runner::Completion& completion);

  v1::Device device_;
  Plan plan_;
  v1::Queue queue_;
  OpenQueue& open_queue_;
  gpu::TimedStream stream_;
  std::deque<std::optional<Interval>> pending_;  // each launch's positions, or none for a snapshot
  std::vector<v1::Pinned<char>> copies_;         // of the buffers, if they are checked or saved
  size_t state_bytes_ = 0;
  Bytes identity_;

  PublicRun* run_ = nullptr;
  bool saves_ = false, is_sound_ = true, wants_snapshot_ = false;
  // Positions: checked_ <= snapshot_ <= queued_. The first two differ while a snapshot is pending.
  u64 checked_ = 0, snapshot_ = 0, queued_ = 0;
  u64 unknown_to_runner_ = 0;  // done by earlier runs that left no checkpoint
};

}  // namespace quern::detail
