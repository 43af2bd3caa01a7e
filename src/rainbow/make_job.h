// Computes a table's chains. Positions are steps, chain by chain, and a chain goes with its first one.
#pragma once

#include "rainbow/draft.h"
#include "runner/sweep.h"

namespace quern::rainbow {

// Of chains that follow each other.
struct ChainEnds {
  u64 first;
  std::vector<u64> ends;
};

class MakeTableJob final : public runner::SweepOf<ChainEnds> {
 public:
  // The draft stores the ends, and is the record of which chains are done. Only rank 0 has one.
  MakeTableJob(TableSpec spec, const Path& folder, TableDraft* draft, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Big size() const override { return Big(spec_.chains) * spec_.steps(); }
  std::optional<runner::IntervalSet> own_progress() const override;
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  Bytes record_of(const ChainEnds& block) const override;
  ChainEnds confirm(const Bytes& record) const override;
  bool accept(const ChainEnds& block) override;

 private:
  TableSpec spec_;
  Path folder_;
  TableDraft* draft_;
  u64 memory_budget_;
};

}  // namespace quern::rainbow
