#include "cli/prime_summary.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"

namespace quern::cli {
namespace {

std::string describe_repairs(u64 errors) {
  return errors == 0 ? "" : fmt::format(", {} error{} repaired", errors, errors == 1 ? "" : "s");
}

std::string status_of_one_device(const Progress& progress, const std::string& text) {
  const std::string line = (progress.is_paused ? "paused: " : "") + text;
  return progress.devices.empty() ? line
                                  : line + " | " + progress.devices[0].id + describe_reading(progress.devices[0]);
}

std::string describe_verdict(const PrimeOutcome& outcome) {
  const bool has_factors = outcome.number.find('/') != std::string::npos;
  return fmt::format("{} is {}", outcome.number,
                     !outcome.verdict->is_prime   ? "not prime"
                     : outcome.verdict->is_proven ? "prime"
                     : has_factors                ? "a probable prime"
                                                  : "a probable prime; --ll would prove it");
}

}  // namespace

Summary summarize_test(const PrimeOutcome& outcome) {
  const Progress& progress = outcome.progress;
  Summary summary{.is_search = false};
  if (outcome.exponent == 0) return summary;  // a proof that could not even be read
  // Of late, since the count of iterations moves only when a state has reached the host.
  const double each =
      1 / (!progress.devices.empty() && progress.devices[0].rate > 0 ? progress.devices[0].rate : progress.rate);
  std::string text = fmt::format("iteration {}, {:.2f}%", outcome.iteration,
                                 100 * double(outcome.iteration) / double(std::max<u64>(outcome.iterations, 1)));
  if (std::isfinite(each)) text += fmt::format(", {:.1f} us each", 1e6 * each);
  text += ", res64 " + outcome.res64 + describe_repairs(outcome.errors);
  if (std::isfinite(each))
    text += fmt::format(", {} left", describe_seconds(each * double(outcome.iterations - outcome.iteration)));
  summary.status = status_of_one_device(progress, text);
  summary.keys.integer("exponent", outcome.exponent)
      .integer("iteration", outcome.iteration)
      .text("res64", outcome.res64);
  summary.keys.integer("checked", outcome.checked).integer("errors", outcome.errors).number("microseconds", 1e6 * each);
  summary.totals = fmt::format("{} iterations{}", progress.tested,
                               progress.rate > 0 ? fmt::format(", at {:.1f} us each", 1e6 / progress.rate) : "");
  if (outcome.verdict && !outcome.result.empty()) summary.last_word = describe_verdict(outcome);
  return summary;
}

Summary summarize_pm1(const Pm1Outcome& outcome) {
  Summary summary{.is_search = false};
  std::string text = summary.totals =
      fmt::format("stage {}, {:.2f}%", outcome.stage, 100 * outcome.stage_fraction) + describe_repairs(outcome.errors);
  if (outcome.waits_for_gcd)
    text += ", waiting for the GCD";
  else if (std::isfinite(outcome.seconds_each))
    text += fmt::format(", {:.1f} us a {}, {} left", 1e6 * outcome.seconds_each, outcome.stage == 1 ? "step" : "prime",
                        describe_seconds(outcome.seconds_left));
  summary.status = status_of_one_device(outcome.progress, text);
  summary.keys.integer("exponent", outcome.exponent).integer("b1", outcome.b1).integer("b2", outcome.b2);
  summary.keys.number("chance", outcome.chance).integer("stage", outcome.stage);
  summary.keys.number("stage_percent", 100 * outcome.stage_fraction).integer("errors", outcome.errors);
  std::string factors;
  for (const std::string& factor : outcome.factors)
    factors += (factors.empty() ? "" : ", ") + factor +
               (mpz_probab_prime_p(Big(factor).get_mpz_t(), 25) == 0 ? " (composite)" : "");
  if (outcome.is_over)
    summary.last_word = factors.empty() ? fmt::format("these bounds find no new factor of 2^{}-1", outcome.exponent)
                                        : fmt::format("2^{}-1 is a multiple of {}", outcome.exponent, factors);
  return summary;
}

Summary summarize_tf(const TfOutcome& outcome) {
  const Progress& progress = outcome.progress;
  const double daily = outcome.ghz_days * 86400 / std::max(Big(progress.space).get_d(), 1.0);
  Summary summary{.is_search = false};
  summary.totals = fmt::format("{:.2f}%, {} witnesses, {:.0f} GHz-days a day", 100 * progress.fraction,
                               outcome.witnesses, daily * progress.rate);
  summary.status = (progress.is_paused ? "paused: " : "") + summary.totals;
  if (!outcome.factors.empty()) summary.status += fmt::format(", found {}", fmt::join(outcome.factors, ", "));
  if (std::isfinite(progress.seconds_left)) summary.status += ", " + describe_seconds(progress.seconds_left) + " left";
  for (const DeviceStatus& device : progress.devices)
    summary.status += fmt::format(" | {} {:.0f}{}", device.id, daily * device.rate, describe_reading(device));
  summary.keys.integer("exponent", outcome.exponent).integer("bitlo", outcome.low_bits);
  summary.keys.integer("bithi", outcome.high_bits).integer("witnesses", outcome.witnesses);
  summary.keys.number("ghz_days_a_day", daily * progress.rate);
  if (!outcome.result.empty())
    summary.last_word =
        outcome.factors.empty()
            ? fmt::format("2^{}-1 has no factor {}from 2^{} to 2^{}", outcome.exponent,
                          outcome.is_whole ? "" : "in this part of the range ", outcome.low_bits, outcome.high_bits)
            : fmt::format("2^{}-1 is a multiple of {}", outcome.exponent, fmt::join(outcome.factors, ", "));
  return summary;
}

}  // namespace quern::cli
