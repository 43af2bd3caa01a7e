// Builds expressions by a language's rules for types. What it would refuse is a TypeError, to which the parser adds the
// place.
#pragma once

#include <memory>

#include "lang/language.h"
#include "lang/syntax.h"

namespace quern::lang {

class TypeError : public Error {
 public:
  using Error::Error;
};

struct Member;
struct Callable;

// A type as it is declared. A boolean is held as a byte, and all from pointers on as an address.
struct Declared {
  enum class Kind : u8 {
    integer,
    boolean,
    nothing,   // void
    deduced,   // auto
    function,  // known while it is parsed
    pointer,
    array,     // of C
    sequence,  // whose size is its object's: a string, a vector, or an array of C# or Java
    record,
  };

  Type type{};
  Kind kind = Kind::integer;
  std::shared_ptr<const Declared> element{};
  u64 count = 0;  // of an array's elements, or of a record's bytes
  std::shared_ptr<const std::vector<Member>> members{};
  std::shared_ptr<const Callable> callable{};
  bool is_string = false;
  bool is_copied = false;  // a sequence that C++ takes by value
  bool is_character = false, is_constant = false, is_reference = false;

  bool has_elements() const { return element != nullptr; }
  bool is_number() const { return kind == Kind::integer || kind == Kind::boolean; }
  // Its value is where it lies.
  bool is_in_place() const { return kind == Kind::array || kind == Kind::record; }
  Type held() const { return kind >= Kind::pointer ? address_type : type; }
  u64 bytes() const {
    return kind == Kind::array ? count * element->bytes() : kind == Kind::record ? count : held().bits / 8;
  }
  // Of the numbers that it is made of.
  u8 unit_bytes() const;
  // Equal for types that a template need not tell apart.
  std::string key() const;

  Declared wrapped(Kind outer, u64 elements = 0) const;
};

struct Member {
  std::string_view name;
  Declared type;
  u64 offset;
};

constexpr Type size_type{64, false};

// Those of one word, such as uint32_t. C's own are read by the parser.
std::optional<Declared> type_named(std::string_view name, Language language);
Declared string_of(Type character, bool is_copied = false);

struct TypedValue {
  Expression expression;
  Declared declared;
  size_t depth = 1;  // of its tree

  bool is_constant() const { return expression.kind == Expression::Kind::number; }
};

TypedValue number(u64 value, Type type = {});
// Operations on constants give a constant.
TypedValue make(Expression::Kind kind, Declared declared, std::vector<TypedValue> parts = {}, u64 value = 0);

TypedValue convert(TypedValue value, const Declared& to);
TypedValue promote(TypedValue value);
// 0 or 1, as an int.
TypedValue truth_of(TypedValue value);

// From 1 for the loosest, or 0 for what is no such operator.
size_t precedence_of(std::string_view symbol);
// `symbol` is no assignment.
TypedValue binary(std::string_view symbol, TypedValue a, TypedValue b, Language language = Language::cpp);
TypedValue choose(TypedValue condition, TypedValue if_true, TypedValue if_false, Language language = Language::cpp);
TypedValue rotate(TypedValue value, TypedValue amount, bool left);
// To a variable or to what a pointer points at.
TypedValue assign(const TypedValue& place, TypedValue value);
TypedValue dereference(TypedValue pointer);
TypedValue pointer_to(const TypedValue& place);
// The elements from an address to the end of its object, or those of an array.
TypedValue size_from(TypedValue pointer);
// A new object with so many elements.
TypedValue allocate(const Declared& type, TypedValue count);
TypedValue resize(TypedValue sequence, TypedValue count);

}  // namespace quern::lang
