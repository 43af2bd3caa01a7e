#include "tf/kernel_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "codegen/dialects.h"
#include "tf/sieve_primes.h"

namespace quern::tf {
namespace {

constexpr std::string_view gpu_words_text =
#include "tf/gpu_words.cl.inc"
    , first_multiple_text =
#include "tf/first_multiple.cl.inc"
          , integer_powers_text =
#include "tf/integer_powers.cl.inc"
                , fp64_powers_text =
#include "tf/fp64_powers.cl.inc"
                      , tile_text =
#include "tf/tile.cl.inc"
    ;

// Measured on an H100. Doubles gain 4% by tiles of 47 KiB, which are long against their ragged ends. Integers gain as
// much by a fifth block on each multiprocessor.
u32 tile_words_for(const gpu::Gpu& gpu, Form form) {
  if (!gpu.info().is_gpu) return 2048;
  return form == Form::fp64 && gpu.limits().dialect != gpu::Dialect::opencl ? 12'032 : 8192;
}

u32 squarings_in(Form form, u32 exponent, u32 bits) {
  return form == Form::fp64 ? fp64_squarings(exponent, bits) : integer_squarings(exponent, bits);
}

}  // namespace

// On an H100, depths of 1 and 2 million are within 1% of each other.
u32 deepest_sieve_on(const gpu::Gpu& gpu) { return gpu.info().is_gpu ? 1'500'000 : 1 << 17; }

TileKernel::TileKernel(const gpu::Gpu& gpu, KernelKind own_kind)
    : kind(own_kind),
      dialect(gpu.limits().dialect),
      threads(std::min(gpu.info().is_gpu ? max_block_threads : 32, gpu.limits().threads_per_block / 32 * 32)),
      words(std::min(tile_words_for(gpu, kind.form), gpu.limits().shared_bytes / 4 - 64)) {
  if (threads == 0) throw DeviceError("trial factoring needs blocks of at least 32 threads");
}

KernelKind::KernelKind(Form chosen, u32 level_bits, std::optional<u32> special_exponent)
    : form(form_at(level_bits, chosen)),
      limbs(form == Form::fp64 ? 0 : limbs_for(level_bits)),
      exponent(special_exponent.value_or(0)),
      bits(special_exponent ? level_bits : 0) {}

std::string TileKernel::source() const {
  std::string text(dialect == gpu::Dialect::cuda ? codegen::dialects::cuda : codegen::dialects::opencl);
  const auto define = [&](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  const bool is_special = kind.exponent != 0;
  const auto define_if_special = [&](std::string_view name, u32 value, std::string_view argument) {
    define(name, is_special ? fmt::format("{}u", value) : fmt::format("a.{}", argument));
  };
  define("IS_NVIDIA", int(dialect != gpu::Dialect::opencl));
  define("IS_SPECIAL", int(is_special));
  define("IS_FP64", int(kind.form == Form::fp64));
  define("LIMBS", kind.limbs);
  define("BLOCK_THREADS", threads);
  define("LAUNCH_BOUNDS",
         fmt::format("{}, {}", threads, words > 8192 ? 4 : 5));  // and the blocks to leave registers for
  define("TILE_WORDS", words);
  define("WHEEL", wheel);
  define("PATTERN_PRIMES", pattern_primes);
  define("MAX_REPORTS", max_reports);
  define_if_special("EXPONENT", kind.exponent, "exponent");
  define_if_special("BITS", kind.bits, "bits");
  define_if_special("SQUARINGS", is_special ? squarings_in(kind.form, kind.exponent, kind.bits) : 0, "squarings");
  text.append(gpu_words_text).append(first_multiple_text);
  return text.append(kind.form == Form::fp64 ? fp64_powers_text : integer_powers_text).append(tile_text);
}

Words TileKernel::arguments(u32 exponent, const Level& level, const Batch& batch, const Words& table) const {
  const auto word_of_k = [&](u32 index) { return u32(Big(batch.first_k >> 32 * index).get_ui()); };
  const u32 tiles = tiles_of(batch);
  const u32 primes = primes_up_to(table, sieve_depth(level, ~0u));
  // The table lacks the exponent, which would put the patterns out of step.
  const u32 patterns = primes >= pattern_primes && exponent > 61 ? pattern_primes : 0;
  const u32 spread = primes_up_to(table, std::min<u64>(batch.rows, rows()) / 256);
  return {exponent,
          level.bits,
          squarings_in(kind.form, exponent, level.bits),
          word_of_k(0),
          word_of_k(1),
          word_of_k(2),
          u32(Big(batch.first_k % wheel).get_ui()),
          batch.edge,
          batch.first_class,
          tiles,
          u32(batch.rows - u64(tiles - 1) * rows()),
          patterns,
          std::clamp(spread, patterns, primes),
          primes,
          batch.mask,
          batch.probe};
}

}  // namespace quern::tf
