#include "cli/prime_test.h"

#include <cmath>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/status_text.h"

namespace quern::cli {
namespace {

class PrimePresenter final : public Presenter {
 public:
  explicit PrimePresenter(const mersenne::PrimeJob& job) : job_(job), test_(job.test()) {}

 private:
  std::string res64() const { return mersenne::low_hex(job_.state().current.get(), 64); }

  // Of late, since the count of iterations moves only when a state has reached the host.
  static double seconds_a_squaring(const runner::Status& status) {
    return 1 / (!status.devices.empty() && status.devices[0].rate > 0 ? status.devices[0].rate : status.rate);
  }

  std::string describe_goal(const runner::Status& /*status*/) const override {
    return "res64 " + res64() + describe_repairs(job_.state().errors);
  }

  std::string describe(const runner::Status& status) const override {
    const u64 iteration = job_.state().iteration, all = job_.iterations();
    const double each = seconds_a_squaring(status);
    std::string text = fmt::format("{}iteration {}, {:.2f}%", status.paused ? "paused: " : "", iteration,
                                   100 * double(iteration) / double(std::max<u64>(all, 1)));
    if (std::isfinite(each)) text += fmt::format(", {:.1f} us each", 1e6 * each);
    text += ", " + describe_goal(status);
    if (std::isfinite(each)) text += fmt::format(", {} left", describe_seconds(each * double(all - iteration)));
    return status.devices.empty() ? text : text + " | " + status.devices[0].id + describe_reading(status.devices[0]);
  }

  void add_goal(Json& object, const runner::Status& status) const override {
    object.integer("exponent", test_.exponent)
        .integer("iteration", job_.state().iteration)
        .text("res64", res64())
        .integer("checked", job_.state().checked_iteration)
        .integer("errors", job_.state().errors)
        .number("microseconds", 1e6 * seconds_a_squaring(status));
    if (test_.claim && status.tested == status.size) object.flag("valid", job_.verdict().has_value());
  }

  bool is_search() const override { return false; }

  std::string describe_totals(const runner::Status& status) const override {
    return fmt::format("{} iterations{}", status.tested.get_str(),
                       status.rate > 0 ? fmt::format(", at {:.1f} us each", 1e6 / status.rate) : "");
  }

  std::string first_word(const std::vector<runner::MonitoredDevice>& /*equipment*/) const override {
    const u32 power = job_.proof_power();
    if (power == 0) return "";
    return fmt::format("keeping {} of residues for a proof of power {}",
                       describe_bytes(double(mersenne::residue_size(test_.exponent) << power)), power);
  }

  std::string last_word() const override {
    if (!job_.verdict() || test_.claim) return "";
    const bool is_proof = test_.kind == mersenne::TestKind::lucas_lehmer || job_.iterations() == 0;
    return fmt::format("{} is {}", test_.number().name(),
                       !job_.verdict()->is_prime ? "not prime"
                       : is_proof                ? "prime"
                       : test_.factors.empty()   ? "a probable prime; --ll would prove it"
                                                 : "a probable prime");
  }

  int conclude(runner::Ending ending) override {
    return ending == runner::Ending::time ? exit_time : test_.claim && !job_.verdict() ? exit_no : exit_ok;
  }

  const mersenne::PrimeJob& job_;
  const mersenne::PrimeTest& test_;
};

}  // namespace

std::string describe_repairs(u64 errors) {
  return errors == 0 ? "" : fmt::format(", {} error{} repaired", errors, errors == 1 ? "" : "s");
}

mersenne::PrimeTest with_options(mersenne::PrimeTest test, const Options& options, const std::string& label) {
  test.fault_at = options.prime.fault_at;
  test.length = options.prime.length;
  test.max_memory = options.max_memory;
  test.jobs_folder = options.run.jobs_folder.value_or(jobs_folder());
  test.warn = [label](const std::string& warning) { warn(label + warning); };
  if (!options.quiet) test.note = [label](const std::string& note) { tell(label + note); };
  return test;
}

int run_prime_test(mersenne::PrimeJob& job, const Options& options, const Setting& setting) {
  PrimePresenter presenter(job);
  return run_long_command(job, options, presenter, setting);
}

}  // namespace quern::cli
