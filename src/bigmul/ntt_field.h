// The host's side of the integer transform's fields: complex numbers modulo the Mersenne prime 2^bits - 1.
#pragma once

#include "base/types.h"

namespace quern::bigmul {

class Field {
 public:
  struct Point {
    u64 x, y;
    bool operator==(const Point&) const = default;
  };

  // Of the roots of unity whose order is a power of two.
  static constexpr u64 max_order = 1 << 28;

  // 61 or 31.
  explicit Field(u32 bits);

  u32 bits() const { return bits_; }
  u64 modulus() const { return (u64(1) << bits_) - 1; }
  u64 add(u64 a, u64 b) const { return a + b >= modulus() ? a + b - modulus() : a + b; }
  u64 sub(u64 a, u64 b) const { return add(a, modulus() - b); }
  u64 mul(u64 a, u64 b) const;
  u64 power(u64 base, u64 exponent) const { return power(Point{base, 0}, exponent).x; }
  u64 inverse(u64 a) const { return power(a, modulus() - 2); }
  Point mul(Point a, Point b) const;
  Point power(Point base, u64 exponent) const;

  // The k-th power of a root whose order is a power of two. As with complex numbers, that of order 4 is -i, and that of
  // order 8 is (1 - i) 2^(bits / 2).
  Point root(u64 k, u64 order) const { return power(generator_, k % order * (max_order / order)); }
  // The same for an order that divides 63. These roots are real.
  u64 odd_root(u64 k, u64 order) const { return power(odd_generator_, k % order * (63 / order)); }

 private:
  u32 bits_;
  Point generator_{};
  u64 odd_generator_ = 0;
};

}  // namespace quern::bigmul
