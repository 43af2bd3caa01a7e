// Builds expressions by C's rules for types. What C would refuse is a TypeError, to which the parser adds the place.
#pragma once

#include "lang/syntax.h"

namespace quern::lang {

class TypeError : public Error {
 public:
  using Error::Error;
};

// A type as it is declared. A bool is held as a byte, and a pointer as 64 bits.
struct Declared {
  Type type{};
  bool is_bool = false;
  bool is_pointer = false;  // to such values, in the text

  Type held() const { return is_pointer ? Type{64, false} : type; }
};

// Those of one word, such as uint32_t. C's own are read by the parser.
std::optional<Declared> type_named(std::string_view name);

struct TypedValue {
  Expression expression;
  Declared declared;
  size_t depth = 1;  // of its tree, with the functions that it calls
};

TypedValue number(u64 value, Type type = {});
TypedValue make(Expression::Kind kind, Declared declared, std::vector<TypedValue> parts = {}, u64 value = 0);

TypedValue convert(TypedValue value, const Declared& to);
TypedValue promote(TypedValue value);
// 0 or 1, as an int.
TypedValue truth_of(TypedValue value);

// `symbol` is C's, but no assignment.
TypedValue binary(std::string_view symbol, TypedValue a, TypedValue b);
TypedValue choose(TypedValue condition, TypedValue if_true, TypedValue if_false);
TypedValue rotate(TypedValue value, TypedValue amount, bool left);
TypedValue assign(const TypedValue& variable, TypedValue value);
// The pointer is evaluated for each byte.
TypedValue dereference(TypedValue pointer);
// The bytes from a pointer to the end of the text.
TypedValue size_from(TypedValue pointer);

}  // namespace quern::lang
