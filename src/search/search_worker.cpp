// A unit of work is a range of candidates. It takes a launch for each pass, or several if the pass has many salts.
#include <algorithm>
#include <utility>

#include "codegen/gpu_source.h"
#include "runner/interval_set.h"
#include "search/planner.h"
#include "search/reports.h"
#include "search/workers.h"

namespace quern::search {
namespace {

struct Unit {
  Interval positions;
  std::shared_ptr<const Layout> layout;
  LaunchRange range;
  Passes passes;
  std::shared_ptr<const MitmSearch> mitm_search;
  Interval candidates;                         // its positions, counted from its first cell's first
  u64 max_cells;                               // in one of its launches
  std::shared_ptr<const Compiled> compiled{};  // for the next pass, once it is ready
  size_t next_pass = 0;
  u32 next_salt = 0;
  std::vector<runner::AnyHit> hits{};
  bool overflowed = false;
};

struct UnitLaunch {
  std::shared_ptr<Unit> unit;
  const Pass* pass;
  std::shared_ptr<const Compiled> compiled;
  std::shared_ptr<const Goal> goal;
  Tile tile;
  device::Launch launch{};

  // After each change to the tile or the goal.
  void prepare() {
    launch = {.kernel = compiled->kernel};
    unit->layout->fill(launch, tile, pass->salts);
    goal->aim(launch);
  }
};

struct Reported {
  device::Report report;
  Bytes candidate, digest;
  u32 salt;
  bool is_scored;  // its digest bears its score out
};

class SearchWorker final : public runner::Worker {
 public:
  SearchWorker(SearchJob& job, const std::shared_ptr<device::Device>& device)
      : job_(job), queue_(device), planner_(job, device) {}

  std::optional<runner::Launched> launch(const Interval& offer, u64 budget) override {
    if (unaudited_.size() > 16) request_audit();  // each keeps its tables
    if (audit_wanted_) return audit_next_kernel();
    if (budget == 0) return std::nullopt;
    if (unit_) return go_on(budget);

    const bool redoing = !redo_.empty();
    const Interval wanted = redoing ? redo_.first() : offer;
    if (wanted.empty() || !begin_unit(wanted, budget)) return std::nullopt;
    if (!std::exchange(has_audited_, true)) {
      audit(*next_launch(0), true);
      unit_.reset();
      return runner::Launched{};
    }
    const Big taken = redoing ? 0 : unit_->positions.size();
    redo_.remove(unit_->positions);
    return runner::Launched{taken, go_on(budget).value_or(runner::Launched{}).cost};
  }

  std::optional<runner::Completion> poll() override { return queue_.poll(); }
  bool busy() const override { return audit_wanted_ || unit_ || !redo_.empty(); }
  void request_audit() override { audit_wanted_ = !unaudited_.empty(); }

  void drop_unfinished() override {
    dropping_ = true;
    unit_.reset();
    redo_ = {};
  }

 private:
  // Whole groups of rows leave no thread idle, and less than one group would take no less time.
  bool begin_unit(const Interval& wanted, u64 budget) {
    const std::optional<Planner::Stretch> stretch = planner_.stretch_at(wanted);
    if (!stretch) return false;
    const u32 columns = stretch->layout->split().columns();
    const std::shared_ptr<const MitmSearch>& mitm_search = stretch->mitm_search;
    unit_ = std::make_shared<Unit>(Unit{{},
                                        stretch->layout,
                                        stretch->range(columns),
                                        mitm_search ? mitm_search->passes() : job_.passes(),
                                        mitm_search,
                                        stretch->candidates,
                                        max_cells_});
    const std::optional<UnitLaunch> sample = next_launch(~u64(0));
    if (!sample) {
      unit_.reset();
      return false;
    }
    const u64 group = u64(sample->compiled->kernel->rows_at_once) * columns, salts = sample->pass->salts.size();
    const u64 cells = budget / cell_cost(sample->launch) / salts;
    const Big endings = mitm_search ? mitm_search->mitm_table().endings : 1;
    Interval& candidates = unit_->candidates;

    unit_->range = stretch->range(std::min(std::max(group, (cells + group / 2) / group * group), max_cells_));
    candidates.end = std::min(candidates.end, Big(endings * unit_->range.area.cells()));
    unit_->positions = {wanted.begin, wanted.begin + candidates.size()};
    return true;
  }

