// A user's hash function, parsed and typed. All of its language's conversions are spelled out, and most operators are
// written in terms of a few, so that the two things that run it stay small.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/types.h"

namespace quern::lang {

// Far above real use.
constexpr size_t largest_source = 1 << 20, deepest_nesting = 500, deepest_run = 2500, max_memory = 1 << 22;
// For one text: to evaluate a function takes a step for each operation.
constexpr size_t max_steps(size_t length) { return 1000000 + 2000 * length; }

// An address is the number of an object, and below that an offset of 32 bits. Object 0 is empty, so that null is none.
// The variables are an object too, with 8 bytes each.
constexpr size_t text_object = 1, variables_object = 2, first_free_object = 3;
constexpr u64 address_of(size_t object, u64 offset = 0) { return (u64(object) << 32) + offset; }

struct Place {
  u32 line = 1, column = 1;
};

struct Type {
  u8 bits = 32;
  bool is_signed = true;

  u64 mask() const { return ~u64(0) >> (64 - bits); }
  bool operator==(const Type&) const = default;
};
constexpr Type address_type{64, false};

// Values have no bits beyond their type's.
struct Expression {
  enum class Kind {
    number,    // `value`
    variable,  // number `value`
    assign,    // (new value) to that variable
    first,     // (a, b) gives a, as x++ does
    last,      // (a, b) gives b
    choose,    // (condition, if not zero, if zero)
    convert,   // (from any type)
    call,      // (arguments...) of function `value`
    load,      // (address): little-endian, and bytes outside its object are zero
    store,     // (address, new value): likewise, they are dropped
    allocate,  // (bytes): the address of a new object of zeros, whose elements have `value` bytes
    resize,    // (address, bytes): gives its object that size
    extent,    // (address): the bytes from there to the end of its object
    add,       // these have two parts of one type
    subtract,
    multiply,
    divide,     // by zero gives zero
    remainder,  // by zero gives the dividend
    bit_and,
    bit_or,
    bit_xor,
    shift_left,  // by an amount modulo the width, as on x86
    shift_right,
    rotate_left,
    equal,  // these give an int
    less,
  };

  Kind kind = Kind::number;
  Type type{};
  u64 value = 0;
  std::vector<Expression> parts{};
};

struct Statement {
  enum class Kind {
    block,
    evaluate,   // `value`
    branch,     // on `value`: (then, else)
    loop,       // while `value`: (body, step)
    loop_once,  // likewise, but the first pass is not tested
    select,     // on `value`: (statements and labels...)
    label,      // `value` is a number; with none, it is the default
    leave,      // break
    skip,       // continue
    give,       // return `value`
  };

  Kind kind = Kind::block;
  std::optional<Expression> value{};
  std::vector<Statement> parts{};
  Place place{};
};

struct Function {
  Type result;
  Words variables{};  // its parameters come first; a call puts them all back as they were
  Statement body{};
  Place place{};
  std::string name{};
};

struct Object {
  Bytes bytes{};
  u8 element_bytes = 1;

  u64 element(size_t index) const {
    u64 value = 0;
    for (size_t k = element_bytes; k-- > 0;) value = value << 8 | u8(bytes[index * element_bytes + k]);
    return value;
  }
  bool operator==(const Object&) const = default;
};

struct Memory {
  std::vector<u64> variables{};
  std::vector<Object> objects = std::vector<Object>(first_free_object);
};

// An object that a kernel can look up.
struct Table {
  Object contents;
  size_t first_word;  // in Source::table_words
};

struct Source {
  std::string name;  // for messages
  std::vector<Function> functions{};
  std::vector<Type> variables{};
  Memory memory{};  // as the initialisers leave it
  std::vector<Table> tables{};
  Words table_words{};  // an entry of 64 bits takes two, the low one first
  Function main{};      // its first variable is the seed
  bool is_seeded = false, reads_utf16 = false;

  std::string at(Place place, std::string_view reason) const {
    return fmt::format("{}:{}:{}: {}", name, place.line, place.column, reason);
  }
  [[noreturn]] void fail(Place place, std::string_view reason) const { throw Error("{}", at(place, reason)); }

  [[noreturn]] void fail_as_too_long(Place place, size_t length) const {
    fail(place, fmt::format(
                    "this runs too long: over {} steps, {} bytes of memory or {} levels deep for a text of {} bytes; a "
                    "loop's bound must follow from the length",
                    max_steps(length), max_memory, deepest_run, length));
  }
};

}  // namespace quern::lang
