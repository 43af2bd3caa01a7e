// Applies hashcat's rules, on the host and on GPUs alike. Each function is a word: its name, and then two arguments.
// One that does not apply to a text, or would make it longer than `longest_word`, leaves it as it is.
#pragma once

#include "base/portable.h"

namespace quern::keyspace {

enum { longest_word = 256 };

FUNCTION bool is_in_alphabet(u32 c, u32 first) { return c - first < 26; }
FUNCTION u8 lower_case(u8 c) { return is_in_alphabet(c, 'A') ? (u8)(c ^ 32) : c; }
FUNCTION u8 upper_case(u8 c) { return is_in_alphabet(c, 'a') ? (u8)(c ^ 32) : c; }
FUNCTION u8 other_case(u8 c) { return is_in_alphabet(c | 32u, 'a') ? (u8)(c ^ 32) : c; }

FUNCTION void swap_bytes(SCRATCH u8* text, u32 i, u32 j) {
  const u8 first = text[i];
  text[i] = text[j];
  text[j] = first;
}

// The bytes from `at` on move up, and leave a copy behind.
FUNCTION void move_up(SCRATCH u8* text, u32 length, u32 at, u32 by) {
  for (u32 i = length; i > at; --i) text[i - 1 + by] = text[i - 1];
}

FUNCTION void move_down(SCRATCH u8* text, u32 end, u32 at, u32 by) {
  for (u32 i = at; i + by < end; ++i) text[i] = text[i + by];
}

FUNCTION bool is_in_class(u32 c, u32 name) {
  if (name == 'l' || name == 'u') return is_in_alphabet(c, name == 'l' ? 'a' : 'A');
  if (name == 's') return c - ' ' < 95 && c - '0' >= 10 && !is_in_alphabet(c | 32, 'a');
  return c - '0' < 10 || (name != 'd' && c - (name == 'h' ? 'a' : 'A') < 6);
}

FUNCTION u32 exchanged(u32 c, u32 one, u32 other) { return c == one ? other : c == other ? one : c; }

// The other character of its key, on a US keyboard.
FUNCTION u8 shifted(u8 c) {
  const u32 digit = c | 16u, bracket = c | 32u;
  if (digit == '1' || digit - '3' < 3 || digit == '<' || digit - '>' < 2) return (u8)(c ^ 16);
  if (bracket - 'a' < 29) return (u8)(c ^ 32);
  u32 key = exchanged(exchanged(exchanged(exchanged(c, '2', '@'), '6', '^'), '7', '&'), '8', '*');
  key = exchanged(exchanged(exchanged(exchanged(key, '9', '('), '0', ')'), '-', '_'), '=', '+');
  return (u8)exchanged(exchanged(exchanged(key, ';', ':'), '\'', '"'), '`', '~');
}

// The rarer functions hide behind the name ~, so that they cost the common ones nothing. The word holds a position, the
// sizes of the texts X and Y, and the true name. Words that do nothing follow, each with a byte of X and one of Y.
FUNCTION u32 size_of_x(u32 function) { return function >> 16 & 15; }  // 0 for a class
FUNCTION u32 size_of_y(u32 function) { return function >> 20 & 15; }

// The size of the X that is at `at`, or 0.
FUNCTION u32 match_x(GLOBAL const u32* code, SCRATCH const u8* text, u32 length, u32 at) {
  const u32 size = size_of_x(*code);
  if (size == 0) return is_in_class(text[at], code[1] >> 8 & 255) ? 1 : 0;
  for (u32 i = 0; i < size; ++i)
    if (at + i >= length || text[at + i] != (code[1 + i] >> 8 & 255)) return 0;
  return size;
}

// Y takes the place of `size` bytes. Returns the new length.
FUNCTION u32 put_y(GLOBAL const u32* code, SCRATCH u8* text, u32 length, u32 at, u32 size) {
  const u32 y = size_of_y(*code);
  if (y > size) move_up(text, length, at + size, y - size);
  if (y < size) move_down(text, length, at + y, size - y);
  for (u32 i = 0; i < y; ++i) text[at + i] = (u8)(code[1 + i] >> 16);
  return length + y - size;
}

FUNCTION u32 apply_rare_function(GLOBAL const u32* code, SCRATCH u8* text, u32 length, u32 room) {
  const u32 name = *code >> 24, n = *code >> 8 & 255, y = size_of_y(*code);
  if (name == 'B' && n < length) text[n] = (u8)(text[n] + (code[1] >> 16));
  if (name == 'S')
    for (u32 i = 0; i < length; ++i) text[i] = shifted(text[i]);
  if ((name == 'h' || name == 'H') && length <= room) {
    for (u32 i = 2 * length; i > 0; --i) {
      const u32 digit = (u32)text[(i - 1) / 2] >> i % 2 * 4 & 15;
      text[i - 1] = (u8)(digit + (digit < 10 ? '0' : name == 'h' ? 'a' - 10 : 'A' - 10));
    }
    return 2 * length;
  }
  if (name == 'v' && n != 0 && length / n * y <= room)
    for (u32 at = n; at <= length; at += n + y) length = put_y(code, text, length, at, 0);
  if (name != 's' && name != 'e' && name != '3') return length;

  u32 seen = 0, taken = 0;
  for (u32 i = 0, after = 0; i < length; ++i) {
    const u32 size = match_x(code, text, length, i);
    if (name == 'e') text[i] = i == after ? upper_case(text[i]) : lower_case(text[i]);
    if (size == 0) continue;
    after = i + size;
    taken += size;
    if (seen++ == n && name == '3' && after < length) text[after] = other_case(text[after]);
  }
  if (name != 's' || seen * y > room + taken) return length;
  for (u32 i = 0; i < length;) {
    const u32 size = match_x(code, text, length, i);
    if (size != 0) length = put_y(code, text, length, i, size);
    i += size != 0 ? y : 1;
  }
  return length;
}

// By how much a function lengthens a text, if it applies.
FUNCTION u32 growth_of(u32 function, u32 length) {
  const u32 name = function & 255, n = function >> 8 & 255;
  if (name == '~') {
    const u32 rare = function >> 24, x = size_of_x(function) != 0 ? size_of_x(function) : 1, y = size_of_y(function);
    if (rare == 'h' || rare == 'H') return length;
    return rare == 'v' && n != 0 ? length / n * y : rare == 's' && y > x ? length / x * (y - x) : 0;
  }
  if (name == '$' || name == 'i') return 1;
  if (name == 'f' || name == 'q') return length;
  if (name == 'p') return n * length;
  return name == 'z' || name == 'Z' || name == 'y' || name == 'Y' ? n : 0;
}

// What these do to a byte depends on the others, and what the next do only on the byte itself.
FUNCTION bool looks_at_neighbours(u32 name) { return name == '@' || name == 'e' || name == '3' || name == '~'; }
FUNCTION bool looks_at_bytes(u32 name) {
  return name == 'l' || name - 's' < 3 || name == 'T' || name == 'L' || name == 'R' || name == '+' || name == '-';
}

// For all the other functions. Returns the new length.
FUNCTION u32 move_bytes(u32 function, SCRATCH u8* text, u32 length) {
  const u32 n = function >> 8 & 255, m = function >> 16, room = length < longest_word ? longest_word - length : 0;
  switch (function & 255) {
    case '$':
      if (room == 0) break;
      text[length] = (u8)n;
      return length + 1;
    case 'i':
      if (room == 0 || n > length) break;
      move_up(text, length, n, 1);
      text[n] = (u8)m;
      return length + 1;
    case 'p':
      if (n * length > room) break;
      for (u32 i = 0; i < n * length; ++i) text[length + i] = text[i];
      return length + n * length;
    case 'f':
      if (length > room) break;
      for (u32 i = 0; i < length; ++i) text[length + i] = text[length - 1 - i];
      return 2 * length;
    case 'q':
      if (length > room) break;
      for (u32 i = length; i > 0; --i) text[2 * i - 1] = text[2 * i - 2] = text[i - 1];
      return 2 * length;
    case 'z':
      if (length == 0 || n > room) break;
      move_up(text, length, 0, n);
      for (u32 i = 1; i < n; ++i) text[i] = text[0];
      return length + n;
    case 'Z':
      if (length == 0 || n > room) break;
      for (u32 i = 0; i < n; ++i) text[length + i] = text[length - 1];
      return length + n;
    case 'y':
    case 'Y':
      if (n > length || n > room) break;
      move_up(text, length, (function & 255) == 'y' ? 0 : length - n, n);
      return length + n;

    case ']': return length != 0 ? length - 1 : 0;
    case '\'': return n < length ? n : length;
    case 'O':
      if (n >= length || n + m > length) break;
      move_down(text, length, n, m);
      return length - m;
    case 'x':
      if (n >= length || n + m > length) break;
      move_down(text, n + m, 0, n);
      return m;

    case 'r':
      for (u32 i = 0; i < length / 2; ++i) swap_bytes(text, i, length - 1 - i);
      break;
    case '{':
      for (u32 i = 1; i < length; ++i) swap_bytes(text, i - 1, i);
      break;
    case '}':
      for (u32 i = length; i > 1; --i) swap_bytes(text, i - 2, i - 1);
      break;
    case 'K':
      if (length > 1) swap_bytes(text, length - 2, length - 1);
      break;
    case '*':
      if (n < length && m < length) swap_bytes(text, n, m);
      break;

    case 'o':
      if (n < length) text[n] = (u8)m;
      break;
    case '.':
      if (n + 1 < length) text[n] = text[n + 1];
      break;
    default:
      if (n != 0 && n < length) text[n] = text[n - 1];
  }
  return length;
}

// Returns the new length.
FUNCTION u32 apply_function(GLOBAL const u32* code, SCRATCH u8* text, u32 length) {
  const u32 function = *code, n = function >> 8 & 255, m = function >> 16;
  switch (function & 255) {
    case '~': return apply_rare_function(code, text, length, length < longest_word ? longest_word - length : 0);
    case '@': {
      u32 kept = 0;
      for (u32 i = 0; i < length; ++i)
        if (text[i] != n) text[kept++] = text[i];
      return kept;
    }

    case 'l':
      for (u32 i = 0; i < length; ++i) text[i] = lower_case(text[i]);
      break;
    case 'u':
      for (u32 i = 0; i < length; ++i) text[i] = upper_case(text[i]);
      break;
    case 't':
      for (u32 i = 0; i < length; ++i) text[i] = other_case(text[i]);
      break;
    case 'e':
      for (u32 i = 0, before = n; i < length; ++i) {
        const u8 c = text[i];
        text[i] = before == n ? upper_case(c) : lower_case(c);
        before = c;
      }
      break;
    case '3':
      for (u32 i = 0, seen = 0; i + 1 < length && seen <= n; ++i)
        if (text[i] == m && seen++ == n) text[i + 1] = other_case(text[i + 1]);
      break;
    case 's':
      for (u32 i = 0; i < length; ++i)
        if (text[i] == n) text[i] = (u8)m;
      break;

    case 'T':
      if (n < length) text[n] = other_case(text[n]);
      break;
    case 'L':
    case 'R':
      if (n < length) text[n] = (u8)((function & 255) == 'L' ? text[n] << 1 : text[n] >> 1);
      break;
    case '+':
    case '-':
      if (n < length) text[n] = (u8)(text[n] + ((function & 255) == '+' ? 1 : -1));
      break;
    default: return move_bytes(function, text, length);
  }
  return length;
}

// A rule is its functions and then a zero. If the bytes beyond the text are zero, they stay so.
FUNCTION u32 apply_rule(GLOBAL const u32* rule, SCRATCH u8* text, u32 length) {
  for (; *rule != 0; ++rule) {
    const u32 before = length;
    length = apply_function(rule, text, length);
    for (u32 i = length; i < before; ++i) text[i] = 0;
  }
  return length;
}

}  // namespace quern::keyspace
