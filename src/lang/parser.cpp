#include "lang/parser.h"

#include <algorithm>
#include <set>
#include <utility>

#include "lang/expression_reader.h"

namespace quern::lang {
namespace {

class Parser : ExpressionReader {
  using Kind = Statement::Kind;

 public:
  Parser(std::string name, std::string_view text) : ExpressionReader(std::move(name), text) {}

  Source whole() {
    try {
      while (peek().kind != Token::Kind::end) top_level();
      if (!entry_) fail("there is no function that takes the text, such as u32 hash(bytes text)");
      make_main(*entry_);
    } catch (const TypeError& error) {
      source_.fail(last_place(), error.what());
    }
    return std::move(source_);
  }

 private:
  struct Entry {
    Callable function;
    bool is_called_hash, is_seeded;
  };

  void top_level() {
    if (skip(";")) return;
    if (skip("typedef")) return type_definition();
    const std::optional<Declared> base = base_type();
    const size_t stars = peek().text == "*" ? 1 : 0;
    if (!base || peek(stars + 1).text != "(") return void(declarators(base));
    const Declared result = with_stars(*base);
    function(result, expect_name());
  }

  void type_definition() {
    const Declared type = whole_type();
    declare(expect_name(), {.type = type});
    expect(";");
  }

  void function(const Declared& result, std::string_view name) {
    const Place place = last_place();
    Callable callable{source_.functions.size(), result_ = result, {}, 0};
    variables_.clear();
    scopes_.emplace_back();
    std::string_view last_parameter;
    for (expect("("); !skip(")");) {
      if (!callable.parameters.empty()) expect(",");
      callable.parameters.push_back(whole_type());
      declare(last_parameter = expect_name(), {.value = new_variable(callable.parameters.back())});
    }
    if (peek().text != "{") fail("expected the function's body; define each function before its use");
    deepest_ = returns_ = 0;
    Statement body = statement();
    if (returns_ == 0) source_.fail(place, "this function never returns a value");
    callable.depth = deepest_;
    scopes_.pop_back();
    source_.functions.push_back({result.held(), variables_, std::move(body), place, std::string(name)});
    declare(name, {.function = callable});
    if (!callable.parameters.empty() && callable.parameters[0].is_pointer && !result.is_pointer &&
        !(entry_ && entry_->is_called_hash))
      entry_ = {callable, name == "hash", callable.parameters.size() > 1 && last_parameter == "seed"};
  }

  // The hash takes the text, perhaps its length, and perhaps a seed.
  void make_main(const Entry& entry) {
    const Place place = source_.functions[entry.function.number].place;
    const std::vector<Declared>& wanted = entry.function.parameters;
    const size_t lengths = wanted.size() - (entry.is_seeded ? 2 : 1);
    if (lengths > 1 ||
        std::any_of(wanted.begin() + 1, wanted.end(), [](const Declared& one) { return one.is_pointer; }))
      source_.fail(place, "the hash may take only the text, its length, and a last parameter called seed");
    variables_.clear();
    std::vector<TypedValue> given = {number(text_address, {64, false})};
    if (lengths == 1) given.push_back(convert(make(Expression::Kind::length, {{64, false}}), wanted[1]));
    const TypedValue seed = new_variable({{u8(entry.is_seeded && wanted.back().type.bits == 64 ? 64 : 32), false}});
    if (entry.is_seeded) given.push_back(convert(seed, wanted.back()));
    const TypedValue call =
        make(Expression::Kind::call, entry.function.result, std::move(given), entry.function.number);
    source_.main = {call.expression.type, variables_, {Kind::give, call.expression}, place};
    source_.is_seeded = entry.is_seeded;
  }

  Statement with_value(Kind kind, TypedValue value, Place place = {}) {
    deepest_ = std::max(deepest_, depth_ + value.depth);
    if (deepest_ > deepest_nesting)
      throw TypeError("with the functions that it calls, this is nested more than {} deep", deepest_nesting);
    return {kind, std::move(value.expression), {}, place};
  }

  // Up to and with the semicolon. Outside a function, they are constants.
  Statement declarators(const std::optional<Declared>& base) {
    Statement all;
    do {
      const Declared type = with_stars(base.value_or(Declared{}));
      const std::string_view name = expect_name();
      if (skip("[")) {
        table(type, name);
      } else if (scopes_.size() == 1) {
        expect("=");
        if (!base) fail("give this constant a type");
        declare(name, {.value = convert(number(constant(type), type.held()), type)});
      } else {
        TypedValue first = skip("=") ? assignment() : number(0);
        const TypedValue variable = new_variable(base ? type : first.declared);
        all.parts.push_back(with_value(Kind::evaluate, assign(variable, std::move(first))));
        declare(name, {.value = variable});
      }
    } while (skip(","));
    expect(";");
    return all;
  }

  void table(const Declared& type, std::string_view name) {
    const u64 stated = peek().text == "]" ? 0 : constant({{64, false}});
    expect("]");
    if (type.is_pointer || !skip("=")) fail("an array must be a constant table of numbers, with its entries");
    Table made{type.type, {}, source_.table_words.size()};
    for (expect("{"); !skip("}");) {
      made.entries.push_back(constant(type));
      if (peek().text != "}") expect(",");
    }
    const u64 size = stated != 0 ? stated : made.entries.size();
    if (made.entries.size() > size) throw TypeError("this table has more entries than its size");
    if (size > max_table_entries - std::min(max_table_entries, entries_))
      throw TypeError("tables may have {} entries in all", max_table_entries);
    made.entries.resize(size);
    entries_ += made.entries.size();
    for (const u64 entry : made.entries)
      for (unsigned shift = 0; shift < type.type.bits; shift += 32) source_.table_words.push_back(u32(entry >> shift));
    declare(name, {.table = source_.tables.size()});
    source_.tables.push_back(std::move(made));
  }

