#include "search/layout.h"

#include <algorithm>
#include <utility>

#include "keyspace/rules.h"
#include "search/cell_prologue.h"

namespace quern::search {
namespace {

static_assert(std::endian::native == std::endian::little, "tables are filled byte by byte");

// A prologue's scratch table is in each thread's own memory.
constexpr size_t longest_for_a_prologue = 1024;

// 27 bytes fit one block as UTF-16, or beside a short salt, and 55 fit one block alone.
size_t length_class(size_t length, std::initializer_list<size_t> classes) {
  return *std::ranges::lower_bound(classes, length);
}

bool is_all_ascii(const keyspace::Mask& mask) {
  return is_ascii(mask.base) &&
         std::ranges::all_of(mask.positions, [](const keyspace::Position& one) { return is_ascii(*one.choices); });
}

// With s = ceil(log2 d) and m = ceil(2^(31+s) / d), n * m >> (31 + s) is exact for every n below 2^31.
void put_divisor(Words& header, size_t at, u32 divisor) {
  const auto shift = u32(std::bit_width(divisor - 1));
  header[at + divisor_value] = divisor;
  header[at + divisor_factor] = u32(divide_up<u64>(u64(1) << (31 + shift), divisor));
  header[at + divisor_shift] = shift;
}

EnumerationOrder without_columns(EnumerationOrder order) {
  order.rows += std::exchange(order.columns, 0);
  return order;
}

}  // namespace

Layout::Layout(keyspace::PlacedMask placed, EnumerationOrder order, const hash::Expression& expression)
    : place_{placed.first, placed.first + placed.mask.count},
      expression_(expression),
      has_prologue_(placed.mask.rules || (expression.widens_candidate() && !is_all_ascii(placed.mask))),
      split_(std::move(placed.mask), has_prologue_ ? without_columns(std::move(order)) : std::move(order)),
      header_(base_column_part) {
  if (has_prologue_ && longest() > longest_for_a_prologue)
    throw Error("a candidate has {} bytes, but with rules, or as UTF-16 that is not ASCII, the limit is {}", longest(),
                longest_for_a_prologue);
  header_[base_length] = u32(split_.mask().base.size());
  header_[base_longest] = u32(longest());
  add_part(split_.column_part());
  if (has_prologue_) {
    const Words starts = split_.mask().rules ? split_.mask().rules->starts : Words{0};
    parts_->insert(parts_->end(), starts.begin(), starts.end());
  }
  for (const Part& part : split_.parts()) add_part(part);
}

void Layout::add_part(const Part& part) {
  const size_t start = parts_->size(), at = header_.size(), entry_bytes = 4 * part.words;
  header_.resize(at + part_size);
  put_divisor(header_, at, part.size);
  header_[at + part_start] = u32(start);
  header_[at + part_first_word] = u32(part.first_word);
  header_[at + part_words] = u32(part.words);

  parts_->resize(start + part.size * part.words);
  char* const entries = reinterpret_cast<char*>(parts_->data() + start);
  size_t made = 1;
  for (const keyspace::Position& position : part.positions) {
    const size_t offset = position.offset - 4 * part.first_word;
    // Backwards, since the entries of digit 0 are what the others start from.
    for (size_t digit = position.radix(); digit-- > 0;) {
      char* const first = entries + digit * made * entry_bytes;
      const std::string_view choice = position.choice(digit);
      if (made == 1) {
        std::ranges::copy(choice, first + offset);
        continue;
      }
      if (digit != 0) std::copy_n(entries, made * entry_bytes, first);
      for (size_t entry = 0; entry < made; ++entry)
        for (size_t i = 0; i < choice.size(); ++i) first[entry * entry_bytes + offset + i] ^= choice[i];
    }
    made *= position.radix();
  }
}

size_t Layout::longest() const {
  return split_.mask().rules ? split_.mask().rules->longest_result : split_.mask().base.size();
}

// Where it is not used it must not count, or each commit's midstate would make another kernel.
Shape::Bounds Layout::exact_wide_length(const Salts& salts) const {
  const size_t length = expression_.widens_salt() ? salts.wide_length() : 0;
  return {length, length};
}

Shape Layout::general_shape(const Salts& salts) const {
  const size_t salt = length_class(salts.length(), {0, 28, hash::longest_salt});
  Shape shape{.candidate = {0, has_prologue_ ? length_class(longest(), {27, 55, longest_word, longest_for_a_prologue})
                                             : length_class(longest(), {27, 55, any_length})},
              .salt = {0, salt},
              .wide_salt = {0, 2 * salt},
              .has_many_salts = salts.size() > 1,
              .has_prologue = has_prologue_,
              .prologue_widens = has_prologue_ && expression_.widens_candidate()};
  if (!expression_.constants()) return shape;
  shape.candidate =
      has_prologue_ ? Shape::Bounds{0, round_up<size_t>(longest() + 1, 16)} : Shape::Bounds{longest(), longest()};
  shape.salt = {salts.length(), salts.length()};
  shape.wide_salt = exact_wide_length(salts);
  return shape;
}

std::optional<Shape> Layout::special_shape(const Salts& salts) const {
  const size_t length = longest();
  Shape shape{{length, length}, {salts.length(), salts.length()}, exact_wide_length(salts), salts.size() > 1};
  size_t first_varying = length, end_of_varying = 0;
  for (size_t i = 0; i <= row_parts; ++i) {
    Bytes& bit_mask = shape.changed.emplace_back(length, '\0');
    for (const keyspace::Position& position : (i == 0 ? split_.column_part() : split_.parts()[i - 1]).positions) {
      bit_mask.replace(position.offset, position.width, position.width, '\xff');
      first_varying = std::min(first_varying, position.offset);
      end_of_varying = std::max(end_of_varying, position.end());
    }
  }
  // Such a kernel spells out every block from its first varying byte on, and compilers are slow past a dozen.
  constexpr size_t max_bytes = size_t(12) * 64;
  if (has_prologue_) return std::nullopt;
  if (length - first_varying + salts.length() <= max_bytes) return shape;
  if (!expression_.is_lone_block_hash() || end_of_varying > first_varying + max_bytes) return std::nullopt;
  shape.loops_from = end_of_varying;
  return shape;
}

void Layout::fill(device::Launch& launch, const Tile& tile, const Salts& salts) const {
  static const auto no_rule = std::make_shared<Words>(1);
  const device::Rectangle& area = tile.range.area;
  const auto base = std::make_shared<Words>(header_);
  (*base)[base_first_column] = area.first_column;
  put_divisor(*base, base_columns, area.columns);
  (*base)[base_first_salt] = u32(tile.first_salt * salts.words_each());
  (*base)[base_salt_length] = u32(salts.length());
  (*base)[base_wide_salt_length] = u32(salts.wide_length());
  std::ranges::copy(from_little_endian(tile.range.base), std::back_inserter(*base));

  launch.area = {area.first_row, area.rows, 0, area.columns * tile.salts};
  launch.tables[table::parts] = parts_;
  launch.tables[table::base] = base;
  launch.tables[hash::constants_table] = expression_.constants();
  if (salts.length() != 0) launch.tables[table::salts] = salts.table();
  if (has_prologue_) launch.tables[table::rules] = split_.mask().rules ? split_.mask().rules->set->code() : no_rule;
}

std::pair<Bytes, u32> Layout::cell(const Tile& tile, u32 row, u32 column) const {
  const device::Rectangle& area = tile.range.area;
  return {split_.candidate(tile.range.base, row, area.first_column + column % area.columns),
          tile.first_salt + column / area.columns};
}

}  // namespace quern::search
