#include "search/planner.h"

#include <malloc.h>

#include <algorithm>
#include <utility>

#include "base/in_parallel.h"
#include "ir/interpreter.h"
#include "search/mask_layout.h"
#include "search/sha_prologue.h"
#include "search/splice_layout.h"

namespace quern::search {

Compiling compile_in_background(const std::shared_ptr<device::Device>& device, std::string name,
                                std::function<ir::Program()> record) {
  const auto compile = [device, name = std::move(name), record = std::move(record)] {
    const auto compiled = std::make_shared<Compiled>(Compiled{name, record(), nullptr});
    stop_if_cancelled();
    compiled->kernel = device->compile(compiled->program);
    malloc_trim(0);  // a compiler frees tens of megabytes, which would otherwise stay ours
    return std::shared_ptr<const Compiled>(compiled);
  };
  return Compiling(compile, gpu::max_seconds_to_compile);
}

ir::Program search_program(const hash::Expression& expression, const Shape& shape, const Goal& goal) {
  ir::Program program;
  goal.record(program, expression.record(record_sources(program, shape)));
  return program;
}

u64 cell_cost(const device::Launch& launch) {
  const ir::Staged& staged = launch.kernel->staged;
  std::optional<ir::Interpreter> job;
  const auto cost_of = [&](ir::Stage stage) {
    u64 cost = 0;
    for (const ir::Section& section : staged[stage].code) {
      if (section.is_loop() && !job)
        job.emplace(staged.graph()).run(staged[ir::Stage::job].code, {launch.inputs, launch.table_views()});
      cost += nodes_of(section).size() * (section.is_loop() && job ? (*job)[staged.graph()[section.counter].in[0]] : 1);
    }
    return cost;
  };
  constexpr u64 default_rule = 300;
  return 1 + (staged.program.prologue ? default_rule : 0) + cost_of(ir::Stage::cell) +
         cost_of(ir::Stage::row) / launch.area.columns;
}

Planner::Planner(SearchJob& job, std::shared_ptr<device::Device> device) : job_(job), device_(std::move(device)) {}

// A table is made anew when the job's passes are, since many of its targets have then been solved.
Planner::CachedPlan* Planner::cached_plan_at(const Big& index) {
  const Passes passes = job_.passes();
  for (CachedPlan& cached_plan : cached_plans_)
    if (cached_plan.place.contains(index) && (!cached_plan.mitm_plan || cached_plan.passes == passes))
      return &cached_plan;
  if (!job_.space().is_at_hand(index)) return nullptr;
  cached_plans_.resize(std::min<size_t>(cached_plans_.size(), 1));
  keyspace::PlacedMask placed = job_.space().mask_at(index);
  std::optional<MitmPlan> mitm_plan = job_.mitm_plan(placed, index, device_->info());
  const Interval place{placed.first, mitm_plan ? mitm_plan->horizon : placed.first + placed.mask.count};
  return &cached_plans_.emplace_front(
      CachedPlan{place, std::move(placed), mitm_plan ? passes : nullptr, std::move(mitm_plan)});
}

std::shared_ptr<const Layout> Planner::layout_of(keyspace::PlacedMask placed, const Big& cell,
                                                 const hash::Expression& expression) const {
  if (placed.mask.splice) return std::make_shared<SpliceLayout>(placed, expression);
  EnumerationOrder order = job_.order(placed.mask);
  // A few masks have launches pending, each with a few parts, in buffers of up to twice their size.
  narrow(placed, order, cell, std::min<u64>(memory_bytes() / 32, 1 << 28));
  return std::make_shared<MaskLayout>(std::move(placed), std::move(order), expression);
}

std::optional<Planner::Stretch> Planner::stretch_at(const Interval& positions) {
  const Interval indices = job_.locate(positions.begin);
  CachedPlan* const cached_plan = cached_plan_at(indices.begin);
  if (cached_plan == nullptr || (cached_plan->mitm_plan && !cached_plan->mitm_plan->mitm_search.is_ready()))
    return std::nullopt;
  const std::shared_ptr<const MitmSearch> mitm_search =
      cached_plan->mitm_plan ? cached_plan->mitm_plan->mitm_search.get() : nullptr;
  if (mitm_search && !std::exchange(cached_plan->is_counted, true)) job_.add_hashed(mitm_search->mitm_table().work);

  const Big &first = cached_plan->placed.first, endings = mitm_search ? mitm_search->mitm_table().endings : 1;
  const Big cell = first + (indices.begin - first) / endings, lead = (indices.begin - first) % endings;
  if (layout_mask_ != first || mitm_search_ != mitm_search || !layout_->place().contains(cell)) {
    keyspace::PlacedMask placed{mitm_search ? mitm_search->mitm_table().starts : cached_plan->placed.mask, first};
    layout_ = layout_of(std::move(placed), cell, mitm_search ? mitm_search->expression() : job_.expression());
    std::tie(layout_mask_, mitm_search_) = std::pair(first, mitm_search);
  }
  const Interval& place = layout_->place();
  const Big end = lead + std::min({positions.size(), indices.size(), Big((place.end - cell) * endings - lead)});
  return Stretch{layout_, cell - place.begin, (end + endings - 1) / endings, mitm_search, {lead, end}};
}

Planner::Batches Planner::batches_at(const Interval& positions, u64 max_cells) {
  using keyspace::MaskBatch;
  constexpr size_t max_masks = 4096, max_batches = 128, launches = 4;
  const Interval indices = job_.locate(positions.begin);
  const Big room = std::min({positions.size(), indices.size(), Big(Big(max_cells) * launches)});
  const u64 largest = std::min(max_cells / 2, job_.largest_to_batch(device_->info()));
  Batches batches;
  std::map<Bytes, MaskBatch*> open;
  size_t masks = 0;
  for (; masks < max_masks && batches.all.size() < max_batches && batches.size < room; ++masks) {
    const Big index = indices.begin + batches.size;
    if (!job_.space().is_at_hand(index)) break;
    const keyspace::PlacedMask placed = masks == 0 ? cached_plan_at(index)->placed : job_.space().mask_at(index);
    const keyspace::Mask& mask = placed.mask;
    if (placed.first != index || mask.count > largest || batches.size + mask.count > room || !MaskBatch::suits(mask))
      break;
    MaskBatch*& batch = open[MaskBatch::key_of(mask)];
    while (batch == nullptr || !batch->try_to_add(placed, max_cells)) batch = &batches.all.emplace_back();
    batches.size += mask.count;
  }
  return masks > 1 ? std::move(batches) : Batches();
}

std::shared_ptr<const Layout> Planner::layout_of(const keyspace::MaskBatch& batch) const {
  keyspace::PlacedMask placed = batch.merged();
  EnumerationOrder order = job_.order(placed.mask);
  return std::make_shared<MaskLayout>(std::move(placed), std::move(order), job_.expression());
}

bool Planner::repays_a_kernel(const Layout& layout, const Pass& pass, const Key& key) {
  if (difficulties_.size() > 1024) difficulties_.clear();  // memory must not grow with the number of shapes
  Difficulty& difficulty = difficulties_[key];
  // The general kernel is several times slower once it has to loop over blocks.
  const size_t length = key.first.candidate.longest + key.first.salt.longest;
  const size_t weight = length <= 55 || length >= any_length ? 1 : pass.salts.is_one_of_many_lengths() ? 7 : length / 8;
  if (std::exchange(difficulty.last_mask, layout.place().begin) != layout.place().begin) {
    ++difficulty.masks;
    difficulty.work +=
        layout.place().size() * std::max<size_t>(pass.salts.size(), pass.salts.sharing_a_kernel) * weight;
  }
  const u64 enough = device_->info().specialize_from;
  if (difficulty.work >= enough || kernels_.contains(key)) return true;
  // A shape that keeps coming back, as in a word list, will likely go on doing so. One at a time costs no waiting.
  return difficulty.masks > 1 && difficulty.work >= enough / 16 &&
         std::ranges::all_of(kernels_, [](const auto& one) { return one.second.is_ready(); });
}

std::shared_ptr<const Compiled> Planner::search_kernel(const Layout& layout, const Pass& pass) {
  const Role role{layout.expression().name(), pass.goal->kernel_key()};
  const auto kernel_for = [&](const Shape& shape) {
    return kernel(shape, role, [expression = layout.expression(), shape, goal = pass.goal] {
      return search_program(expression, shape, *goal);
    });
  };
  const Shape general = layout.general_shape(pass.salts);
  if (takes_sha_instructions(device_->info(), layout.expression(), general))
    return kernel(general, role, [&hash = layout.expression().outer(), goal = pass.goal] {
      return sha_instructions_program(hash, *goal);
    });
  if (const auto special = layout.special_shape(pass.salts); special && repays_a_kernel(layout, pass, {*special, role}))
    if (auto own = kernel_for(*special); own || !kernels_.contains({general, role})) return own;
  const bool is_new = !kernels_.contains({general, role});
  auto compiled = kernel_for(general);
  // A hash from source has a kernel for each length, and lists go from length to length. So the next are made at once.
  const bool is_one_length = general.candidate.shortest == general.candidate.longest;
  if (is_new && is_one_length && std::exchange(last_role_, role) == role) {
    Shape next = general;
    for (unsigned more = 1; more < std::min(16u, usable_cores()); ++more) {
      next.candidate.shortest = ++next.candidate.longest;
      kernel_for(next);
    }
  }
  return compiled;
}

std::shared_ptr<const Compiled> Planner::kernel(const Shape& shape, const Role& role,
                                                std::function<ir::Program()> record) {
  auto found = kernels_.find({shape, role});
  if (found == kernels_.end()) {
    if (kernels_.size() >= 512)
      std::erase_if(kernels_, [](const auto& one) {
        return one.first.first.candidate.shortest != 0 || one.first.first.is_special();
      });
    const std::string name =
        fmt::format("{:.24} of {}{}", role.hash,
                    shape.candidate.longest == any_length
                        ? "any length"
                        : fmt::format("{}{} bytes", shape.is_special() ? "" : "up to ", shape.candidate.longest),
                    shape.has_prologue ? ", by prologue" : "");
    found = kernels_.emplace(Key{shape, role}, compile_in_background(device_, name, std::move(record))).first;
  }
  return found->second.is_ready() ? found->second.get() : nullptr;
}

}  // namespace quern::search
