#include "bigmul/kernel_source.h"

#include <fmt/core.h>

#include <bit>

#include "bigmul/butterflies.h"
#include "codegen/dialects.h"

namespace quern::bigmul {
namespace {

constexpr std::string_view common_source =
#include "bigmul/common.cl.inc"
    ;
constexpr std::string_view stages_source =
#include "bigmul/stages.cl.inc"
    ;
constexpr std::string_view carries_source =
#include "bigmul/carries.cl.inc"
    ;
constexpr std::string_view complex_source =
#include "bigmul/complex.cl.inc"
    ;
constexpr std::string_view lines_source =
#include "bigmul/lines.cl.inc"
    ;
constexpr std::string_view rows_source =
#include "bigmul/rows.cl.inc"
    ;
constexpr std::string_view middle_source =
#include "bigmul/middle.cl.inc"
    ;
constexpr std::string_view columns_source =
#include "bigmul/columns.cl.inc"
    ;

// Carries are about normal, and 32 bits hold them where that is 9.5 deviations: once in 10^20.
bool has_wide_carries(Step step, const Shape& shape, u32 exponent) {
  return (step == Step::triple ? 3 : 1) * 9.5 * 0.18 * std::sqrt(2.0 * shape.words()) *
             std::exp2(double(exponent) / shape.words()) >
         0x1p31;
}

std::string define_digits(Step step, const Shape& shape, u32 exponent) {
  const u32 words = shape.words();
  const auto stride = [&](u64 word) {
    const u64 high = shortfall(word, exponent, words) << 32;
    return fmt::format("((u64){:#x}ul)", (high / words << 32) + (high % words << 32) / words + 1);
  };
  return define("BIG_BELOW", fmt::format("{}u", (u64(exponent % words) << 32) / words - 8)) +
         define("WORD_STEP", stride(1)) + define("ROW_STEP", stride(words / shape.height())) +
         define("Carry", has_wide_carries(step, shape, exponent) ? "i64" : "i32");
}

std::string list_roots(u32 count, u32 order) {
  std::string roots;
  for (u32 k = 0; k < count; ++k) {
    const std::complex<double> root(root_of_unity(k, order));
    roots += fmt::format("{:a}, {:a}, ", root.real(), root.imag());
  }
  return roots;
}

std::string define_pass(const Pass& pass, bool is_rows) {
  return define("LINE_PITCH", pass.line_pitch()) + define("TILE_SIZE", pass.tile_points()) +
         define("IS_TWISTED", int(is_rows)) + define("FIRST_ROOTS", list_roots(pass.radices[0], 2 * pass.radices[0])) +
         define("LAST_ROOTS", list_roots(pass.radices.back(), pass.radices.back()));
}

// Modulo 2^p + 1 the convolution is negacyclic, and so every frequency is higher by a half.
std::complex<long double> twiddle(u64 power, u64 frequency, u64 order, bool is_plus) {
  return is_plus ? root_of_unity(power * (2 * frequency + 1), 2 * order) : root_of_unity(power * frequency, order);
}

void append(Words& table, std::complex<long double> value) {
  for (const u32 word : std::bit_cast<std::array<u32, 4>>(std::array{double(value.real()), double(value.imag())}))
    table.push_back(word);
}

// Each stage's roots start where those of the one before end.
Words stage_roots(const Pass& pass, bool is_plus) {
  Words table;
  append(table, 1);
  u64 known = 1;
  for (const u32 radix : pass.radices) {
    for (u64 at = known; at < known * radix; ++at)
      append(table, twiddle(at / known, at % known, known * radix, is_plus));
    known *= radix;
  }
  return table;
}

Words row_twists(const Shape& shape, bool is_plus) {
  Words table;
  const u64 rows = u64(shape.height()) * shape.depth;
  const long double scale = std::cbrt(2.0L / shape.words());
  for (u64 row = 0; row <= rows / 2; ++row) {
    u64 order = rows;
    for (const u32 radix : shape.rows.radices) {
      const bool is_first = order == rows;
      order *= radix;
      for (u64 power = 0; power < shape.rows.max_radix(); ++power) {
        const std::complex<long double> root = twiddle(power, row, order, is_plus);
        append(table, is_first ? root * scale : root - 1.0L);
      }
    }
  }
  return table;
}

}  // namespace

Direction direction_of(Step step) {
  if (step == Step::split || step == Step::join) return Direction::middle;
  const bool is_rows =
      step == Step::square || step == Step::prepare || step == Step::multiply || step == Step::difference;
  return is_rows ? Direction::rows : Direction::columns;
}

Pass pass_of(Step step, const Shape& shape, const gpu::GpuLimits& limits) {
  if (direction_of(step) != Direction::middle)
    return direction_of(step) == Direction::rows ? shape.rows : shape.columns;
  return {.radices = {shape.depth}, .threads = std::min(limits.threads_per_block, 128u)};
}

u32 blocks_of(Step step, const Shape& shape, const gpu::GpuLimits& limits, bool is_plus) {
  if (direction_of(step) == Direction::rows) return shape.planes * (shape.height() * shape.depth / 2 + u32(!is_plus));
  if (direction_of(step) == Direction::middle)
    return divide_up(shape.planes * shape.height() * shape.width(), pass_of(step, shape, limits).threads);
  return shape.width() * shape.depth / 2 + u32(step == Step::carry || step == Step::triple);
}

std::string print_shared_part(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits,
                              bool is_gpu) {
  const Pass pass = pass_of(step, shape, limits);
  std::string text;
  for (int number = 0; const char* task : {"SQUARE", "CARRY", "SPLIT", "JOIN", "PREPARE", "MULTIPLY", "LOAD", "READ",
                                           "TRIPLE", "DIFFERENCE"})
    text += define(task, number++);
  text += define("TASK", int(step)) + define("IS_PLUS", int(modulus.is_plus)) + define("IS_GPU", int(is_gpu)) +
          define("STARTS_EARLY", int(limits.starts_early)) +
          define("IS_NVIDIA", int(limits.dialect != gpu::Dialect::opencl)) + define("BLOCK_THREADS", pass.threads) +
          define("LAUNCH_BOUNDS", fmt::format("{}, {}", pass.threads, pass.resident)) + define("PLANES", shape.planes) +
          define("HEIGHT", shape.height()) + define("DEPTH", shape.depth) + define("WIDTH", shape.width()) +
          define("ROW_CYCLE", shape.height() / shape.columns.radices.back()) + define("GROUP", shape.group);
  text += limits.dialect == gpu::Dialect::cuda ? codegen::dialects::cuda : codegen::dialects::opencl;
  text += common_source;
  if (direction_of(step) == Direction::middle) return text;
  text += define("LENGTH", pass.length()) + define("STAGES", pass.radices.size()) +
          define("MOST_RADIX", pass.max_radix()) + define("PITCH", pass.pitch()) + define("AHEAD", pass.ahead);
  for (size_t stage = 0; stage < 4; ++stage)
    text += define(fmt::format("RADIX{}", stage), stage < pass.radices.size() ? pass.radices[stage] : 1);
  text += stages_source;
  if (direction_of(step) == Direction::rows) return text;
  return text + define("EXPONENT", modulus.exponent) + define("SMALL_BITS", modulus.exponent / shape.words()) +
         std::string(carries_source);
}

KernelSource print_step(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits, bool is_gpu) {
  const bool is_middle = direction_of(step) == Direction::middle, is_rows = direction_of(step) == Direction::rows;
  const Pass pass = pass_of(step, shape, limits);
  std::string text = is_middle ? "" : define_pass(pass, is_rows);
  if (!is_middle && !is_rows) text += define_digits(step, shape, modulus.exponent);
  text += print_shared_part(step, shape, modulus, limits, is_gpu);
  text += complex_source;
  text += print_butterflies({pass.radices.begin(), pass.radices.end()});
  if (!is_middle) text += lines_source;
  text += is_middle ? middle_source : is_rows ? rows_source : columns_source;
  return {text,
          {is_middle ? 0 : 16 * pass.tile_points(), limits.starts_early},
          blocks_of(step, shape, limits, modulus.is_plus),
          pass.threads};
}

TransformTables make_tables(const Shape& shape, Modulus modulus) {
  const bool is_plus = modulus.is_plus;
  TransformTables tables{
      stage_roots(shape.columns, is_plus), {}, stage_roots(shape.rows, false), row_twists(shape, is_plus), {}};
  const u32 height = shape.height(), words = shape.words(), row_words = words / height;
  for (u64 at = 0; at < u64(height) * shape.depth; ++at)
    append(tables.middle_roots, twiddle(at / height, at % height, u64(height) * shape.depth, is_plus));
  const auto add_weight = [&](u64 word) {
    const long double weight = std::exp2(static_cast<long double>(shortfall(word, modulus.exponent, words)) / words);
    append(tables.weights, {weight, std::min(1 / weight, 1 - 0x1p-53L)});  // an inverse of 1 would be taken for 1/2
  };
  const u32 points = shape.columns.radices[0], butterflies = height / points;
  for (u64 row = 0; row < butterflies; ++row) add_weight(row * row_words);
  for (u64 first = 0; first < row_words; first += 4)
    for (u64 at = 0; at < u64(4) * points; ++at) add_weight(at / 4 * butterflies * row_words + first + at % 4);
  return tables;
}

size_t mailbox_words(Step step, const Shape& shape, u32 exponent) {
  return size_t(shape.words() / 4 + 2 * shape.height()) * (has_wide_carries(step, shape, exponent) ? 2 : 1);
}

}  // namespace quern::bigmul
