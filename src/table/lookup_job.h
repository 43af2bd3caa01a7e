// Looks targets up in tables. A walk supposes a target at one place of a chain, and goes from there to the end.
// Positions are the walks' steps: family by family, the shortest walks first, and for each length target by target.
#pragma once

#include "run/job.h"
#include "search/targets.h"
#include "table/end_search.h"

namespace quern {

class TableLookupJob final : public Job {
 public:
  // The parts of one table, which share their walks.
  struct Family {
    TableFiles tables;
    Interval positions;

    const TableSpec& spec() const { return tables[0]->spec(); }
  };

  // The targets are whole digests of the tables' hash, with no salt.
  TableLookupJob(std::shared_ptr<const Targets> targets, const TableFiles& tables, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Big size() const override { return families_.back().positions.end; }
  std::unique_ptr<Worker> open(const std::shared_ptr<Device>& device, const Bytes& state) override;

  // A hit's score is its target's number.
  Bytes record_of(const Hit& hit) const override { return to_little_endian({hit.score}) + hit.candidate; }
  Hit confirm(const Bytes& record) const override;
  void set_known_hits(std::vector<Hit> hits) { known_ = std::move(hits); }
  std::vector<Hit> take_known_hits() override { return std::move(known_); }
  bool accept(const Hit& hit) override;
  bool goal_met() const override { return solved_ == targets_->size(); }

  const std::shared_ptr<const Targets>& targets() const { return targets_; }
  const std::vector<Family>& families() const { return families_; }
  u32 solved() const { return solved_; }
  const std::vector<bool>& is_solved() const { return is_solved_; }

 private:
  std::shared_ptr<const Targets> targets_;
  std::vector<Family> families_;
  u64 memory_budget_;
  std::vector<Hit> known_;
  std::vector<bool> is_solved_;
  u32 solved_ = 0;
};

std::unique_ptr<Worker> open_lookup_worker(const TableLookupJob& job, const std::shared_ptr<Device>& device,
                                           u64 memory_budget);

}  // namespace quern
