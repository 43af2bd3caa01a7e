// One run of a job for a user of the library: options in, callbacks and an outcome out.
#pragma once

#include "api/boundary.h"
#include "runner/runner.h"

namespace quern::detail {

class PublicRun final : public runner::Listener {
 public:
  // Checks the options.
  explicit PublicRun(const v1::RunOptions& options);

  // Runs all of a public function. What a callback threw leaves it as it was, and our errors as the public one.
  template <class Action>
  void guard(Action action) {
    try {
      at_boundary(action);
    } catch (const v1::Error&) {
      if (!thrown_) throw;
    }
    if (thrown_) std::rethrow_exception(thrown_);
  }

  // Whether a callback of the user's returned. If it threw, the run is asked to end.
  bool call(const std::function<void()>& callback);
  // Throws an Error if the run failed.
  void run(runner::Job& job, const std::vector<runner::MonitoredDevice>& monitored);
  void set_progress(const runner::Status& status);

  void on_status(const runner::Status& status) override;
  void on_warning(const std::string& warning) override;
  runner::Command next_command() override;

  // For a job that knows more of its progress than the runner does.
  std::function<void(runner::Status&)> correct;
  v1::Outcome outcome;

 private:
  const v1::RunOptions& options_;
  std::exception_ptr thrown_;
};

}  // namespace quern::detail
