// Which proof a test is to make, as its exponent, the disk and the residues that it has kept so far allow.
#pragma once

#include "base/lines.h"
#include "mersenne/number.h"
#include "mersenne/proof_tasks.h"

namespace quern::mersenne {

struct ProofOrder {
  std::optional<u32> power{};  // by default the usual one, or the highest that the disk has room for
  Path folder{};               // for the proof
};

class ProofPlan {
 public:
  // Without an order it makes no proof, and only clears away what an earlier run has kept.
  ProofPlan(Number number, const std::optional<ProofOrder>& order, const Path& residues, Warn warn);

  // 0 once there can be no proof.
  u32 power() const { return power_; }
  const std::shared_ptr<ProofStore>& store() const { return store_; }

  void resume_at(u64 iteration);
  // The first iteration after this one whose residue is to be kept.
  std::optional<u64> next_point(u64 iteration) const;
  void keep(u64 iteration, bigmul::Residue residue);
  // None if there can be no proof.
  std::unique_ptr<ProofMaker> make(Big end, u64 registers);
  void give_up(const std::string& reason);

 private:
  void lower_to(u32 power, const std::string& reason);

  Number number_;
  Path folder_;
  std::shared_ptr<ProofStore> store_;
  Warn warn_;
  u32 power_ = 0, min_power_ = 0;
  std::vector<u64> points_;
};

}  // namespace quern::mersenne
