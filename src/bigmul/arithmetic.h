// Residues modulo 2^p - 1 or 2^p + 1 that stay on a device. How they are held there is the implementation's affair.
#pragma once

#include <future>
#include <optional>

#include "base/big.h"
#include "base/error.h"
#include "gpu/kernel_profile.h"

namespace quern::bigmul {

// An exponent by itself stands for 2^p - 1.
struct Modulus {
  Modulus(u32 p, bool plus = false) : exponent(p), is_plus(plus) {}  // NOLINT(google-explicit-constructor)

  u32 exponent;
  bool is_plus;  // 2^p + 1, whose largest residue has p + 1 bits

  Big value() const { return (Big(1) << exponent) + (is_plus ? 1 : -1); }
};

// A place for one residue, counted from 0. It takes memory from its first use.
using Register = u32;

// The same for a residue that is only multiplied by. Slots are counted apart from registers.
using Slot = u32;

// A residue on the host, or on its way there.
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
  gpu::KernelProfiles kernels{};
};

// Operations are queued, and run in order. None waits for the device. Failures are DeviceErrors.
class Arithmetic {
 public:
  virtual ~Arithmetic() = default;

  // For people.
  virtual std::string describe() const = 0;
  // Words in the transform, or 0 if there is none.
  virtual u32 length() const = 0;
  // How many squarings or products a batch should have at most, when two batches are pending.
  virtual u32 largest_batch() const { return ~0u; }

  virtual void load(Register to, const Big& value) = 0;
  virtual void copy(Register to, Register from) = 0;
  // Replaces x by x^2 + addend, so many times.
  virtual void square(Register x, u64 times, int addend) = 0;
  // A factor that has not changed since its last use may cost less.
  virtual void multiply(Register x, Register factor) = 0;
  // The least residue that is not negative. It arrives some time after its batch has been polled.
  virtual Residue read(Register from) = 0;

  // For the Lucas-Lehmer test. The register holds the value times 2^shift, and each squaring doubles that shift modulo
  // p. Only `square` and `read` may follow, and they act as on the value itself.
  virtual void load_shifted(Register /*to*/, const Big& /*value*/, u32 /*shift*/) { refuse(); }

  // P-1 needs these too.
  // Replaces x by x^(2^times) 3^bits, where `bits` is below 2^times.
  virtual void raise(Register /*x*/, u64 /*times*/, const Big& /*bits*/) { refuse(); }
  virtual void keep(Slot /*to*/, Register /*from*/) { refuse(); }
  // Multiplies x by what is in the first slot, less what is in the second.
  virtual void multiply_by_kept(Register /*x*/, Slot /*factor*/, std::optional<Slot> /*less*/) { refuse(); }

  virtual void submit() = 0;
  // The oldest batch, if it has finished.
  virtual std::optional<Batch> poll() = 0;

 private:
  static void refuse() { require(false, "this arithmetic lacks the operation"); }
};

inline Big mersenne_number(u32 exponent) { return (Big(1) << exponent) - 1; }

// The least residue that is not negative, by shifts and additions.
Big reduce(Big value, Modulus modulus);

// What a shift becomes in so many squarings modulo 2^p - 1.
inline u32 shift_after(u32 shift, u64 squarings, u32 exponent) {
  for (u64 power = 2; shift != 0 && squarings != 0; squarings /= 2, power = power * power % exponent)
    if (squarings % 2 != 0) shift = u32(shift * power % exponent);
  return shift;
}

// Divides a residue by 2^shift modulo 2^p - 1.
inline Big unshifted(Big value, u32 shift, u32 exponent) {
  return shift == 0 ? std::move(value) : reduce(value << (exponent - shift), exponent);
}

// By GMP, on one thread of the host.
std::unique_ptr<Arithmetic> open_gmp_arithmetic(Modulus modulus);

}  // namespace quern::bigmul
