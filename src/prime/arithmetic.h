// Residues modulo 2^p - 1 that stay on a device. How they are held there is the implementation's own affair.
#pragma once

#include <future>

#include "run/job.h"

namespace quern::prime {

// A place for one residue, counted from 0. It takes memory from its first use.
using Register = u32;

// One on the host, or on its way there.
using Residue = std::shared_future<Big>;

inline bool has_arrived(const Residue& residue) {
  return residue.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

inline Residue at_hand(Big value) {
  std::promise<Big> promise;
  promise.set_value(std::move(value));
  return promise.get_future();
}

// The operations between two calls of `submit`.
struct Batch {
  double start = 0, end = 0;  // seconds, by the device's clock
  double round_off = 0;       // the most by which a word missed its integer
  std::map<std::string, KernelProfile> kernels{};
};

// Operations are queued, and run in order. None waits for the device. Failures are DeviceErrors.
class Arithmetic {
 public:
  virtual ~Arithmetic() = default;

  // For people.
  virtual std::string describe() const = 0;
  // Words in the transform, or 0 if there is none.
  virtual u32 length() const = 0;

  virtual void load(Register to, const Big& value) = 0;
  virtual void copy(Register to, Register from) = 0;
  // Replaces x by x^2 + addend, so many times.
  virtual void square(Register x, u64 times, int addend) = 0;
  // A factor that has not changed since its last use may cost less.
  virtual void multiply(Register x, Register factor) = 0;
  // The least residue that is not negative. It arrives some time after its batch has been polled.
  virtual Residue read(Register from) = 0;

  virtual void submit() = 0;
  // The oldest batch, if it has finished.
  virtual std::optional<Batch> poll() = 0;
};

inline Big mersenne(u32 exponent) { return (Big(1) << exponent) - 1; }

// The least residue that is not negative, by shifts and additions.
Big reduce(Big value, u32 exponent);

// By GMP, on one thread of the host.
std::unique_ptr<Arithmetic> open_gmp_arithmetic(u32 exponent);

}  // namespace quern::prime
