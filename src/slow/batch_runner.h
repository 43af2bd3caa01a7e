// Takes batches through their launches on one device: which kernels they get, where their state lies, and how many
// pairs fill the device.
#pragma once

#include "search/stepping_worker.h"
#include "slow/pair_search.h"

namespace quern::slow {

class BatchRunner : public search::SteppingWorker {
 protected:
  BatchRunner(PairSearch& job, const std::shared_ptr<device::Device>& device) : SteppingWorker(device), job_(job) {}

  // What native work may use.
  u64 room();

  struct Capacity {
    u32 wave;                                      // the fewest pairs that fill the device
    std::function<u32(size_t longest)> max_pairs;  // that fit its memory
  };
  // Nothing while a kernel compiles that decides it.
  std::optional<Capacity> capacity_for(const CostClass& own);

  // Gets the result, the stride of its words, the seconds that the launches took, and the time at which they ended.
  using OnResult = std::function<void(const Words& result, size_t stride, double seconds, double end)>;
  // Adds the stages of the batch's phase, unless a kernel is still compiling.
  bool add_batch(const Batch& batch, const OnResult& on_result);

  PairSearch& job_;

 private:
  const search::Compiled* native_kernel(const hash::Scheme& scheme);
  const search::Compiled* loop_kernel(const Batch& batch);
  u32 native_wave(const CostClass& own);
  bool allocate_scratch();
  u32 state_rows(u32 words) const;
  search::Steps steps_of(const Batch& batch, const search::Compiled& compiled, u32 count, const Words& inputs);

  std::optional<u64> room_;
  std::shared_ptr<device::State> scratch_, results_;
  std::map<u32, std::shared_ptr<device::State>> states_;  // by their words a row
  std::map<const hash::Scheme*, std::shared_ptr<const Words>> constants_;
  std::map<const hash::Scheme*, u32> rows_at_once_;
  std::map<Bytes, double> work_by_kernel_;  // in seconds of one core
  std::set<const hash::Scheme*> has_general_loop_;
  std::map<std::tuple<const void*, hash::Costs, size_t, size_t>, std::shared_ptr<search::StepTimer>> timers_;
};

}  // namespace quern::slow
