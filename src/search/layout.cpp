#include "search/layout.h"

#include <fmt/format.h>

#include <algorithm>

namespace quern {
namespace {

size_t words_touched(const Position& position) { return divide_up<size_t>(position.end(), 4) - position.offset / 4; }

// The table holds, for each position and each word that it touches, what every choice XORs into that word.
class GridLayout final : public Layout {
 public:
  GridLayout(const Hash& hash, const Grid& grid) : hash_(hash), grid_(grid) {
    for (const Axis* axis : {&grid.rows(), &grid.columns()}) {
      for (const Position& position : axis->positions) {
        const size_t start = table_->size(), radix = position.radix();
        table_->resize(start + radix * words_touched(position));
        for (size_t digit = 0; digit < radix; ++digit) {
          const Words words = hash.to_words(Bytes(position.offset % 4, '\0').append(position.choice(digit)));
          for (size_t k = 0; k < words.size(); ++k) (*table_)[start + k * radix + digit] = words[k];
        }
      }
    }
  }

  std::string name() const override { return fmt::format("{} of {} bytes", hash_.name, grid_.length()); }

  std::string kernel_key() const override {
    std::string key = fmt::format("{} {}", hash_.name, blocks_of(grid_.length()));
    for (const Axis* axis : {&grid_.rows(), &grid_.columns()}) {
      key += " /";
      for (const Position& one : axis->positions)
        key += fmt::format(" {}+{}:{}", one.offset / 4, words_touched(one), one.radix());
    }
    return key;
  }

  std::vector<Word> digest(Graph& graph, size_t first_input) const override {
    std::vector<Word> message(blocks_of(grid_.length()) * block_words);
    for (size_t k = 0; k < message.size(); ++k) message[k] = input(graph, first_input + k);
    size_t start = 0;
    const auto add_axis = [&](const Axis& axis, Word index) {
      for (const Position& position : axis.positions) {
        const u32 radix = position.radix();
        const Word above = divide(index, radix), digit = index - above * radix;
        for (size_t k = 0; k < words_touched(position); ++k, start += radix) {
          Word& word = message[position.offset / 4 + k];
          word = word ^ load(digit + start);
        }
        index = above;
      }
    };
    add_axis(grid_.rows(), row_index(graph));
    add_axis(grid_.columns(), column_index(graph));
    return hash_.digest(message);
  }

  u64 cell_cost(const Staged& staged) const override {
    return 1 + count_nodes(staged[Stage::cell].code) + count_nodes(staged[Stage::row].code) / grid_.columns().size;
  }

  u64 most_cells() const override { return ~u64(0); }

  void fill(Launch& launch, const Patch& patch) const override {
    const Words message = hash_.padded(patch.sheet);
    launch.inputs.insert(launch.inputs.end(), message.begin(), message.end());
    launch.area = patch.area;
    launch.table = table_;
  }

 private:
  const Hash& hash_;
  const Grid& grid_;
  std::shared_ptr<Words> table_ = std::make_shared<Words>();
};

// The table holds a padded message for each row, and what each column XORs into it. Both are stored word by word,
// so that neighbouring threads load neighbouring words.
class BufferLayout final : public Layout {
 public:
  BufferLayout(const Hash& hash, const Grid& grid) : hash_(hash), grid_(grid), blocks_(blocks_of(grid.length())) {}

  std::string name() const override { return fmt::format("{} of any length", hash_.name); }
  std::string kernel_key() const override { return name(); }

  std::vector<Word> digest(Graph& graph, size_t first_input) const override {
    const auto argument = [&](size_t k) { return input(graph, first_input + k); };
    const Word rows = argument(1), columns = argument(2);
    const Word row = row_index(graph) + argument(3), column = column_index(graph) + argument(4);
    return repeat(argument(0), hash_.start(graph), [&](Word block, std::vector<Word> state) {
      const Word row_start = block * block_words * rows + row, column_start = block * block_words * columns + column;
      std::vector<Word> words(block_words);
      for (size_t k = 0; k < block_words; ++k) words[k] = load(row_start + rows * k) ^ load(column_start + columns * k);
      hash_.record(state, words);
      return state;
    });
  }

  u64 cell_cost(const Staged& staged) const override { return blocks_ * count_nodes(staged[Stage::cell].code); }

  u64 most_cells() const override {
    const u64 messages = (u64(1) << 19) / (blocks_ * block_words);
    return messages < grid_.columns().size ? messages : messages * grid_.columns().size;
  }

  void fill(Launch& launch, const Patch& patch) const override {
    const Rectangle area = launch.area = patch.area;
    const size_t words = blocks_ * block_words, columns_start = words * area.rows;
    const auto table = std::make_shared<Words>(columns_start + words * area.columns);
    const auto put = [&](const Words& message, size_t first, size_t stride) {
      for (size_t k = 0; k < message.size(); ++k) (*table)[first + k * stride] = message[k];
    };
    for (u32 i = 0; i < area.rows; ++i) {
      Bytes text = patch.sheet;
      grid_.rows().apply(area.first_row + i, text);
      put(hash_.padded(text), i, area.rows);
    }
    for (u32 i = 0; i < area.columns; ++i) {
      Bytes change(grid_.length(), '\0');
      grid_.columns().apply(area.first_column + i, change);
      put(hash_.to_words(change), columns_start + i, area.columns);
    }
    launch.inputs.insert(launch.inputs.end(), {u32(blocks_), area.rows, area.columns, 0 - area.first_row,
                                               u32(columns_start) - area.first_column});
    launch.table = table;
  }

 private:
  const Hash& hash_;
  const Grid& grid_;
  size_t blocks_;
};

}  // namespace

std::unique_ptr<Layout> make_grid_layout(const Hash& hash, const Grid& grid) {
  return std::make_unique<GridLayout>(hash, grid);
}

std::unique_ptr<Layout> make_buffer_layout(const Hash& hash, const Grid& grid) {
  return std::make_unique<BufferLayout>(hash, grid);
}

std::unique_ptr<Layout> choose_layout(const Hash& hash, const Grid& grid, const DeviceInfo& device) {
  size_t first_varying = grid.length(), table_bytes = 0;
  for (const Axis* axis : {&grid.rows(), &grid.columns()}) {
    for (const Position& position : axis->positions) {
      first_varying = std::min(first_varying, position.offset);
      table_bytes += 4 * words_touched(position) * position.radix();
    }
  }
  // A grid's kernel spells out every block from its first varying byte on, and compilers are slow past a dozen.
  const bool compiles_quickly = blocks_of(grid.length()) - first_varying / block_bytes <= 12;
  // Each launch in flight has a copy of the table, in a buffer of up to twice its size.
  const bool fits = table_bytes <= device.memory_bytes / 16;
  // The buffer layout costs the host a message for each row, which is worth about a thousand cells on a GPU.
  const Big work = grid.count() / grid.columns().size * std::max(grid.columns().size, device.is_gpu ? 1024u : 1u);
  if (compiles_quickly && fits && work >= device.specialize_from) return make_grid_layout(hash, grid);
  return make_buffer_layout(hash, grid);
}

}  // namespace quern
