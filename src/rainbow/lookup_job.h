// Looks targets up in tables. A walk supposes a target at one place of a chain, and goes from there to the end.
// Positions are the walks' steps: family by family, the shortest walks first, and for each length target by target.
#pragma once

#include "rainbow/end_search.h"
#include "runner/sweep.h"
#include "targets/find_hit.h"

namespace quern::rainbow {

class TableLookupJob final : public runner::SweepOf<targets::FindHit> {
 public:
  // The parts of one table, which share their walks.
  struct Family {
    TableFiles tables;
    Interval positions;

    const TableSpec& spec() const { return tables[0]->spec(); }
  };

  // The targets are whole digests of the tables' hash, with no salt.
  TableLookupJob(std::shared_ptr<const targets::Targets> targets, const TableFiles& tables,
                 u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Big size() const override { return families_.back().positions.end; }
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  Bytes record_of(const targets::FindHit& hit) const override { return hit_record(hit); }
  targets::FindHit confirm(const Bytes& record) const override { return confirm_hit(*targets_, record); }
  bool accept(const targets::FindHit& hit) override;
  bool goal_met() const override { return solved_ == targets_->size(); }

  const std::shared_ptr<const targets::Targets>& targets() const { return targets_; }
  const std::vector<Family>& families() const { return families_; }
  u32 solved() const { return solved_; }
  const std::vector<bool>& is_solved() const { return is_solved_; }

 private:
  std::shared_ptr<const targets::Targets> targets_;
  std::vector<Family> families_;
  u64 memory_budget_;
  std::vector<bool> is_solved_;
  u32 solved_ = 0;
};

std::unique_ptr<runner::Worker> open_lookup_worker(const TableLookupJob& job,
                                                   const std::shared_ptr<device::Device>& device, u64 memory_budget);

}  // namespace quern::rainbow
