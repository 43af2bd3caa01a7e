// The ways to compute 2^p mod q, and what each needs to know of a level.
#pragma once

#include <string_view>

#include "base/types.h"

namespace quern::tf {

enum class Form { integer, fp64 };

// Above this, doubles are not proved to be exact.
constexpr u32 max_fp64_bits = 92;

// Devices give only so many low bits of a residue.
constexpr u32 residue_bits = 30;

constexpr std::string_view name_of(Form form) { return form == Form::integer ? "integer" : "fp64"; }

// What serves a level, when that form has been chosen.
constexpr Form form_at(u32 bits, Form chosen) { return bits > max_fp64_bits ? Form::integer : chosen; }

constexpr u32 limbs_for(u32 bits) { return divide_up(bits + 3, 30u); }

// Long division gets as far as 2^160 R, since up to there it is cheaper than squaring.
constexpr u32 integer_squarings(u32 exponent, u32 bits) {
  const u32 r_bits = 30 * limbs_for(bits);
  u32 squarings = 0;
  while (exponent > r_bits && (exponent - r_bits) >> squarings >= 160) ++squarings;
  return squarings;
}

constexpr u32 fp64_squarings(u32 exponent, u32 bits) {
  u32 squarings = 0;
  while (exponent >> squarings >= bits) ++squarings;
  return squarings;
}

}  // namespace quern::tf
