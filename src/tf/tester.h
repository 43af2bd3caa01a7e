// A device's part in trial factoring: it sieves rows of some classes, and reports those with certain residues.
#pragma once

#include <memory>

#include "device/device.h"
#include "gpu/kernel_profile.h"
#include "tf/form.h"
#include "tf/range.h"

namespace quern::tf {

// Of one batch.
constexpr u32 max_reports = 1 << 15, max_tiles = 1 << 22;

struct TesterPlan {
  u32 exponent;
  std::vector<u32> classes;
  std::vector<Level> levels;
  std::optional<Form> form{};  // if not given, the fastest
  // Whether a GPU's kernels have the exponent and the level as constants. If not given, where that repays the compiler.
  std::optional<bool> is_special{};
};

// The same rows of some neighbours among the plan's classes.
struct Batch {
  size_t level;  // of the plan's
  Big first_k;   // where row 0 begins
  u32 first_class, classes;
  u64 rows;
  u32 edge = wheel;  // the last row ends after so many k

  // A row is reported if its residue is 1 in the bits of the mask, or is the probe.
  u32 mask = 0, probe = 0;

  u32 offset_of(u32 class_of_k) const { return (class_of_k + wheel - u32(Big(first_k % wheel).get_ui())) % wheel; }
  u64 rows_of(u32 class_of_k) const { return rows - (offset_of(class_of_k) >= edge ? 1 : 0); }
  Big k_at(u32 class_of_k, u64 row) const { return first_k + Big(row) * wheel + offset_of(class_of_k); }
};

struct Report {
  u32 class_index;  // among the plan's
  u64 row;
  u32 residue;
};

struct Harvest {
  std::vector<Report> reports{};
  u32 rows = 0;  // that the device says it has covered, modulo 2^32
  double start = 0, end = 0;
  gpu::KernelProfiles kernels{};
};

// No call waits for the device. Failures are DeviceErrors.
class Tester {
 public:
  virtual ~Tester() = default;

  // The rows of a tile, of which a batch had best have a multiple. Nothing while the level's kernel compiles.
  virtual std::optional<u32> prepare(size_t level) = 0;
  virtual void submit(const Batch& batch) = 0;
  // The oldest batch, if it has finished.
  virtual std::optional<Harvest> poll() = 0;
};

std::unique_ptr<Tester> open_gpu_tester(const std::shared_ptr<device::Device>& device, const TesterPlan& plan);
std::unique_ptr<Tester> open_cpu_tester(const std::shared_ptr<device::Device>& device, const TesterPlan& plan);

}  // namespace quern::tf
