// The search for a candidate whose digest meets a demand, or is the lowest. A hit's digest is as it is shown.
#pragma once

#include "pow/demand.h"
#include "search/search_job.h"
#include "space/ordered_space.h"

namespace quern {

struct Puzzle {
  Expression hash;
  Demand demand;
  std::shared_ptr<Space> space;
  Route route{};
  bool walks_as_given = false;  // its box's first position fastest, whatever that costs
  double blocks = 1;            // that a try compresses
};

enum class Wanted { any, first, all };

class PowJob final : public SearchJob {
 public:
  // For the first, the space must be an OrderedSpace.
  PowJob(Puzzle puzzle, Wanted wanted, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Hit confirm(const Bytes& candidate) const override;
  bool accept(const Hit& hit) override;
  bool narrows_with_hits() const override { return demand().is_open(); }
  bool goal_met() const override;

  Walk walk(const Box& box) const override;
  Passes passes() override;
  std::optional<Hit> judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest) const override;

  const Demand& demand() const { return puzzle_.demand; }
  Wanted wanted() const { return wanted_; }
  const std::optional<Hit>& best() const { return best_; }

  // Until the goal is met, or the lowest is beaten.
  double expected_tries() const;
  // From the size of the hash's graph, so only to within a few times.
  double expected_rate(const DeviceInfo& device) const;

 private:
  const OrderedSpace& order() const { return dynamic_cast<const OrderedSpace&>(space()); }

  Puzzle puzzle_;
  Wanted wanted_;
  double nodes_a_try_;
  std::optional<Hit> best_;
  Big best_rank_;
};

}  // namespace quern
