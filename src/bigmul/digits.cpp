#include "bigmul/digits.h"

namespace quern::bigmul {
namespace {

// The widths of the words, in turn.
class Widths {
 public:
  Widths(u32 exponent, u32 length) : length_(length), small_(exponent / length), spare_(exponent % length) {}

  u32 next() {
    const bool is_big = shortfall_ < spare_;
    shortfall_ += (is_big ? length_ : 0) - spare_;
    return small_ + u32(is_big);
  }

 private:
  u32 length_, small_, spare_, shortfall_ = 0;
};

}  // namespace

void to_digits(const Big& value, Modulus modulus, Words& digits) {
  const auto limb = [&](u32 index) { return u64(mpz_getlimbn(value.get_mpz_t(), index)); };
  Widths widths(modulus.exponent, u32(digits.size()));
  u32 at = 0, carry = 0;
  for (u32& digit : digits) {
    const u32 bits = widths.next();
    const u64 window = limb(at / 64) >> at % 64 | limb(at / 64 + 1) << 1 << (63 - at % 64);
    digit = (u32(window) & ((1u << bits) - 1)) + carry;
    carry = (digit + (1u << (bits - 1))) >> bits;
    digit -= carry << bits;
    at += bits;
  }
  carry += u32(mpz_tstbit(value.get_mpz_t(), modulus.exponent));
  digits[0] += modulus.is_plus ? -carry : carry;
}

Big from_digits(const Words& digits, Modulus modulus) {
  Big value;
  const u32 size = modulus.exponent / 64 + 1;
  mp_limb_t* limbs = mpz_limbs_write(value.get_mpz_t(), size);
  Widths widths(modulus.exponent, u32(digits.size()));
  std::int64_t carry = 0;
  u64 limb = 0;
  u32 filled = 0;
  for (const u32 digit : digits) {
    const u32 bits = widths.next();
    carry += std::int32_t(digit);
    const u64 low = u64(carry) & ((u64(1) << bits) - 1);
    carry >>= bits;
    // Without a branch, which would be mispredicted.
    *limbs = limb |= low << filled;
    filled += bits;
    const u32 is_full = filled / 64;
    filled %= 64;
    limbs += is_full;
    limb = (limb & (u64(is_full) - 1)) | (low >> (bits - filled) % 64 & -u64(is_full));
  }
  *limbs = limb;
  mpz_limbs_finish(value.get_mpz_t(), size);
  value += modulus.is_plus ? -carry : carry;
  return reduce(std::move(value), modulus);
}

}  // namespace quern::bigmul
