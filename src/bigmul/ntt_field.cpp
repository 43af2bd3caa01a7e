#include "bigmul/ntt_field.h"

namespace quern::bigmul {

Field::Field(u32 bits) : bits_(bits) {
  const u64 half_root = u64(1) << bits / 2;
  // A point over its conjugate lies on the unit circle, which has 2^bits points.
  for (u64 x = 2; root(1, 8) != Point{half_root, modulus() - half_root}; ++x)
    generator_ = power(power(Point{x, 1}, modulus() - 1), (modulus() + 1) / max_order);
  for (u64 x = 2; odd_generator_ == 0 || odd_root(1, 3) == 1 || odd_root(1, 7) == 1; ++x)
    odd_generator_ = power(x, (modulus() - 1) / 63);
}

u64 Field::mul(u64 a, u64 b) const {
  __extension__ const auto product = static_cast<unsigned __int128>(a) * b;
  return add(u64(product) & modulus(), u64(product >> bits_));
}

Field::Point Field::mul(Point a, Point b) const {
  return {sub(mul(a.x, b.x), mul(a.y, b.y)), add(mul(a.x, b.y), mul(a.y, b.x))};
}

Field::Point Field::power(Point base, u64 exponent) const {
  Point result{1, 0};
  for (; exponent != 0; exponent /= 2, base = mul(base, base))
    if (exponent % 2 != 0) result = mul(result, base);
  return result;
}

}  // namespace quern::bigmul
