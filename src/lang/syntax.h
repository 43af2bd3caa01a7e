// A user's hash function, parsed and typed. All of C's conversions are spelled out, and most of its operators are
// written in terms of a few, so that the two things that run it stay small.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/types.h"

namespace quern::lang {

// Far above real use.
constexpr size_t largest_source = 1 << 20, deepest_nesting = 500, max_table_entries = 1 << 16;
// For one text: to evaluate a function takes a step for each operation.
constexpr size_t max_steps(size_t length) { return 1000000 + 2000 * length; }

// Pointers are offsets into the text, plus this, so that none is null.
constexpr u64 text_address = u64(1) << 32;

struct Place {
  u32 line = 1, column = 1;
};

struct Type {
  u8 bits = 32;
  bool is_signed = true;

  u64 mask() const { return ~u64(0) >> (64 - bits); }
  bool operator==(const Type&) const = default;
};

// Values have no bits beyond their type's.
struct Expression {
  enum class Kind {
    number,    // `value`
    variable,  // number `value` of its function
    assign,    // (new value) to that variable
    first,     // (a, b) gives a, as x++ does
    last,      // (a, b) gives b
    choose,    // (condition, if not zero, if zero)
    convert,   // (from any type)
    call,      // (arguments...) of function `value`
    length,    // of the text
    byte,      // (address): zero outside the text
    entry,     // (index) of table `value`: zero outside it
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
  std::vector<Type> variables{};  // its parameters come first
  Statement body{};
  Place place{};
  std::string name{};
};

struct Table {
  Type type;
  std::vector<u64> entries{};
  size_t first_word = 0;  // in Source::table_words
};

struct Source {
  std::string name;  // for messages
  std::vector<Function> functions{};
  std::vector<Table> tables{};
  Words table_words{};  // an entry of 64 bits takes two, the low one first
  Function main{};      // of one variable, the seed
  bool is_seeded = false;

  [[noreturn]] void fail(Place place, std::string_view reason) const {
    throw Error("{}:{}:{}: {}", name, place.line, place.column, reason);
  }

  [[noreturn]] void fail_as_too_long(Place place, size_t length) const {
    fail(place,
         fmt::format(
             "this runs too long: over {} steps for a text of {} bytes; a loop's bound must follow from the length",
             max_steps(length), length));
  }
};

}  // namespace quern::lang