  Statement statement() {
    const Nested nested(*this);
    const Place place = peek().place;
    if (skip(";")) return {};
    if (skip("{")) return block({}, false);
    if (skip("if")) {
      Statement branch = with_value(Kind::branch, truth_of(bracketed()));
      branch.parts.push_back(scoped());
      branch.parts.push_back(skip("else") ? scoped() : Statement{});
      return branch;
    }
    if (skip("for")) return for_loop(place);
    if (skip("while")) return with_body(with_value(Kind::loop, truth_of(bracketed()), place), {});
    if (skip("do")) {
      Statement loop = with_body({Kind::loop_once, {}, {}, place}, {});
      expect("while");
      loop.value = with_value(Kind::evaluate, truth_of(bracketed())).value;
      return ended(std::move(loop));
    }
    if (skip("switch")) {
      Statement select = with_value(Kind::select, promote(bracketed()));
      expect("{");
      ++breakable_;
      select = block(std::move(select), true);
      --breakable_;
      return select;
    }
    if (skip("break") || skip("continue")) return jump(place);
    if (skip("return")) {
      ++returns_;
      return ended(with_value(Kind::give, convert(expression(), result_)));
    }
    if (is_at_a_type() && peek(1).text != "(") return declarators(base_type());
    return ended(with_value(Kind::evaluate, expression()));
  }

  Statement jump(Place place) {
    const bool is_break = last_text() == "break";
    if ((is_break ? breakable_ : loops_) == 0) source_.fail(place, "this is outside any loop");
    return ended({is_break ? Kind::leave : Kind::skip});
  }

  Statement ended(Statement statement) {
    expect(";");
    return statement;
  }

  TypedValue bracketed() {
    expect("(");
    TypedValue value = expression();
    expect(")");
    return value;
  }

  Statement scoped() {
    scopes_.emplace_back();
    Statement inner = statement();
    scopes_.pop_back();
    return inner;
  }

  Statement block(Statement all, bool has_labels) {
    std::set<std::optional<u64>> labels;
    scopes_.emplace_back();
    while (!skip("}")) {
      if (peek().kind == Token::Kind::end) expect("}");
      if (!has_labels || !all.value || (peek().text != "case" && peek().text != "default")) {
        all.parts.push_back(statement());
        continue;
      }
      Statement label{Kind::label};
      if (!skip("default") && skip("case"))
        label.value = number(constant({all.value->type}), all.value->type).expression;
      if (!labels.insert(label.value ? std::optional(label.value->value) : std::nullopt).second)
        throw TypeError("this label comes twice");
      expect(":");
      all.parts.push_back(std::move(label));
    }
    scopes_.pop_back();
    return all;
  }

  Statement with_body(Statement loop, Statement step, Statement first = {}) {
    ++loops_, ++breakable_;
    loop.parts.push_back({Kind::block, {}, {std::move(first)}});
    loop.parts[0].parts.push_back(scoped());
    loop.parts.push_back(std::move(step));
    --loops_, --breakable_;
    return loop;
  }

  Statement for_loop(Place place) {
    expect("(");
    scopes_.emplace_back();
    size_t ahead = 0;
    while (peek(ahead).kind == Token::Kind::word || peek(ahead).text == "&") ++ahead;
    Statement all = peek(ahead).text == ":" ? loop_over_text(place) : counted_loop(place);
    scopes_.pop_back();
    return all;
  }

  Statement counted_loop(Place place) {
    Statement all;
    all.parts.push_back(skip(";")        ? Statement{}
                        : is_at_a_type() ? declarators(base_type())
                                         : ended(with_value(Kind::evaluate, expression())));
    Statement loop = ended(with_value(Kind::loop, peek().text == ";" ? number(1) : truth_of(expression()), place));
    Statement step = peek().text == ")" ? Statement{} : with_value(Kind::evaluate, expression());
    expect(")");
    all.parts.push_back(with_body(std::move(loop), std::move(step)));
    return all;
  }

  Statement loop_over_text(Place place) {
    const std::optional<Declared> type = base_type();
    skip("&");
    const std::string_view name = expect_name();
    expect(":");
    TypedValue text = expression();
    expect(")");
    if (!text.declared.is_pointer || text.declared.type.bits != 8)
      throw TypeError("only the text can be looped over like this");
    const TypedValue at = new_variable(text.declared), each = new_variable(type.value_or(Declared{text.declared.type}));
    declare(name, {.value = each});
    Statement all;
    all.parts.push_back(with_value(Kind::evaluate, assign(at, std::move(text))));
    all.parts.push_back(with_body(with_value(Kind::loop, truth_of(size_from(at)), place),
                                  with_value(Kind::evaluate, assign(at, binary("+", at, number(1)))),
                                  with_value(Kind::evaluate, assign(each, read(at)))));
    return all;
  }

  std::optional<Entry> entry_;
  Declared result_;
  size_t deepest_ = 0, returns_ = 0, loops_ = 0, breakable_ = 0, entries_ = 0;
};

}  // namespace

Source parse(std::string name, std::string_view text) {
  if (text.size() > largest_source) throw Error("{} is larger than the limit of 1 MiB", name);
  return Parser(std::move(name), text).whole();
}

}  // namespace quern::lang
