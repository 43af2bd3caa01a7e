// Builds expressions by C's rules for types. What C would refuse is a TypeError, to which the parser adds the place.
#pragma once

#include "source/syntax.h"

namespace quern::source {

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

struct Value {
  Expression expression;
  Declared declared;
  size_t depth = 1;  // of its tree, with the functions that it calls
};

Value number(u64 value, Type type = {});
Value make(Expression::Kind kind, Declared declared, std::vector<Value> parts = {}, u64 value = 0);

Value convert(Value value, const Declared& to);
Value promote(Value value);
// 0 or 1, as an int.
Value truth_of(Value value);

// `symbol` is C's, but no assignment.
Value binary(std::string_view symbol, Value a, Value b);
Value choose(Value condition, Value if_true, Value if_false);
Value rotate(Value value, Value amount, bool left);
Value assign(const Value& variable, Value value);
// The pointer is evaluated for each byte.
Value dereference(Value pointer);
// The bytes from a pointer to the end of the text.
Value size_from(Value pointer);

}  // namespace quern::source
