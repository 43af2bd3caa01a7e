#include "search/near_worker.h"

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <utility>

#include "emit/gpu_source.h"
#include "run/background_compile.h"
#include "run/interval_set.h"
#include "search/distance.h"
#include "search/layout.h"
#include "support/error.h"

namespace quern {
namespace {

// A box, made ready for one device.
struct Plan {
  Plan(PlacedBox placed, const Hash& hash, const DeviceInfo& device)
      : place{placed.first, placed.first + placed.box.count},
        grid(std::move(placed.box)),
        layout(choose_layout(hash, grid, device)) {}

  Interval place;
  Grid grid;
  std::unique_ptr<Layout> layout;
  std::shared_ptr<const Kernel> kernel;  // null while it compiles
};

struct Flight {
  std::shared_ptr<const Plan> plan;
  Patch patch;
  NearGoal goal;
  u32 bound = 0;
  Interval positions{};
  std::optional<Bytes> planted{};  // the candidate that an audit must find
};

class NearWorker final : public Worker {
 public:
  NearWorker(const NearJob& job, std::shared_ptr<Device> device, u64 memory_budget)
      : job_(job), device_(std::move(device)), allowed_(device_->info()) {
    allowed_.memory_bytes = std::min(allowed_.memory_bytes, memory_budget);
  }

  std::optional<Launched> launch(const Interval& offer, u64 budget) override {
    if (audit_wanted_) return audit_work_so_far();
    const bool redoing = !redo_.empty();
    const Interval wanted = redoing ? redo_.first() : offer;
    if (budget == 0 || wanted.empty()) return std::nullopt;

    const Interval indices = job_.locate(wanted.begin);
    if (!prepare(indices.begin)) return std::nullopt;
    // An audit vouches only for the kernel that it ran.
    if (unaudited_ && unaudited_->plan->kernel != plan_->kernel) return audit_work_so_far();

    const u64 cell_cost = plan_->layout->cell_cost(plan_->kernel->staged);
    const Big room = std::min({wanted.size(), indices.size(), Big(plan_->place.end - indices.begin)});
    Flight flight{plan_, cut(indices.begin, room, budget / cell_cost), job_.goal(), job_.bound()};
    if (!std::exchange(has_audited_, true)) return audit(flight);

    const u64 cells = flight.patch.area.cells();
    flight.positions = {wanted.begin, wanted.begin + cells};
    redo_.remove(flight.positions);
    unaudited_ = flight;
    submit(std::move(flight));
    return Launched{redoing ? 0 : cells, cells * cell_cost};
  }

  std::optional<Landed> poll() override {
    const std::optional<Outcome> outcome = device_->poll();
    if (!outcome) return std::nullopt;
    const Flight flight = std::move(flying_.front());
    flying_.pop_front();
    const u64 cells = flight.patch.area.cells();
    if (outcome->cells != u32(cells)) throw DeviceError("a launch came back without having done its work");

    Landed landed{.start = outcome->start,
                  .end = outcome->end,
                  .kernel_name = flight.plan->layout->name() + (flight.planted ? ", audit" : ""),
                  .kernel = flight.plan->kernel};
    if (flight.planted) {
      const std::vector<Hit> hits = confirm(flight, outcome->reports);
      if (std::ranges::find(hits, *flight.planted, &Hit::candidate) == hits.end())
        throw DeviceError("it missed the known answer in an audit");
      landed.audited = true;
    } else if (outcome->overflowed) {
      if (cells <= report_capacity) throw DeviceError("it reported more hits than it had candidates");
      most_cells_ = std::min(most_cells_, std::max<u64>(cells / 8, report_capacity));
      if (!dropping_) redo_.add(flight.positions);
    } else {
      if (const u64 hits = outcome->reports.size(); hits > report_capacity / 2 || 2 * cells > most_cells_)
        most_cells_ = std::min(cells * (report_capacity / 2) / (hits + 1), 2 * cells) + 1;
      landed.hits = confirm(flight, outcome->reports);
      landed.done = flight.positions;
    }
    return landed;
  }

  bool busy() const override { return audit_wanted_ || !redo_.empty(); }
  void request_audit() override { audit_wanted_ = unaudited_.has_value(); }

  void drop_unfinished() override {
    dropping_ = true;
    redo_ = {};
  }

