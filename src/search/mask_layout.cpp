#include "search/mask_layout.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "keyspace/rules.h"
#include "search/cell_prologue.h"

namespace quern::search {
namespace {

static_assert(std::endian::native == std::endian::little, "tables are filled byte by byte");

// A prologue's scratch table is in each thread's own memory.
constexpr size_t longest_for_a_prologue = 1024;

bool is_all_ascii(const keyspace::Mask& mask) {
  return is_ascii(mask.base) &&
         std::ranges::all_of(mask.positions, [](const keyspace::Position& one) { return is_ascii(*one.choices); });
}

// Copies strings of one width to every `step` bytes of a table of zeros. A word list's speed depends on this.
void spread_out(std::string_view strings, size_t width, std::span<char> table, size_t step) {
  using Sixteen [[gnu::vector_size(16)]] = char;
  Sixteen kept{}, bytes{};
  for (size_t i = 0; i < std::min(width, sizeof kept); ++i) kept[i] = char(~0);
  size_t from = 0, to = 0;
  for (; width <= sizeof bytes && from + sizeof bytes <= strings.size() && to + sizeof bytes <= table.size();
       from += width, to += step) {
    std::memcpy(&bytes, &strings[from], sizeof bytes);
    bytes &= kept;
    std::memcpy(&table[to], &bytes, sizeof bytes);
  }
  for (; from < strings.size(); from += width, to += step) strings.copy(&table[to], width, from);
}

EnumerationOrder without_columns(EnumerationOrder order) {
  order.rows += std::exchange(order.columns, 0);
  return order;
}

}  // namespace

MaskLayout::MaskLayout(keyspace::PlacedMask placed, EnumerationOrder order, const hash::Expression& expression)
    : Layout(placed, expression),
      has_prologue_(placed.mask.rules || (expression.widens_candidate() && !is_all_ascii(placed.mask))),
      split_(std::move(placed.mask), has_prologue_ ? without_columns(std::move(order)) : std::move(order)) {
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
  static const auto no_rule = std::make_shared<Words>(1);
  parts_table_ = parts_;
  if (has_prologue_) rules_table_ = split_.mask().rules ? split_.mask().rules->set->code() : no_rule;
}

void MaskLayout::add_part(const Part& part) {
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
    if (made == 1)
      spread_out(*position.choices, position.width, {entries + offset, entries + part.size * entry_bytes}, entry_bytes);
    // Backwards, since the entries of digit 0 are what the others start from.
    for (size_t digit = made == 1 ? 0 : position.radix(); digit-- > 0;) {
      char* const first = entries + digit * made * entry_bytes;
      const std::string_view choice = position.choice(digit);
      if (digit != 0) std::copy_n(entries, made * entry_bytes, first);
      for (size_t entry = 0; entry < made; ++entry)
        for (size_t i = 0; i < choice.size(); ++i) first[entry * entry_bytes + offset + i] ^= choice[i];
    }
    made *= position.radix();
  }
}

size_t MaskLayout::longest() const {
  return split_.mask().rules ? split_.mask().rules->longest_result : split_.mask().base.size();
}

Shape MaskLayout::general_shape(const Salts& salts) const {
  const bool is_by_length = expression().constants() != nullptr;
  Shape shape = shape_for(salts, is_by_length);
  shape.has_prologue = has_prologue_;
  shape.prologue_widens = has_prologue_ && expression().widens_candidate();
  if (is_by_length)
    shape.candidate =
        has_prologue_ ? Shape::Bounds{0, round_up<size_t>(longest() + 1, 16)} : Shape::Bounds{longest(), longest()};
  else
    shape.candidate.longest = has_prologue_ ? length_class(longest(), {27, 55, longest_word, longest_for_a_prologue})
                                            : length_class(longest(), {27, 55, any_length});
  return shape;
}

std::optional<Shape> MaskLayout::special_shape(const Salts& salts) const {
  const size_t length = longest();
  Shape shape = shape_for(salts, true);
  shape.candidate = {length, length};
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
  const size_t max_bytes = size_t(salts.is_one_of_many_lengths() ? 18 : 12) * 64;
  if (has_prologue_) return std::nullopt;
  if (length - first_varying + salts.length() <= max_bytes) return shape;
  if (!expression().is_lone_block_hash() || end_of_varying > first_varying + max_bytes) return std::nullopt;
  shape.loops_from = end_of_varying;
  return shape;
}

}  // namespace quern::search
