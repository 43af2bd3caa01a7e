#include "bigmul/digits.h"

#include <cstring>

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

// A digit takes one word of the buffer, or two.
template <class Digit>
constexpr u32 words_of = sizeof(Digit) / sizeof(u32);

template <class Digit>
void split_up(const Big& value, Modulus modulus, Words& digits) {
  const auto limb = [&](u32 index) { return u64(mpz_getlimbn(value.get_mpz_t(), index)); };
  const auto digit_at = [&](u32 at, u32 bits) {
    return Digit((limb(at / 64) >> at % 64 | limb(at / 64 + 1) << 1 << (63 - at % 64)) & ((u64(1) << bits) - 1));
  };
  Widths widths(modulus.exponent, u32(digits.size()) / words_of<Digit>);
  Digit carry = 0;
  for (u32 index = 0, at = 0; index < digits.size(); index += words_of<Digit>) {
    const u32 bits = widths.next();
    Digit digit = digit_at(at, bits) + carry;
    carry = (digit + (Digit(1) << (bits - 1))) >> bits;
    digit -= carry << bits;
    std::memcpy(&digits[index], &digit, sizeof digit);
    at += bits;
  }
  carry += mpz_tstbit(value.get_mpz_t(), modulus.exponent);
  Digit first = 0;
  std::memcpy(&first, digits.data(), sizeof first);
  first += modulus.is_plus ? -carry : carry;
  std::memcpy(digits.data(), &first, sizeof first);
}

template <class Digit>
Big join_up(const Words& digits, Modulus modulus) {
  Big value;
  const u32 size = modulus.exponent / 64 + 1;
  mp_limb_t* limbs = mpz_limbs_write(value.get_mpz_t(), size);
  Widths widths(modulus.exponent, u32(digits.size()) / words_of<Digit>);
  std::int64_t carry = 0;
  u64 limb = 0;
  u32 filled = 0;
  for (u32 index = 0; index < digits.size(); index += words_of<Digit>) {
    Digit digit = 0;
    std::memcpy(&digit, &digits[index], sizeof digit);
    const u32 bits = widths.next();
    carry += digit;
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

}  // namespace

void to_digits(const Big& value, Modulus modulus, Words& digits, bool are_wide) {
  (are_wide ? split_up<std::int64_t> : split_up<std::int32_t>)(value, modulus, digits);
}

Big from_digits(const Words& digits, Modulus modulus, bool are_wide) {
  return (are_wide ? join_up<std::int64_t> : join_up<std::int32_t>)(digits, modulus);
}

}  // namespace quern::bigmul
