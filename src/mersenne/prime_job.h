// A primality test, or another run of squarings under the same checks, as a sequential job.
#pragma once

#include <functional>

#include "bigmul/family.h"
#include "mersenne/proof_plan.h"
#include "mersenne/residue_type.h"
#include "mersenne/test_state.h"
#include "runner/job.h"

namespace quern::mersenne {

enum class TestKind { prp, lucas_lehmer };

struct Verdict {
  bool is_prime = false;
  Big residue{};
  u64 errors = 0;
  u32 length = 0;        // of the last transform, if any
  u32 residue_type = 0;  // for PRP
  std::optional<MadeProof> proof{};
  u32 shift = 0;  // that a Lucas-Lehmer test began with
};

struct PrimeTest {
  u32 exponent = 0;
  TestKind kind = TestKind::prp;
  std::optional<u64> stop_at{};  // an iteration whose residue is wanted, instead of a verdict

  // For PRP.
  bool is_plus = false;
  std::vector<Big> factors{};
  u32 residue_type = 5;
  bool is_open_ended = false;            // it may stop beyond the end of a test
  std::optional<Big> start{};            // instead of 3
  std::shared_ptr<const Proof> claim{};  // the start is what this folds into

  // These are not part of its identity.
  std::optional<u64> fault_at{};           // one bit is flipped there, once
  u32 shift = 0;                           // for a Lucas-Lehmer test that begins; one that resumes keeps its own
  const bigmul::Family* family = nullptr;  // of the transform; by default, the faster on the device
  std::optional<u32> length{};             // the transform to start with has at least so many words
  u64 max_memory = ~u64(0);
  double seconds_between_jacobi_checks = 3600;
  u32 stage_2_check_ratio = 64;  // products of P-1's stage 2, for each that a check of it takes
  std::optional<ProofOrder> proof{};
  std::optional<Path> jobs_folder{};  // the runner's; a proof's residues are kept beside the checkpoint
  std::function<void(const std::string&)> note = [](const std::string&) {}, warn = note;

  Number number() const { return {exponent, is_plus, factors}; }
  bigmul::Modulus modulus() const { return {exponent, is_plus}; }
  bool can_have_proof() const;
};

// The squarings that settle a proof, and those of a Cert line.
PrimeTest check_of(std::shared_ptr<const Proof> proof);
PrimeTest certification_of(u32 exponent, Big start, u64 squarings);

// As GIMPS writes it: the lowest bits of a residue, in hex.
std::string low_hex(const Big& residue, u32 bits);

bool needs_transform(u32 exponent);

// What is not set is chosen for the device.
struct TransformChoice {
  const bigmul::Family* family = nullptr;
  u32 length = 0;

  // 0 if the exponent is too small for a transform.
  u32 length_in(const bigmul::Family& chosen, u32 exponent) const {
    return length != 0 || !needs_transform(exponent) ? length : chosen.length_for(exponent).value();
  }
};

class PrimeJob final : public runner::SequentialJob {
 public:
  // Opens the arithmetic, in a transform of `length` words if the device is to use one. It may take seconds.
  using Opener = std::function<std::unique_ptr<bigmul::Arithmetic>(device::Device&, const bigmul::Family&, u32 exponent,
                                                                   u32 length)>;

  // Throws an Error if there is no such test.
  explicit PrimeJob(PrimeTest test, Opener opener = {});

  Bytes identity() const override { return identity_; }
  Big size() const override { return iterations(); }
  double seconds_between_states() const override;
  void restore(const Bytes& state) override;
  void on_finished(const Big& positions) override;
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  const PrimeTest& test() const { return test_; }
  // The latest that the runner has been given.
  const TestState& state() const { return state_; }
  u64 iterations() const { return test_.stop_at.value_or(whole_iterations()); }
  // The last iteration that the device has done, which may be ahead of the state.
  u64 reached() const { return reached_; }
  u32 last_length() const { return last_length_; }
  // Whether only work on the host is left.
  bool has_left_device() const { return has_left_device_; }
  u32 proof_power() const { return plan_ ? plan_->power() : 0; }
  // Once a whole test has finished, or the check of a proof that holds.
  const std::optional<Verdict>& verdict() const { return verdict_; }

 private:
  friend class TestWorker;

  u64 whole_iterations() const { return test_.kind == TestKind::prp ? form_.iterations() : test_.exponent - 2; }
  Verdict judge(const Big& last) const;

  PrimeTest test_;
  ResidueType form_;
  Opener opener_;
  Bytes identity_;
  TestState state_;
  TransformChoice first_choice_;
  u32 last_length_ = 0;
  u64 reached_ = 0;
  bool has_left_device_ = false;
  std::optional<Background<Big>> prime_residue_;
  std::optional<ProofPlan> plan_;
  std::optional<MadeProof> proof_;
  std::optional<Claim> claim_;
  std::optional<Verdict> verdict_;
};

}  // namespace quern::mersenne
