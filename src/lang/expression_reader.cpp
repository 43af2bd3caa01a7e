#include <algorithm>

#include "base/text.h"
#include "lang/reader.h"

namespace quern::lang {
namespace {

using Kind = Expression::Kind;
using Sort = Declared::Kind;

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

// The library's function for what Java's getBytes is given.
std::string_view encoding_named(std::string_view spelled) {
  std::string name = ascii_lower(spelled);
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  for (const auto& [sign, function] :
       {std::pair("utf8", "utf8"), {"default", "utf8"}, {"ascii", "ascii"}, {"88591", "latin1"}, {"utf16le", "utf16"}})
    if (name.find(sign) != std::string::npos) return function;
  if (name != "()") throw TypeError("of the encodings, quern has UTF-8, ASCII, ISO-8859-1 and UTF-16LE");
  return "utf8";
}

}  // namespace

void Reader::note_characters_of(const TypedValue& value) {
  sees_characters_ |= value.declared.is_string && !is_in_library();
}

TypedValue Reader::expression() {
  TypedValue value = assignment();
  while (skip(",")) value = binary(",", std::move(value), assignment());
  return value;
}

TypedValue Reader::assignment() {
  const Nested nested(*this);
  if (std::optional<TypedValue> function = lambda()) return postfixed(*function);
  TypedValue left = operations(1);
  if (skip("??"))
    return is_at("throw") ? void(here_.next = next_among(tokens_, here_.next, ", ;")) : void(assignment()), left;
  if (skip("?")) {
    TypedValue if_true = expression();
    expect(":");
    return choose(std::move(left), std::move(if_true), assignment(), language());
  }
  const std::string_view symbol = peek().text;
  if (!skip("= += -= *= /= %= &= |= ^= <<= >>= >>>=")) return left;
  Declared type = left.declared;
  return changed(std::move(left), symbol.substr(0, symbol.size() - 1), is_at("{") ? in_braces(type) : assignment());
}

// With no symbol it is a plain assignment. An address is worked out only once.
TypedValue Reader::changed(TypedValue place, std::string_view symbol, TypedValue value, bool gives_old) {
  const Declared type = place.declared;
  if (type.is_copied) return call_library(symbol.empty() ? "set" : "append", {std::move(place), std::move(value)});
  if (type.kind == Sort::record)
    return convert(call_library("memcpy", {pointer_to(place), pointer_to(value), number(type.bytes(), size_type)}),
                   type);
  if (symbol.empty()) return assign(place, std::move(value));
  if (place.expression.kind == Kind::load && place.expression.parts[0].kind != Kind::variable) {
    const TypedValue pointer = new_variable(type.wrapped(Sort::pointer));
    return binary(",", assign(pointer, pointer_to(place)),
                  changed(dereference(pointer), symbol, std::move(value), gives_old));
  }
  TypedValue change = assign(place, operation(symbol, place, std::move(value)));
  return gives_old ? make(Kind::first, type, {std::move(place), std::move(change)}) : change;
}

TypedValue Reader::operation(std::string_view symbol, TypedValue a, TypedValue b) {
  const auto is_text = [](const TypedValue& one) {
    return one.declared.has_elements() && one.declared.element->is_character;
  };
  if (is_in_library() || (!a.declared.is_string && !b.declared.is_string))
    return binary(symbol, std::move(a), std::move(b), language());
  if (symbol == "+") {
    if (!(is_text(a) || a.declared.is_character) || !(is_text(b) || b.declared.is_character))
      throw TypeError("quern joins only strings and characters");
    sees_characters_ |= (!is_text(a) && !a.is_constant()) || (!is_text(b) && !b.is_constant());
    return call_library("join",
                        {allocate((a.declared.is_string ? a : b).declared, number(0)), std::move(a), std::move(b)});
  }
  if (!is_among(symbol, "== !=") || !is_text(a) || !is_text(b))
    return binary(symbol, std::move(a), std::move(b), language());
  return binary(symbol, call_library("equals", {std::move(a), std::move(b)}), number(1));
}

TypedValue Reader::operations(size_t loosest) {
  TypedValue left = prefixed();
  for (;;) {
    if (language() == Language::csharp && is_at("is") && is_at("null not", 1)) {
      const bool is_negated = (++here_.next, skip("not"));
      expect("null");
      left = binary(is_negated ? "!=" : "==", std::move(left), number(0));
    }
    const size_t level = precedence_of(peek().text);
    if (level < loosest) return left;
    const std::string_view symbol = tokens_[here_.next++].text;
    left = operation(symbol, std::move(left), operations(level + 1));
  }
}

TypedValue Reader::prefixed() {
  const Nested nested(*this);
  if (skip("+")) return promote(prefixed());
  if (skip("-")) {
    TypedValue value = prefixed();
    const bool is_uint = language() == Language::csharp && value.declared.type == Type{32, false};
    // -2147483648 is an int there, and any other uint is widened.
    if (is_uint)
      value = convert(value, {{u8(value.is_constant() && value.expression.value == 1u << 31 ? 32 : 64), true}});
    return binary("-", number(0), std::move(value));
  }
  if (skip("~")) return binary("^", prefixed(), number(~u64(0)));
  if (skip("!")) return binary("==", prefixed(), number(0));
  if (skip("*")) return dereference(prefixed());
  if (skip("&")) return pointer_to(prefixed());
  if (const std::string_view symbol = peek().text; skip("++ --"))
    return changed(prefixed(), symbol.substr(1), number(1));
  if (skip("sizeof")) {
    const bool has_type = is_at("(") && is_at_a_type(1) && skip("(");
    const u64 bytes = (has_type ? whole_type() : prefixed().declared).bytes();
    if (has_type) expect(")");
    return number(bytes, language() == Language::cpp ? size_type : Type{});
  }
  // u32(x) may start a bracket too.
  if (const size_t start = here_.next; is_at("(") && is_at_a_type(1)) {
    ++here_.next;
    const Declared type = whole_type();
    if (skip(")")) return convert(copied(prefixed(), type), type);
    here_.next = start;
  }
  return postfixed(primary());
}

TypedValue Reader::postfixed(TypedValue value) {
  for (;;) {
    if (const std::string_view symbol = peek().text; skip("++ --")) {
      value = changed(std::move(value), symbol.substr(1), number(1), true);
    } else if (skip("[")) {
      if (!value.declared.has_elements()) throw TypeError("this is neither the text nor a table");
      note_characters_of(value);
      value = dereference(binary("+", std::move(value), expression()));
      expect("]");
    } else if (skip(". ->")) {
      value = member_of(symbol == "." ? std::move(value) : dereference(std::move(value)));
    } else if (const auto callable = value.declared.callable; callable && is_at("(")) {
      value = call(*callable, arguments());
    } else {
      return value;
    }
  }
}

TypedValue Reader::member_of(TypedValue value) {
  const std::string name(expect_name());
  if (const auto members = value.declared.members) {
    const auto member = std::ranges::find(*members, name, &Member::name);
    if (member == members->end()) throw TypeError("this has no member {:.40}", name);
    return dereference(convert(binary("+", convert(std::move(value), {address_type}), number(member->offset)),
                               member->type.wrapped(Sort::pointer)));
  }
  if (!value.declared.has_elements()) throw TypeError("a number has no {:.40} here", name);
  if (is_among(name, "size length Length Count")) {
    if (skip("(")) expect(")");
    if (!(is_at("== != >") && is_at("0", 1) && precedence_of(peek(2).text) <= precedence_of("&&")))
      note_characters_of(value);
    return convert(size_from(std::move(value)), {language() == Language::cpp ? size_type : Type{}});
  }
  std::string function = '.' + name;
  // The arguments of these name an encoding or a culture.
  if (is_among(name, "getBytes ToLower ToUpper toLowerCase toUpperCase") && is_at("(")) {
    std::string spelled;
    for (const size_t end = after_bracket(tokens_, here_.next); here_.next < end;)
      spelled += tokens_[here_.next++].text;
    return call_library(name == "getBytes" ? encoding_named(spelled) : function, {std::move(value)});
  }
  if (in_library(function).empty()) throw TypeError("quern's strings and arrays have no {:.40}", name);
  Values given = is_at("(") ? arguments() : Values();
  given.insert(given.begin(), std::move(value));
  return call_library(function, std::move(given));
}

TypedValue Reader::literal() {
  if (const Token& token = peek(); token.kind == Token::Kind::number) {
    ++here_.next;
    sees_characters_ |= token.is_character && token.value > 0x7f;
    return convert(number(token.value, token.type), {.type = token.type, .is_character = token.is_character});
  }
  const bool is_managed = language() != Language::cpp,
             is_wide = is_managed ? has_wide_strings_ : is_among(peek().text.substr(0, 2), "L\" u\"");
  Bytes bytes;
  for (; peek().kind == Token::Kind::string; ++here_.next) bytes += contents_of(peek().text).value_or("");
  const Declared character{.type = {u8(is_wide ? 16 : 8), !is_wide}, .is_character = true};
  Object object{is_wide ? to_utf16le(bytes) : bytes, u8(character.bytes())};
  const Declared type =
      is_managed ? string_type() : character.wrapped(Sort::array, object.bytes.size() / character.bytes());
  return new_object(std::move(object), type);
}

// After `new`.
TypedValue Reader::created() {
  if (!is_at_a_type()) fail(fmt::format("quern makes only arrays and strings, and no {:.40}", printable(peek().text)));
  Declared type = whole_type();
  std::optional<TypedValue> count;
  if (skip("[")) {
    count = expression();
    expect("]");
    for (; is_at("[") && is_at("]", 1); here_.next += 2) type = type.wrapped(Sort::sequence);
    type = type.wrapped(Sort::sequence);
    if (is_at("[")) fail("make each inner array by itself");
  }
  if (is_at("{") && type.has_elements() && !(count && is_at("}", 1))) return in_braces(type);
  if (count && is_at("( {")) skip_bracket();
  if (count) return allocate(type, *count);
  Values given = arguments();
  if (!type.is_string) throw TypeError("quern makes only arrays and strings");
  // A builder's number is its capacity.
  return given.empty() || (given.size() == 1 && given[0].declared.is_number()) ? allocate(type, number(0))
                                                                               : constructed(type, std::move(given));
}

TypedValue Reader::primary() {
  if (peek().kind == Token::Kind::number || peek().kind == Token::Kind::string) return literal();
  if (is_at("(") || (language() == Language::csharp && skip("unchecked checked"))) return bracketed();
  if (peek(1).kind == Token::Kind::word && skip("new stackalloc")) return created();
  const bool is_cast = skip("static_cast reinterpret_cast const_cast bit_cast");
  if (!is_cast && !is_at_a_type()) return named();
  if (is_cast) expect("<");
  Declared type = whole_type();
  if (is_cast) expect(">");
  return is_at("{") ? in_braces(type) : constructed(type, arguments());
}

// The classes and namespaces before it only choose among declarations.
TypedValue Reader::named() {
  std::string_view scope;
  bool is_member = false;
  for (skip("::"); is_at(". :: ->", 1) && peek(2).kind == Token::Kind::word && find_local(peek().text) == nullptr;
       here_.next += 2) {
    const std::vector<const Declaration*> found = declarations_of(peek().text, scope);
    if (!found.empty() && found[0]->kind == Declaration::Kind::variable) break;
    is_member = true;
    scope = is_at("this") ? "" : peek().text;
  }
  const std::string_view name = expect_name();
  const auto value_of = [&](const Meaning& meaning) {
    if (meaning.type) throw TypeError("{:.40} is a type, and no value", name);
    return meaning.value ? *meaning.value : stand_in();
  };
  if (const Meaning* local = is_member ? nullptr : find_local(name)) return value_of(*local);
  const bool is_ours = scope.empty() || outline_.scopes.contains(scope);
  std::vector<const Declaration*> found = is_ours ? declarations_of(name, scope) : std::vector<const Declaration*>();
  const std::string whole = is_ours || scope == "ranges" ? std::string(name) : fmt::format("{}.{}", scope, name);
  if (found.empty())
    if (std::optional<TypedValue> value = built_in(whole)) return *value;
  if (found.empty()) found = in_library(whole);
  if (found.empty()) {
    note_error(last_place(), fmt::format("{:.60} is not declared", whole));
    if (is_at("(")) arguments();
    return stand_in();
  }
  // Of a variable, the last is the one with the value.
  if (found.back()->kind != Declaration::Kind::function) {
    const Meaning& meaning = meaning_of(*found.back());
    if (!meaning.value && errors_.empty()) throw TypeError("{:.40} has no value yet", name);
    return value_of(meaning);
  }
  Callable callable{found};
  for (bool has_more = !found[0]->type_parameters.empty() && skip("<"); has_more;
       has_more = skip(",") || (expect(">"), false))
    callable.type_arguments.push_back(whole_type());
  return {number(0).expression,
          {.kind = Sort::function, .callable = callables_.emplace_back(std::make_shared<Callable>(callable))}};
}

std::optional<TypedValue> Reader::built_in(std::string_view name) {
  if (is_among(name, "true false TRUE FALSE NULL nullptr null")) return number(u64(is_among(name, "true TRUE")));
  if (is_among(name, "string.Empty String.Empty")) return allocate(string_type(), number(0));
  const auto rotation = rotation_named(name);
  if (!rotation && !(is_in_library() && name.starts_with("__"))) return std::nullopt;
  Values given = arguments();
  if (rotation && given.size() != 2) throw TypeError("{} takes a value and an amount", name);
  if (rotation)
    return rotate(rotation->second != 0 ? convert(given[0], {{rotation->second, false}}) : given[0], given[1],
                  rotation->first);
  if (name == "__sees_characters") return sees_characters_ = true, number(0);
  if (name == "__bytes")
    return allocate(type_named("byte", language_).value_or(Declared{}).wrapped(Sort::sequence), given[0]);
  const Declared type = given[0].declared;
  if (!type.has_elements()) throw TypeError("this needs a string or an array");
  if (name == "__like")
    return allocate(type.kind == Sort::sequence ? type : type.element->wrapped(Sort::sequence), given[1]);
  return resize(given[0], given[1]);
}

}  // namespace quern::lang
