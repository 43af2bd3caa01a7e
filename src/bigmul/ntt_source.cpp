#include "bigmul/ntt_source.h"

#include <functional>

#include "bigmul/ntt_butterflies.h"

namespace quern::bigmul {
namespace {

constexpr std::string_view ntt_fields_source =
#include "bigmul/ntt_fields.cl.inc"
    ;
constexpr std::string_view ntt_points_source =
#include "bigmul/ntt_points.cl.inc"
    ;
constexpr std::string_view ntt_lines_source =
#include "bigmul/ntt_lines.cl.inc"
    ;
constexpr std::string_view ntt_rows_source =
#include "bigmul/ntt_rows.cl.inc"
    ;
constexpr std::string_view ntt_middle_source =
#include "bigmul/ntt_middle.cl.inc"
    ;
constexpr std::string_view ntt_columns_source =
#include "bigmul/ntt_columns.cl.inc"
    ;
constexpr std::string_view ntt_carry_source =
#include "bigmul/ntt_carry.cl.inc"
    ;

const std::array<Field, 2>& fields() {
  static const std::array both = {Field(61), Field(31)};
  return both;
}

// OpenCL has no templates. A text comes once for each field, up to the line that says otherwise.
std::string for_each_field(std::string_view source) {
  const size_t end = std::min(source.find("// Both fields."), source.size());
  std::string text;
  for (const Field& field : fields()) {
    std::string copy(source.substr(0, end));
    for (size_t at = 0; (at = copy.find("_F", at)) != std::string::npos; ++at)
      if (std::isalpha(u8(copy[at + 2])) == 0) copy.replace(at + 1, 1, std::to_string(field.bits()));
    text += copy;
  }
  return text += source.substr(end);
}

// Neighbouring threads take two lines, which are half the banks apart.
u32 line_pitch_in(const Field& field, const Pass& pass) {
  const u32 half = field.bits() == 61 ? 4 : 8;
  return round_up(pass.pitch() * pass.radices[0] + half, 2 * half) - half;
}

// 2^(1 / words) is 2 to this power.
u64 weight_unit(const Field& field, u32 words) {
  u64 unit = 1;
  while (unit * words % field.bits() != 1) ++unit;
  return unit;
}

u64 minus_quarter(const Field& field) { return field.sub(0, field.inverse(4)); }

std::string define_field(const Field& field, Direction direction, const Pass& pass, const Shape& shape, u32 exponent) {
  const auto named = [&](std::string_view name, u64 value) {
    return define(fmt::format("{}_{}", name, field.bits()), fmt::format("((Real_{}){}ul)", field.bits(), value));
  };
  std::string text = named("MODULUS", field.modulus()) + named("MINUS_QUARTER", minus_quarter(field));
  if (direction != Direction::middle)
    text += define(fmt::format("LINE_PITCH_{}", field.bits()), line_pitch_in(field, pass));
  if (direction != Direction::columns) return text;
  const u64 fall = exponent % shape.words() * weight_unit(field, shape.words()) % field.bits();
  return text + define(fmt::format("WEIGHT_STEP_{}", field.bits()), (field.bits() - fall) % field.bits());
}

using FieldPoints = std::vector<Field::Point>;

Words in_both_fields(const std::function<FieldPoints(const Field&)>& make) {
  Words table;
  for (const Field& field : fields())
    for (const Field::Point& point : make(field))
      for (const u64 part : {point.x, point.y}) {
        table.push_back(u32(part));
        if (field.bits() == 61) table.push_back(u32(part >> 32));
      }
  return table;
}

// The twiddles of stages that follow those which have found `frequency`, out of `before`. Modulo 2^p + 1 every
// frequency is higher by a half. Power i for the k-th known frequency is at i * known + k.
void add_stage_roots(FieldPoints& table, const Field& field, const std::vector<u32>& radices, u64 frequency, u64 before,
                     bool is_plus) {
  const size_t start = table.size();
  table.push_back({1, 0});
  u64 known = 1;
  for (const u32 radix : radices) {
    const Field::Point step = field.root(1, known * radix);
    Field::Point root = field.root(2 * frequency + u64(is_plus), 2 * before * known * radix);
    for (u64 k = 0; k < known; ++k, root = field.mul(root, step)) table.push_back(root);
    for (u64 at = 2 * known; at < known * radix; ++at)
      table.push_back(field.mul(table[start + at - known], table[start + known + at % known]));
    known *= radix;
  }
}

// Modulo M31 the scale is negative, as carrying wants it.
FieldPoints row_roots_in(const Field& field, const Shape& shape, bool is_plus) {
  const u64 rows = u64(shape.height()) * shape.depth, inverse = field.inverse(shape.words() / 2);
  const Field::Point scale{field.bits() == 61 ? inverse : field.sub(0, inverse), 0};
  FieldPoints table;
  for (u64 row = 0; row < rows / 2 + u64(!is_plus); ++row) {
    const size_t start = table.size();
    add_stage_roots(table, field, shape.rows.radices, row, rows, is_plus);
    for (u32 i = 0; i < shape.rows.radices[0]; ++i) table.push_back(field.mul(table[start + i], scale));
  }
  return table;
}

FieldPoints middle_roots_in(const Field& field, const Shape& shape, bool is_plus) {
  FieldPoints table;
  const u64 height = shape.height();
  for (u64 at = 0; at < height * shape.depth; ++at)
    table.push_back(field.root(at / height * (2 * (at % height) + u64(is_plus)), 2 * height * shape.depth));
  return table;
}

Words integer_weights(const Shape& shape, u32 exponent) {
  Words table;
  const u32 words = shape.words(), row_words = 2 * shape.depth * shape.width();
  const auto add = [&](u64 word) {
    const u64 parts = shortfall(word, exponent, words);
    table.push_back(u32(parts));
    for (const Field& field : fields()) table.push_back(u32(parts * weight_unit(field, words) % field.bits()));
    table.push_back(u32(word / 2 % shape.planes));
  };
  for (u64 word = 0; word < words; word += row_words) add(word);
  for (u64 word = 0; word < row_words; word += 4) add(word);
  return table;
}

}  // namespace

// Columns have both fields at once, and room for the ticket.
u32 integer_tile_bytes(Direction direction, const Pass& pass, u32 planes) {
  if (direction == Direction::middle) return 0;
  const u32 wide = 2 * 16 * line_pitch_in(fields()[0], pass), small = 2 * 8 * line_pitch_in(fields()[1], pass);
  return direction == Direction::rows ? std::max(wide, small) : planes * (wide + small) + 16;
}

KernelSource print_integer_step(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits,
                                bool is_gpu) {
  const Direction direction = direction_of(step);
  const bool is_columns = direction == Direction::columns, is_rows = direction == Direction::rows;
  const Pass pass = pass_of(step, shape, limits);
  const u32 bytes = integer_tile_bytes(direction, pass, shape.planes);
  std::set<u32> radices(pass.radices.begin(), pass.radices.end());
  if (is_columns) radices.insert(shape.planes);

  std::string text =
      define("Carry", "i64") + define("TILE_SIZE", bytes / 16) + define("LINES", is_columns ? 2 * shape.planes : 2) +
      define("INVERSE_OF_ROWS", fmt::format("{}ul", fields()[0].inverse(u64(shape.planes) * shape.height())));
  for (const Field& field : fields()) text += define_field(field, direction, pass, shape, modulus.exponent);
  text += print_shared_part(step, shape, modulus, limits, is_gpu);
  text += ntt_fields_source;
  text += for_each_field(ntt_points_source);
  for (const Field& field : fields()) text += print_butterflies(field, radices);
  if (is_columns || is_rows) text += for_each_field(ntt_lines_source);
  text += for_each_field(is_columns ? ntt_columns_source : is_rows ? ntt_rows_source : ntt_middle_source);
  if (is_columns) text += ntt_carry_source;
  const u32 blocks = blocks_of(step, shape, limits, modulus.is_plus) * (is_rows && is_gpu ? 2 : 1);
  return {text, {bytes, limits.starts_early}, blocks, pass.threads};
}

TransformTables make_integer_tables(const Shape& shape, Modulus modulus) {
  const auto column_roots = [&](const Field& field) {
    FieldPoints table;
    add_stage_roots(table, field, shape.columns.radices, 0, 1, modulus.is_plus);
    return table;
  };
  const auto twists = [&](const Field& field) {
    FieldPoints table;
    for (u32 plane = 0; plane < shape.planes; ++plane)
      table.push_back({field.mul(minus_quarter(field), field.odd_root(plane, shape.planes)), 0});
    return table;
  };
  return {in_both_fields(column_roots),
          in_both_fields([&](const Field& field) { return middle_roots_in(field, shape, modulus.is_plus); }),
          in_both_fields([&](const Field& field) { return row_roots_in(field, shape, modulus.is_plus); }),
          in_both_fields(twists), integer_weights(shape, modulus.exponent)};
}

}  // namespace quern::bigmul
