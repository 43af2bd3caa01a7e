#include "search/splice_layout.h"

#include <algorithm>

#include "search/cell_prologue.h"

namespace quern::search {
namespace {

// The rest of the base table. The last has a word for each piece.
constexpr size_t base_first_row_entry = base_column_part, base_first_column_entry = base_first_row_entry + 1,
                 base_rows_are_frames = base_first_row_entry + 2, base_longest_pieces = base_first_row_entry + 3;

constexpr size_t row_table = table::parts, column_table = table::rules;

struct Stored {
  ir::Value first_word, bytes;
};

std::array<Stored, 2> head_and_tail(size_t table, ir::Value number, bool is_wide) {
  const auto at = [&](ir::Value start) {
    const ir::Value lengths = load(table, start), head = lengths & 0xffff;
    return std::array{Stored{start + 1, head}, Stored{start + 1 + words_in(head), lengths >> 16}};
  };
  const std::array<Stored, 2> plain = at(load(table, number));
  return is_wide ? at(plain[1].first_word + words_in(plain[1].bytes)) : plain;
}

}  // namespace

SpliceLayout::SpliceLayout(const keyspace::PlacedMask& placed, const hash::Expression& expression)
    : Layout(placed, expression), splice_(placed.mask.splice) {
  const keyspace::Splice& own = *splice_;
  const bool rows_are_frames = own.fillers_are_fastest();
  for (const auto& [shortest, longest] : {own.frames.head, own.fillers.head, own.frames.tail})
    pieces_.push_back({shortest, longest});
  pieces_.emplace(rows_are_frames ? pieces_.end() : pieces_.begin());

  parts_table_ = own.frame_table->words(expression.widens_candidate());
  rules_table_ = own.filler_table->words(expression.widens_candidate());
  header_[base_longest] = own.longest();
  header_.insert(header_.end(), {own.frames.first, own.fillers.first, u32(rows_are_frames)});
  if (!rows_are_frames) {
    std::swap(parts_table_, rules_table_);
    std::swap(header_[base_first_row_entry], header_[base_first_column_entry]);
  }
  for (const Shape::Bounds& piece : pieces_) header_.push_back(u32(piece.longest));
}

LaunchRange SpliceLayout::range_at(const Big& index, u64 maximum) const {
  const u64 at = index.get_ui(), rows = splice_->size() / columns();
  device::Rectangle area{.first_row = u32(at / columns()), .first_column = u32(at % columns())};
  area.columns = u32(std::min<u64>(maximum, columns() - area.first_column));
  if (area.columns == columns()) area.rows = u32(std::min(maximum / columns(), rows - area.first_row));
  return {"", area};
}

Bytes SpliceLayout::candidate(const LaunchRange&, u32 row, u32 column) const {
  Bytes text;
  splice_->spell(u64(row) * columns() + column, text);
  return text;
}

Shape SpliceLayout::general_shape(const Salts& salts) const {
  const bool is_by_length = expression().constants() != nullptr;
  Shape shape = shape_for(salts, is_by_length);
  shape.candidate = is_by_length ? Shape::Bounds{splice_->shortest(), splice_->longest()}
                    : expression().is_stepwise()
                        ? Shape::Bounds{0, any_length}
                        : Shape::Bounds{0, length_class(splice_->longest(), {27, 55, any_length})};
  shape.pieces.assign(4, {0, any_length});
  shape.is_ascii =
      is_by_length && expression().widens_candidate() && splice_->frames.is_ascii && splice_->fillers.is_ascii;
  return shape;
}

// A stepwise hash takes the head once for all fillers, so its length does not matter. The other pieces need only be
// known to a word. Any other hash needs constant offsets to gain much.
std::optional<Shape> SpliceLayout::special_shape(const Salts& salts) const {
  Shape shape = shape_for(salts, true);
  shape.pieces = pieces_;
  shape.rows_are_frames = splice_->fillers_are_fastest();
  shape.is_ascii = splice_->frames.is_ascii && splice_->fillers.is_ascii;
  if (!expression().is_stepwise()) {
    shape.candidate = {splice_->shortest(), splice_->longest()};
    const bool is_exact = std::ranges::all_of(pieces_, [](const auto& one) { return one.shortest == one.longest; });
    return is_exact ? std::optional(shape) : std::nullopt;
  }
  shape.candidate = {0, any_length};
  shape.is_ascii &= expression().widens_candidate();
  for (Shape::Bounds& piece : shape.pieces)
    piece = piece.longest > 48 ? Shape::Bounds{0, any_length} : Shape::Bounds{0, round_up<size_t>(piece.longest, 4)};
  shape.pieces[splice_->fillers_are_fastest() ? 0 : 1] = {0, any_length};
  return shape;
}

hash::SymbolicBytes record_splice(const Shape& shape, ir::Value column, bool is_wide) {
  const auto base = [&](size_t field) { return load(table::base, column.like(field)); };
  const size_t scale = is_wide ? 2 : 1;
  const auto length_of = [&](const Shape::Bounds& bounds, ir::Value bytes, size_t longest_at) {
    const size_t shortest = !is_wide || shape.is_ascii ? scale * bounds.shortest : 0, longest = scale * bounds.longest;
    if (shortest == longest) return hash::Length::exactly(column.graph(), longest);
    return hash::Length{bytes, base(longest_at) * scale, shortest, longest};
  };

  std::array of_row = head_and_tail(row_table, row_index(column.graph()) + base(base_first_row_entry), is_wide);
  const std::array of_column = head_and_tail(column_table, column + base(base_first_column_entry), is_wide);
  const ir::Value is_frame =
      shape.rows_are_frames ? column.like(u64(*shape.rows_are_frames)) : base(base_rows_are_frames);
  of_row = {Stored{of_row[0].first_word, of_row[0].bytes * is_frame},
            Stored{select(is_frame, of_row[1].first_word, of_row[0].first_word),
                   select(is_frame, of_row[1].bytes, of_row[0].bytes)}};

  std::vector<hash::SymbolicBytes> pieces;
  for (size_t k = 0; k < shape.pieces.size(); ++k) {
    const Stored stored = k % 2 == 0 ? of_row[k / 2] : of_column[k / 2];
    const hash::Length length = length_of(shape.pieces[k], stored.bytes, base_longest_pieces + k);
    if (length.longest == 0) continue;
    pieces.emplace_back(length, [=](ir::Value index) {
      return load_within(k % 2 == 0 ? row_table : column_table, stored.first_word, index, words_in(length.bytes));
    });
  }
  hash::SymbolicBytes joined(column.graph(), "");
  for (size_t k = 0; k < pieces.size(); ++k) joined = k == 0 ? pieces[0] : joined + pieces[k];
  hash::SymbolicBytes whole(length_of(shape.candidate, joined.length().bytes, base_longest),
                            [joined](ir::Value index) { return joined.word(index); });
  whole.pieces = {std::move(pieces), scale};
  whole.is_ascii = is_wide && shape.is_ascii;
  return whole;
}

}  // namespace quern::search
