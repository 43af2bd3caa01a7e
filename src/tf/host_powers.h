// The powers of integer_powers.cl and fp64_powers.cl in the CPU's vectors.
#pragma once

#include <optional>
#include <span>

#include "base/big.h"
#include "codegen/machine_code.h"
#include "tf/form.h"

namespace quern::tf {

// The rows that are given at once are a multiple of this.
constexpr size_t host_lanes = 24;

// Of one level: first + row * step. Each is 1 or 7 modulo 8.
struct Candidates {
  u32 exponent, bits;
  u64 first_low, first_high, step;
};

// Gives the low bits of 2^exponent mod q for each row.
using HostPowers = void (*)(const Candidates& candidates, std::span<const u32> rows, u32* residues);

// Without an instruction set, it uses what every processor of the kind has.
HostPowers host_powers(Form form, u32 bits, std::optional<codegen::Isa> isa);
Form fastest_host_form(std::optional<codegen::Isa> isa);

}  // namespace quern::tf
