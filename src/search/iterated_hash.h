// A digest hashed again and again, for `bench` and `selftest`: the simplest work whose state stays on a device.
#pragma once

#include "device/launch.h"
#include "hash/hash.h"
#include "runner/job.h"

namespace quern::search {

// A position's first state is its number in the first two words, and then zeros.
struct IteratedHash {
  ir::Program begin;    // sets row r to the first state of position r + (input 0 | input 1 << 32)
  ir::Program advance;  // takes as many steps as input 0 says
};
IteratedHash iterated_hash(const hash::Hash& hash);
Words iterate_on_host(const hash::Hash& hash, u64 position, u64 steps);

// The first `rows` positions take their steps together, and the steps are what is counted and saved.
// Audits run the same kernel from a known state. They find a broken device, but not a single flipped bit.
class ChainJob final : public runner::SequentialJob {
 public:
  ChainJob(const hash::Hash& hash, u32 rows, u64 steps) : hash_(hash), rows_(rows), steps_(steps) {}

  Bytes identity() const override;
  Big size() const override { return steps_; }
  void restore(const Bytes& state) override { state_ = from_little_endian(state); }
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  // As of the last audit.
  Words state_of(u32 row) const { return device::row_of(state_, rows_, row); }

 private:
  const hash::Hash& hash_;
  u32 rows_;
  u64 steps_;
  Words state_;
};

}  // namespace quern::search
