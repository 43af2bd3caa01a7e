#include "search/walk_order.h"

#include <algorithm>
#include <functional>
#include <map>

namespace quern {
namespace {

constexpr size_t block_bytes = 64;
constexpr u64 enough_columns = 1 << 9, few_columns = 32, few_rows = 4096;

// Moves the wanted positions to the walk, until `size` is `enough`. It never gets over `most`.
void deal(std::vector<Position>& positions, Walk& walk, u64& size, u64 enough, u64 most,
          const std::function<bool(const Position&)>& is_wanted) {
  std::vector<Position> left;
  for (Position& position : positions) {
    const bool dealt = size < enough && size * position.radix() <= most && is_wanted(position);
    if (dealt) size *= position.radix();
    (dealt ? walk.positions : left).push_back(std::move(position));
  }
  positions = std::move(left);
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
Walk last_bytes_first(const Box& box) {
  std::vector<Position> left = box.positions;
  std::ranges::stable_sort(left, std::greater(), &Position::end);
  const auto any = [](const Position&) { return true; };
  Walk walk;
  u64 columns = 1, rows = 1;
  deal(left, walk, columns, enough_columns, most_columns, any);
  walk.columns = walk.positions.size();
  size_t first_column_byte = box.base.size();
  for (const Position& position : walk.positions) first_column_byte = std::min(first_column_byte, position.offset);
  deal(left, walk, rows, 1 << 28, u64(1) << 31,
       [&](const Position& position) { return position.end() <= first_column_byte / block_bytes * block_bytes; });
  if (rows < 1 << 18) deal(left, walk, rows, 1 << 28, u64(1) << 31, any);
  walk.rows = walk.positions.size() - walk.columns;
  walk.positions.insert(walk.positions.end(), left.begin(), left.end());
  return walk;
}

Walk one_word_first(const Box& box, const Expression& expression) {
  constexpr size_t straddling = ~size_t(0);
  const size_t scale = expression.widens_candidate() ? 2 : 1;
  const auto word_of = [&](const Position& position) {
    const size_t word = scale * position.offset / 4;
    return word == (scale * position.end() - 1) / 4 ? word : straddling;
  };
  std::map<size_t, Big> ways;
  for (const Position& position : box.positions)
    ways.try_emplace(word_of(position), 1).first->second *= position.radix();
  std::vector<size_t> words;
  for (const auto& [word, count] : ways) words.push_back(word);
  std::ranges::stable_sort(words, {}, [&](size_t word) {
    return std::tuple(word == straddling, ways[word] < few_columns,
                      steps_left_by(word == straddling ? 0 : word, expression.outer().name));
  });

  std::vector<Position> left = box.positions;
  std::ranges::stable_sort(left, std::greater(), &Position::radix);
  Walk walk;
  u64 columns = 1;
  for (const size_t word : words)
    if (columns < few_columns && !box.rules)
      deal(left, walk, columns, enough_columns, at_most(box.count / few_rows, most_columns),
           [&](const Position& position) { return word_of(position) == word; });
  walk.columns = walk.positions.size();
  walk.rows = left.size();
  walk.positions.insert(walk.positions.end(), left.begin(), left.end());
  return walk;
}

Walk in_text_order(const Box& box) {
  Walk walk{{box.positions.rbegin(), box.positions.rend()}};
  const u64 most = box.rules ? 0 : at_most(box.count / few_rows, most_columns);
  for (u64 columns = 1; walk.columns < walk.positions.size() && columns < enough_columns; ++walk.columns)
    if ((columns *= walk.positions[walk.columns].radix()) > most) break;
  walk.rows = walk.positions.size() - walk.columns;
  return walk;
}

}  // namespace quern
