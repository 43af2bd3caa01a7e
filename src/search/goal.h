// Which digests a launch reports.
#pragma once

#include <memory>
#include <random>

#include "device/launch.h"
#include "hash/hash.h"

namespace quern::search {

class Goal {
 public:
  virtual ~Goal() = default;

  // Equal for goals that record the same program.
  virtual std::string kernel_key() const = 0;
  // Gives the program, whose graph the digest is in, its score.
  virtual void record(ir::Program& program, const hash::Digest& digest) const = 0;
  // Sets a launch's inputs, bound and goal table.
  virtual void aim(device::Launch& launch) const = 0;

  // For an audit: a goal for the same kernel that this digest meets.
  virtual std::shared_ptr<const Goal> met_by(const Bytes& digest, std::mt19937_64& random) const = 0;
  // What the kernel gives a candidate with this digest, if the digest alone decides that.
  virtual std::optional<u32> score_of(const Bytes& /*digest*/) const { return std::nullopt; }
};

}  // namespace quern::search
