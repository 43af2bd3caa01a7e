#include "search/shape.h"

#include "search/cell_routine.h"
#include "search/grid.h"

namespace quern {
namespace {

static_assert(sheet_text == sheet_row_parts + row_parts * part_size);

std::shared_ptr<Routine> make_routine(u32 capacity, bool widens) {
  const auto for_row = [=](u32* scratch, const TableViews& tables, u32 row) {
    load_word(scratch, capacity, tables[table::parts].data(), tables[table::sheet].data(), row);
  };
  const auto for_column = [=](u32* scratch, const TableViews& tables, u32 column) {
    make_candidate(scratch, capacity, tables[table::parts].data(), tables[table::sheet].data(),
                   tables[table::rules].data(), column);
    if (widens) widen_candidate(scratch, capacity);
  };
  const std::string arguments = fmt::format("scratch, {}, table{}, table{}", capacity, table::parts, table::sheet);
  // Words are short, so unrolling the machine's loops would only slow them and the compiler.
  const std::string source =
      "#define for _Pragma(\"unroll 1\") for\n"
#include "space/rule_machine.inc"
      "#undef for\n"
#include "search/cell_routine.inc"
      ;
  return std::make_shared<Routine>(
      Routine{source,
              scratch_text + (widens ? 4 : 2) * capacity,
              {fmt::format("load_word({}, index)", arguments), for_row},
              {fmt::format("make_candidate({}, table{}, index); if ({}) widen_candidate(scratch, {})", arguments,
                           table::rules, widens, capacity),
               for_column}});
}

// Word `index` of `count` that start at `first`, or zero. Every table has a word 0.
Word load_within(size_t table, Word first, Word index, Word count) {
  const Word inside = mask_of(less(index, count));
  if (const auto known = inside.known()) return *known != 0 ? load(table, first + index) : inside;
  return load(table, (first + index) & inside) & inside;
}

Word words_in(Word bytes) { return (bytes + 3) >> 2; }

class Recorder {
 public:
  Recorder(Graph& graph, const Shape& shape)
      : graph_(graph), shape_(shape), column_(column_index(graph)), salt_(number(0)) {
    if (shape.has_many_salts) std::tie(salt_, column_) = divide_by(sheet_columns, column_);
    column_ = column_ + sheet(sheet_first_column);
  }

  Text candidate() const {
    struct Lookup {
      Word entry, first_word, words;
      std::optional<Words> changed;
    };
    std::vector<Lookup> lookups;
    Word row = row_index(graph_);
    for (size_t i = 0; i <= row_parts; ++i) {
      const size_t part = sheet_column_part + i * part_size;
      Word digit = column_;
      if (i != 0) std::tie(row, digit) = divide_by(part, row);
      lookups.push_back({sheet(part + part_start) + digit * sheet(part + part_words), sheet(part + part_first_word),
                         sheet(part + part_words),
                         shape_.is_special() ? std::optional(from_little_endian(shape_.changed[i])) : std::nullopt});
    }
    const Length length = length_of(shape_.candidate, sheet_length);
    return {length, [=](Word index) {
              Word word = load_within(table::sheet, index.like(sheet_text), index, words_in(length.bytes));
              for (const Lookup& part : lookups) {
                const auto known = index.known();
                if (!part.changed || !known)
                  word = word ^ load_within(table::parts, part.entry, index - part.first_word, part.words);
                else if (const u32 mask = (*part.changed)[*known]; mask != 0)
                  word = word ^ (load(table::parts, part.entry + (index - part.first_word)) & mask);
              }
              return word;
            }};
  }

  // `scale` is 2 for the UTF-16.
  Text from_scratch(size_t length_at, size_t first, size_t scale) const {
    const size_t longest = scale * shape_.candidate.longest;
    return {{load(scratch_table, number(length_at)), sheet(sheet_longest) * scale, 0, longest}, [=](Word index) {
              return load_within(scratch_table, index.like(first), index, index.like(divide_up<size_t>(longest, 4)));
            }};
  }

  Text salt(bool wide) const {
    const Length plain = length_of(shape_.salt, sheet_salt_length),
                 utf16 = length_of(shape_.wide_salt, sheet_wide_salt_length);
    const Word stride = words_in(plain.bytes) + words_in(sheet(sheet_wide_salt_length));
    const Word first = sheet(sheet_first_salt) + (shape_.has_many_salts ? salt_ * stride : salt_) +
                       (wide ? words_in(plain.bytes) : number(0));
    const Length length = wide ? utf16 : plain;
    return {length, [=](Word index) { return load_within(table::salts, first, index, words_in(length.bytes)); }};
  }

 private:
  Word number(size_t value) const { return constant(graph_, value); }
  Word sheet(size_t field) const { return load(table::sheet, number(field)); }

  Length length_of(const Shape::Bounds& bounds, size_t field) const {
    if (bounds.shortest == bounds.longest) return Length::exactly(graph_, bounds.longest);
    return {sheet(field), sheet(field), bounds.shortest, bounds.longest};
  }

  // The quotient and the remainder of a number below 2^31.
  std::pair<Word, Word> divide_by(size_t divisor, Word dividend) const {
    const Word quotient = mul_high(dividend << 1, sheet(divisor + divisor_factor)) >> sheet(divisor + divisor_shift);
    return {quotient, dividend - quotient * sheet(divisor + divisor_value)};
  }

  Graph& graph_;
  const Shape& shape_;
  Word column_, salt_;
};

}  // namespace

Sources record_sources(Program& program, const Shape& shape) {
  const Recorder recorder(program.graph, shape);
  if (!shape.has_routine) {
    Text candidate = recorder.candidate();
    if (shape.loops_from != 0)
      candidate.fixed_ending = {shape.loops_from, [](Word index) { return load(table::sheet, index + sheet_text); }};
    return {candidate, widen(candidate), recorder.salt(false), recorder.salt(true)};
  }
  const auto capacity = u32(divide_up<size_t>(shape.candidate.longest, 4));
  program.routine = make_routine(capacity, shape.routine_widens);
  return {recorder.from_scratch(scratch_length, scratch_text, 1),
          recorder.from_scratch(scratch_wide_length, scratch_text + 2 * capacity, 2), recorder.salt(false),
          recorder.salt(true)};
}

}  // namespace quern
