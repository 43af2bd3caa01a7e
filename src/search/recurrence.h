// Work whose state stays in device memory through many short launches.
#pragma once

#include <functional>

#include "device/launch.h"
#include "runner/job.h"

namespace quern::search {

// Each position has a state, and a step turns a state into the next.
struct Recurrence {
  std::string name;     // and version: it is part of a job's identity
  u32 words = 0;        // of one state
  ir::Program begin;    // sets row r to the first state of position r + (input 0 | input 1 << 32)
  ir::Program advance;  // takes as many steps as input 0 says
  // A position's state after some steps, by code that shares nothing with the programs.
  std::function<Words(u64 position, u64 steps)> reference;
};

// A chain: the first `rows` positions take their steps together, and the steps are what is counted and saved.
// Audits run the same kernel from a known state. They find a broken device, but not a single flipped bit.
class ChainJob final : public runner::SequentialJob {
 public:
  ChainJob(Recurrence recurrence, u32 rows, u64 steps);

  Bytes identity() const override;
  Big size() const override { return steps_; }
  void restore(const Bytes& state) override { state_ = from_little_endian(state); }
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  // As of the last audit.
  Words state_of(u32 row) const { return device::row_of(state_, rows_, row); }

 private:
  Recurrence recurrence_;
  u32 rows_;
  u64 steps_;
  Words state_;
};

}  // namespace quern::search
