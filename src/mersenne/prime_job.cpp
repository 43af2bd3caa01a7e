#include "mersenne/prime_job.h"

#include <algorithm>

#include "base/gcrypt.h"
#include "base/text.h"
#include "bigmul/tuning.h"
#include "mersenne/prp_worker.h"
#include "runner/job_store.h"
#include "runner/runner.h"

namespace quern::mersenne {
namespace {

// With a length, the family is the first that has one to suit.
TransformChoice choice_for(const PrimeTest& test) {
  if (!needs_transform(test.exponent) || !test.length) return {test.family, 0};
  for (const bigmul::Family* family : {&bigmul::fp64_family(), &bigmul::integer_family()}) {
    const auto length = std::ranges::lower_bound(family->lengths(), *test.length);
    if ((test.family == nullptr || test.family == family) && length != family->lengths().end() &&
        test.exponent >= family->min_exponent(*length) && test.exponent <= family->exponent_limit(*length))
      return {family, *length};
  }
  throw Error("a transform of {} words does not suit this exponent, which would take {}", *test.length,
              (test.family != nullptr ? *test.family : bigmul::fp64_family()).length_for(test.exponent).value());
}

ResidueType form_of(const PrimeTest& test) {
  check_factors(test.number());
  require(test.kind == TestKind::prp || test.factors.empty(), "the Lucas-Lehmer test is for Mersenne numbers");
  return {test.number(), test.residue_type};
}

PrimeJob::Opener default_opener(bool is_plus, bigmul::Use use) {
  return [=](device::Device& device, const bigmul::Family& family, u32 exponent, u32 length) {
    if (device.gpu() == nullptr || length == 0) return bigmul::open_gmp_arithmetic({exponent, is_plus});
    return open_tuned_transform(*device.gpu(), family, {exponent, is_plus}, length, use);
  };
}

// Residue types that end the same squarings in different ways are one job.
Bytes identity_of(const PrimeTest& test, const ResidueType& form) {
  Number number = test.number();
  if (!number.factors.empty()) number.factors = {number.divisor()};
  Bytes text = fmt::format("prime 1 {} {}", number.name(), test.kind == TestKind::prp ? "PRP-3" : "LL");
  if (form.odd_power()) text += fmt::format(" type {}", form.type());
  if (!form.odd_power() && form.iterations() + 1 == test.exponent) text += " halved";
  if (test.start) text += " from " + to_hex(checksum(to_residue_bytes(*test.start, test.exponent)));
  if (test.claim) text += " of proof " + to_hex(checksum(encode(*test.claim)));
  return test.stop_at ? fmt::format("{} to {}", text, *test.stop_at) : text;
}

}  // namespace

bool PrimeTest::can_have_proof() const {
  const bool ends_at_p = residue_type == 5 || (factors.empty() && residue_type % 2 != 0);
  return kind == TestKind::prp && !stop_at && !is_plus && ends_at_p;
}

PrimeTest check_of(std::shared_ptr<const Proof> proof) {
  PrimeTest test{
      .exponent = proof->exponent, .stop_at = proof_span(proof->exponent, proof->power()), .factors = proof->factors};
  test.claim = std::move(proof);
  return test;
}

PrimeTest certification_of(u32 exponent, Big start, u64 squarings) {
  return {.exponent = exponent, .stop_at = squarings, .is_open_ended = true, .start = std::move(start)};
}

std::string low_hex(const Big& residue, u32 bits) {
  Big low;
  mpz_fdiv_r_2exp(low.get_mpz_t(), residue.get_mpz_t(), bits);
  return fmt::format("{:0>{}}", low.get_str(16), bits / 4);
}

bool needs_transform(u32 exponent) { return exponent >= bigmul::min_transformed_exponent; }

PrimeJob::PrimeJob(PrimeTest test, Opener opener)
    : test_(std::move(test)),
      form_(form_of(test_)),
      opener_(opener ? std::move(opener)
                     : default_opener(test_.is_plus, form_.odd_power() ? bigmul::Use::pm1 : bigmul::Use::tests)),
      identity_(identity_of(test_, form_)),
      first_choice_(choice_for(test_)) {
  const bool is_prp = test_.kind == TestKind::prp;
  if (iterations() > whole_iterations() && !test_.is_open_ended)
    throw Error("this test has only {} iterations, so it cannot stop at {}", whole_iterations(), *test_.stop_at);
  if (test_.fault_at > iterations())
    throw Error("there are only {} iterations, so there can be no fault at {}", iterations(), *test_.fault_at);
  if (test_.shift != 0 && is_prp) throw Error("only the Lucas-Lehmer test takes a shift");
  if (test_.shift >= test_.exponent)
    throw Error("the shift must be below the exponent, {}, and {} is not", test_.exponent, test_.shift);
  state_.shift = test_.shift;
  if (test_.proof && !test_.can_have_proof())
    throw Error("only a whole PRP test of a Mersenne number or its cofactor, with the usual residue, has a proof");
  if (test_.can_have_proof() && test_.jobs_folder)
    plan_.emplace(test_.number(), test_.proof,
                  *test_.jobs_folder / runner::job_id(job_identity(*this, {})) / "residues", test_.warn);
  if (is_prp && (!test_.stop_at || test_.claim))
    prime_residue_.emplace([form = form_] { return form.prime_residue(); });
  state_.checked = state_.current = bigmul::at_hand(reduce(test_.start.value_or(is_prp ? 3 : 4), test_.modulus()));
}

// Bringing back a state takes the host about a second for 10^9 bits.
double PrimeJob::seconds_between_states() const { return std::max(0.5, test_.exponent * 1e-7); }

void PrimeJob::restore(const Bytes& state) {
  if (!state.empty()) state_ = decode_test_state(state, test_.modulus());
  if (state_.checked_iteration > state_.iteration || state_.iteration > iterations()) refuse_state();
  if (state_.shift != 0 && test_.kind != TestKind::lucas_lehmer) refuse_state();
  if (state_.shift != test_.shift)
    test_.note(fmt::format("the test keeps the shift that it began with, {}", state_.shift));
  if (plan_) plan_->resume_at(state_.iteration);
}

Verdict PrimeJob::judge(const Big& last) const {
  if (test_.kind == TestKind::lucas_lehmer)
    return {last == 0 || test_.exponent == 2, last, state_.errors, last_length_, 0, std::nullopt, state_.shift};
  const Big residue = form_.residue(last);
  return {form_.is_prime(residue, prime_residue_->get()), residue, state_.errors, last_length_, form_.type(), proof_};
}

void PrimeJob::on_finished(const Big& positions) {
  if (positions != size() || (test_.stop_at && !test_.claim) || verdict_) return;
  if (state_.checked_iteration != iterations()) refuse_state();
  if (test_.claim) {
    if (claim_.value().start != 0 && state_.checked.get() == claim_->end) verdict_ = judge(test_.claim->end);
    return;
  }
  verdict_ = judge(state_.checked.get());
}

std::unique_ptr<runner::Worker> PrimeJob::open(const std::shared_ptr<device::Device>& device) {
  if (test_.kind == TestKind::lucas_lehmer) return make_lucas_lehmer_worker(*this, device);
  return std::make_unique<PrpWorker>(*this, device, form_.odd_power() ? &*form_.odd_power() : nullptr);
}

}  // namespace quern::mersenne
