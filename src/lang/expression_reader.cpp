#include "lang/expression_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "lang/evaluator.h"

namespace quern::lang {
namespace {

using Kind = Expression::Kind;

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) != 0;
}

constexpr std::string_view qualifiers =
    "const constexpr static inline register volatile extern __fastcall __cdecl __stdcall";
constexpr std::string_view c_type_words = "signed unsigned char short int long auto";
constexpr std::string_view keywords =
    "if else for while do switch case default break continue return typedef goto void float double struct";

// The loosest first.
size_t precedence_of(const Token& token) {
  constexpr std::array<std::string_view, 10> levels = {"||",    "&&",        "|",     "^",   "&",
                                                       "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
  const auto* level =
      std::ranges::find_if(levels, [&](std::string_view symbols) { return is_among(token.text, symbols); });
  return level != levels.end() ? size_t(level - levels.begin()) + 1 : 0;
}

bool is_constant(const Expression& expression) {
  return expression.kind != Kind::variable && expression.kind != Kind::assign &&
         std::ranges::all_of(expression.parts, is_constant);
}

// Whether to the left, and the width if the name gives one.
std::optional<std::pair<bool, u8>> rotation_named(std::string_view name) {
  const std::string lower = ascii_lower(name);
  for (const bool left : {true, false}) {
    const char side = left ? 'l' : 'r';
    if (lower == fmt::format("rot{}", side)) return {{left, 0}};
    for (const int bits : {8, 16, 32, 64})
      if (is_among(lower, fmt::format("rot{0}{1} _rot{0}{2} __ro{0}{3}__", side, bits,
                                      bits == 32 ? "" : std::to_string(bits), bits / 8)))
        return {{left, bits}};
  }
  return std::nullopt;
}

}  // namespace

ExpressionReader::Nested::Nested(ExpressionReader& reader) : depth_(reader.depth_) {
  if (depth_ == deepest_nesting) reader.fail(fmt::format("this is nested more than {} deep", deepest_nesting));
  ++depth_;
}

bool ExpressionReader::skip(std::string_view text) {
  if (peek().text != text) return false;
  ++next_;
  return true;
}

void ExpressionReader::expect(std::string_view text) {
  if (!skip(text)) fail(fmt::format("expected {} before {:.40}", text, printable(peek().text)));
}

std::string_view ExpressionReader::expect_name() {
  if (is_among(peek().text, "goto void float double struct"))
    fail(fmt::format("there is no {} in this language", peek().text));
  if (peek().kind != Token::Kind::word || is_among(peek().text, keywords) || is_among(peek().text, c_type_words))
    fail(fmt::format("expected a name or a value before {:.40}", printable(peek().text)));
  return tokens_[next_++].text;
}

const ExpressionReader::Meaning* ExpressionReader::find(std::string_view name) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope)
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  return nullptr;
}

void ExpressionReader::declare(std::string_view name, Meaning meaning) {
  if (!scopes_.back().emplace(name, std::move(meaning)).second) throw TypeError("{:.40} is declared twice", name);
}

TypedValue ExpressionReader::new_variable(const Declared& type) {
  variables_.push_back(type.held());
  return make(Kind::variable, type, {}, variables_.size() - 1);
}

bool ExpressionReader::is_at_a_type(size_t ahead) const {
  const std::string_view word = peek(ahead).text;
  const Meaning* meaning = find(word);
  return meaning != nullptr ? meaning->type.has_value()
                            : is_among(word, qualifiers) || is_among(word, c_type_words) || type_named(word);
}

std::optional<Declared> ExpressionReader::base_type() {
  Declared declared;
  std::optional<bool> is_signed;
  bool has_type = false, is_auto = false;
  for (; is_at_a_type(); ++next_) {
    const std::string_view word = peek().text;
    if (is_among(word, qualifiers)) continue;
    if (word == "signed" || word == "unsigned") {
      is_signed = word == "signed";
    } else if (is_among(word, c_type_words)) {
      is_auto |= word == "auto";
      declared.type.bits = word == "char" ? 8 : word == "short" ? 16 : word == "long" ? 64 : declared.type.bits;
    } else if (has_type && !word.starts_with("__int")) {
      break;  // a name such as `byte` may be a variable's
    } else {
      declared = (find(word) != nullptr ? find(word)->type : type_named(word)).value_or(declared);
    }
    has_type = true;
  }
  if (!has_type) fail(fmt::format("expected a type, such as u32, before {:.40}", printable(peek().text)));
  declared.type.is_signed = is_signed.value_or(declared.type.is_signed);
  return is_auto ? std::nullopt : std::optional(declared);
}

Declared ExpressionReader::with_stars(Declared type) {
  if (skip("*") && std::exchange(type.is_pointer, true)) fail("a pointer can only point into the text");
  while (is_among(peek().text, qualifiers)) ++next_;
  return type;
}

Declared ExpressionReader::whole_type() {
  const std::optional<Declared> type = base_type();
  if (!type) fail("auto is only for a variable with a value");
  return with_stars(*type);
}

TypedValue ExpressionReader::expression() {
  TypedValue value = assignment();
  while (skip(",")) value = binary(",", std::move(value), assignment());
  return value;
}

TypedValue ExpressionReader::assignment() {
  const Nested nested(*this);
  TypedValue left = operations(1);
  if (skip("?")) {
    TypedValue if_true = expression();
    expect(":");
    return choose(std::move(left), std::move(if_true), assignment());
  }
  const std::string_view symbol = peek().text;
  if (!is_among(symbol, "= += -= *= /= %= &= |= ^= <<= >>=")) return left;
  ++next_;
  return assign(left, symbol == "=" ? assignment() : binary(symbol.substr(0, symbol.size() - 1), left, assignment()));
}

