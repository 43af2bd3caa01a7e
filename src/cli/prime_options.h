#pragma once

#include <optional>
#include <vector>

#include "base/big.h"
#include "base/files.h"

namespace quern::cli {

struct PrimeOptions {
  bool lucas_lehmer = false, wagstaff = false, pm1 = false, waits = false;
  std::vector<Big> factors;
  std::optional<u64> iterations, fault_at, length, residue_type, b1, b2;
  std::optional<double> trial_bits, tests_saved;
  std::optional<bool> makes_proof;
  std::optional<u32> proof_power;
  std::optional<Path> folder;
  std::string user, computer;
};

}  // namespace quern::cli
