// Pollard's P-1 method on 2^p - 1, as a sequential job. docs/factoring.md describes it.
#pragma once

#include "mersenne/bounds.h"
#include "mersenne/prime_job.h"

namespace quern::mersenne {

// Its steps are the bits of stage 1's exponent after the first, the numbers from B1 to B2, and the last GCD. Its state
// is that of a test. From stage 2 on, the checked residue is that of stage 1; and at the end, the divisor.
struct Pm1Plan {
  // Throws an Error that says what is wrong with the request.
  explicit Pm1Plan(const Pm1Request& request);

  u32 exponent;
  Bounds bounds;
  bool stops_at_a_factor;  // of stage 1, since bounds that were chosen serve only to save a test
  Big known = 1;           // the product of the known factors
  Big power;               // of 3, in stage 1

  u64 end_of_stage_1() const { return mpz_sizeinbase(power.get_mpz_t(), 2) - 1; }
  u64 end_of_stage_2() const { return end_of_stage_1() + (bounds.b2 - bounds.b1); }
  u64 steps() const { return end_of_stage_2() + 1; }
  // What a residue shares with the part of the number that has no known factor. It takes a minute at full size.
  Big divisor_in(const Big& residue) const { return gcd(residue, bigmul::mersenne_number(exponent) / known); }
};

class Pm1Job final : public runner::SequentialJob {
 public:
  // Of `settings`, what is not part of a test's identity counts.
  explicit Pm1Job(const Pm1Request& request, const PrimeTest& settings = {}, PrimeJob::Opener opener = nullptr);

  Bytes identity() const override;
  Big size() const override { return plan_->steps(); }
  double seconds_between_states() const override { return chain_.seconds_between_states(); }
  void restore(const Bytes& state) override { chain_.restore(state); }
  void on_finished(const Big& positions) override;
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  const Pm1Plan& plan() const { return *plan_; }
  const TestState& state() const { return chain_.state(); }
  u64 reached() const { return chain_.reached(); }
  bool has_left_device() const { return chain_.has_left_device(); }
  const std::optional<Pm1Result>& result() const { return result_; }

 private:
  std::shared_ptr<const Pm1Plan> plan_;
  PrimeJob chain_;
  std::optional<Pm1Result> result_;
};

std::unique_ptr<runner::Worker> make_pm1_worker(PrimeJob& chain, std::shared_ptr<const Pm1Plan> plan,
                                                const std::shared_ptr<device::Device>& device);

}  // namespace quern::mersenne
