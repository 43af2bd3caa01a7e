#include "flac/search.h"

#include <algorithm>
#include <thread>

#include "flac/split.h"

namespace quern_flac {
namespace {

constexpr u32 margin = 32;  // around each signal, since kernels read a little beyond their blocks
constexpr u32 window_count = 10, fixed_rows = 5;
constexpr u32 rounding_steps = 2048;
constexpr u32 number_bits = 13;  // of a key: enough for 37 rows of 160 predictors, and the rest for any subframe's bits
constexpr u32 frame_overhead_bits = 88;  // a usual header and CRC, and half a byte of padding

quern::Kernel build(const quern::Device& device, const Plan& plan, const std::string& name, u32 threads) {
  static const std::map<std::string, std::string> sources = {
#include "flac/kernels.inc"
  };
  quern::KernelOptions options{.block = threads, .file_name = name + ".cl"};
  std::string source;
  if (name != "spread") {
    source = sources.at("common");
    options.defines = {{"ORDER", std::to_string(plan.max_order)}, {"NUMBER_BITS", std::to_string(number_bits)}};
  }
  if (name == "try_predictors" || name == "settle") {
    source += sources.at("predictor");
    options.defines.insert(
        {{"FIXED_ROWS", std::to_string(fixed_rows)}, {"IS_WIDE", plan.format.bits > 16 ? "1" : "0"}});
  }
  return {device, source + sources.at(name), name, options};
}

// Enough to fill the device, and little enough for a watchdog and for the host's memory.
u32 batch_length_for(const quern::Device& device, const Plan& plan) {
  const u32 all_channels = std::clamp(device.compute_units() << 14, 1u << 18, device.is_gpu() ? 1u << 21 : 1u << 19);
  return std::max(all_channels / plan.format.channels / plan.max_block, 1u) * plan.max_block;
}

}  // namespace

Kernels::Kernels(const quern::Device& on, const Plan& to_follow)
    : device(on),
      queue(on),
      plan(to_follow),
      batch_length(batch_length_for(device, plan)),
      spread(build(device, plan, "spread", 256)),
      fit_windows(build(device, plan, "fit_windows", 32)),
      try_predictors(build(device, plan, "try_predictors", 128)),
      settle(build(device, plan, "settle", 256)),
      refit(build(device, plan, "refit", plan.max_order + 1)) {}

Search::Search(Kernels& kernels)
    : kernels_(kernels),
      plan_(kernels.plan),
      signals_(signal_count(plan_.format)),
      stride_(kernels.batch_length + 2 * margin),
      max_blocks_(kernels.batch_length / 4096 * (plan_.is_best ? 2 : 1)),
      max_estimates_(max_blocks_ * window_count),
      // A processor gains nothing from more queues, and PoCL 3 may abort if two run one kernel at once.
      queue_(kernels.device.is_gpu() ? quern::Queue(kernels.device) : kernels.queue),
      host_samples_(kernels.device, size_t(kernels.batch_length) * plan_.format.channels),
      host_tasks_(kernels.device, size_t(max_estimates_) * signals_),
      host_subframes_(kernels.device, size_t(max_blocks_) * signals_),
      samples_(kernels.device, host_samples_.size()),
      rows_(kernels.device, size_t(stride_) * signals_),
      residuals_(kernels.device, rows_.size()),
      weights_(kernels.device, rows_.size()),
      tasks_(kernels.device, host_tasks_.size()),
      models_(kernels.device, host_tasks_.size() * (plan_.max_order + 1) * (plan_.max_order + 2) / 2),
      subframes_(kernels.device, host_subframes_.size()) {}

Found Search::run(u32 length) {
  {
    const std::lock_guard lock(kernels_.mutex);
    queue_.upload(samples_, host_samples_.part(0, size_t(length) * plan_.format.channels));
    queue_.launch(kernels_.spread, length, samples_, rows_, length, plan_.format.channels, margin, stride_);
  }
  Found found{possible_blocks(plan_, length), {}};
  if (plan_.is_best) found.blocks = cheapest_split(plan_, found.blocks, estimate_frames(found.blocks));
  for (std::span<const Block> rest = found.blocks; !rest.empty();) {
    const auto some = rest.first(std::min<size_t>(rest.size(), max_blocks_));
    find_subframes(some, found.subframes);
    rest = rest.subspan(some.size());
  }
  return found;
}

// A short search, since each sample is in up to 171 of these blocks.
std::vector<u32> Search::estimate_frames(std::span<const Block> blocks) {
  const Grid grid{.shifts = 2,
                  .top_shift = plan_.format.bits > 16 ? 12u : 10u,
                  .shift_step = 4,
                  .order_step = plan_.max_order == 12 ? 2u : 4u};
  std::vector<u32> frame_bits;
  while (frame_bits.size() < blocks.size()) {
    std::unique_lock lock(kernels_.mutex);
    const u32 count = upload_tasks(
        blocks.subspan(frame_bits.size(), std::min<size_t>(blocks.size() - frame_bits.size(), max_estimates_)));
    queue_.launch(kernels_.fit_windows, count, rows_, tasks_, models_, count, grid.models);
    try_predictors(count, grid);
    queue_.download(host_tasks_.part(0, count), tasks_);
    wait(lock);
    for (u32 first = 0; first < count; first += signals_) {
      const auto bits_of = [&](u32 signal) { return host_tasks_[first + signal].key >> number_bits; };
      frame_bits.push_back(assign_channels(plan_.format, bits_of).bits + frame_overhead_bits);
    }
  }
  return frame_bits;
}

void Search::find_subframes(std::span<const Block> blocks, std::vector<Subframe>& subframes) {
  std::unique_lock lock(kernels_.mutex);
  const u32 count = upload_tasks(blocks);
  u32 round = 0;
  const auto run_round = [&](const Grid& grid) {
    try_predictors(count, grid);
    const float softness = std::max(4 / float(1 << round), 0.25f);  // from near least squares to near absolute values
    queue_.launch(kernels_.settle, count * 256, rows_, tasks_, models_, residuals_, weights_, subframes_, grid.models,
                  grid.shifts, grid.top_shift, grid.shift_step, grid.steps, grid.is_near, round++ == 0, plan_.is_best,
                  softness);
  };
  queue_.launch(kernels_.fit_windows, count * window_count, rows_, tasks_, models_, count, window_count);
  run_round(plan_.is_best ? Grid{.models = window_count} : Grid{.models = window_count, .shifts = 8, .shift_step = 2});
  for (u32 refits = plan_.is_best ? 8 : 3; refits > 0; --refits) {
    queue_.launch(kernels_.refit, count * (plan_.max_order + 1), rows_, weights_, tasks_, models_);
    run_round({.steps = rounding_steps});
  }
  for (u32 moves = plan_.is_best ? 6 : 2; moves > 0; --moves)
    run_round({.shifts = plan_.max_order + 4, .is_near = true});
  queue_.download(host_subframes_.part(0, count), subframes_);
  wait(lock);
  subframes.insert(subframes.end(), host_subframes_.begin(), host_subframes_.begin() + count);
}

u32 Search::upload_tasks(std::span<const Block> blocks) {
  u32 count = 0;
  for (const Block& block : blocks)
    for (u32 signal = 0; signal < signals_; ++signal)
      host_tasks_[count++] = {
          signal * stride_ + margin + block.first, block.size, signal_bits(plan_.format, signal), 0, 0, 0};
  queue_.upload(tasks_, host_tasks_.part(0, count));
  return count;
}

void Search::try_predictors(u32 count, const Grid& grid) {
  queue_.launch(kernels_.try_predictors,
                {count * grid.models * grid.shifts, fixed_rows + plan_.max_order / grid.order_step}, rows_, tasks_,
                models_, subframes_, count, grid.models, grid.shifts, grid.top_shift, grid.shift_step, grid.order_step,
                grid.steps, grid.is_near);
}

// The other searches use the device meanwhile.
void Search::wait(std::unique_lock<std::mutex>& lock) {
  const quern::Event end = queue_.mark();
  for (int naps = 0; !end.is_done(); ++naps) {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(std::min(200 + 20 * naps, 5000)));
    lock.lock();
  }
}

}  // namespace quern_flac
