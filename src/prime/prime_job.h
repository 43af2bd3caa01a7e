// A primality test of 2^p - 1, as a chain for the runner.
#pragma once

#include <functional>

#include "prime/test_state.h"

namespace quern::prime {

enum class TestKind { prp, lucas_lehmer };

struct Verdict {
  bool is_prime = false;
  Big residue{};  // for PRP, 3^(N-1), which GIMPS calls type 1
  u64 errors = 0;
  u32 length = 0;  // of the last transform, if any
};

struct PrimeTest {
  u32 exponent = 0;
  TestKind kind = TestKind::prp;
  std::optional<u64> stop_at{};  // an iteration whose residue is wanted, instead of a verdict

  // These are not part of its identity.
  std::optional<u64> fault_at{};  // one bit is flipped there, once
  std::optional<u32> length{};    // the transform to start with has at least so many words
  u64 max_memory = ~u64(0);
  double seconds_between_jacobi_checks = 3600;
  std::function<void(const std::string&)> note = [](const std::string&) {}, warn = note;
  // Before the checkpoint is deleted. If it throws an Error, the checkpoint stays.
  std::function<void(const Verdict&)> on_verdict = [](const Verdict&) {};

  u64 iterations() const;
};

// As GIMPS writes it: the lowest bits of a residue, in hex.
std::string low_hex(const Big& residue, u32 bits);

// Throws an Error that says why this is not the exponent of a number that can be tested.
u32 parse_exponent(std::string_view text);

bool needs_transform(u32 exponent);

class PrimeJob final : public Job {
 public:
  // Opens the arithmetic, in a transform of `length` words if the device is to use one. It may take seconds.
  using Opener = std::function<std::unique_ptr<Arithmetic>(Device&, u32 exponent, u32 length)>;
  static std::unique_ptr<Arithmetic> usual_arithmetic(Device& device, u32 exponent, u32 length);

  explicit PrimeJob(PrimeTest test, Opener opener = usual_arithmetic);

  Bytes identity() const override;
  Big size() const override { return test_.iterations(); }
  bool is_chain() const override { return true; }
  double seconds_between_states() const override;
  void on_resumed(const Bytes& state) override;
  void on_finished(const Big& positions) override;
  std::unique_ptr<Worker> open(const std::shared_ptr<Device>& device, const Bytes& state) override;

  const PrimeTest& test() const { return test_; }
  // The latest that the runner has been given.
  const TestState& state() const { return state_; }
  // Once a whole test has finished.
  const std::optional<Verdict>& verdict() const { return verdict_; }

 private:
  friend class TestWorker;

  PrimeTest test_;
  Opener opener_;
  TestState state_;
  u32 first_length_ = 0, last_length_ = 0;
  std::optional<Verdict> verdict_;
};

}  // namespace quern::prime
