// Computes a table's chains. Positions are steps, chain by chain, and a chain goes with its first one.
#pragma once

#include "rainbow/draft.h"
#include "runner/runner.h"

namespace quern::rainbow {

class MakeTableJob final : public runner::Job {
 public:
  // Only rank 0 has the draft. The other ranks send it their ends, as hits.
  MakeTableJob(TableSpec spec, const Path& folder, TableDraft* draft, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Big size() const override { return Big(spec_.chains) * spec_.steps(); }
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device, const Bytes& state) override;
  bool accept(const runner::Hit& hit) override;

  // Makes the checkpoint say that just these chains are done, whatever it said before. With none, it is deleted.
  void align_checkpoint(const runner::RunOptions& options, runner::IntervalSet chains) const;

 private:
  TableSpec spec_;
  Path folder_;
  TableDraft* draft_;
  u64 memory_budget_;
};

}  // namespace quern::rainbow
