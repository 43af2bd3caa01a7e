#include "search/enumeration_order.h"

#include <algorithm>
#include <functional>
#include <map>

namespace quern::search {
namespace {

constexpr size_t block_bytes = 64;
constexpr u64 enough_columns = 1 << 9, few_columns = 32, few_rows = 4096;

// Moves the wanted positions to the walk, until `size` is `enough`. It never gets over `maximum`.
void deal(std::vector<keyspace::Position>& positions, EnumerationOrder& order, u64& size, u64 enough, u64 maximum,
          const std::function<bool(const keyspace::Position&)>& is_wanted) {
  std::vector<keyspace::Position> left;
  for (keyspace::Position& position : positions) {
    const bool dealt = size < enough && size * position.radix() <= maximum && is_wanted(position);
    if (dealt) size *= position.radix();
    (dealt ? order.positions : left).push_back(std::move(position));
  }
  positions = std::move(left);
}

constexpr size_t straddling = ~size_t(0);

size_t word_that_holds(const keyspace::Position& position, const hash::Expression& expression) {
  const size_t scale = expression.widens_candidate() ? 2 : 1, word = scale * position.offset / 4;
  return word == (scale * position.end() - 1) / 4 ? word : straddling;
}

// Roughly the steps between a message word's first use and its last. A later word is better where it is not known.
int steps_left_by(size_t word, std::string_view hash) {
  const int k = int(word % 16), earlier_blocks = int(word / 16);
  const int reversed = (k & 1) << 3 | (k & 2) << 1 | (k & 4) >> 1 | k >> 3;
  const int last_use = hash == "md5" ? 7 * k % 16 : hash == "md4" || hash == "ntlm" ? reversed : 0;
  return last_use - k - 64 * earlier_blocks;
}

}  // namespace

// Rows take the last bytes of an earlier block if that has enough, so that the last block's schedule belongs to the
// columns alone.
EnumerationOrder last_bytes_first(const keyspace::Mask& mask) {
  std::vector<keyspace::Position> left = mask.positions;
  std::ranges::stable_sort(left, std::greater(), &keyspace::Position::end);
  const auto any = [](const keyspace::Position&) { return true; };
  EnumerationOrder order;
  u64 columns = 1, rows = 1;
  deal(left, order, columns, enough_columns, max_columns, any);
  order.columns = order.positions.size();
  size_t first_column_byte = mask.base.size();
  for (const keyspace::Position& position : order.positions)
    first_column_byte = std::min(first_column_byte, position.offset);
  deal(left, order, rows, 1 << 28, u64(1) << 31, [&](const keyspace::Position& position) {
    return position.end() <= first_column_byte / block_bytes * block_bytes;
  });
  if (rows < 1 << 18) deal(left, order, rows, 1 << 28, u64(1) << 31, any);
  order.rows = order.positions.size() - order.columns;
  order.positions.insert(order.positions.end(), left.begin(), left.end());
  return order;
}

EnumerationOrder one_word_first(const keyspace::Mask& mask, const hash::Expression& expression) {
  const auto word_of = [&](const keyspace::Position& position) { return word_that_holds(position, expression); };
  std::map<size_t, Big> ways;
  for (const keyspace::Position& position : mask.positions)
    ways.try_emplace(word_of(position), 1).first->second *= position.radix();
  std::vector<size_t> words;
  for (const auto& [word, count] : ways) words.push_back(word);
  std::ranges::stable_sort(words, {}, [&](size_t word) {
    return std::tuple(word == straddling, ways[word] < few_columns,
                      steps_left_by(word == straddling ? 0 : word, expression.outer().name));
  });

  std::vector<keyspace::Position> left = mask.positions;
  std::ranges::stable_sort(left, std::greater(), &keyspace::Position::radix);
  EnumerationOrder order;
  u64 columns = 1;
  for (const size_t word : words)
    if (columns < few_columns && !mask.rules)
      deal(left, order, columns, enough_columns, at_most(mask.count / few_rows, max_columns),
           [&](const keyspace::Position& position) { return word_of(position) == word; });
  order.columns = order.positions.size();
  order.rows = left.size();
  order.positions.insert(order.positions.end(), left.begin(), left.end());
  return order;
}

EnumerationOrder with_late_rows(EnumerationOrder order, const hash::Expression& expression) {
  if (order.columns == 0) return order;
  constexpr u64 enough_cells = 1 << 30;
  const auto turn_of = [&](const keyspace::Position& position) {
    const size_t word = word_that_holds(position, expression);
    return word == straddling ? word : word == word_that_holds(order.positions[0], expression) ? 0 : 1 + word;
  };
  const std::span rows = std::span(order.positions).subspan(order.columns);
  Big cells = 1;
  std::map<size_t, Big> ways;
  for (const keyspace::Position& position : order.positions) cells *= position.radix();
  for (const keyspace::Position& position : rows)
    ways.try_emplace(turn_of(position), 1).first->second *= position.radix();
  size_t first_kept = 0;
  for (const auto& [turn, count] : ways) {
    if (turn == straddling || (cells /= count) < enough_cells) break;
    first_kept = turn + 1;
  }
  const auto is_kept = [&](const keyspace::Position& position) { return turn_of(position) >= first_kept; };
  order.rows = size_t(std::stable_partition(rows.begin(), rows.end(), is_kept) - rows.begin());
  return order;
}

EnumerationOrder in_text_order(const keyspace::Mask& mask) {
  EnumerationOrder order{{mask.positions.rbegin(), mask.positions.rend()}};
  const u64 maximum = mask.rules ? 0 : at_most(mask.count / few_rows, max_columns);
  for (u64 columns = 1; order.columns < order.positions.size() && columns < enough_columns; ++order.columns)
    if ((columns *= order.positions[order.columns].radix()) > maximum) break;
  order.rows = order.positions.size() - order.columns;
  return order;
}

}  // namespace quern::search
