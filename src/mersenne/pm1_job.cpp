#include "mersenne/pm1_job.h"

#include <cmath>
#include <set>

#include "bigmul/tuning.h"
#include "mersenne/pm1_factors.h"

namespace quern::mersenne {
namespace {

bool divides_mersenne(const Big& divisor, u32 exponent) {
  Big rest;
  if (divisor > 1) mpz_powm_ui(rest.get_mpz_t(), Big(2).get_mpz_t(), exponent, divisor.get_mpz_t());
  return rest == 1;
}

Bounds checked_bounds(const Pm1Request& request) {
  parse_exponent(std::to_string(request.exponent));
  if (request.exponent == 2) throw Error("2^2-1 is 3, which has no factor to find");
  if (request.b1 && (*request.b1 < 2 || *request.b1 > largest_b1))
    throw Error("B1 must be from 2 to {}, not {}", largest_b1, *request.b1);
  if (request.b2 && ((*request.b2 < 2 && !request.b1) || *request.b2 > largest_b2))
    throw Error("B2 must be from 2 to {}, not {}", largest_b2, *request.b2);
  if (!std::isfinite(request.tests_saved) || !std::isfinite(request.trial_bits.value_or(0)))
    throw Error("the tests saved and the depth of trial factoring must be numbers");
  return choose_bounds(request);
}

PrimeTest chain_for(const Pm1Plan& plan, PrimeTest test) {
  if (test.fault_at > plan.end_of_stage_1())
    throw Error("stage 1 has only {} steps, so there can be no fault at {}", plan.end_of_stage_1(), *test.fault_at);
  test.exponent = plan.exponent;
  test.stop_at = plan.steps();
  test.is_open_ended = true;
  return test;
}

std::unique_ptr<bigmul::Arithmetic> open_for_pm1(device::Device& device, const bigmul::Family& family,
                                                 bigmul::Modulus modulus, u32 length) {
  if (device.gpu() == nullptr || length == 0) return open_gmp_arithmetic(modulus);
  return open_tuned_transform(*device.gpu(), family, modulus, length, bigmul::Use::pm1);
}

}  // namespace

Pm1Plan::Pm1Plan(const Pm1Request& request)
    : exponent(request.exponent), bounds(checked_bounds(request)), stops_at_a_factor(!request.b2) {
  for (const Big& factor : std::set(request.known_factors.begin(), request.known_factors.end())) {
    if (!divides_mersenne(factor, exponent))
      throw Error("{:.100} is not a factor of 2^{}-1", factor.get_str(), exponent);
    known = lcm(known, factor);
  }
  if (mpz_sizeinbase(known.get_mpz_t(), 2) == exponent)
    throw Error("the known factors make up all of 2^{}-1, so none is left to find", exponent);
  power = stage_1_exponent(exponent, bounds.b1);
}

Pm1Job::Pm1Job(const Pm1Request& request, const PrimeTest& settings, PrimeJob::Opener opener)
    : plan_(std::make_shared<Pm1Plan>(request)),
      chain_(chain_for(*plan_, settings), opener ? std::move(opener) : open_for_pm1) {}

Bytes Pm1Job::identity() const {
  return fmt::format("pm1 1 2^{}-1 / {} B1 {} B2 {}", plan_->exponent, plan_->known.get_str(), plan_->bounds.b1,
                     plan_->bounds.b2);
}

void Pm1Job::on_finished(const Big& positions) {
  if (positions != size() || result_) return;
  const Pm1Plan& plan = *plan_;
  if (state().checked_iteration != plan.steps()) refuse_state();
  Pm1Result result{plan.exponent, plan.bounds.b1, {}, {}, state().errors, chain_.last_length()};
  // In the last state, this says how far stage 2 has come.
  if (state().next_check != 0) result.b2 = state().next_check;
  const Big divisor = plan.divisor_in(state().checked.get());
  result.factors = split_divisor(divisor, plan.exponent, {result.b1, result.b2.value_or(result.b1)});
  if (result.factors.size() == 1 && divisor * plan.known == bigmul::mersenne_number(plan.exponent)) {
    result.factors.clear();
    chain_.test().warn("these bounds find the whole number, and no part of it; it may be prime");
  }
  for (const Big& factor : result.factors) require(divides_mersenne(factor, plan.exponent), "P-1 found a false factor");
  result_ = std::move(result);
}

std::unique_ptr<runner::Worker> Pm1Job::open(const std::shared_ptr<device::Device>& device) {
  return make_pm1_worker(chain_, plan_, device);
}

}  // namespace quern::mersenne
