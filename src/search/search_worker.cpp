// A unit of work is a range of one mask's candidates, or some batches of small masks. Each range takes a launch for
// each pass, or several if the pass has many salts.
#include <algorithm>
#include <utility>

#include "codegen/gpu_source.h"
#include "search/checked_launch.h"
#include "search/planner.h"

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

  // For batches: those that are left, the size of their ranges, and the cells of this one's that are left.
  std::deque<keyspace::MaskBatch> batches{};
  u64 range_cells = 0, cells_left = 0;
};

struct UnitLaunch {
  std::shared_ptr<Unit> unit;
  std::shared_ptr<const Layout> layout;
  const Pass* pass;
  std::shared_ptr<const Compiled> compiled;
  std::shared_ptr<const Goal> goal;
  Tile tile;
  device::Launch launch{};

  // After each change to the tile or the goal.
  void prepare() {
    launch = {.kernel = compiled->kernel};
    layout->fill(launch, tile, pass->salts);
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
      : job_(job), device_(device), planner_(job, device) {}

  std::optional<runner::PendingLaunch> launch(const Interval& offer, u64 budget) override {
    if (unaudited_.size() > 16) request_audit();  // each keeps its tables
    if (audit_wanted_) {                          // an audit vouches only for the kernel that it ran
      audit_wanted_ = unaudited_.size() > 1;
      return audit(std::move(unaudited_.extract(unaudited_.begin()).mapped()), !audit_wanted_);
    }
    if (budget == 0) return std::nullopt;
    if (unit_) return go_on(budget, 0);
    if (offer.empty() || !begin_unit(offer, budget)) return std::nullopt;
    if (std::exchange(has_audited_, true)) return go_on(budget, unit_->positions.size());
    UnitLaunch first = *next_launch(0);
    unit_.reset();
    return audit(std::move(first), true);
  }

  bool busy() const override { return audit_wanted_ || unit_; }
  void request_audit() override { audit_wanted_ = !unaudited_.empty(); }
  void drop_unfinished() override { unit_.reset(); }

 private:
  // Whole groups of rows leave no thread idle, and less than one group would take no less time.
  bool begin_unit(const Interval& offer, u64 budget) {
    const std::optional<Planner::Stretch> stretch = planner_.stretch_at(offer);
    if (!stretch) return false;
    const u32 columns = stretch->layout->columns();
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

    const u64 wanted = std::min(std::max(group, (cells + group / 2) / group * group), max_cells_);
    if (auto batches = mitm_search ? Planner::Batches() : planner_.batches_at(offer, wanted); batches.size != 0) {
      unit_->positions = {offer.begin, offer.begin + batches.size};
      std::tie(unit_->batches, unit_->range_cells) = std::pair(std::move(batches.all), wanted);
      if (!take_next_range(*unit_) || !next_launch(0)) unit_.reset();
      return unit_ != nullptr;
    }
    unit_->range = stretch->range(wanted);
    candidates.end = std::min(candidates.end, Big(endings * unit_->range.area.cells()));
    unit_->positions = {offer.begin, offer.begin + candidates.size()};
    return true;
  }

  bool take_next_range(Unit& unit) {
    if (unit.cells_left == 0) {
      if (unit.batches.empty()) return false;
      unit.layout = planner_.layout_of(unit.batches.front());
      unit.batches.pop_front();
      unit.cells_left = unit.layout->place().size().get_ui();
    }
    unit.range = unit.layout->range_at(unit.layout->place().size() - unit.cells_left,
                                       std::min(unit.cells_left, unit.range_cells));
    unit.cells_left -= unit.range.area.cells();
    std::tie(unit.next_pass, unit.compiled) = std::pair(0, nullptr);
    return true;
  }

  // With as many salts as fit the budget. Nothing while the kernel compiles.
  std::optional<UnitLaunch> next_launch(u64 budget) {
    const Pass& pass = (*unit_->passes)[unit_->next_pass];
    if (!unit_->compiled) unit_->compiled = planner_.search_kernel(*unit_->layout, pass);
    if (!unit_->compiled) return std::nullopt;
    UnitLaunch part{unit_, unit_->layout, &pass, unit_->compiled, pass.goal, {unit_->range, unit_->next_salt}};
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

  std::optional<runner::PendingLaunch> go_on(u64 budget, const Big& taken) {
    std::optional<UnitLaunch> part = next_launch(budget);
    if (!part) return std::nullopt;
    unit_->next_salt += part->tile.salts;
    if (unit_->next_salt == part->pass->salts.size())
      std::tie(unit_->next_pass, unit_->next_salt, unit_->compiled) = std::tuple(unit_->next_pass + 1, 0, nullptr);
    const bool is_last = unit_->next_pass == unit_->passes->size() && !take_next_range(*unit_);
    if (is_last) unit_.reset();

    const device::Launch& launch = part->launch;
    if (launch.tables[table::goal] && 4 * launch.tables[table::goal]->size() > planner_.memory_bytes() / 2)
      throw DeviceError("it has too little memory for these targets; raise --max-memory, or split them");
    unaudited_.insert_or_assign(part->compiled.get(), *part);
    const auto then = [this, done = *part, is_last](const device::Outcome& outcome, runner::Completion& completion) {
      Unit& unit = *done.unit;
      job_.add_hashed(done.tile.cells());
      if (fits(done.tile.cells(), outcome))
        confirm(done, compute_again(done, outcome.reports), completion);
      else
        unit.overflowed = true;
      if (!is_last) return;
      (unit.overflowed ? completion.undone : completion.done) = unit.positions;
      if (!unit.overflowed) completion.hits = std::move(unit.hits);
    };
    return runner::PendingLaunch{submit(*device_, launch, part->compiled->name, then), cost_of(launch), taken, true};
  }

  // Runs the same kernel on a random corner of some real work, with a goal that one of its cells meets.
  runner::PendingLaunch audit(UnitLaunch part, bool is_last) {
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
        part.layout->cell(tile, area.first_row + below(area.rows), below(u64(area.columns) * tile.salts));
    part.goal = part.goal->met_by(part.layout->expression().reference(candidate, part.pass->salts[salt]), random_);
    part.prepare();
    const auto then = [=, this, planted = candidate](const device::Outcome& outcome, runner::Completion& completion) {
      const std::vector<Reported> reported = compute_again(part, outcome.reports);
      check_known_answer(std::ranges::count(reported, planted, &Reported::candidate) != 0);
      completion.audited = is_last;
      completion.state = job_.state();
    };
    return {submit(*device_, part.launch, part.compiled->name + ", audit", then)};
  }

  // Whether a launch's reports did. Later launches are sized so that theirs will.
  bool fits(u64 cells, const device::Outcome& outcome) {
    const u64 hits = outcome.reports.size();
    if (outcome.overflowed)
      max_cells_ = std::min(max_cells_, std::max<u64>(cells / 8, codegen::report_capacity));
    else if (hits > codegen::report_capacity / 2 || 2 * cells > max_cells_)
      max_cells_ = std::min(cells * (codegen::report_capacity / 2) / (hits + 1), 2 * cells) + 1;
    return !outcome.overflowed;
  }

  static std::vector<Reported> compute_again(const UnitLaunch& part, const std::vector<device::Report>& reports) {
    std::vector<Reported> checked(reports.size());
    for (Reported& one : checked)
      one.digest.reserve(part.layout->expression().digest_bytes());  // or threads queue for it
    hash_on_host(reports.size(), [&](size_t i) {
      const device::Report& report = reports[i];
      const Layout& layout = *part.layout;
      auto [candidate, salt] = layout.cell(part.tile, report.row, report.column);
      const Bytes digest = layout.expression().reference(candidate, part.pass->salts[salt]);
      const std::optional<u32> score = part.goal->score_of(digest);
      if (score && *score != report.score)
        throw DeviceError("it gave a candidate the score {}, but the host says {}", report.score, *score);
      checked[i] = {report, std::move(candidate), std::move(checked[i].digest.assign(digest)), salt, score.has_value()};
    });
    return checked;
  }

  void confirm(const UnitLaunch& part, std::vector<Reported> reported, runner::Completion& completion) {
    Unit& unit = *part.unit;
    const device::Rectangle& area = part.tile.range.area;
    std::vector<MitmSearch::Match> matches;
    if (unit.hits.empty()) unit.hits.reserve(reported.size());
    for (Reported& one : reported) {
      if (unit.mitm_search && unit.mitm_search->is_met_by(one.digest))
        matches.push_back({std::move(one.candidate), std::move(one.digest),
                           u64(one.report.row - area.first_row) * area.columns + one.report.column});
      else if (auto hit = unit.mitm_search ? runner::AnyHit()
                                           : job_.judge(*part.pass, one.salt, std::move(one.candidate),
                                                        std::move(one.digest), unit.positions.begin);
               hit.has_value())
        unit.hits.push_back(std::move(hit));
      else if (!one.is_scored)
        check_false_positive(part.compiled->program, part.launch, one.report);
    }
    if (!unit.mitm_search) return;
    unit.hits = unit.mitm_search->hits_of(matches, unit.candidates, codegen::report_capacity);
    completion.undone = {unit.positions.begin + unit.candidates.size(), unit.positions.end};
    unit.positions.end = completion.undone.begin;
  }

  SearchJob& job_;
  std::shared_ptr<device::Device> device_;
  Planner planner_;
  std::shared_ptr<Unit> unit_;                       // while it has launches to come
  std::map<const Compiled*, UnitLaunch> unaudited_;  // each kernel's latest launch, unless an audit follows it
  u64 max_cells_ = ~u64(0);
  bool has_audited_ = false, audit_wanted_ = false;
  std::mt19937_64 random_{std::random_device()()};
};

}  // namespace

std::unique_ptr<runner::Worker> make_search_worker(SearchJob& job, const std::shared_ptr<device::Device>& device) {
  return std::make_unique<SearchWorker>(job, device);
}

}  // namespace quern::search
