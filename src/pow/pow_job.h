// The search for a candidate whose digest meets a difficulty, or is the lowest.
#pragma once

#include "keyspace/ordered_space.h"
#include "pow/difficulty.h"
#include "search/search_job.h"

namespace quern::pow {

struct Puzzle {
  hash::Expression hash;
  Difficulty difficulty;
  std::shared_ptr<keyspace::Space> space;
  search::KeyspaceSlice slice{};
  bool keeps_given_order = false;  // its mask's first position fastest, whatever that costs
  double blocks = 1;               // that a try compresses
};

struct PowHit {
  Bytes candidate, digest;  // the digest as it is shown
};

enum class Wanted { any, first, all };

class PowJob final : public runner::SweepOf<PowHit, search::SearchJob> {
 public:
  // For the first, the space must be an OrderedSpace.
  PowJob(Puzzle puzzle, Wanted wanted, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Bytes record_of(const PowHit& hit) const override { return hit.candidate; }
  PowHit confirm(const Bytes& candidate) const override;
  bool accept(const PowHit& hit) override;
  bool narrows_with_hits() const override { return difficulty().is_open(); }
  bool goal_met() const override;

  search::EnumerationOrder order(const keyspace::Mask& mask) const override;
  search::Passes passes() override;
  runner::AnyHit judge(const search::Pass& pass, u32 salt, Bytes candidate, Bytes digest,
                       const Big& position) const override;

  const Difficulty& difficulty() const { return puzzle_.difficulty; }
  Wanted wanted() const { return wanted_; }
  const std::optional<PowHit>& best() const { return best_; }

  // Until the goal is met, or the lowest is beaten.
  double expected_tries() const;
  // From the size of the hash's graph, so only to within a few times.
  double expected_rate(const gpu::DeviceInfo& device) const;

 private:
  const keyspace::OrderedSpace& ordered() const { return dynamic_cast<const keyspace::OrderedSpace&>(space()); }

  Puzzle puzzle_;
  Wanted wanted_;
  double nodes_a_try_;
  std::optional<PowHit> best_;
  Big best_rank_;
};

}  // namespace quern::pow
