// The search for subframes, on the device.
#pragma once

#include <quern/device.h>

#include <mutex>

#include "flac/plan.h"
#include "flac/subframe.h"

namespace quern_flac {

// The kernels for one plan.
struct Kernels {
  Kernels(const quern::Device& on, const Plan& to_follow);

  quern::Device device;
  quern::Queue queue;
  Plan plan;
  u32 batch_length;  // in samples
  quern::Kernel spread, fit_windows, try_predictors, settle, refit;
  std::mutex mutex;  // a device takes one thread at a time
};

struct Found {
  std::vector<Block> blocks;
  std::vector<Subframe> subframes;  // for each block, those of all its signals
};

// A queue, and the memory for one batch. Several may work at once, each on a thread of its own. To make one, hold the
// kernels' mutex.
class Search {
 public:
  explicit Search(Kernels& kernels);

  // Interleaved.
  std::span<i32> samples() const { return {host_samples_.data(), host_samples_.size()}; }
  // On the first `length` of them.
  Found run(u32 length);

 private:
  // As in kernels/common.cl.
  struct Task {
    u32 first, size, bits, wasted, is_constant, key;
  };
  // As in kernels/predictor.cl.
  struct Grid {
    u32 models = 1, shifts = 16, top_shift = 15, shift_step = 1, order_step = 1, steps = 0;
    bool is_near = false;
  };

  std::vector<u32> estimate_frames(std::span<const Block> blocks);
  void find_subframes(std::span<const Block> blocks, std::vector<Subframe>& subframes);
  u32 upload_tasks(std::span<const Block> blocks);
  void try_predictors(u32 count, const Grid& grid);
  void wait(std::unique_lock<std::mutex>& lock);

  Kernels& kernels_;
  const Plan& plan_;
  const u32 signals_, stride_, max_blocks_, max_estimates_;  // the last two for a launch
  quern::Queue queue_;
  quern::Pinned<i32> host_samples_;
  quern::Pinned<Task> host_tasks_;
  quern::Pinned<Subframe> host_subframes_;
  quern::Buffer<i32> samples_, rows_;
  quern::Buffer<u32> residuals_;
  quern::Buffer<float> weights_;
  quern::Buffer<Task> tasks_;
  quern::Buffer<double> models_;
  quern::Buffer<Subframe> subframes_;
};

}  // namespace quern_flac
