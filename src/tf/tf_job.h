// Trial factoring as a sweep, whose hits are its witnesses. docs/trial-factoring.md describes it.
#pragma once

#include <set>

#include "runner/sweep.h"
#include "tf/tester.h"
#include "tf/witness.h"

namespace quern::tf {

struct TfOptions {
  using Opener = std::function<std::unique_ptr<Tester>(const std::shared_ptr<device::Device>&, const TesterPlan&)>;

  std::optional<Form> form{};
  std::optional<std::vector<u32>> classes{};  // only these, to check a run
  std::optional<bool> is_special{};           // see TesterPlan
  Opener opener{};
};

// From "auto", "fp64" or "integer". Throws an Error for another name, or if the form does not reach that far.
std::optional<Form> form_named(std::string_view name, u32 bits);

// Its positions go through the levels, in each through the classes, and in each through the rows.
class TfJob final : public runner::SweepOf<Big> {
 public:
  explicit TfJob(const WitnessRule& rule, const TfOptions& options = {});

  Bytes identity() const override;
  Big size() const override { return starts_.back(); }
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  Bytes record_of(const Big& witness) const override { return witness.get_str(); }
  Big confirm(const Bytes& record) const override;
  bool accept(const Big& witness) override { return witnesses_.insert(witness).second; }

  const WitnessRule& rule() const { return rule_; }
  const TesterPlan& plan() const { return plan_; }
  // The first position of each level, and then the size.
  const std::vector<Big>& starts() const { return starts_; }
  std::vector<Big> witnesses() const { return {witnesses_.begin(), witnesses_.end()}; }

 private:
  WitnessRule rule_;
  TesterPlan plan_;
  TfOptions::Opener opener_;
  std::vector<Big> starts_ = {0};
  std::set<Big> witnesses_;
};

std::unique_ptr<runner::Worker> make_tf_worker(const TfJob& job, std::unique_ptr<Tester> tester);

}  // namespace quern::tf