  // With as many salts as fit the budget. Nothing while the kernel compiles.
  std::optional<UnitLaunch> next_launch(u64 budget) {
    const Pass& pass = (*unit_->passes)[unit_->next_pass];
    if (!unit_->compiled) unit_->compiled = planner_.search_kernel(*unit_->layout, pass);
    if (!unit_->compiled) return std::nullopt;
    UnitLaunch part{unit_, &pass, unit_->compiled, pass.goal, {unit_->range, unit_->next_salt}};
    const device::Rectangle& area = unit_->range.area;
    const u64 left = std::min<u64>(
        {pass.salts.size() - unit_->next_salt, (1u << 30) / area.columns, unit_->max_cells / area.cells()});
    part.tile.salts = u32(std::max<u64>(1, left));
    part.prepare();
    if (left <= 1) return part;
    const u64 launches = std::max<u64>(1, u64(0.75 + double(cost_of(part.launch)) / double(budget + (budget == 0))));
    part.tile.salts = u32(divide_up(left, launches));
    part.prepare();
    return part;
  }

  static u64 cost_of(const device::Launch& launch) {
    return u64(round_up(launch.area.rows, launch.kernel->rows_at_once)) * launch.area.columns * cell_cost(launch);
  }

  std::optional<runner::Launched> go_on(u64 budget) {
    std::optional<UnitLaunch> part = next_launch(budget);
    if (!part) return std::nullopt;
    unit_->next_salt += part->tile.salts;
    if (unit_->next_salt == part->pass->salts.size())
      std::tie(unit_->next_pass, unit_->next_salt, unit_->compiled) = std::tuple(unit_->next_pass + 1, 0, nullptr);
    const bool is_last = unit_->next_pass == unit_->passes->size();
    if (is_last) unit_.reset();

    const device::Launch& launch = part->launch;
    if (launch.tables[table::goal] && 4 * launch.tables[table::goal]->size() > planner_.memory_bytes() / 2)
      throw DeviceError("it has too little memory for these targets; raise --max-memory, or split them");
    queue_.submit(launch, part->compiled->name,
                  [this, part = *part, is_last](const device::Outcome& outcome, runner::Completion& completion) {
                    take_outcome(part, outcome);
                    if (is_last) finish(*part.unit, completion);
                  });
    unaudited_.insert_or_assign(part->compiled.get(), *part);
    return runner::Launched{0, cost_of(launch)};
  }

  void finish(Unit& unit, runner::Completion& completion) {
    if (!unit.overflowed)
      std::tie(completion.done, completion.hits) = std::pair(unit.positions, std::move(unit.hits));
    else if (!dropping_)
      redo_.add(unit.positions);
  }

  // An audit vouches only for the kernel that it ran.
  runner::Launched audit_next_kernel() {
    UnitLaunch part = std::move(unaudited_.extract(unaudited_.begin()).mapped());
    audit_wanted_ = !unaudited_.empty();
    audit(std::move(part), !audit_wanted_);
    return {};
  }

