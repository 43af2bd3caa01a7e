#include "search/planner.h"

#include <algorithm>
#include <utility>

#include "graph/interpreter.h"

namespace quern {

Compiling compile_in_background(const std::shared_ptr<Device>& device, std::string name,
                                std::function<Program()> record) {
  return Compiling([device, name = std::move(name), record = std::move(record)] {
    const auto compiled = std::make_shared<Compiled>(Compiled{name, record(), nullptr});
    compiled->kernel = device->compile(compiled->program);
    return std::shared_ptr<const Compiled>(compiled);
  });
}

Program search_program(const Expression& expression, const Shape& shape, const Goal& goal) {
  Program program;
  goal.record(program, expression.record(record_sources(program, shape)));
  return program;
}

u64 cell_cost(const Launch& launch) {
  const Staged& staged = launch.kernel->staged;
  std::optional<Interpreter> job;
  const auto cost_of = [&](Stage stage) {
    u64 cost = 0;
    for (const Section& section : staged[stage].code) {
      if (section.is_loop() && !job)
        job.emplace(staged.graph()).run(staged[Stage::job].code, {launch.inputs, launch.table_views()});
      cost += section.nodes.size() * (section.is_loop() && job ? (*job)[staged.graph()[section.counter].in[0]] : 1);
    }
    return cost;
  };
  constexpr u64 usual_rule = 300;
  return 1 + (staged.program.routine ? usual_rule : 0) + cost_of(Stage::cell) +
         cost_of(Stage::row) / launch.area.columns;
}

Planner::Planner(SearchJob& job, std::shared_ptr<Device> device) : job_(job), device_(std::move(device)) {}

// A table is made anew when the job's passes are, since many of its targets have then been solved.
Planner::Outlook* Planner::outlook_at(const Big& index) {
  const Passes passes = job_.passes();
  for (Outlook& outlook : outlooks_)
    if (outlook.place.contains(index) && (!outlook.prospect || outlook.passes == passes)) return &outlook;
  if (!job_.space().is_at_hand(index)) return nullptr;
  outlooks_.resize(std::min<size_t>(outlooks_.size(), 1));
  PlacedBox placed = job_.space().box_at(index);
  std::optional<Prospect> prospect = job_.prospect(placed, index, device_->info());
  const Interval place{placed.first, prospect ? prospect->horizon : placed.first + placed.box.count};
  return &outlooks_.emplace_front(Outlook{place, std::move(placed), prospect ? passes : nullptr, std::move(prospect)});
}

std::optional<Planner::Stretch> Planner::stretch_at(const Interval& positions) {
  const Interval indices = job_.locate(positions.begin);
  Outlook* const outlook = outlook_at(indices.begin);
  if (outlook == nullptr || (outlook->prospect && !outlook->prospect->shortcut.is_ready())) return std::nullopt;
  const std::shared_ptr<const Shortcut> shortcut = outlook->prospect ? outlook->prospect->shortcut.get() : nullptr;
  if (shortcut && !std::exchange(outlook->is_counted, true)) job_.add_hashed(shortcut->meeting().work);

  const Big &first = outlook->placed.first, endings = shortcut ? shortcut->meeting().endings : 1;
  const Big cell = first + (indices.begin - first) / endings, lead = (indices.begin - first) % endings;
  if (layout_box_ != first || shortcut_ != shortcut || !layout_->place().contains(cell)) {
    PlacedBox placed{shortcut ? shortcut->meeting().starts : outlook->placed.box, first};
    Walk walk = job_.walk(placed.box);
    // A few boxes are in flight, each with a few parts, in buffers of up to twice their size.
    narrow(placed, walk, cell, std::min<u64>(memory_bytes() / 32, 1 << 28));
    layout_ = std::make_shared<Layout>(std::move(placed), std::move(walk),
                                       shortcut ? shortcut->expression() : job_.expression());
    std::tie(layout_box_, shortcut_) = std::pair(first, shortcut);
  }
  const Interval& place = layout_->place();
  const Big end = lead + std::min({positions.size(), indices.size(), Big((place.end - cell) * endings - lead)});
  return Stretch{layout_, cell - place.begin, (end + endings - 1) / endings, shortcut, {lead, end}};
}

bool Planner::repays_a_kernel(const Layout& layout, const Pass& pass, const Key& key) {
  if (demands_.size() > 1024) demands_.clear();  // memory must not grow with the number of shapes
  Demand& demand = demands_[key];
  // The general kernel is several times slower once it has to loop over blocks.
  const size_t length = key.first.candidate.longest + key.first.salt.longest;
  if (std::exchange(demand.last_box, layout.place().begin) != layout.place().begin) {
    demand.work += layout.place().size() * pass.salts.size() * (length <= 55 ? 1 : length / 8);
    ++demand.boxes;
  }
  const u64 enough = device_->info().specialize_from;
  if (demand.work >= enough || kernels_.contains(key)) return true;
  // A shape that keeps coming back, as in a word list, will likely go on doing so. One at a time costs no waiting.
  return demand.boxes > 1 && demand.work >= enough / 16 &&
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
  if (const auto special = layout.special_shape(pass.salts); special && repays_a_kernel(layout, pass, {*special, role}))
    if (auto own = kernel_for(*special); own || !kernels_.contains({general, role})) return own;
  const bool is_new = !kernels_.contains({general, role});
  auto compiled = kernel_for(general);
  // A hash from source has a kernel for each length, and lists go from length to length. So the next are made at once.
  const bool is_one_length = general.candidate.shortest == general.candidate.longest;
  if (is_new && is_one_length && device_->info().is_gpu && std::exchange(last_role_, role) == role) {
    Shape next = general;
    for (unsigned more = 1; more < std::min(16u, std::thread::hardware_concurrency()); ++more) {
      next.candidate.shortest = ++next.candidate.longest;
      kernel_for(next);
    }
  }
  return compiled;
}

std::shared_ptr<const Compiled> Planner::kernel(const Shape& shape, const Role& role, std::function<Program()> record) {
  auto found = kernels_.find({shape, role});
  if (found == kernels_.end()) {
    if (kernels_.size() >= 512)
      std::erase_if(kernels_, [](const auto& one) { return one.first.first.candidate.shortest != 0; });
    const std::string name =
        fmt::format("{:.24} of {}{}", role.hash,
                    shape.candidate.longest == any_length
                        ? "any length"
                        : fmt::format("{}{} bytes", shape.is_special() ? "" : "up to ", shape.candidate.longest),
                    shape.has_routine ? ", by routine" : "");
    found = kernels_.emplace(Key{shape, role}, compile_in_background(device_, name, std::move(record))).first;
  }
  return found->second.is_ready() ? found->second.get() : nullptr;
}

}  // namespace quern
