#include "lang/typing.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"

namespace quern::lang {
namespace {

using Kind = Expression::Kind;

constexpr Declared size_type{{64, false}};

template <class... Values>
std::vector<TypedValue> list(Values... values) {
  std::vector<TypedValue> all;
  (all.push_back(std::move(values)), ...);
  return all;
}

Declared common_type(const TypedValue& a, const TypedValue& b) {
  const auto promoted = [](Type type) { return type.bits < 32 ? Type{} : type; };
  const Type x = promoted(a.declared.held()), y = promoted(b.declared.held());
  return {x.bits != y.bits ? (x.bits > y.bits ? x : y) : Type{x.bits, x.is_signed && y.is_signed}};
}

TypedValue in_common(Kind kind, TypedValue a, TypedValue b) {
  const Declared common = common_type(a, b);
  return make(kind, kind == Kind::equal || kind == Kind::less ? Declared{} : common,
              list(convert(std::move(a), common), convert(std::move(b), common)));
}

TypedValue opposite(TypedValue truth) { return in_common(Kind::bit_xor, std::move(truth), number(1)); }

TypedValue pointer_arithmetic(std::string_view symbol, TypedValue a, TypedValue b) {
  if (symbol == "+" && !a.declared.is_pointer) std::swap(a, b);
  if ((symbol != "+" && symbol != "-") || !a.declared.is_pointer || (symbol == "+" && b.declared.is_pointer))
    throw TypeError("{} does not work on the text itself; take a byte of it, as in text[i]", symbol);
  const Declared pointer = a.declared;
  TypedValue step = number(pointer.type.bits / 8, {64, true});
  if (b.declared.is_pointer)
    return in_common(Kind::divide, convert(in_common(Kind::subtract, std::move(a), std::move(b)), step.declared), step);
  return convert(in_common(symbol == "+" ? Kind::add : Kind::subtract, std::move(a),
                           in_common(Kind::multiply, std::move(b), step)),
                 pointer);
}

}  // namespace

std::optional<Declared> type_named(std::string_view name) {
  static const auto known = [] {
    std::map<std::string, Declared, std::less<>> all = {{"bool", {{8, false}, true}},
                                                        {"bytes", {{8, false}, false, true}}};
    for (const u8 bits : {u8(8), u8(16), u8(32), u8(64)}) {
      for (const char* form : {"u{}", "uint{}_t", "uint{}", "UINT{}"})
        all[fmt::format(fmt::runtime(form), bits)] = {{bits, false}};
      for (const char* form : {"i{}", "s{}", "int{}_t", "int{}", "__int{}"})
        all[fmt::format(fmt::runtime(form), bits)] = {{bits, true}};
    }
    // As decompilers and Windows spell them.
    for (u8 bits = 8; const char* names : {"byte uchar BYTE _BYTE undefined1", "ushort WORD _WORD undefined2",
                                           "uint UINT DWORD _DWORD undefined4",
                                           "ulong ulonglong QWORD _QWORD undefined8 size_t usize uintptr_t"}) {
      for (const std::string_view one : split(names, ' ')) all[std::string(one)] = {{bits, false}};
      bits = u8(2 * bits);
    }
    all["longlong"] = all["ssize_t"] = all["ptrdiff_t"] = {{64, true}};
    return all;
  }();
  const auto found = known.find(name);
  return found != known.end() ? std::optional(found->second) : std::nullopt;
}

TypedValue number(u64 value, Type type) { return make(Kind::number, {type}, {}, value & type.mask()); }

TypedValue make(Kind kind, Declared declared, std::vector<TypedValue> parts, u64 value) {
  TypedValue made{{kind, declared.held(), value}, declared};
  for (TypedValue& part : parts) {
    made.depth = std::max(made.depth, part.depth + 1);
    made.expression.parts.push_back(std::move(part.expression));
  }
  if (made.depth > deepest_nesting) throw TypeError("this is nested more than {} deep", deepest_nesting);
  return made;
}

TypedValue convert(TypedValue value, const Declared& to) {
  if (to.is_bool && !to.is_pointer) value = truth_of(std::move(value));
  if (value.declared.held() != to.held()) return make(Kind::convert, to, list(std::move(value)));
  value.declared = to;
  return value;
}

TypedValue promote(TypedValue value) {
  const Declared promoted = common_type(value, value);
  return value.declared.is_pointer ? std::move(value) : convert(std::move(value), promoted);
}

TypedValue truth_of(TypedValue value) {
  const Kind kind = value.expression.kind;
  if (kind == Kind::equal || kind == Kind::less) return value;
  return opposite(in_common(Kind::equal, std::move(value), number(0)));
}

TypedValue binary(std::string_view symbol, TypedValue a, TypedValue b) {
  if (symbol == ",") {
    const Declared last = b.declared;
    return make(Kind::last, last, list(std::move(a), std::move(b)));
  }
  if (symbol == "&&") return choose(std::move(a), truth_of(std::move(b)), number(0));
  if (symbol == "||") return choose(std::move(a), number(1), truth_of(std::move(b)));
  if (symbol == ">" || symbol == "<=") std::swap(a, b);
  if (symbol == "<" || symbol == ">") return in_common(Kind::less, std::move(a), std::move(b));
  if (symbol == "<=" || symbol == ">=") return opposite(in_common(Kind::less, std::move(a), std::move(b)));
  if (symbol == "==") return in_common(Kind::equal, std::move(a), std::move(b));
  if (symbol == "!=") return opposite(in_common(Kind::equal, std::move(a), std::move(b)));
  if (a.declared.is_pointer || b.declared.is_pointer) return pointer_arithmetic(symbol, std::move(a), std::move(b));
  if (symbol == "<<" || symbol == ">>") b = convert(std::move(b), common_type(a, a));
  constexpr std::array kinds = {Kind::add,     Kind::subtract, Kind::multiply, Kind::divide,     Kind::remainder,
                                Kind::bit_and, Kind::bit_or,   Kind::bit_xor,  Kind::shift_left, Kind::shift_right};
  return in_common(kinds.at(std::string_view("+-*/%&|^<>").find(symbol[0])), std::move(a), std::move(b));
}

TypedValue choose(TypedValue condition, TypedValue if_true, TypedValue if_false) {
  const bool are_alike =
      if_true.declared.type == if_false.declared.type && if_true.declared.is_pointer == if_false.declared.is_pointer;
  const Declared common =
      are_alike ? Declared{if_true.declared.type, false, if_true.declared.is_pointer} : common_type(if_true, if_false);
  return make(
      Kind::choose, common,
      list(truth_of(std::move(condition)), convert(std::move(if_true), common), convert(std::move(if_false), common)));
}

TypedValue rotate(TypedValue value, TypedValue amount, bool left) {
  const Declared type{{value.declared.held().bits, false}};
  if (!left) amount = binary("-", number(0), std::move(amount));
  return make(Kind::rotate_left, type, list(convert(std::move(value), type), convert(std::move(amount), type)));
}

TypedValue assign(const TypedValue& variable, TypedValue value) {
  if (variable.expression.kind != Kind::variable)
    throw TypeError("only a variable can be changed; the text and tables cannot");
  if (variable.declared.is_pointer != value.declared.is_pointer && !variable.declared.is_bool &&
      value.expression.kind != Kind::number)
    throw TypeError("a number and the text cannot stand for each other; take a byte of it, as in text[i]");
  return make(Kind::assign, variable.declared, list(convert(std::move(value), variable.declared)),
              variable.expression.value);
}

// Little-endian, a byte at a time.
TypedValue dereference(TypedValue pointer) {
  if (!pointer.declared.is_pointer) throw TypeError("this is neither the text nor a table");
  const Declared result{pointer.declared.type}, bits{{result.type.bits, false}};
  const auto byte_at = [&](u64 offset) {
    TypedValue address = offset == 0 ? pointer : in_common(Kind::add, pointer, number(offset));
    return convert(make(Kind::byte, {{8, false}}, list(std::move(address))), bits);
  };
  TypedValue word = byte_at(0);
  for (u64 offset = 1; 8 * offset < result.type.bits; ++offset)
    word = binary("|", std::move(word), binary("<<", byte_at(offset), number(8 * offset)));
  return convert(std::move(word), result);
}

TypedValue size_from(TypedValue pointer) {
  if (!pointer.declared.is_pointer) throw TypeError("only the text has a size");
  return in_common(Kind::subtract,
                   in_common(Kind::add, make(Kind::length, size_type), number(text_address, size_type.type)),
                   std::move(pointer));
}

}  // namespace quern::lang
