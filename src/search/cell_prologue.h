// What a launch's base candidate says, and the C code for candidates that a graph cannot make: those that go through
// rules, and those whose UTF-8 must become UTF-16.
#pragma once

#include "search/rule_plan.h"

namespace quern::search {

enum {
  // A number that a kernel divides by.
  divisor_value,
  divisor_factor,
  divisor_shift,
  divisor_size,

  // A part: its number of entries as a divisor, where they start in the table of parts, and the words they change.
  part_start = divisor_size,
  part_first_word,
  part_words,
  part_size,

  base_length = 0,
  base_longest,  // that the rules can make it
  base_first_column,
  base_columns,                                   // a divisor: the kernel's columns go through these for each salt
  base_first_salt = base_columns + divisor_size,  // where it starts in the table of salts
  base_salt_length,
  base_wide_salt_length,
  base_column_part,  // for rules, each entry is where one starts in the table of rules
  base_row_parts = base_column_part + part_size,
  base_text = base_row_parts + 3 * part_size
};

// The scratch table. Then come `capacity` words each for the candidate and the row's word, and twice that for UTF-16.
enum { scratch_length, scratch_wide_length, scratch_text };
FUNCTION u32 scratch_words(u32 capacity, bool widens) { return scratch_text + (widens ? 4 : 2) * capacity; }

FUNCTION void load_word(SCRATCH u32* scratch, u32 capacity, GLOBAL const u32* parts, GLOBAL const u32* base, u32 row) {
  SCRATCH u32* word = scratch + scratch_text + capacity;
  for (u32 k = 0; k < capacity; ++k) word[k] = 4 * k < base[base_length] ? base[base_text + k] : 0;
  for (GLOBAL const u32* part = base + base_row_parts; part != base + base_text && part[part_words] != 0;
       part += part_size) {
    const u32 entry = part[part_start] + row % part[divisor_value] * part[part_words];
    for (u32 k = 0; k < part[part_words]; ++k) word[part[part_first_word] + k] ^= parts[entry + k];
    row /= part[divisor_value];
  }
}

FUNCTION GLOBAL const u32* rule_at(GLOBAL const u32* parts, GLOBAL const u32* base, GLOBAL const u32* rules,
                                   u32 column) {
  if (column >= base[base_columns]) column %= base[base_columns];
  return rules + parts[base[base_column_part + part_start] + base[base_first_column] + column];
}

FUNCTION void make_candidate(SCRATCH u32* scratch, u32 capacity, GLOBAL const u32* parts, GLOBAL const u32* base,
                             GLOBAL const u32* rules, u32 column) {
  for (u32 k = 0; k < capacity; ++k) scratch[scratch_text + k] = scratch[scratch_text + capacity + k];
  scratch[scratch_length] =
      apply_rule(rule_at(parts, base, rules, column), (SCRATCH u8*)(scratch + scratch_text), base[base_length]);
}

FUNCTION void plan_column(SCRATCH u32* scratch, u32 capacity, GLOBAL const u32* parts, GLOBAL const u32* base,
                          GLOBAL const u32* rules, u32 column, IN_SHARED u32* plan) {
  make_plan(plan, rule_at(parts, base, rules, column), base[base_length], scratch + scratch_text, capacity);
}

// False if the rule has none.
FUNCTION bool follow_plan(SCRATCH u32* scratch, u32 capacity, IN_SHARED const u32* plan) {
  const u32 length = plan[plan_length];
  if (length == no_plan) return false;
  SCRATCH const u32* word = scratch + scratch_text + capacity;
  const struct Sixteen own = {word[0], word[1], word[2], word[3]}, changed = changed_by_plan(plan, own);
  for (u32 k = 0; k < 4; ++k) scratch[scratch_text + k] = planned_word(plan, changed, k);
  for (u32 k = 4; k < capacity && length <= 16; ++k) scratch[scratch_text + k] = 0;
  for (u32 k = 4; k < capacity && length > 16; ++k) scratch[scratch_text + k] = planned_word(plan, changed, k);
  scratch[scratch_length] = length;
  return true;
}

// The character that starts at `text`, with its number of bytes from bit 24 up. A stray byte is a character.
FUNCTION u32 decode_utf8(SCRATCH const u8* text, u32 left) {
  const u32 lead = text[0], length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || length > left) return lead | 1 << 24;
  u32 point = lead & 0x7fu >> length;
  for (u32 i = 1; i < length; ++i) {
    if (text[i] >> 6 != 2) return lead | 1 << 24;
    point = point << 6 | (text[i] & 0x3fu);
  }
  const bool is_shortest = length == 2 || point >= (length == 3 ? 0x800u : 0x10000u);
  return is_shortest && point <= 0x10ffff && point >> 11 != 0x1b ? point | length << 24 : lead | 1 << 24;
}

FUNCTION void widen_candidate(SCRATCH u32* scratch, u32 capacity) {
  const u32 start = scratch_text + 2 * capacity, length = scratch[scratch_length];
  SCRATCH u32* wide = scratch + start;
  u32 all_bytes = 0, units = 0;
  for (u32 k = 0, at = 0; k < capacity; ++k) {
    const u32 four = scratch[scratch_text + k];
    all_bytes |= four;
    wide[at++] = (four & 0xff) | (four << 8 & 0xff0000);
    wide[at++] = (four >> 16 & 0xff) | (four >> 8 & 0xff0000);
  }
  scratch[scratch_wide_length] = 2 * length;
  if ((all_bytes & 0x80808080) == 0) return;

  for (u32 k = 0; k < 2 * capacity; ++k) wide[k] = 0;
  for (u32 at = 0; at < length; ++units) {
    u32 point = decode_utf8((SCRATCH const u8*)(scratch + scratch_text) + at, length - at);
    at += point >> 24;
    point &= 0xffffff;
    if (point >= 0x10000) {
      wide[units / 2] |= (0xd7c0 + (point >> 10)) << units % 2 * 16;
      ++units;
      point = 0xdc00 | (point & 0x3ff);
    }
    wide[units / 2] |= point << units % 2 * 16;
  }
  scratch[scratch_wide_length] = 2 * units;
}

}  // namespace quern::search
