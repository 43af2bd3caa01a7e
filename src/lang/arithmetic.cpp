#include "lang/arithmetic.h"

#include "ir/division.h"

namespace quern::lang {
namespace {

Value unsigned_quotient(Value a, Value b) {
  if (const auto divisor = b.known()) return *divisor == 0 ? b : ir::quotient_of({a, ir::ones(a.width())}, *divisor);
  Value quotient = a.like(0);
  for (u64 bit = a.width(); bit-- > 0;) {
    const Value fits = less(a >> bit, b) ^ 1;
    a = a - (mask_of(fits) & (b << bit));
    quotient = quotient | fits << bit;
  }
  return quotient & (equal(b, 0) - 1);
}

Value quotient(Value a, Value b, Type type) {
  if (!type.is_signed) return unsigned_quotient(a, b);
  const Value sign_of_a = shift_signed(a, type.bits - 1u), sign_of_b = shift_signed(b, type.bits - 1u),
              sign = sign_of_a ^ sign_of_b;
  return (unsigned_quotient((a ^ sign_of_a) - sign_of_a, (b ^ sign_of_b) - sign_of_b) ^ sign) - sign;
}

Value rotated(Value a, Value amount) {
  if (amount.known() && !a.known()) return rotl(a, int(amount.known().value_or(0) % 64));
  return a << amount | a >> (amount.like(0) - amount);
}

}  // namespace

Value converted(Value value, Type from, Type to) {
  const auto known = value.known();
  const Value resized = from.bits == to.bits ? value
                        : known              ? constant(value.graph(), *known, to.bits)
                                             : resize(value, to.bits);
  if (!from.is_signed || to.bits <= from.bits) return resized;
  return shift_signed(resized << u64(to.bits - from.bits), u64(to.bits - from.bits));
}

Value either(Value condition, Value if_set, Value if_zero) {
  if (condition.known() || if_set.id() == if_zero.id()) return condition.known() == 0 ? if_zero : if_set;
  return select(resize(condition, if_set.width()), if_set, if_zero);
}

Value calculated(Expression::Kind kind, Value a, Value b, Type type) {
  using Kind = Expression::Kind;
  const Type as_unsigned{type.bits, false};
  const u64 sign = type.is_signed ? u64(1) << (type.bits - 1) : 0;
  switch (kind) {
    case Kind::add: return a + b;
    case Kind::subtract: return a - b;
    case Kind::multiply: return a * b;
    case Kind::divide: return quotient(a, b, type);
    case Kind::remainder: return a - quotient(a, b, type) * b;
    case Kind::bit_and: return a & b;
    case Kind::bit_or: return a | b;
    case Kind::bit_xor: return a ^ b;
    case Kind::shift_left: return a << b;
    case Kind::shift_right: return type.is_signed ? shift_signed(a, b) : a >> b;
    case Kind::rotate_left: return rotated(a, b);
    case Kind::equal: return converted(equal(a, b), as_unsigned, {});
    default: return converted(less(a ^ sign, b ^ sign), as_unsigned, {});
  }
}

}  // namespace quern::lang
