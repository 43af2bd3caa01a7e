#include "lang/typing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "base/text.h"
#include "lang/evaluator.h"

namespace quern::lang {
namespace {

using Kind = Expression::Kind;
using Sort = Declared::Kind;

template <class... Values>
std::vector<TypedValue> list(Values... values) {
  std::vector<TypedValue> all;
  (all.push_back(std::move(values)), ...);
  return all;
}

Declared common_type(const TypedValue& a, const TypedValue& b, Language language = Language::cpp) {
  const auto promoted = [](Type type) { return type.bits < 32 ? Type{} : type; };
  const Type x = promoted(a.declared.held()), y = promoted(b.declared.held());
  // C# widens a uint beside what may be negative.
  const auto may_be_negative = [](const TypedValue& one) {
    const Type type = one.declared.held();
    return type.is_signed && (!one.is_constant() || one.expression.value > type.mask() / 2);
  };
  if (language == Language::csharp && x.bits == 32 && y.bits == 32 && x != y &&
      (may_be_negative(a) || may_be_negative(b)))
    return {{64, true}};
  return {x.bits != y.bits ? (x.bits > y.bits ? x : y) : Type{x.bits, x.is_signed && y.is_signed}};
}

TypedValue in_common(Kind kind, TypedValue a, TypedValue b, Language language = Language::cpp) {
  const Declared common = common_type(a, b, language);
  return make(kind, kind == Kind::equal || kind == Kind::less ? Declared{} : common,
              list(convert(std::move(a), common), convert(std::move(b), common)));
}

TypedValue opposite(TypedValue truth) { return in_common(Kind::bit_xor, std::move(truth), number(1)); }

// A shift keeps an index in plain sight.
TypedValue times(TypedValue count, u64 bytes) {
  count = convert(std::move(count), {size_type});
  if (bytes == 1) return count;
  return std::has_single_bit(bytes)
             ? in_common(Kind::shift_left, std::move(count), number(u64(std::countr_zero(bytes))))
             : in_common(Kind::multiply, std::move(count), number(bytes, size_type));
}

TypedValue over(TypedValue bytes, u64 each) {
  if (each == 1) return bytes;
  return std::has_single_bit(each) ? in_common(Kind::shift_right, std::move(bytes), number(u64(std::countr_zero(each))))
                                   : in_common(Kind::divide, std::move(bytes), number(each, {64, true}));
}

TypedValue pointer_arithmetic(std::string_view symbol, TypedValue a, TypedValue b) {
  if (symbol == "+" && !a.declared.has_elements()) std::swap(a, b);
  if ((symbol != "+" && symbol != "-") || !a.declared.has_elements() ||
      (!b.declared.is_number() && (symbol == "+" || !b.declared.has_elements())))
    throw TypeError("{} works only on numbers; of the text, take a byte, as in text[i]", symbol);
  const Declared element = *a.declared.element;
  if (b.declared.has_elements())
    return over(convert(in_common(Kind::subtract, std::move(a), std::move(b)), {{64, true}}), element.bytes());
  return convert(
      in_common(symbol == "+" ? Kind::add : Kind::subtract, std::move(a), times(std::move(b), element.bytes())),
      element.wrapped(Sort::pointer));
}

std::map<std::string, Declared, std::less<>> types_of(Language language) {
  std::map<std::string, Declared, std::less<>> all;
  const auto add = [&](std::string_view names, const Declared& type) {
    for (const std::string_view name : split(names, ' ')) all[std::string(name)] = type;
  };
  const Declared character{.type = {16, false}, .is_character = true};
  add("bool boolean Boolean", {{8, false}, Sort::boolean});
  add("void", {{8, false}, Sort::nothing});
  add(language == Language::cpp ? "auto" : "var", {{}, Sort::deduced});
  for (const u8 bits : {u8(8), u8(16), u8(32), u8(64)}) {
    add(fmt::format("u{0} uint{0}_t uint{0} UINT{0} UInt{0} U{0} u_int{0}_t uint_least{0}_t quint{0} guint{0} __u{0}",
                    bits),
        {{bits, false}});
    add(fmt::format("i{0} s{0} int{0}_t int{0} __int{0} INT{0} Int{0} S{0} qint{0}", bits), {{bits, true}});
  }
  // As decompilers and Windows spell them.
  add("byte Byte uchar BYTE _BYTE undefined1 u_char UCHAR uint_fast8_t", {{8, false}});
  add("ushort WORD _WORD undefined2 USHORT u_short", {{16, false}});
  add("uint UINT DWORD _DWORD undefined4 ULONG u_int", {{32, false}});
  add("ulong ulonglong QWORD _QWORD undefined8 size_t usize uintptr_t SIZE_T ULONGLONG DWORD64 u_long size_type "
      "uint_fast16_t "
      "uint_fast32_t uint_fast64_t nuint",
      {size_type});
  add("longlong ssize_t ptrdiff_t intptr_t nint", {{64, true}});
  add("sbyte SByte CHAR", {{8, true}});
  add("INT BOOL LONG Integer", {});
  if (language == Language::cpp) {
    add("bytes", Declared{{8, false}}.wrapped(Sort::pointer));
    add("LPCSTR LPSTR PCSTR", Declared{{8, true}}.wrapped(Sort::pointer));
    add("LPCWSTR PCWSTR", character.wrapped(Sort::pointer));
    add("wchar_t char16_t WCHAR", character);
    add("char8_t", {{8, false}});
    add("string", string_of({8, true}, true));
    add("string_view", string_of({8, true}));
    add("wstring u16string", string_of(character.type, true));
    add("wstring_view u16string_view", string_of(character.type));
    return all;
  }
  add("char Char Character", character);
  add("short Short", {{16, true}});
  add("int", {});
  add("long Long", {{64, true}});
  if (language == Language::java) add("byte Byte", {{8, true}});
  return all;
}

}  // namespace

u8 Declared::unit_bytes() const {
  if (kind == Kind::array) return element->unit_bytes();
  if (kind != Kind::record) return held().bits / 8;
  u8 least = 8;
  for (const Member& member : *members) least = std::min(least, member.type.unit_bytes());
  return least;
}

std::string Declared::key() const {
  return fmt::format("{} {} {} {} {}{}{} {} {} ({})", int(kind), type.bits, type.is_signed, count, is_string, is_copied,
                     is_character, fmt::ptr(members.get()), fmt::ptr(callable.get()), element ? element->key() : "");
}

Declared Declared::wrapped(Kind outer, u64 elements) const {
  size_t depth = 0;
  for (const Declared* inner = this; inner != nullptr; inner = inner->element.get()) ++depth;
  if (depth > 8) throw TypeError("this type is nested too deep");
  if (outer == Kind::array && elements > max_memory / std::max<u64>(bytes(), 1))
    throw TypeError("arrays may have {} bytes in all", max_memory);
  Declared inner = *this;
  inner.is_reference = false;
  return {.kind = outer, .element = std::make_shared<Declared>(inner), .count = elements};
}

std::optional<Declared> type_named(std::string_view name, Language language) {
  static const auto& known =
      *new std::array{types_of(Language::cpp), types_of(Language::csharp), types_of(Language::java)};
  const auto found = known[size_t(language)].find(name);
  return found != known[size_t(language)].end() ? std::optional(found->second) : std::nullopt;
}

Declared string_of(Type character, bool is_copied) {
  Declared string = Declared{.type = character, .is_character = true}.wrapped(Sort::sequence);
  std::tie(string.is_string, string.is_copied) = std::pair(true, is_copied);
  return string;
}

TypedValue number(u64 value, Type type) { return {{Kind::number, type, value & type.mask()}, {type}}; }

TypedValue make(Kind kind, Declared declared, std::vector<TypedValue> parts, u64 value) {
  const bool is_constant = (kind >= Kind::add || kind == Kind::convert || kind == Kind::choose) &&
                           std::ranges::all_of(parts, &TypedValue::is_constant);
  TypedValue made{{kind, declared.held(), value}, std::move(declared)};
  for (TypedValue& part : parts) {
    made.depth = std::max(made.depth, part.depth + 1);
    made.expression.parts.push_back(std::move(part.expression));
  }
  if (made.depth > deepest_nesting) throw TypeError("this is nested more than {} deep", deepest_nesting);
  if (!is_constant) return made;
  const Type type = made.expression.type;
  return {number(evaluate({}, {type, {}, {Statement::Kind::give, made.expression}}, "", 0), type).expression,
          made.declared};
}

TypedValue convert(TypedValue value, const Declared& to) {
  if (value.declared.kind == Sort::function && to.kind != Sort::function)
    throw TypeError("this is a function, and no value");
  if (to.kind == Sort::boolean && value.declared.kind != Sort::boolean) value = truth_of(std::move(value));
  if (value.declared.held() != to.held()) value = make(Kind::convert, to, list(std::move(value)));
  value.declared = to;
  value.declared.is_reference = value.declared.is_constant = false;
  return value;
}

TypedValue promote(TypedValue value) {
  const Declared promoted = common_type(value, value);
  return value.declared.is_number() ? convert(std::move(value), promoted) : std::move(value);
}

TypedValue truth_of(TypedValue value) {
  const Kind kind = value.expression.kind;
  if (kind == Kind::equal || kind == Kind::less) return value;
  return opposite(in_common(Kind::equal, std::move(value), number(0)));
}

size_t precedence_of(std::string_view symbol) {
  constexpr std::array<std::string_view, 10> levels = {"||",    "&&",        "|",         "^",   "&",
                                                       "== !=", "< > <= >=", "<< >> >>>", "+ -", "* / %"};
  const auto* level = std::ranges::find_if(levels, [&](std::string_view symbols) { return is_among(symbol, symbols); });
  return level != levels.end() ? size_t(level - levels.begin()) + 1 : 0;
}

TypedValue binary(std::string_view symbol, TypedValue a, TypedValue b, Language language) {
  if (symbol == ",") {
    const Declared last = b.declared;
    return make(Kind::last, last, list(std::move(a), std::move(b)));
  }
  if (symbol == "&&") return choose(std::move(a), truth_of(std::move(b)), number(0));
  if (symbol == "||") return choose(std::move(a), number(1), truth_of(std::move(b)));
  if (symbol == ">" || symbol == "<=") std::swap(a, b);
  if (precedence_of(symbol) == precedence_of("<") || precedence_of(symbol) == precedence_of("==")) {
    TypedValue truth =
        in_common(is_among(symbol, "== !=") ? Kind::equal : Kind::less, std::move(a), std::move(b), language);
    return is_among(symbol, "<= >= !=") ? opposite(std::move(truth)) : truth;
  }
  if (!a.declared.is_number() || !b.declared.is_number()) return pointer_arithmetic(symbol, std::move(a), std::move(b));
  if (precedence_of(symbol) == precedence_of("<<")) {
    const Declared own = common_type(a, a), shifted{{own.type.bits, own.type.is_signed && symbol != ">>>"}};
    return convert(in_common(symbol == "<<" ? Kind::shift_left : Kind::shift_right,
                             convert(convert(std::move(a), own), shifted), convert(std::move(b), shifted)),
                   own);
  }
  constexpr std::array kinds = {Kind::add,       Kind::subtract, Kind::multiply, Kind::divide,
                                Kind::remainder, Kind::bit_and,  Kind::bit_or,   Kind::bit_xor};
  return in_common(kinds.at(std::string_view("+-*/%&|^").find(symbol[0])), std::move(a), std::move(b), language);
}

TypedValue choose(TypedValue condition, TypedValue if_true, TypedValue if_false, Language language) {
  const Declared &one = if_true.declared, &other = if_false.declared;
  const Declared common = other.is_string || (one.is_number() && !other.is_number()) ? other
                          : !one.is_number() || (one.type == other.type && one.kind == other.kind)
                              ? one
                              : common_type(if_true, if_false, language);
  return make(
      Kind::choose, common.kind == Sort::array ? common.element->wrapped(Sort::pointer) : common,
      list(truth_of(std::move(condition)), convert(std::move(if_true), common), convert(std::move(if_false), common)));
}

TypedValue rotate(TypedValue value, TypedValue amount, bool left) {
  const Declared type{{value.declared.held().bits, false}};
  if (!left) amount = binary("-", number(0), std::move(amount));
  return make(Kind::rotate_left, type, list(convert(std::move(value), type), convert(std::move(amount), type)));
}

TypedValue assign(const TypedValue& place, TypedValue value) {
  const Kind kind = place.expression.kind;
  if (kind != Kind::variable && kind != Kind::load) throw TypeError("only a variable or an element can be changed");
  if (place.declared.is_number() != value.declared.is_number() && place.declared.kind != Sort::boolean &&
      !value.is_constant())
    throw TypeError("a number and the text cannot stand for each other; take a byte of it, as in text[i]");
  value = convert(std::move(value), place.declared);
  if (kind == Kind::variable) return make(Kind::assign, place.declared, list(std::move(value)), place.expression.value);
  return make(Kind::store, place.declared, list(pointer_to(place), std::move(value)));
}

TypedValue dereference(TypedValue pointer) {
  if (!pointer.declared.has_elements()) throw TypeError("this is neither the text nor a table");
  const Declared element = *pointer.declared.element;
  return element.is_in_place() ? convert(std::move(pointer), element)
                               : make(Kind::load, element, list(std::move(pointer)));
}

TypedValue pointer_to(const TypedValue& place) {
  const Declared pointer = place.declared.wrapped(Sort::pointer);
  if (place.declared.is_in_place()) return convert(place, pointer);
  if (place.expression.kind == Kind::load) return {place.expression.parts[0], pointer, place.depth};
  if (place.expression.kind != Kind::variable) throw TypeError("only a variable or an element has an address");
  return convert(number(address_of(variables_object, 8 * place.expression.value), address_type), pointer);
}

TypedValue size_from(TypedValue pointer) {
  if (!pointer.declared.has_elements()) throw TypeError("only the text or an array has a size");
  if (pointer.declared.kind == Sort::array) return number(pointer.declared.count, size_type);
  const u64 each = pointer.declared.element->bytes();
  return over(make(Kind::extent, {size_type}, list(std::move(pointer))), each);
}

TypedValue allocate(const Declared& type, TypedValue count) {
  const Declared element = type.has_elements() ? *type.element : type;
  return make(Kind::allocate, type, list(times(std::move(count), element.bytes())), element.unit_bytes());
}

TypedValue resize(TypedValue sequence, TypedValue count) {
  const Declared type = sequence.declared;
  return make(Kind::resize, type, list(std::move(sequence), times(std::move(count), type.element->bytes())));
}

}  // namespace quern::lang
