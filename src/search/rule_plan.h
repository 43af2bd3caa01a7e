// A block's words all have one length, so most rules move their bytes alike. One thread works that out as a *plan*: it
// runs the rule on the bytes' numbers. Then each thread needs a few instructions for every four bytes of its candidate.
//
// What a function does to a byte's value can be done before the bytes are moved, so a plan is first some *changes* of
// the word's bytes, and then for each word of the candidate, which bytes to gather and which constants to add.
#pragma once

#include "keyspace/rule_machine.h"

namespace quern::search {
using namespace keyspace;  // GPUs get the text below, where no name can be qualified
}

namespace quern::search {

enum {
  most_planned_bytes = 15,  // of a word, and of a rule's constants
  most_changes = 5,
  no_plan = longest_word + 1,  // in the place of the length

  plan_length = 0,
  plan_change_count,
  plan_changes,                                    // for each, the function and the bytes that it is for
  plan_gathers = plan_changes + 2 * most_changes,  // for each word of the candidate, the selectors and the constants

  each_byte = 0x01010101
};

// Its last byte is zero. The bytes before it have the numbers 1 to 15 in a word, and 17 to 31 among the constants.
struct Sixteen {
  u32 a, b, c, d;
};

#ifndef PERMUTE
// Each of the selector's four low digits, in hex, names one of the eight bytes.
FUNCTION u32 PERMUTE(u32 low, u32 high, u32 selector) {
  const u64 both = (u64)high << 32 | low;
  return (u8)(both >> (selector << 3 & 56)) | (u32)(u8)(both >> (selector >> 1 & 56)) << 8 |
         (u32)(u8)(both >> (selector >> 5 & 56)) << 16 | (u32)(both >> (selector >> 9 & 56)) << 24;
}
#endif

FUNCTION u32 gather(struct Sixteen from, u32 selectors) {
  return PERMUTE(PERMUTE(from.a, from.b, selectors), PERMUTE(from.c, from.d, selectors), selectors >> 16);
}

FUNCTION u32 bytes_as_digits(u32 bytes) { return PERMUTE(bytes | bytes >> 4, 0, 0x4420); }

// For four numbers below 16, of which 0 gives a zero.
FUNCTION u32 selectors_of(u32 numbers) {
  const u32 places = numbers + 15 * each_byte;
  return bytes_as_digits(places & 7 * each_byte) | (bytes_as_digits(places >> 1 & 4 * each_byte) + 0x3210) << 16;
}

// In a set of bytes. Shifted, the set has the top bit of each of its bytes in one word.
FUNCTION u32 bit_of(u32 number) { return 1u << ((number - 1) % 4 * 8 + (number - 1) / 4); }

// For the functions l u t T s, which all XOR the bytes that lie in some range.
FUNCTION u32 flip_bytes(u32 bytes, u32 function, u32 set) {
  const u32 name = function & 255, n = function >> 8 & 255, key = name == 's' ? n : name == 'l' ? 0x40 : 0x60;
  const u32 tested = (bytes | ((name | 32) == 't' ? 32 * each_byte : 0)) ^ key * each_byte;
  const u32 low = tested & 127 * each_byte, first = name == 's' ? 0 : 1, end = name == 's' ? 1 : 27;
  const u32 inside = (low + (128 - first) * each_byte) & ~(low + (128 - end) * each_byte) & ~tested;
  return bytes ^ (inside >> 7 & set & each_byte) * (name == 's' ? n ^ function >> 16 : 32);
}

// For L R + -, on one byte at most.
FUNCTION u32 step_byte(u32 bytes, u32 name, u32 set) {
  const u32 one = set & each_byte, mask = 255 * one, byte = bytes & mask;
  return bytes ^ byte ^ ((name == 'R' ? byte >> 1 : byte + (name == 'L' ? byte : name == '+' ? one : 0 - one)) & mask);
}

FUNCTION struct Sixteen change_bytes(struct Sixteen from, u32 function, u32 set) {
  const u32 name = function & 255;
  if (name < 'T') {
    const struct Sixteen stepped = {step_byte(from.a, name, set), step_byte(from.b, name, set >> 1),
                                    step_byte(from.c, name, set >> 2), step_byte(from.d, name, set >> 3)};
    return stepped;
  }
  const struct Sixteen flipped = {flip_bytes(from.a, function, set), flip_bytes(from.b, function, set >> 1),
                                  flip_bytes(from.c, function, set >> 2), flip_bytes(from.d, function, set >> 3)};
  return flipped;
}

// The set of the bytes that a function is for, or all ones if it is for only one of a byte's copies.
FUNCTION u32 bytes_changed_by(u32 function, SCRATCH const u8* numbers, u32 length) {
  const u32 name = function & 255;
  u32 changed = 0, kept = 0;
  for (u32 i = 0; i < length; ++i) {
    const u32 bit = bit_of(numbers[i]);
    if (name >= 'l' || i == (function >> 8 & 255))
      changed |= bit;
    else
      kept |= bit;
  }
  return (changed & kept) != 0 ? ~0u : changed;
}

// `room` has `capacity` words, which must hold the word after each of the rule's functions.
FUNCTION void make_plan(IN_SHARED u32* plan, GLOBAL const u32* rule, u32 length, SCRATCH u32* room, u32 capacity) {
  plan[plan_length] = no_plan;
  if (length > most_planned_bytes) return;
  SCRATCH u8* numbers = (SCRATCH u8*)room;
  for (u32 k = 0; k < 4; ++k) room[k] = 0x04030201 + 4 * k * each_byte;
  struct Sixteen constants = {0, 0, 0, 0};
  u32 constant_count = 0, changes = 0;
  for (; *rule != 0; ++rule) {
    u32 function = *rule;
    const u32 name = function & 255;
    if (looks_at_neighbours(name)) return;
    if (looks_at_bytes(name)) {
      const u32 set = bytes_changed_by(function, numbers, length);
      if (set == ~0u || changes == most_changes) return;
      constants = change_bytes(constants, function, set >> 4);
      plan[plan_changes + 2 * changes] = function;
      plan[plan_changes + 2 * changes + 1] = set;
      changes += (set & 15 * each_byte) != 0 ? 1 : 0;
      continue;
    }
    if (name == '$' || name == 'i' || name == 'o') {
      if (constant_count == most_planned_bytes) return;
      const u32 at = name == '$' ? 8 : 16, placed = function >> at << constant_count % 4 * 8;
      constants.a |= constant_count / 4 == 0 ? placed : 0;
      constants.b |= constant_count / 4 == 1 ? placed : 0;
      constants.c |= constant_count / 4 == 2 ? placed : 0;
      constants.d |= constant_count / 4 == 3 ? placed : 0;
      function = (function & ((1u << at) - 1)) | (17 + constant_count++) << at;
    }
    length = move_bytes(function, numbers, length);
  }
  plan[plan_length] = length;
  plan[plan_change_count] = changes;
  for (u32 k = 0; k < capacity; ++k) {
    const u32 four = 4 * k >= length ? 0 : 4 * k + 4 <= length ? room[k] : room[k] & ((1u << length % 4 * 8) - 1);
    const u32 of_constants = (four >> 4 & each_byte) * 15;
    plan[plan_gathers + 2 * k] = selectors_of(four & (of_constants ^ 15 * each_byte));
    plan[plan_gathers + 2 * k + 1] = gather(constants, selectors_of(four & of_constants));
  }
}

FUNCTION struct Sixteen changed_by_plan(IN_SHARED const u32* plan, struct Sixteen word) {
  for (u32 i = 0; i < plan[plan_change_count]; ++i)
    word = change_bytes(word, plan[plan_changes + 2 * i], plan[plan_changes + 2 * i + 1]);
  return word;
}

FUNCTION u32 planned_word(IN_SHARED const u32* plan, struct Sixteen changed, u32 k) {
  return gather(changed, plan[plan_gathers + 2 * k]) + plan[plan_gathers + 2 * k + 1];
}

}  // namespace quern::search
