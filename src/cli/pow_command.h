// What `pow` and `git` share.
#pragma once

#include "cli/long_command.h"
#include "pow/pow_job.h"

namespace quern::cli {

class PowPresenter : public Presenter {
 public:
  explicit PowPresenter(const PowJob& job) : job_(job) {}

  std::string first_word(const std::vector<Equipment>& equipment) const override;
  void print_hits(const std::vector<Hit>& hits) override;
  std::string describe_goal(const Status& status) const override;
  void add_goal(Json& object, const Status& status) const override;
  std::string last_word() const override { return ""; }
  int conclude(Ending ending) override;

 protected:
  // A hit that no later one can take back.
  virtual void announce(const Hit& hit) = 0;

 private:
  const PowJob& job_;
};

// On the CPU, unless a device is named, if that is done before a GPU would have started.
int run_pow_job(PowJob& job, Options options, PowPresenter& presenter);

}  // namespace quern::cli
