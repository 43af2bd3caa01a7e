// The search for the passwords behind stored hashes, of any mix of schemes and costs, among the candidates of a space.
#pragma once

#include "slow/pair_order.h"
#include "slow/pair_search.h"

namespace quern::slow {

class SlowJob final : public PairSearch {
 public:
  SlowJob(std::shared_ptr<const targets::Targets> targets, CostClasses classes, std::shared_ptr<keyspace::Space> space,
          SlowOptions options = {});

  Bytes identity() const override;
  Big size() const override { return order_.size(); }
  bool grow() override;
  void on_finished(const Big& positions) override { finished_ = order_.candidates_before(positions); }
  void upgrade(runner::Checkpoint& saved) override;
  PairStretch stretch_at(const Big& position) const override;
  Big expected_candidates() const override { return may_grow_ ? Big(Big(1) << 40) : candidates(); }

  const PairOrder& order() const { return order_; }

 private:
  Big candidates() const { return options().shard.size_within(space_->size()); }
  std::vector<keyspace::Listing> listings(Big first, u64 count) const;

  std::shared_ptr<keyspace::Space> space_;
  PairOrder order_;
  Big finished_ = 0;
  bool may_grow_ = true;
};

}  // namespace quern::slow