 private:
  // Returns whether the kernel for this index is ready.
  bool prepare(const Big& index) {
    const Hash& hash = *job_.goal().hash;
    if (!plan_ || !plan_->place.contains(index))
      plan_ = std::make_shared<Plan>(job_.space().box_at(index), hash, allowed_);
    if (plan_->kernel) return true;
    const std::string key = plan_->layout->kernel_key();
    if (!kernels_.contains(key)) {
      if (kernels_.size() == 64) kernels_.clear();  // memory must not grow with the number of shapes
      Program program;
      program.score = distance_to_inputs(plan_->layout->digest(program.graph, hash.initial.size())).id();
      kernels_.try_emplace(key, device_, std::move(program));
    }
    plan_->kernel = kernels_.at(key).kernel();
    return plan_->kernel != nullptr;
  }

  // Whole groups of rows leave no thread idle, and less than one group would take no less time.
  Patch cut(const Big& index, const Big& room, u64 cells) const {
    const u64 group = u64(plan_->kernel->rows_at_once) * plan_->grid.columns().size;
    cells = std::min({std::max(group, (cells + group / 2) / group * group), most_cells_, plan_->layout->most_cells()});
    return plan_->grid.patch_at(index - plan_->place.begin, at_most(room, cells));
  }

  Launched audit_work_so_far() {
    audit_wanted_ = false;
    return audit(*std::exchange(unaudited_, std::nullopt));
  }

  // Runs the same kernel on a random corner of some real work, with a target a few bits from one cell's digest.
  Launched audit(Flight flight) {
    const auto below = [&](u64 limit) { return u32(random_() % limit); };
    const auto narrow = [&](u32& first, u32& count, u32 most) {
      if (count <= most) return;
      first += below(count - most + 1);
      count = most;
    };
    Rectangle& area = flight.patch.area;
    narrow(area.first_row, area.rows, flight.plan->kernel->rows_at_once);
    narrow(area.first_column, area.columns, 16);
    flight.planted = flight.plan->grid.candidate(flight.patch.sheet, area.first_row + below(area.rows),
                                                 area.first_column + below(area.columns));
    Bytes& target = flight.goal.target = flight.goal.hash->reference_digest(*flight.planted);
    flight.bound = 2 + below(8);
    for (u32 flip = 1; flip < flight.bound; ++flip) target[below(target.size())] ^= char(1 << below(8));
    flight.positions = {};
    submit(std::move(flight));
    return {};
  }

  void submit(Flight flight) {
    Launch launch{.kernel = flight.plan->kernel,
                  .inputs = flight.goal.hash->to_words(flight.goal.target),
                  .bound = flight.bound,
                  .improving = !flight.goal.all};
    flight.plan->layout->fill(launch, flight.patch);
    device_->submit(std::move(launch));
    flying_.push_back(std::move(flight));
  }

  // Improvements come out from the worst to the best, and other hits in the order of the walk.
  static std::vector<Hit> confirm(const Flight& flight, std::vector<Report> reports) {
    const auto place = [&](const Report& one) {
      return std::tuple(flight.goal.all ? 0 : ~one.score, one.row, one.column);
    };
    std::ranges::sort(reports, {}, place);
    if (std::ranges::adjacent_find(reports, {}, place) != reports.end()) throw DeviceError("it reported one hit twice");
    const Rectangle& area = flight.patch.area;
    std::vector<Hit> hits;
    for (const Report& report : reports) {
      if (report.row - area.first_row >= area.rows || report.column - area.first_column >= area.columns ||
          report.score >= flight.bound)
        throw DeviceError("it reported a hit that its launch could not have had");
      const Hit& hit = hits.emplace_back(
          flight.goal.score(flight.plan->grid.candidate(flight.patch.sheet, report.row, report.column)));
      if (hit.score != report.score)
        throw DeviceError("it gave a candidate the distance {}, but libgcrypt says {}", report.score, hit.score);
    }
    return hits;
  }

  const NearJob& job_;
  std::shared_ptr<Device> device_;
  DeviceInfo allowed_;
  std::map<std::string, BackgroundCompile> kernels_;
  std::shared_ptr<Plan> plan_;
  std::deque<Flight> flying_;
  std::optional<Flight> unaudited_;  // the latest launch, unless an audit follows it
  IntervalSet redo_;                 // launches whose hits did not fit
  u64 most_cells_ = ~u64(0);         // so that they do
  bool has_audited_ = false, audit_wanted_ = false, dropping_ = false;
  std::mt19937_64 random_{std::random_device()()};
};

}  // namespace

std::unique_ptr<Worker> make_near_worker(const NearJob& job, const std::shared_ptr<Device>& device, u64 memory_budget) {
  return std::make_unique<NearWorker>(job, device, memory_budget);
}

}  // namespace quern
