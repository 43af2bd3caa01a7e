#include <algorithm>

#include "lang/reader.h"

namespace quern::lang {
namespace {

using Sort = Declared::Kind;

Declared deduced(const Declared& type, const Declared& value) {
  if (type.has_elements() && type.element->kind == Sort::deduced && value.has_elements())
    return value.element->wrapped(type.kind);
  if (type.kind != Sort::deduced) return type;
  Declared own = value.kind == Sort::array && !type.is_reference ? value.element->wrapped(Sort::pointer) : value;
  std::tie(own.is_constant, own.is_reference) = std::pair(type.is_constant, type.is_reference);
  return own;
}

}  // namespace

// Up to and with the semicolon. A static variable gets its value once, and so does a table of constants.
Statement Reader::declarators() {
  bool is_static = false;
  for (size_t ahead = 0; peek(ahead).kind == Token::Kind::word; ++ahead) is_static |= is_at("static", ahead);
  const Declared base = base_type();
  Statement all;
  do {
    Statement start;
    std::string_view name;
    Meaning meaning = declarator(base, is_static, start, name);
    is_static ? void(run_now(std::move(start))) : all.parts.push_back(std::move(start));
    declare(name, std::move(meaning));
  } while (skip(","));
  return all;
}

Meaning Reader::declarator(const Declared& base, bool is_global, Statement& start, std::string_view& name) {
  Declared type = with_stars(base);
  name = expect_name();
  std::optional<TypedValue> count;
  type = with_brackets(type, &count);
  std::optional<TypedValue> value = first_value(type, count);
  if (!value && type.kind == Sort::deduced) throw TypeError("give this a type or a value");
  if (value) type = deduced(type, value->declared);
  if (type.kind == Sort::function) return {value};
  const bool is_plain = type.is_number() || type.kind == Sort::pointer;
  if (value && type.is_constant && type.is_number() && (is_global || value->is_constant()))
    return {convert(number(constant(convert(*value, type)), type.held()), type)};
  if (value && type.is_reference && is_plain && !type.is_constant) {
    const TypedValue pointer = new_variable(type.wrapped(Sort::pointer), is_global);
    start = with_value(Statement::Kind::evaluate, assign(pointer, pointer_to(*value)));
    return {dereference(pointer)};
  }
  const TypedValue variable = new_variable(type, is_global);
  start = with_value(Statement::Kind::evaluate, assign(variable, value ? std::move(*value) : constructed(type, {})));
  return {variable};
}

std::optional<TypedValue> Reader::first_value(Declared& type, const std::optional<TypedValue>& count) {
  if (language() == Language::csharp && is_at("{")) skip_bracket();  // { get; }
  const bool has_sign = skip("= =>");
  if (is_at("{") || (has_sign && is_at("[") && language() == Language::csharp)) return in_braces(type);
  if (!has_sign && is_at("(")) return constructed(type, arguments());
  if (!has_sign) return count ? std::optional(allocate(type, *count)) : std::nullopt;
  TypedValue value = assignment();
  if (type.kind == Sort::array && type.count == 0) type.count = value.declared.count + 1;
  type = deduced(type, value.declared);
  return copied(std::move(value), type);
}

// A string of C ends at its first zero.
TypedValue Reader::as_string(TypedValue value) {
  const Declared& type = value.declared;
  const bool is_of_c = type.has_elements() && type.kind != Sort::sequence && type.element->is_character;
  return is_of_c && !is_in_library() && !value.is_constant() ? call({in_library("up_to_zero")}, {std::move(value)})
                                                             : value;
}

// What a variable or a parameter of that type holds.
TypedValue Reader::copied(TypedValue value, const Declared& to) {
  if (to.is_string) value = as_string(std::move(value));
  if (to.is_reference || to.kind == Sort::function || !(to.is_copied || to.is_in_place())) return value;
  if (to.is_copied) return call_library("append", {allocate(to, number(0)), std::move(value)});
  const TypedValue size =
      number(std::min(to.bytes(), value.declared.is_in_place() ? value.declared.bytes() : 0), size_type);
  const Declared any = Declared{{8, false}}.wrapped(Sort::pointer);
  return convert(call_library("memcpy", {convert(constructed(to, {}), any), convert(std::move(value), any), size}), to);
}

TypedValue Reader::constructed(const Declared& type, Values given) {
  if (given.empty() && (type.is_in_place() || type.is_copied))
    return allocate(type, number(type.kind == Sort::record ? 1 : type.count, size_type));
  if (given.empty()) return convert(number(0), type);
  if (type.kind != Sort::sequence && given.size() > 1) throw TypeError("this takes one value");
  if (type.kind == Sort::deduced) return given[0];
  if (type.kind != Sort::sequence) return convert(copied(std::move(given[0]), type), type);
  if (given.size() == 1 && given[0].declared.is_number()) return allocate(type, std::move(given[0]));
  given.insert(given.begin(), allocate(type, number(0)));
  const bool is_copy = given.size() == 2;
  return call_library(is_copy ? "append" : "filled", std::move(given));
}

TypedValue Reader::new_object(Object object, const Declared& type) {
  size_t bytes = object.bytes.size();
  for (const Object& other : source_.memory.objects) bytes += other.bytes.size() + 64;
  if (bytes > max_memory) throw TypeError("arrays may have {} bytes in all", max_memory);
  source_.memory.objects.push_back(std::move(object));
  return convert(number(address_of(source_.memory.objects.size() - 1), address_type), type);
}

// Gives how many there were at this level.
size_t Reader::gather_elements(const Declared& type, u64 offset, std::vector<std::pair<u64, TypedValue>>& all) {
  const Nested nested(*this);
  const std::string_view closing = skip("[") ? "]" : (expect("{"), "}");
  // std::array may have two pairs of braces.
  const bool is_doubled = is_at("{") && type.has_elements() && type.element->is_number();
  size_t count = is_doubled ? gather_elements(type, offset, all) : 0;
  for (; !skip(closing); ++count) {
    const size_t room = type.members ? type.members->size() : type.count != 0 ? type.count : max_memory;
    if (count >= room) fail("this has more values than there is room for");
    Declared element = type.members ? (*type.members)[count].type : *type.element;
    const u64 at = offset + (type.members ? (*type.members)[count].offset : count * element.bytes());
    if (element.is_in_place() && is_at("{"))
      gather_elements(element, at, all);
    else if (element.is_in_place() && !(is_at("0") && is_at("}", 1)))
      fail("put braces around each inner array");
    else if (element.is_in_place())
      ++here_.next;
    else
      all.emplace_back(at, convert(is_at("{") ? in_braces(element) : assignment(), element));
    if (!is_at(closing)) expect(",");
  }
  return count;
}

TypedValue Reader::in_braces(Declared& type) {
  if (!type.is_in_place() && (type.kind != Sort::sequence || type.is_string)) return constructed(type, arguments("{"));
  std::vector<std::pair<u64, TypedValue>> all;
  const u64 given = gather_elements(type, 0, all), count = std::max(type.count, given);
  if (type.kind == Sort::array) type.count = count;
  const Declared& element = type.has_elements() ? *type.element : type;
  Object object{{}, element.unit_bytes()};
  if (count > max_memory / std::max<u64>(element.bytes(), 1))
    throw TypeError("arrays may have {} bytes in all", max_memory);
  object.bytes.resize(type.members ? type.bytes() : count * element.bytes());
  for (const auto& [offset, value] : all)
    for (size_t byte = 0; value.is_constant() && byte < value.declared.bytes(); ++byte)
      object.bytes[offset + byte] = char(value.expression.value >> 8 * byte);
  std::erase_if(all, [](const auto& one) { return one.second.is_constant(); });
  const TypedValue size = number(object.bytes.size(), size_type), table = new_object(std::move(object), type);
  if (all.empty() && (here_.result == nullptr || type.is_constant)) return table;

  const Declared bytes = Declared{{8, false}}.wrapped(Sort::pointer);
  const TypedValue own = new_variable(bytes);
  TypedValue made =
      assign(own, call_library("memcpy", {convert(allocate(type, number(type.members ? 1 : count, size_type)), bytes),
                                          convert(table, bytes), size}));
  for (auto& [offset, value] : all) {
    const TypedValue place =
        dereference(convert(binary("+", own, number(offset, size_type)), value.declared.wrapped(Sort::pointer)));
    made = binary(",", std::move(made), assign(place, std::move(value)));
  }
  return convert(binary(",", std::move(made), own), type);
}

}  // namespace quern::lang
