#include <algorithm>

#include "base/text.h"
#include "lang/reader.h"

namespace quern::lang {
namespace {

using Sort = Declared::Kind;

constexpr std::string_view qualifiers =
    "const constexpr consteval constinit static inline register volatile extern typename restrict __restrict "
    "__restrict__ "
    "__fastcall __cdecl __stdcall __inline __inline__ __forceinline friend virtual mutable thread_local";
constexpr std::string_view managed_qualifiers =
    "const static volatile public private protected internal readonly final unsafe override virtual sealed "
    "synchronized "
    "this scoped in ref out";
constexpr std::string_view c_type_words = "signed unsigned char short int long";
constexpr std::string_view sequences =
    "vector array span basic_string basic_string_view Span ReadOnlySpan IEnumerable IList IReadOnlyList";

}  // namespace

Declared Reader::string_type() const { return string_of({u8(has_wide_strings_ ? 16 : 8), false}); }

std::optional<Declared> Reader::type_called(std::string_view name) {
  if (const Meaning* local = find_local(name)) return local->type;
  const std::vector<const Declaration*> found = declarations_of(name);
  const auto is_type = [](const Declaration* one) {
    return one->kind == Declaration::Kind::alias || one->kind == Declaration::Kind::record;
  };
  if (const auto type = std::ranges::find_if(found, is_type); type != found.end()) {
    // As in `typedef uint8_t uint8_t`, or `typedef struct S S`.
    const bool is_being_read = globals_.contains(*type) && !globals_.at(*type).type;
    if (!is_being_read && meaning_of(**type).type) return meaning_of(**type).type;
    if (!type_named(name, language()))
      throw Mistake{{}, is_being_read && errors_.empty() ? fmt::format("{:.40} is made of itself", name) : ""};
  } else if (!found.empty()) {
    return std::nullopt;
  }
  if (language() != Language::cpp && is_among(name, "string String CharSequence StringBuilder StringBuffer"))
    return string_type();
  return type_named(name, language());
}

bool Reader::is_at_a_type(size_t ahead) {
  while (is_at("::", ahead + 1) && outline_.scopes.contains(peek(ahead).text)) ahead += 2;
  const std::string_view word = peek(ahead).text;
  if (peek(ahead).kind != Token::Kind::word || is_at(". ::", ahead + 1)) return false;
  if (find_local(word) != nullptr) return find_local(word)->type.has_value();
  if (language() == Language::cpp
          ? is_among(word, qualifiers) || is_among(word, c_type_words) || is_among(word, "struct union enum")
          : is_among(word, managed_qualifiers) && !is_among(word, "this in unsafe"))
    return true;
  return (is_among(word, sequences) && is_at("<", ahead + 1)) || type_called(word);
}

Declared Reader::base_type() {
  const Nested nested(*this);
  const bool is_c = language() == Language::cpp;
  std::optional<Declared> declared;
  std::optional<bool> is_signed;
  bool is_constant = false, is_reference = false;
  for (;;) {
    while (is_at("::", 1) && outline_.scopes.contains(peek().text)) here_.next += 2;
    const std::string_view word = peek().text;
    if (skip(is_c ? qualifiers : managed_qualifiers)) {
      is_constant |= is_among(word, "const constexpr final");
      is_reference |= is_among(word, "ref out");
    } else if (is_c && skip(c_type_words)) {
      declared = declared.value_or(Declared{});
      if (word.ends_with("signed")) is_signed = word == "signed";
      declared->type.bits = word == "char" ? 8 : word == "short" ? 16 : word == "long" ? 64 : declared->type.bits;
      declared->is_character |= word == "char";
    } else if ((declared && !word.starts_with("__int")) || !is_at_a_type()) {
      break;  // a name such as `byte` may be a variable's
    } else if (is_c && is_at("struct union enum")) {
      declared = record_type();
    } else {
      ++here_.next;
      declared = is_among(word, sequences) && is_at("<") ? generic_type(word) : type_called(word);
    }
  }
  if (!declared && is_at("float double")) expect_name();
  if (!declared)
    fail(fmt::format(peek().kind == Token::Kind::word ? fmt::runtime("{:.40} is not a type that quern has")
                                                      : fmt::runtime("expected a type, such as u32, before {:.40}"),
                     printable(peek().text)));
  declared->type.is_signed = is_signed.value_or(declared->type.is_signed);
  for (skip(is_c ? "" : "?"); !is_c && is_at("[") && is_at("]", 1); here_.next += 2)
    declared = declared->wrapped(Sort::sequence);
  std::tie(declared->is_constant, declared->is_reference) = std::pair(is_constant, is_reference);
  return *declared;
}

Declared Reader::generic_type(std::string_view name) {
  expect("<");
  const Declared element = whole_type();
  const u64 count = skip(",") ? constant(operations(precedence_of("+"))) : 0;
  expect(">");
  // A string of C# passes for a span of its characters.
  sees_characters_ |= language() != Language::cpp && element.is_character;
  Declared type = name.starts_with("basic") ? string_of(element.type) : element.wrapped(Sort::sequence, count);
  type.is_copied = is_among(name, "vector array basic_string");
  return type;
}

// Its methods and static members are in the outline.
Declared Reader::record_type() {
  const std::string_view keyword = tokens_[here_.next++].text;
  skip("class struct");
  const std::string_view name = peek().kind == Token::Kind::word ? expect_name() : "";
  if (keyword == "enum") {
    Declared type = skip(":") ? base_type() : Declared{};
    if (is_at("{") && here_.result != nullptr) fail("put this enum outside the function");
    if (is_at("{")) skip_bracket();
    return type;
  }
  if (!skip("{")) {
    const std::optional<Declared> known = type_called(name);
    if (!known) throw TypeError("{:.40} is not declared", name);
    return *known;
  }
  const auto members = std::make_shared<std::vector<Member>>();
  u64 size = 0, alignment = 1;
  while (!skip("}")) {
    if (!is_at_a_type() || is_at("static") || tokens_[next_among(tokens_, here_.next, "( = ;")].text != ";")
      fail("a struct that is used as a type may have only plain members");
    const Declared base = base_type();
    do {
      Declared type = with_stars(base);
      const std::string_view member = expect_name();
      type = with_brackets(type);
      const u64 offset = keyword == "union" ? 0 : round_up<u64>(size, type.unit_bytes());
      members->push_back({member, type, offset});
      std::tie(size, alignment) =
          std::pair(std::max(size, offset + type.bytes()), std::max<u64>(alignment, type.unit_bytes()));
    } while (skip(","));
    expect(";");
  }
  if (size > max_memory) throw TypeError("arrays may have {} bytes in all", max_memory);
  return {.kind = Sort::record, .count = round_up(size, alignment), .members = members};
}

Declared Reader::with_stars(Declared type) {
  while (is_at("* & &&") || (language() == Language::cpp && is_at(qualifiers))) {
    if (is_at("*")) type = type.wrapped(Sort::pointer);
    type.is_reference |= is_at("& &&");
    type.is_constant |= is_at("const");
    ++here_.next;
  }
  return type;
}

// After a name. An array whose size is no constant is a sequence, and `count` gets that.
Declared Reader::with_brackets(Declared type, std::optional<TypedValue>* count) {
  const Nested nested(*this);
  if (!skip("[")) return type;
  TypedValue size = is_at("]") ? number(0) : expression();
  expect("]");
  const Declared element = with_brackets(type);
  const bool is_sized_later =
      language() != Language::cpp || (count != nullptr && here_.result != nullptr && !size.is_constant());
  type = is_sized_later ? element.wrapped(Sort::sequence)
                        : element.wrapped(Sort::array, constant(convert(size, {size_type})));
  if (is_sized_later && language() == Language::cpp) *count = std::move(size);
  type.is_constant = element.is_constant;
  return type;
}

}  // namespace quern::lang