  // Runs the same kernel on a random corner of some real work, with a goal that one of its cells meets.
  void audit(UnitLaunch part, bool is_last) {
    const auto below = [&](u64 limit) { return u32(random_() % limit); };
    const auto cut = [&](u32& first, u32& count, u32 maximum) {
      if (count <= maximum) return;
      first += below(count - maximum + 1);
      count = maximum;
    };
    Tile& tile = part.tile;
    device::Rectangle& area = tile.range.area;
    cut(area.first_row, area.rows, part.compiled->kernel->rows_at_once);
    cut(area.first_column, area.columns, 16);
    cut(tile.first_salt, tile.salts, 2);
    auto [candidate, salt] =
        part.unit->layout->cell(tile, area.first_row + below(area.rows), below(u64(area.columns) * tile.salts));
    part.goal =
        part.goal->met_by(part.unit->layout->expression().reference(candidate, part.pass->salts[salt]), random_);
    part.prepare();
    queue_.submit(
        part.launch, part.compiled->name + ", audit",
        [this, part, is_last, planted = candidate](const device::Outcome& outcome, runner::Completion& completion) {
          check_known_answer(std::ranges::count(compute_again(part, outcome.reports), planted, &Reported::candidate) !=
                             0);
          completion.audited = is_last;
          completion.state = job_.hashed().get_str();
        });
  }

  void take_outcome(const UnitLaunch& part, const device::Outcome& outcome) {
    const u64 cells = part.tile.cells(), hits = outcome.reports.size();
    job_.add_hashed(cells);
    if (outcome.overflowed) {
      max_cells_ = std::min(max_cells_, std::max<u64>(cells / 8, codegen::report_capacity));
      part.unit->overflowed = true;
      return;
    }
    if (hits > codegen::report_capacity / 2 || 2 * cells > max_cells_)
      max_cells_ = std::min(cells * (codegen::report_capacity / 2) / (hits + 1), 2 * cells) + 1;
    confirm(part, compute_again(part, outcome.reports));
  }

  static std::vector<Reported> compute_again(const UnitLaunch& part, const std::vector<device::Report>& reports) {
    std::vector<Reported> checked;
    for (const device::Report& report : reports) {
      const Layout& layout = *part.unit->layout;
      auto [candidate, salt] = layout.cell(part.tile, report.row, report.column);
      Bytes digest = layout.expression().reference(candidate, part.pass->salts[salt]);
      const std::optional<u32> score = part.goal->score_of(digest);
      if (score && *score != report.score)
        throw DeviceError("it gave a candidate the score {}, but the host says {}", report.score, *score);
      checked.push_back({report, std::move(candidate), std::move(digest), salt, score.has_value()});
    }
    return checked;
  }

  void confirm(const UnitLaunch& part, std::vector<Reported> reported) {
    Unit& unit = *part.unit;
    const device::Rectangle& area = unit.range.area;
    std::vector<MitmSearch::Match> matches;
    for (Reported& one : reported) {
      if (unit.mitm_search && unit.mitm_search->is_met_by(one.digest))
        matches.push_back({std::move(one.candidate), std::move(one.digest),
                           u64(one.report.row - area.first_row) * area.columns + one.report.column});
      else if (auto hit = unit.mitm_search ? runner::AnyHit()
                                           : job_.judge(*part.pass, one.salt, std::move(one.candidate), one.digest);
               hit.has_value())
        unit.hits.push_back(std::move(hit));
      else if (!one.is_scored)
        check_false_positive(part.compiled->program, part.launch, one.report);
    }
    if (!unit.mitm_search) return;
    unit.hits = unit.mitm_search->hits_of(matches, unit.candidates, codegen::report_capacity);
    const Interval rest{unit.positions.begin + unit.candidates.size(), unit.positions.end};
    unit.positions.end = rest.begin;
    if (!dropping_) redo_.add(rest);
  }

  SearchJob& job_;
  KernelQueue queue_;
  Planner planner_;
  std::shared_ptr<Unit> unit_;                       // while it has launches to come
  std::map<const Compiled*, UnitLaunch> unaudited_;  // each kernel's latest launch, unless an audit follows it
  runner::IntervalSet redo_;                         // units whose hits did not fit
  u64 max_cells_ = ~u64(0);                          // so that they do
  bool has_audited_ = false, audit_wanted_ = false, dropping_ = false;
  std::mt19937_64 random_{std::random_device()()};
};

}  // namespace

std::unique_ptr<runner::Worker> make_search_worker(SearchJob& job, const std::shared_ptr<device::Device>& device) {
  return std::make_unique<SearchWorker>(job, device);
}

}  // namespace quern::search