u64 ExpressionReader::constant(const Declared& type) {
  const TypedValue value = convert(operations(1), type);
  if (!is_constant(value.expression)) throw TypeError("this must be a constant");
  return evaluate(source_, {value.expression.type, {}, {Statement::Kind::give, value.expression}, last_place()}, "", 0);
}

TypedValue ExpressionReader::operations(size_t loosest) {
  TypedValue left = prefixed();
  for (size_t level = 0; (level = precedence_of(peek())) >= loosest;) {
    const std::string_view symbol = tokens_[next_++].text;
    left = binary(symbol, std::move(left), operations(level + 1));
  }
  return left;
}

TypedValue ExpressionReader::prefixed() {
  const Nested nested(*this);
  if (skip("+")) return promote(prefixed());
  if (skip("-")) return binary("-", number(0), prefixed());
  if (skip("~")) return binary("^", prefixed(), number(~u64(0)));
  if (skip("!")) return binary("==", prefixed(), number(0));
  if (skip("*")) return read(prefixed());
  if (const std::string_view symbol = peek().text; skip("++") || skip("--")) {
    const TypedValue variable = prefixed();
    return assign(variable, binary(symbol.substr(1), variable, number(1)));
  }
  // u32(x) may start a bracket too.
  if (peek().text == "(" && is_at_a_type(1) && peek(2).text != "(") {
    ++next_;
    const Declared type = whole_type();
    expect(")");
    return convert(prefixed(), type);
  }
  return postfixed(primary());
}

// A word is read a byte at a time, so its address is worked out first.
TypedValue ExpressionReader::read(TypedValue pointer) {
  if (!pointer.declared.is_pointer || pointer.declared.type.bits == 8) return dereference(std::move(pointer));
  const TypedValue address = new_variable(pointer.declared);
  return binary(",", assign(address, std::move(pointer)), dereference(address));
}

TypedValue ExpressionReader::postfixed(TypedValue value) {
  for (;;) {
    if (const std::string_view symbol = peek().text; skip("++") || skip("--")) {
      value = make(Kind::first, value.declared, {value, assign(value, binary(symbol.substr(1), value, number(1)))});
    } else if (skip("[")) {
      if (!value.declared.is_pointer) throw TypeError("this is neither the text nor a table");
      value = read(binary("+", std::move(value), expression()));
      expect("]");
    } else if (skip(".")) {
      if (!skip("size") && !skip("length")) fail("the text has only size()");
      arguments(0);
      value = size_from(std::move(value));
    } else {
      return value;
    }
  }
}

TypedValue ExpressionReader::primary() {
  if (const Token& token = peek(); token.kind == Token::Kind::number) {
    ++next_;
    return number(token.value, token.type);
  }
  if (skip("(")) {
    TypedValue inner = expression();
    expect(")");
    return inner;
  }
  const bool is_cast = skip("static_cast") || skip("reinterpret_cast");
  if (!is_cast && !is_at_a_type()) return named(expect_name());
  if (is_cast) expect("<");
  const Declared type = whole_type();
  if (is_cast) expect(">");
  return convert(std::move(arguments(1)[0]), type);
}

TypedValue ExpressionReader::named(std::string_view name) {
  const Meaning* meaning = find(name);
  if (meaning != nullptr && meaning->value) return *meaning->value;
  if (meaning != nullptr && meaning->table) {
    expect("[");
    TypedValue index = convert(expression(), {{64, false}});
    expect("]");
    return make(Kind::entry, {source_.tables[*meaning->table].type}, {std::move(index)}, *meaning->table);
  }
  if (meaning != nullptr && meaning->function) {
    const Callable& function = *meaning->function;
    std::vector<TypedValue> given = arguments(function.parameters.size());
    for (size_t i = 0; i < given.size(); ++i) {
      if (given[i].declared.is_pointer != function.parameters[i].is_pointer)
        throw TypeError("argument {} of {:.40} is of the wrong kind", i + 1, name);
      given[i] = convert(std::move(given[i]), function.parameters[i]);
    }
    TypedValue call = make(Kind::call, function.result, std::move(given), function.number);
    call.depth = std::max(call.depth, function.depth + 1);
    return call;
  }
  if (name == "true" || name == "false") return number(name == "true" ? 1 : 0);
  if (name == "strlen") return size_from(std::move(arguments(1)[0]));
  if (name == "tolower" || name == "toupper") {
    const TypedValue held = new_variable({}), first = number(name == "tolower" ? 'A' : 'a', {32, false});
    TypedValue is_letter = binary("<", binary("-", held, first), number(26));
    return binary(",", assign(held, std::move(arguments(1)[0])),
                  choose(std::move(is_letter), binary("^", held, number(32)), held));
  }
  const auto rotation = rotation_named(name);
  if (!rotation) throw TypeError("{:.40} is not declared before this", name);
  std::vector<TypedValue> given = arguments(2);
  if (rotation->second != 0) given[0] = convert(std::move(given[0]), {{rotation->second, false}});
  return rotate(std::move(given[0]), std::move(given[1]), rotation->first);
}

std::vector<TypedValue> ExpressionReader::arguments(size_t count) {
  expect("(");
  std::vector<TypedValue> given;
  while (given.size() < count) {
    if (!given.empty()) expect(",");
    given.push_back(assignment());
  }
  expect(")");
  return given;
}

}  // namespace quern::lang
