// What a device is given and what it gives back: a compiled program, a rectangle of cells, and the cells to report.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "device/device.h"
#include "ir/stage.h"

namespace quern::device {

struct Kernel {
  explicit Kernel(ir::Staged program) : staged(std::move(program)) {}
  virtual ~Kernel() = default;

  ir::Staged staged;
  u32 rows_at_once = 1;  // a launch wastes nothing if its rows are a multiple of this
  u32 rows_per_thread = 1;
  u32 rows_to_fill = 0;  // of a native kernel: how many the device works on at a time
  u32 registers = 0;     // a thread; 0 if unknown
  double occupancy = 0;  // 0 if unknown
};

// Words that stay on a device between launches. Word k of a launch's r-th row is at k * rows + r, so neighbouring
// threads touch neighbouring words.
struct State {
  virtual ~State() = default;

  u32 rows = 0, words_per_row = 0;

  size_t size() const { return size_t(rows) * words_per_row; }
};

inline Words row_of(const Words& snapshot, size_t rows, size_t row) {
  Words state;
  for (size_t at = row; at < snapshot.size(); at += rows) state.push_back(snapshot[at]);
  return state;
}

struct Rectangle {
  u32 first_row = 0, rows = 1, first_column = 0, columns = 1;

  u64 cells() const { return u64(rows) * columns; }
};

struct Launch {
  std::shared_ptr<const Kernel> kernel{};
  Rectangle area{};
  Words inputs{};
  std::array<std::shared_ptr<const Words>, ir::launch_tables> tables{};  // each object is uploaded once
  u32 bound = 0;
  bool improving = false;              // report only scores below all that this launch has reported so far
  std::shared_ptr<State> state{};      // launches with state run one after the other
  bool snapshot = false;               // bring the state back as this launch leaves it
  bool keeps_ties = false;             // when improving, report also what equals the best
  u32 first_state_row = 0;             // for a state by cell, which is filled from here on, column by column
  size_t snapshot_words = ~size_t(0);  // only so many of the state's first words
  std::shared_ptr<State> scratch{};    // for a native kernel

  size_t snapshot_size() const { return std::min(snapshot_words, state->size()); }

  ir::TableViews table_views() const {
    ir::TableViews views;
    for (size_t k = 0; k < tables.size(); ++k)
      if (tables[k]) views[k] = *tables[k];
    return views;
  }
};

struct Report {
  u32 row, column, score;
};

struct Outcome {
  std::vector<Report> reports;
  bool overflowed = false;    // some reports did not fit
  u32 cells = 0;              // how many the kernel says that it covered, modulo 2^32
  double start = 0, end = 0;  // seconds, by the device's own clock
  Words snapshot;
};

}  // namespace quern::device
