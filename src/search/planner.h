// Makes masks and kernels ready for one device, without ever waiting for a file or a compiler.
#pragma once

#include <deque>
#include <map>

#include "keyspace/mask_batch.h"
#include "search/layout.h"
#include "search/mitm_search.h"

namespace quern::search {

struct Compiled {
  std::string name;     // for the profile
  ir::Program program;  // as it was recorded
  std::shared_ptr<const device::Kernel> kernel;
};
using Compiling = Background<std::shared_ptr<const Compiled>>;

Compiling compile_in_background(const std::shared_ptr<device::Device>& device, std::string name,
                                std::function<ir::Program()> record);

// A kernel that hashes its shape's candidates, and tests them against this kind of goal.
ir::Program search_program(const hash::Expression& expression, const Shape& shape, const Goal& goal);

// About how many operations a launch's row takes for each column.
u64 cell_cost(const device::Launch& launch);

class Planner {
 public:
  // What a kernel does with its shape's candidates.
  struct Role {
    std::string hash, goal{};

    bool operator==(const Role&) const = default;
    bool operator<(const Role& other) const { return std::tie(hash, goal) < std::tie(other.hash, other.goal); }
  };

  // Cells of one mask that follow each other in a job's positions. With a shortcut, a cell is a start with all its
  // endings.
  struct Stretch {
    std::shared_ptr<const Layout> layout;
    Big offset, size;
    std::shared_ptr<const MitmSearch> mitm_search;
    Interval candidates;  // counted from the first cell's first

    LaunchRange range(u64 max_cells) const { return layout->range_at(offset, at_most(size, max_cells)); }
  };

  // Whole masks that follow each other in a job's positions.
  struct Batches {
    std::deque<keyspace::MaskBatch> all;
    Big size = 0;
  };

  Planner(SearchJob& job, std::shared_ptr<device::Device> device);

  u64 memory_bytes() const { return std::min(device_->info().plannable_bytes(), job_.memory_budget()); }

  // From the start of these positions. Nothing while its words are being read, or its table is being made.
  std::optional<Stretch> stretch_at(const Interval& positions);
  // Likewise, with work for a few launches of `max_cells`. None unless several small masks start there.
  Batches batches_at(const Interval& positions, u64 max_cells);
  std::shared_ptr<const Layout> layout_of(const keyspace::MaskBatch& batch) const;

  // Null while it compiles. A mask gets a kernel of its own once its shape has work enough to repay one, and the
  // general kernel serves it meanwhile, if that is there.
  std::shared_ptr<const Compiled> search_kernel(const Layout& layout, const Pass& pass);
  // Null while it compiles.
  std::shared_ptr<const Compiled> kernel(const Shape& shape, const Role& role, std::function<ir::Program()> record);

 private:
  using Key = std::pair<Shape, Role>;
  struct Difficulty {
    Big work = 0, last_mask = -1;
    u64 masks = 0;
  };

  // What is known of the mask that `place` is the rest of, up to its horizon.
  struct CachedPlan {
    Interval place;
    keyspace::PlacedMask placed;
    Passes passes;  // the job's, when it was made
    std::optional<MitmPlan> mitm_plan;
    bool is_counted = false;
  };

  CachedPlan* cached_plan_at(const Big& index);
  std::shared_ptr<const Layout> layout_of(keyspace::PlacedMask placed, const Big& cell,
                                          const hash::Expression& expression) const;
  bool repays_a_kernel(const Layout& layout, const Pass& pass, const Key& key);

  SearchJob& job_;
  std::shared_ptr<device::Device> device_;
  std::deque<CachedPlan> cached_plans_;            // the latest first; work may have to be redone in the one before
  std::shared_ptr<const MitmSearch> mitm_search_;  // that the layout is for
  std::shared_ptr<const Layout> layout_;
  Big layout_mask_ = -1;
  std::map<Key, Compiling> kernels_;
  std::map<Key, Difficulty> difficulties_;
  Role last_role_;  // of a general kernel for one length
};

}  // namespace quern::search
