// How a kernel gets its messages. Both layouts walk a grid in the same order.
#pragma once

#include <memory>
#include <string>

#include "hash/hash.h"
#include "search/grid.h"

namespace quern {

class Layout {
 public:
  virtual ~Layout() = default;

  // For people, and for telling which grids can share a kernel.
  virtual std::string name() const = 0;
  virtual std::string kernel_key() const = 0;

  // Records the digest of a cell's candidate. The inputs before `first_input` are left to the goal.
  virtual std::vector<Word> digest(Graph& graph, size_t first_input) const = 0;

  // About how many operations a cell costs, and how many cells a launch can hold.
  virtual u64 cell_cost(const Staged& staged) const = 0;
  virtual u64 most_cells() const = 0;

  // Sets a launch's area and table, and appends to its inputs.
  virtual void fill(Launch& launch, const Patch& patch) const = 0;
};

// A kernel for this grid's shape alone, which makes its candidates itself. The grid must outlive the layout.
std::unique_ptr<Layout> make_grid_layout(const Hash& hash, const Grid& grid);

// One kernel for all shapes and lengths, which loads its blocks. Slower, but nothing new has to be compiled.
std::unique_ptr<Layout> make_buffer_layout(const Hash& hash, const Grid& grid);

std::unique_ptr<Layout> choose_layout(const Hash& hash, const Grid& grid, const DeviceInfo& device);

}  // namespace quern
