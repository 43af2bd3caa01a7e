#pragma once

#include "targets/targets.h"

namespace quern::targets {

// A candidate whose digest, as the host has computed it, meets a target.
struct FindHit {
  Bytes candidate, digest;
  u32 target = 0;
};

// As checkpoints keep it. Reading it back computes the digest again, and throws an Error if that misses the target.
Bytes hit_record(const FindHit& hit);
FindHit confirm_hit(const Targets& targets, std::string_view record);

}  // namespace quern::targets
