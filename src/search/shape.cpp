#include "search/shape.h"

#include "search/cell_prologue.h"
#include "search/lane_rules.h"
#include "search/splice_layout.h"

namespace quern::search {
namespace {

static_assert(base_text == base_row_parts + row_parts * part_size);

std::shared_ptr<ir::Prologue> make_prologue(u32 capacity, bool widens) {
  const auto for_row = [=](u32* scratch, const ir::TableViews& tables, u32 row) {
    load_word(scratch, capacity, tables[table::parts].data(), tables[table::base].data(), row);
  };
  const auto for_column = [=](u32* scratch, const ir::TableViews& tables, u32 column) {
    make_candidate(scratch, capacity, tables[table::parts].data(), tables[table::base].data(),
                   tables[table::rules].data(), column);
    if (widens) widen_candidate(scratch, capacity);
  };
  const std::string arguments = fmt::format("scratch, {}, table{}, table{}", capacity, table::parts, table::base);
  const std::string for_rule = fmt::format("{}, table{}, index", arguments, table::rules);
  // Words are short, so unrolling these loops would only slow them and the compiler.
  const std::string source =
      "#define for _Pragma(\"unroll 1\") for\n"
#include "keyspace/rule_machine.inc"
#include "search/rule_plan.inc"
      "#undef for\n"
#include "search/cell_prologue.inc"
      ;
  const bool has_plans = capacity >= 4 && capacity <= 8;  // longer candidates are rare, and their plans large
  return std::make_shared<ir::Prologue>(
      ir::Prologue{source,
                   scratch_words(capacity, widens),
                   {fmt::format("load_word({}, index)", arguments), for_row},
                   {fmt::format("{}make_candidate({}); if ({}) widen_candidate(scratch, {})",
                                has_plans ? fmt::format("if (!follow_plan(scratch, {}, plan)) ", capacity) : "",
                                for_rule, widens, capacity),
                    for_column},
                   [=](std::span<const u32> scratch, const ir::TableViews& tables) {
                     return rules_for_lanes(scratch, tables, capacity, widens);
                   },
                   has_plans ? plan_gathers + 2 * capacity : 0,
                   fmt::format("plan_column({}, plan)", for_rule)});
}

class Recorder {
 public:
  Recorder(ir::Graph& graph, const Shape& shape)
      : graph_(graph), shape_(shape), column_(column_index(graph)), salt_(number(0)) {
    if (shape.has_many_salts) std::tie(salt_, column_) = divide_by(base_columns, column_);
    column_ = column_ + base(base_first_column);
  }

  hash::SymbolicBytes candidate() const {
    struct Lookup {
      ir::Value entry, first_word, words;
      std::optional<Words> changed;
    };
    std::vector<Lookup> lookups;
    ir::Value row = row_index(graph_);
    for (size_t i = 0; i <= row_parts; ++i) {
      const size_t part = base_column_part + i * part_size;
      ir::Value digit = column_;
      if (i != 0) std::tie(row, digit) = divide_by(part, row);
      lookups.push_back({base(part + part_start) + digit * base(part + part_words), base(part + part_first_word),
                         base(part + part_words),
                         shape_.is_special() ? std::optional(from_little_endian(shape_.changed[i])) : std::nullopt});
    }
    const hash::Length length = length_of(shape_.candidate, base_length);
    return {length, [=](ir::Value index) {
              ir::Value word = load_within(table::base, index.like(base_text), index, words_in(length.bytes));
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

  hash::SymbolicBytes splice(bool wide) const { return record_splice(shape_, column_, wide); }

  // `scale` is 2 for the UTF-16.
  hash::SymbolicBytes from_scratch(size_t length_at, size_t first, size_t scale) const {
    const size_t longest = scale * shape_.candidate.longest;
    return {{load(ir::scratch_table, number(length_at)), base(base_longest) * scale, 0, longest}, [=](ir::Value index) {
              return load_within(ir::scratch_table, index.like(first), index,
                                 index.like(divide_up<size_t>(longest, 4)));
            }};
  }

  hash::SymbolicBytes salt(bool wide) const {
    const hash::Length plain = length_of(shape_.salt, base_salt_length),
                       utf16 = length_of(shape_.wide_salt, base_wide_salt_length);
    const ir::Value stride = words_in(plain.bytes) + words_in(base(base_wide_salt_length));
    const ir::Value first = base(base_first_salt) + (shape_.has_many_salts ? salt_ * stride : salt_) +
                            (wide ? words_in(plain.bytes) : number(0));
    const hash::Length length = wide ? utf16 : plain;
    return {length, [=](ir::Value index) { return load_within(table::salts, first, index, words_in(length.bytes)); }};
  }

 private:
  ir::Value number(size_t value) const { return constant(graph_, value); }
  ir::Value base(size_t field) const { return load(table::base, number(field)); }

  hash::Length length_of(const Shape::Bounds& bounds, size_t field) const {
    if (bounds.shortest == bounds.longest) return hash::Length::exactly(graph_, bounds.longest);
    return {base(field), base(field), bounds.shortest, bounds.longest};
  }

  // The quotient and the remainder of a number below 2^31.
  std::pair<ir::Value, ir::Value> divide_by(size_t divisor, ir::Value dividend) const {
    const ir::Value quotient = mul_high(dividend << 1, base(divisor + divisor_factor)) >> base(divisor + divisor_shift);
    return {quotient, dividend - quotient * base(divisor + divisor_value)};
  }

  ir::Graph& graph_;
  const Shape& shape_;
  ir::Value column_, salt_;
};

}  // namespace

ir::Value load_within(size_t table, ir::Value first, ir::Value index, ir::Value count) {
  const ir::Value inside = mask_of(less(index, count));
  if (const auto known = inside.known()) return *known != 0 ? load(table, first + index) : inside;
  return load(table, (first + index) & inside) & inside;
}

hash::Sources record_sources(ir::Program& program, const Shape& shape) {
  const Recorder recorder(program.graph, shape);
  if (!shape.pieces.empty())
    return {recorder.splice(false), recorder.splice(true), recorder.salt(false), recorder.salt(true)};
  if (!shape.has_prologue) {
    hash::SymbolicBytes candidate = recorder.candidate();
    if (shape.loops_from != 0)
      candidate.fixed_ending = {shape.loops_from, [](ir::Value index) { return load(table::base, index + base_text); }};
    return {candidate, widen(candidate), recorder.salt(false), recorder.salt(true)};
  }
  const auto capacity = u32(divide_up<size_t>(shape.candidate.longest, 4));
  program.prologue = make_prologue(capacity, shape.prologue_widens);
  return {recorder.from_scratch(scratch_length, scratch_text, 1),
          recorder.from_scratch(scratch_wide_length, scratch_text + 2 * capacity, 2), recorder.salt(false),
          recorder.salt(true)};
}

}  // namespace quern::search
