// Makes boxes and kernels ready for one device, without ever waiting for a file or a compiler.
#pragma once

#include <deque>
#include <map>

#include "search/layout.h"
#include "search/shortcut.h"

namespace quern {

struct Compiled {
  std::string name;  // for the profile
  Program program;   // as it was recorded
  std::shared_ptr<const Kernel> kernel;
};
using Compiling = Background<std::shared_ptr<const Compiled>>;

Compiling compile_in_background(const std::shared_ptr<Device>& device, std::string name,
                                std::function<Program()> record);

// A kernel that hashes its shape's candidates, and tests them against this kind of goal.
Program search_program(const Expression& expression, const Shape& shape, const Goal& goal);

// About how many operations a launch's row takes for each column.
u64 cell_cost(const Launch& launch);

class Planner {
 public:
  // What a kernel does with its shape's candidates.
  struct Role {
    std::string hash, goal{};

    bool operator==(const Role&) const = default;
    bool operator<(const Role& other) const { return std::tie(hash, goal) < std::tie(other.hash, other.goal); }
  };

  // Cells of one box that follow each other in a job's positions. With a shortcut, a cell is a start with all its
  // endings.
  struct Stretch {
    std::shared_ptr<const Layout> layout;
    Big offset, size;
    std::shared_ptr<const Shortcut> shortcut;
    Interval candidates;  // counted from the first cell's first

    Patch patch(u64 most_cells) const { return layout->grid().patch_at(offset, at_most(size, most_cells)); }
  };

  Planner(SearchJob& job, std::shared_ptr<Device> device);

  u64 memory_bytes() const { return std::min(device_->info().memory_bytes, job_.memory_budget()); }

  // From the start of these positions. Nothing while its words are being read, or its table is being made.
  std::optional<Stretch> stretch_at(const Interval& positions);

  // Null while it compiles. A box gets a kernel of its own once its shape has work enough to repay one, and the
  // general kernel serves it meanwhile, if that is there.
  std::shared_ptr<const Compiled> search_kernel(const Layout& layout, const Pass& pass);
  // Null while it compiles.
  std::shared_ptr<const Compiled> kernel(const Shape& shape, const Role& role, std::function<Program()> record);

 private:
  using Key = std::pair<Shape, Role>;
  struct Demand {
    Big work = 0, last_box = -1;
    u64 boxes = 0;
  };

  // What is known of the box that `place` is the rest of, up to its horizon.
  struct Outlook {
    Interval place;
    PlacedBox placed;
    Passes passes;  // the job's, when it was made
    std::optional<Prospect> prospect;
    bool is_counted = false;
  };

  Outlook* outlook_at(const Big& index);
  bool repays_a_kernel(const Layout& layout, const Pass& pass, const Key& key);

  SearchJob& job_;
  std::shared_ptr<Device> device_;
  std::deque<Outlook> outlooks_;              // the latest first; work may have to be redone in the one before
  std::shared_ptr<const Shortcut> shortcut_;  // that the layout is for
  std::shared_ptr<const Layout> layout_;
  Big layout_box_ = -1;
  std::map<Key, Compiling> kernels_;
  std::map<Key, Demand> demands_;
  Role last_role_;  // of a general kernel for one length
};

}  // namespace quern
