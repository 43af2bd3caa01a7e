// The order in which a search goes through a mask: its positions are the digits of one number. The order depends on
// the job alone, never on a device, and checkpoints rely on it. A new order needs a new version beside the old.
#pragma once

#include "hash/expression.h"
#include "keyspace/mask.h"

namespace quern::search {

constexpr int order_version = 1, text_order_version = 2, late_rows_order_version = 4;  // 3 is for stored hashes
constexpr u32 max_columns = 1 << 14;

// A mask's rules change fastest, and then these positions, from the first to the last.
struct EnumerationOrder {
  std::vector<keyspace::Position> positions;
  size_t columns = 0, rows = 0;  // how many of the first, and of the next, would best be a grid's columns and rows
};

// For a goal that needs all of a digest: rounds before the columns' bytes are shared.
EnumerationOrder last_bytes_first(const keyspace::Mask& mask);

// For a known digest: the columns take one word of the message, so that the steps after its last use can be undone.
EnumerationOrder one_word_first(const keyspace::Mask& mask, const hash::Expression& expression);

// Takes positions from the rows of that order and makes them the slowest, while the others still fill a launch: first
// the rest of the columns' word, and then whole words from the start. More steps then depend on the column alone.
EnumerationOrder with_late_rows(EnumerationOrder order, const hash::Expression& expression);

// For meeting in the middle: the last position fastest and the first slowest, so that any cut leaves each start's
// candidates in a row.
EnumerationOrder in_text_order(const keyspace::Mask& mask);

}  // namespace quern::search
