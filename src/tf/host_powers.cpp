#include "tf/host_powers.h"

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include <array>
#include <cmath>

#include "tf/portable.h"

#pragma push_macro("FUNCTION")
#undef FUNCTION
#define FUNCTION [[gnu::always_inline]] inline
#define UNROLL _Pragma("GCC unroll 8")
#define UNROLL_CHAIN

#define PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define BEGIN_TARGET(name) PRAGMA(clang attribute push(__attribute__((target(name))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(name) PRAGMA(GCC push_options) PRAGMA(GCC target(name))
#define END_TARGET PRAGMA(GCC pop_options)
#endif

namespace quern::tf {
namespace {

// NEON, or SSE2.
namespace baseline {
using Integers [[gnu::vector_size(16)]] = u64;
using Doubles [[gnu::vector_size(16)]] = double;
#ifdef __aarch64__
FUNCTION Integers multiply(Integers x, Integers y) { return vmull_u32(vmovn_u64(x), vmovn_u64(y)); }
FUNCTION Doubles fused(Doubles x, Doubles y, Doubles sum) { return vfmaq_f64(sum, x, y); }
#else
FUNCTION Integers multiply(Integers x, Integers y) {
#ifdef __x86_64__
  return Integers(_mm_mul_epu32(__m128i(x), __m128i(y)));
#else
  return (x & 0xffffffff) * (y & 0xffffffff);
#endif
}
FUNCTION Doubles fused(Doubles x, Doubles y, Doubles sum) {
  return Doubles{std::fma(x[0], y[0], sum[0]), std::fma(x[1], y[1], sum[1])};
}
#endif
#include "tf/vector_powers.inc"
}  // namespace baseline

#ifdef __x86_64__
BEGIN_TARGET("avx2,fma")
namespace avx2 {
using Integers [[gnu::vector_size(32)]] = u64;
using Doubles [[gnu::vector_size(32)]] = double;
FUNCTION Integers multiply(Integers x, Integers y) { return Integers(_mm256_mul_epu32(__m256i(x), __m256i(y))); }
FUNCTION Doubles fused(Doubles x, Doubles y, Doubles sum) { return _mm256_fmadd_pd(x, y, sum); }
#include "tf/vector_powers.inc"
}  // namespace avx2
END_TARGET

BEGIN_TARGET("avx512f")
namespace avx512 {
using Integers [[gnu::vector_size(64)]] = u64;
using Doubles [[gnu::vector_size(64)]] = double;
// With a full mask, since GCC 12 warns wrongly about the plain one.
FUNCTION Integers multiply(Integers x, Integers y) {
  return Integers(_mm512_maskz_mul_epu32(0xff, __m512i(x), __m512i(y)));
}
FUNCTION Doubles fused(Doubles x, Doubles y, Doubles sum) { return _mm512_fmadd_pd(x, y, sum); }
#include "tf/vector_powers.inc"
}  // namespace avx512
END_TARGET
#endif

const std::array<HostPowers, 5>& powers_in([[maybe_unused]] std::optional<codegen::Isa> isa) {
#ifdef __x86_64__
  if (isa && isa != codegen::Isa::avx2) return avx512::all_powers;
  if (isa && __builtin_cpu_supports("fma")) return avx2::all_powers;
#endif
  return baseline::all_powers;
}

}  // namespace

HostPowers host_powers(Form form, u32 bits, std::optional<codegen::Isa> isa) {
  return powers_in(isa)[form_at(bits, form) == Form::integer ? limbs_for(bits) : 0];
}

Form fastest_host_form(std::optional<codegen::Isa> isa) {
  return isa == codegen::Isa::neon || &powers_in(isa) != &baseline::all_powers ? Form::fp64 : Form::integer;
}

}  // namespace quern::tf

#pragma pop_macro("FUNCTION")
