// What `pow` and `git` share.
#pragma once

#include "cli/long_command.h"
#include "pow/pow_job.h"

namespace quern::cli {

class PowPresenter : public Presenter {
 public:
  explicit PowPresenter(const pow::PowJob& job) : job_(job) {}

  std::string first_word(const std::vector<runner::MonitoredDevice>& monitored) const override;
  void print_hits(std::span<const pow::PowHit> hits);
  std::string describe_goal(const runner::Status& status) const override;
  void add_goal(Json& object, const runner::Status& status) const override;
  std::string last_word() const override { return ""; }
  int conclude(runner::Ending ending) override;

 protected:
  // A hit that no later one can take back.
  virtual void announce(const pow::PowHit& hit) = 0;

 private:
  const pow::PowJob& job_;
};

// On the CPU, unless a device is named, if that is done before a GPU would have started.
int run_pow_job(pow::PowJob& job, Options options, PowPresenter& presenter);

}  // namespace quern::cli
