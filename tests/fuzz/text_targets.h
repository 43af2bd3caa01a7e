// Fuzz targets for what users type. Above each are its settings, a line each, and then the rest of its input.
#pragma once

#include <algorithm>

#include "audit/personal.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "guess/patterns.h"
#include "input.h"
#include "ir/interpreter.h"
#include "ir/passes.h"
#include "keyspace/ordered_space.h"
#include "keyspace/rule_machine.h"
#include "keyspace/ruled_space.h"
#include "keyspace/word_file.h"
#include "keyspace/word_rule.h"
#include "lang/evaluator.h"
#include "lang/parser.h"
#include "lang/recorder.h"
#include "schemes/catalog.h"
#include "search/mask_layout.h"
#include "targets/potfile.h"

namespace quern::fuzz {

using namespace device;
using namespace hash;
using namespace ir;
using namespace keyspace;
using namespace runner;
using namespace search;
using namespace targets;

// A mask's last cell, by the graph of a kernel and by the reference.
inline void check_kernel(const Expression& hash, const Mask& mask, const Salts& salts, bool is_special) {
  const MaskLayout layout({mask, 0}, one_word_first(mask, hash), hash);
  const Shape general = layout.general_shape(salts);
  Program program;
  const Sources sources = record_sources(program, is_special ? layout.special_shape(salts).value_or(general) : general);
  for (const Value half : hash.record(sources).halves()) program.next_state.push_back(half.id());

  const Tile tile{layout.range_at(mask.count - 1, 1)};
  Launch launch;
  layout.fill(launch, tile, salts);
  const u32 row = launch.area.first_row;
  const Bytes digest = hash.outer().to_bytes(interpret(program, {.tables = launch.table_views(), .row = row}));
  require(digest.starts_with(hash.reference(layout.cell(tile, row, 0).first, salts[0])), "a kernel's digest is wrong");
}

// The masks of a small space must hold what it lists.
inline void check_space(const AttackSpec& spec) {
  const auto space = make_space(spec);
  std::vector<Bytes> listed, by_masks;
  list_candidates(spec, [&](std::string_view candidate) { listed.emplace_back(candidate); });
  for (Big at = 0; at < space->size();) {
    const PlacedMask placed = space->mask_at(at);
    require(placed.first == at, "masks leave a gap");
    const IndexSplit split(placed.mask, in_text_order(placed.mask));
    for (u64 cell = 0; cell < placed.mask.count; ++cell) {
      const LaunchRange launch = split.range_at(cell, 1);
      by_masks.push_back(split.candidate(launch.base, launch.area.first_row, launch.area.first_column));
    }
    if ((at += placed.mask.count) == space->size())
      check_kernel(Expression("fnv1-32"), placed.mask, Salts(), at % 2 == 0);
  }
  std::ranges::sort(listed);
  std::ranges::sort(by_masks);
  require(listed == by_masks, "a space's masks differ from its list");
}

inline Element word_element(const std::vector<Bytes>& words) {
  StringList list;
  for (const Bytes& word : words) list.add(word);
  return {.choices = nullptr, .list = hold(std::move(list))};
}

// Options, among "hex" and "increment"; how many to skip; a line of a .hcmask file.
inline void patterns(Input input) {
  static const Alphabets alphabets{.word_lists = {word_element({"fig", "", "rye", "\xc3\xa9t\xc3\xa9"})}};
  const std::string options = input.line();
  const Range range{input.number(), 12};
  const Pattern pattern = parse_mask_line(input.rest, alphabets, options.find("hex") != options.npos);
  const AttackSpec spec{
      options.ends_with("increment") ? increments_of(pattern, 1, 8) : std::vector<Pattern>{pattern}, {}, range};
  make_space(spec)->fingerprint();
  if (options == "guess") guess::Patterns({std::string(input.rest)}, true).matches_of("VO_Miller_wheel_01");
  size_t positions = 0;
  for (const Element& element : pattern) positions += element.maximum;
  if (positions > 70) return;
  check_space(spec);
  if (range.skip > 1000 || std::ranges::any_of(pattern, [](const Element& one) { return one.list != nullptr; })) return;
  const auto ordered = in_stripes(spec.patterns, range);
  u64 index = 0;
  list_candidates(spec, [&](auto candidate) { require(ordered->rank_of(candidate) <= index++, "a rank is wrong"); });
}

// A candidate; a salt; an expression.
inline void expressions(Input input) {
  const Bytes candidate = input.line();
  Salt salt{input.line()};
  const Expression hash(input.rest);
  require(read_back([&] { return Expression(hash.name()).name(); }) == hash.name(), "an expression has two names");
  if (hash.salt_use() == Expression::SaltUse::seed) salt.bytes.resize(4);
  if (salt.bytes.size() <= longest_salt) check_kernel(hash, Mask{candidate}, Salts(salt), candidate.size() % 2 == 0);
}

// A text; a hash's source.
inline void sources(Input input) {
  const Bytes line = input.line().substr(0, 12);
  const lang::Source source = lang::parse("fuzz", input.rest);
  const Bytes text = source.reads_utf16 ? to_utf16le(line) : line;
  const Words seed = {0x9747b28c}, words = from_little_endian(text + Bytes(4, '\0'));
  const u64 value = lang::evaluate(source, source.main, text, seed[0]);

  Program program;
  const auto text_word = [&](Value index) { return load(0, select(less(index, words.size()), index, index.like(0))); };
  const auto table_word = [](Value index) { return load(1, index); };
  const Value result =
      resize(lang::record(source, {text.size(), text_word, table_word, ir::input(program.graph, 0)}), 64);
  program.next_state = {resize(result, 32).id(), resize(result >> 32, 32).id()};
  const Words expected = {u32(value), u32(value >> 32)};
  const Surroundings around{seed, {words, source.table_words}};
  require(interpret(program, around) == expected, "the recorder and the evaluator differ");
  if (program.graph.size() > 2000) return;
  const ir::Target target = text.size() % 2 == 0 ? ir::Target{ir::Wide::nothing, Logic::two_input}
                                                 : ir::Target{.sums = ir::Sums::all_by_multiply};
  require(interpret(optimize(program, target), around) == expected, "the passes change a value");
}

// A word; a rule for -j; a file of rules.
inline void rules(Input input) {
  Bytes word = input.line().substr(0, longest_word);
  if (!WordRule(input.line()).apply(word)) return;
  require(word.size() <= longest_word, "a rule has made too long a word");
  const Path file = input.write("rules", input.rest);
  const auto set = std::make_shared<RuleSet>(std::vector(1 + word.size() % 2, file), ignore);
  for (size_t i = 0; i < std::min<size_t>(set->size(), 50); ++i)
    require(set->apply(set->start(i), word).size() <= set->longest_result(set->start(i), word.size()),
            "a rule has outgrown its bound");
  check_space({{{word_element({word, "Fig"})}}, set, {set->size() / 2, 6}});
}

// Read in small pieces, a file must have the lines that it has as a whole.
inline void check_list(const Path& file, bool is_special) {
  const auto lines_in = [&](size_t piece) {
    std::vector<std::string> lines;
    TextStream stream(file);
    for (Bytes text; !(text = stream.next_lines(piece)).empty();)
      for_each_line(text, [&](std::string_view line, size_t) { lines.emplace_back(line.substr(0, 9)); });
    return lines;
  };
  require(lines_in(10) == lines_in(1 << 30), "a file's lines depend on how it is read");
  const auto words = std::make_shared<WordFile>(WordSource{file, is_special});
  if (words->size() != 0) check_space({{{Element{.choices = nullptr, .list = words}}}, {}, {0, 8}});
  read_word_list(file);
}

// A hash, or "list" for words; the initials of options; a file, which is also read as the potfile.
inline void targets(Input input) {
  const std::string hash = input.line(), options = input.line();
  const auto has = [&](char initial) { return options.find(initial) != options.npos; };
  const Path file = input.write("targets", input.rest);
  if (hash == "list") return check_list(file, has('h'));

  Targets all(schemes::expression_named(hash), {has('u'), has('h'), has('d'), has('m') ? "\x0f\xf0" : ""});
  take_good_lines(file, ignore, [&](std::string_view line) {
    all.add(line);
    require(all.number_of(line).has_value(), "a target is lost");
  });
  if (all.size() == 0) throw Error("there are no targets");
  for (u32 target = 0; target < all.size(); ++target) {
    const Salt salt = all.salt(all.group_of(target));
    if (salt.scheme != nullptr && salt.scheme->seconds(salt) > 0.01) return;
    if (salt.scheme != nullptr)
      require(all.expression().reference("", salt).size() == salt.key_bytes, "a key has the wrong length");
    require(has('u') || all.expression().mode().lowers_salt || all.number_of(all.spell(target)) == target,
            "a target is spelled as another");
  }
  for (const audit::Account& account :
       audit::read_accounts({all.expression(), all.syntax(), {}, {}, {file}}, ignore).all)
    audit::name_forms_of(account);
  for (const FindHit& hit : read_potfile(file, all))
    require(!read_potfile(input.write("pot", potfile_line(all, hit)), all).empty(), "a solution is lost");
}

}  // namespace quern::fuzz
