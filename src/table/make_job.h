// Computes a table's chains. Positions are steps, chain by chain, and a chain goes with its first one.
#pragma once

#include "run/runner.h"
#include "table/draft.h"

namespace quern {

class MakeTableJob final : public Job {
 public:
  // Only rank 0 has the draft. The other ranks send it their ends, as hits.
  MakeTableJob(TableSpec spec, const Path& folder, TableDraft* draft, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Big size() const override { return Big(spec_.chains) * spec_.steps(); }
  std::unique_ptr<Worker> open(const std::shared_ptr<Device>& device, const Bytes& state) override;
  bool accept(const Hit& hit) override;

  // Makes the checkpoint say that just these chains are done, whatever it said before. With none, it is deleted.
  void align_checkpoint(const RunOptions& options, IntervalSet chains) const;

 private:
  TableSpec spec_;
  Path folder_;
  TableDraft* draft_;
  u64 memory_budget_;
};

}  // namespace quern
