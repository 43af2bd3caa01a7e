#include "cli/prime_pm1.h"

#include <cmath>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/prime_test.h"
#include "cli/status_text.h"
#include "mersenne/pm1_job.h"

namespace quern::cli {
namespace {

// Below this, a GCD takes under a tenth of a second, and lines may as well end in their order.
constexpr u32 min_exponent_with_a_slow_gcd = 1'000'000;

class Pm1Presenter final : public Presenter {
 public:
  Pm1Presenter(const mersenne::Pm1Job& job, const mersenne::Pm1Request& request)
      : job_(job),
        plan_(job.plan()),
        trial_bits_(mersenne::trial_bits_of(request)),
        chance_(mersenne::chance_of_factor(request, plan_.bounds)) {}

 private:
  u64 step() const { return job_.state().iteration; }
  u32 stage() const {
    return plan_.bounds.has_stage_2() && job_.state().checked_iteration >= plan_.end_of_stage_1() ? 2 : 1;
  }
  u64 end_of_stage() const { return stage() == 1 ? plan_.end_of_stage_1() : plan_.end_of_stage_2(); }

  double percent() const {
    const u64 start = stage() == 1 ? 0 : plan_.end_of_stage_1();
    return 100 * double(std::min(step(), end_of_stage()) - start) / double(end_of_stage() - start);
  }

  // In stage 2, a step is a number, prime or not.
  static double seconds_a_step(const runner::Status& status) {
    return 1 / (status.devices.empty() ? 0 : status.devices[0].rate);
  }

  std::string first_word(const std::vector<runner::MonitoredDevice>& /*equipment*/) const override {
    return fmt::format("P-1 on 2^{}-1 with B1 = {}{}: a {:.2f}% chance of a factor, if there is none below 2^{:.3g}",
                       plan_.exponent, plan_.bounds.b1,
                       plan_.bounds.has_stage_2() ? fmt::format(" and B2 = {}", plan_.bounds.b2) : " and no stage 2",
                       100 * chance_, trial_bits_);
  }

  std::string describe_goal(const runner::Status& /*status*/) const override {
    return fmt::format("stage {}, {:.2f}%", stage(), percent()) + describe_repairs(job_.state().errors);
  }

  std::string describe(const runner::Status& status) const override {
    std::string text = (status.paused ? "paused: " : "") + describe_goal(status);
    if (const double each = seconds_a_step(status); step() >= plan_.end_of_stage_2()) {
      text += ", waiting for the GCD";
    } else if (std::isfinite(each) && step() != plan_.end_of_stage_1()) {  // or the rate is still that of stage 1
      const double later = stage() == 1 ? mersenne::cost_of_stage_2(plan_.bounds.b1, plan_.bounds.b2) : 0;
      const double steps_each = stage() == 1 ? 1 : std::log(double(plan_.bounds.b1 + step() - plan_.end_of_stage_1()));
      text += fmt::format(", {:.1f} us a {}, {} left", 1e6 * each * steps_each, stage() == 1 ? "step" : "prime",
                          describe_seconds(each * (double(end_of_stage() - step()) + later)));
    }
    return status.devices.empty() ? text : text + " | " + status.devices[0].id + describe_reading(status.devices[0]);
  }

  void add_goal(Json& object, const runner::Status& /*status*/) const override {
    object.integer("exponent", plan_.exponent)
        .integer("b1", plan_.bounds.b1)
        .integer("b2", plan_.bounds.b2)
        .number("chance", chance_)
        .integer("stage", stage())
        .number("stage_percent", percent())
        .integer("errors", job_.state().errors);
  }

  bool can_spare_device() const override {
    return job_.has_left_device() && plan_.exponent >= min_exponent_with_a_slow_gcd;
  }

  bool is_search() const override { return false; }
  std::string describe_totals(const runner::Status& status) const override { return describe_goal(status); }

  std::string last_word() const override {
    if (!job_.result()) return "";
    std::string factors;
    for (const Big& factor : job_.result()->factors)
      factors += (factors.empty() ? "" : ", ") + factor.get_str() +
                 (mpz_probab_prime_p(factor.get_mpz_t(), 25) == 0 ? " (composite)" : "");
    if (factors.empty()) return fmt::format("these bounds find no new factor of 2^{}-1", plan_.exponent);
    return fmt::format("2^{}-1 is a multiple of {}", plan_.exponent, factors);
  }

  int conclude(runner::Ending ending) override { return ending == runner::Ending::time ? exit_time : exit_ok; }

  const mersenne::Pm1Job& job_;
  const mersenne::Pm1Plan& plan_;
  double trial_bits_, chance_;
};

}  // namespace

int run_pm1(const mersenne::Pm1Request& request, const Options& options,
            const std::function<int(runner::Job&, Presenter&)>& run,
            const std::function<void(const mersenne::Pm1Result&)>& on_result) {
  mersenne::Pm1Job job(request, with_options({}, options), on_result);
  Pm1Presenter presenter(job, request);
  return run(job, presenter);
}

}  // namespace quern::cli
