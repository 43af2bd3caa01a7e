// The body of a namespace, which host_powers.cpp compiles once for each instruction set. It defines `Integers` and
// `Doubles`, and `multiply` and `fused` on them.

// Several vectors at once, since each step of a chain waits for the one before.
#define EACH_VECTOR _Pragma("GCC unroll 4") for (size_t i = 0; i < count; ++i)
#define LANEWISE(Type, Other, sign, operand)                 \
  FUNCTION Type operator sign(const Other& other) const {    \
    Type result;                                             \
    EACH_VECTOR result.vectors[i] = vectors[i] sign operand; \
    return result;                                           \
  }

constexpr size_t count = 3, width = sizeof(Integers) / sizeof(u64);

struct Word {
  Word() = default;
  FUNCTION Word(u64 each) { EACH_VECTOR vectors[i] = Integers{} + each; }

  LANEWISE(Word, Word, +, other.vectors[i])
  LANEWISE(Word, Word, -, other.vectors[i])
  LANEWISE(Word, Word, &, other.vectors[i])
  LANEWISE(Word, Word, |, other.vectors[i])
  LANEWISE(Word, Word, ^, other.vectors[i])
  LANEWISE(Word, u32, <<, other)
  LANEWISE(Word, u32, >>, other)

  Integers vectors[count];
};

struct Real {
  Real() = default;
  FUNCTION Real(double each) { EACH_VECTOR vectors[i] = each - Doubles{}; }

  LANEWISE(Real, Real, +, other.vectors[i])
  LANEWISE(Real, Real, -, other.vectors[i])
  LANEWISE(Real, Real, *, other.vectors[i])
  LANEWISE(Real, Real, /, other.vectors[i])

  FUNCTION Real operator-() const {
    Real result;
    EACH_VECTOR result.vectors[i] = -vectors[i];
    return result;
  }

  Doubles vectors[count];
};

using Wide = Word;

FUNCTION Word low_word(const Wide& x) { return x; }
FUNCTION Wide wide(const Word& x) { return x; }

FUNCTION Word multiply_low(const Word& x, const Word& y) {
  Word product;
  EACH_VECTOR product.vectors[i] = multiply(x.vectors[i], y.vectors[i]);
  return product;
}

FUNCTION Wide multiply_add(const Word& x, const Word& y, const Wide& sum) { return multiply_low(x, y) + sum; }

FUNCTION Real fma(const Real& x, const Real& y, const Real& sum) {
  Real result;
  EACH_VECTOR result.vectors[i] = fused(x.vectors[i], y.vectors[i], sum.vectors[i]);
  return result;
}

FUNCTION Word low_bits(const Real& x) {
  Word encoding;
  EACH_VECTOR encoding.vectors[i] = Integers(x.vectors[i]);
  return encoding;
}

FUNCTION Word sign_bit(const Real& x) { return low_bits(x) >> 63; }

using HalfIntegers [[gnu::vector_size(4 * width), gnu::may_alias, gnu::aligned(4)]] = std::int32_t;

FUNCTION void store(const Word& words, u32* to) {
  EACH_VECTOR reinterpret_cast<HalfIntegers*>(to)[i] = __builtin_convertvector(words.vectors[i], HalfIntegers);
}

#include "tf/fp64_powers.cl"

inline void fp64_powers(const Candidates& all, std::span<const u32> rows, u32* residues) {
  const Radix radix = radix_for(all.bits);
  const PairRows first = pair_rows(all.first_low, all.first_high, all.step, radix);
  const u32 squarings = fp64_squarings(all.exponent, all.bits);
  for (size_t at = 0; at < rows.size(); at += count * width) {
    Real row;
    EACH_VECTOR row.vectors[i] = __builtin_convertvector(reinterpret_cast<const HalfIntegers*>(&rows[at])[i], Doubles);
    store(fp64_residue(pair_candidate(first, row, radix), radix, all.exponent, squarings), residues + at);
  }
}

template <u32 LIMBS>
struct InLimbs {
#pragma push_macro("FUNCTION")
#undef FUNCTION
#define FUNCTION [[gnu::always_inline]] static inline
#include "tf/integer_powers.cl"
#pragma pop_macro("FUNCTION")

  static void powers(const Candidates& all, std::span<const u32> rows, u32* residues) {
    const LimbRows first = limb_rows(all.first_low, all.first_high, all.step);
    const u32 squarings = integer_squarings(all.exponent, all.bits);
    for (size_t at = 0; at < rows.size(); at += count * width) {
      Word row;
      EACH_VECTOR row.vectors[i] =
          __builtin_convertvector(reinterpret_cast<const HalfIntegers*>(&rows[at])[i], Integers);
      store(integer_residue(limb_candidate(first, row), all.bits, all.exponent, squarings), residues + at);
    }
  }
};

// By the number of limbs, or 0 for doubles.
constexpr std::array<HostPowers, 5> all_powers = {fp64_powers, InLimbs<1>::powers, InLimbs<2>::powers,
                                                  InLimbs<3>::powers, InLimbs<4>::powers};
