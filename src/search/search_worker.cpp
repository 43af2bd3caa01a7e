// A unit of work is a range of candidates. It takes a launch for each pass, or several if the pass has many salts.
#include <algorithm>
#include <deque>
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

struct Flight {
  std::shared_ptr<Unit> unit;
  const Pass* pass;
  std::shared_ptr<const Compiled> compiled;
  std::shared_ptr<const Goal> goal;
  Tile tile;
  bool is_last = false;            // of its unit, or of a round of audits
  std::optional<Bytes> planted{};  // the candidate that an audit must find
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
      : job_(job), device_(device), planner_(job, device) {}

  std::optional<runner::Launched> launch(const Interval& offer, u64 budget) override {
    if (unaudited_.size() > 16) request_audit();  // each keeps its tables
    if (audit_wanted_) return audit_next_kernel();
    if (budget == 0) return std::nullopt;
    if (unit_) return go_on(budget);

    const bool redoing = !redo_.empty();
    const Interval wanted = redoing ? redo_.first() : offer;
    if (wanted.empty() || !begin_unit(wanted, budget)) return std::nullopt;
    if (!std::exchange(has_audited_, true)) {
      audit(*next_flight(0), true);
      unit_.reset();
      return runner::Launched{};
    }
    const Big taken = redoing ? 0 : unit_->positions.size();
    redo_.remove(unit_->positions);
    return runner::Launched{taken, go_on(budget).value_or(runner::Launched{}).cost};
  }

  std::optional<runner::Completion> poll() override {
    std::optional<device::Outcome> outcome = device_->poll();
    if (!outcome) return std::nullopt;
    const Flight flight = std::move(flying_.front());
    flying_.pop_front();
    const u64 cells = flight.tile.cells();
    check_outcome(flight.launch, *outcome);

    const device::Kernel& kernel = *flight.compiled->kernel;
    runner::Completion completion{.start = outcome->start, .end = outcome->end};
    completion.kernels[flight.compiled->name + (flight.planted ? ", audit" : "")] = {1, 0, kernel.registers,
                                                                                     kernel.occupancy};
    if (flight.planted) {
      const std::vector<Reported> reported = compute_again(flight, outcome->reports);
      if (std::ranges::find(reported, *flight.planted, &Reported::candidate) == reported.end())
        throw DeviceError("it missed the known answer in an audit");
      completion.audited = flight.is_last;
      completion.state = job_.hashed().get_str();
      return completion;
    }
    Unit& unit = *flight.unit;
    job_.add_hashed(cells);
    if (outcome->overflowed) {
      max_cells_ = std::min(max_cells_, std::max<u64>(cells / 8, codegen::report_capacity));
      unit.overflowed = true;
    } else {
      if (const u64 hits = outcome->reports.size(); hits > codegen::report_capacity / 2 || 2 * cells > max_cells_)
        max_cells_ = std::min(cells * (codegen::report_capacity / 2) / (hits + 1), 2 * cells) + 1;
      confirm(flight, compute_again(flight, outcome->reports));
    }
    if (!flight.is_last) return completion;
    if (!unit.overflowed)
      std::tie(completion.done, completion.hits) = std::pair(unit.positions, std::move(unit.hits));
    else if (!dropping_)
      redo_.add(unit.positions);
    return completion;
  }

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
    const std::optional<Flight> sample = next_flight(~u64(0));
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
  std::optional<Flight> next_flight(u64 budget) {
    const Pass& pass = (*unit_->passes)[unit_->next_pass];
    if (!unit_->compiled) unit_->compiled = planner_.search_kernel(*unit_->layout, pass);
    if (!unit_->compiled) return std::nullopt;
    Flight flight{unit_, &pass, unit_->compiled, pass.goal, {unit_->range, unit_->next_salt}};
    const device::Rectangle& area = unit_->range.area;
    const u64 left = std::min<u64>(
        {pass.salts.size() - unit_->next_salt, (1u << 30) / area.columns, unit_->max_cells / area.cells()});
    flight.tile.salts = u32(std::max<u64>(1, left));
    flight.prepare();
    if (left <= 1) return flight;
    const u64 launches = std::max<u64>(1, u64(0.75 + double(cost_of(flight.launch)) / double(budget + (budget == 0))));
    flight.tile.salts = u32(divide_up(left, launches));
    flight.prepare();
    return flight;
  }

  static u64 cost_of(const device::Launch& launch) {
    return u64(round_up(launch.area.rows, launch.kernel->rows_at_once)) * launch.area.columns * cell_cost(launch);
  }

  std::optional<runner::Launched> go_on(u64 budget) {
    std::optional<Flight> flight = next_flight(budget);
    if (!flight) return std::nullopt;
    unit_->next_salt += flight->tile.salts;
    if (unit_->next_salt == flight->pass->salts.size())
      std::tie(unit_->next_pass, unit_->next_salt, unit_->compiled) = std::tuple(unit_->next_pass + 1, 0, nullptr);
    flight->is_last = unit_->next_pass == unit_->passes->size();
    if (flight->is_last) unit_.reset();

    const device::Launch& launch = flight->launch;
    if (launch.tables[table::goal] && 4 * launch.tables[table::goal]->size() > planner_.memory_bytes() / 2)
      throw DeviceError("it has too little memory for these targets; raise --max-memory, or split them");
    const u64 cost = cost_of(launch);
    device_->submit(launch);
    unaudited_.insert_or_assign(flight->compiled.get(), *flight);
    flying_.push_back(std::move(*flight));
    return runner::Launched{0, cost};
  }

  // An audit vouches only for the kernel that it ran.
  runner::Launched audit_next_kernel() {
    Flight flight = std::move(unaudited_.extract(unaudited_.begin()).mapped());
    audit_wanted_ = !unaudited_.empty();
    audit(std::move(flight), !audit_wanted_);
    return {};
  }

  // Runs the same kernel on a random corner of some real work, with a goal that one of its cells meets.
  void audit(Flight flight, bool is_last) {
    const auto below = [&](u64 limit) { return u32(random_() % limit); };
    const auto cut = [&](u32& first, u32& count, u32 maximum) {
      if (count <= maximum) return;
      first += below(count - maximum + 1);
      count = maximum;
    };
    Tile& tile = flight.tile;
    device::Rectangle& area = tile.range.area;
    cut(area.first_row, area.rows, flight.compiled->kernel->rows_at_once);
    cut(area.first_column, area.columns, 16);
    cut(tile.first_salt, tile.salts, 2);
    auto [candidate, salt] =
        flight.unit->layout->cell(tile, area.first_row + below(area.rows), below(u64(area.columns) * tile.salts));
    flight.goal =
        flight.goal->met_by(flight.unit->layout->expression().reference(candidate, flight.pass->salts[salt]), random_);
    flight.planted = std::move(candidate);
    flight.is_last = is_last;
    flight.prepare();
    device_->submit(flight.launch);
    flying_.push_back(std::move(flight));
  }

  static std::vector<Reported> compute_again(const Flight& flight, const std::vector<device::Report>& reports) {
    std::vector<Reported> checked;
    for (const device::Report& report : reports) {
      const Layout& layout = *flight.unit->layout;
      auto [candidate, salt] = layout.cell(flight.tile, report.row, report.column);
      Bytes digest = layout.expression().reference(candidate, flight.pass->salts[salt]);
      const std::optional<u32> score = flight.goal->score_of(digest);
      if (score && *score != report.score)
        throw DeviceError("it gave a candidate the score {}, but the host says {}", report.score, *score);
      checked.push_back({report, std::move(candidate), std::move(digest), salt, score.has_value()});
    }
    return checked;
  }

  void confirm(const Flight& flight, std::vector<Reported> reported) {
    Unit& unit = *flight.unit;
    const device::Rectangle& area = unit.range.area;
    std::vector<MitmSearch::Match> matches;
    for (Reported& one : reported) {
      if (unit.mitm_search && unit.mitm_search->is_met_by(one.digest))
        matches.push_back({std::move(one.candidate), std::move(one.digest),
                           u64(one.report.row - area.first_row) * area.columns + one.report.column});
      else if (auto hit = unit.mitm_search ? runner::AnyHit()
                                           : job_.judge(*flight.pass, one.salt, std::move(one.candidate), one.digest);
               hit.has_value())
        unit.hits.push_back(std::move(hit));
      else if (!one.is_scored)
        check_false_positive(flight.compiled->program, flight.launch, one.report);
    }
    if (!unit.mitm_search) return;
    unit.hits = unit.mitm_search->hits_of(matches, unit.candidates, codegen::report_capacity);
    const Interval rest{unit.positions.begin + unit.candidates.size(), unit.positions.end};
    unit.positions.end = rest.begin;
    if (!dropping_) redo_.add(rest);
  }

  SearchJob& job_;
  std::shared_ptr<device::Device> device_;
  Planner planner_;
  std::shared_ptr<Unit> unit_;  // while it has launches to come
  std::deque<Flight> flying_;
  std::map<const Compiled*, Flight> unaudited_;  // each kernel's latest launch, unless an audit follows it
  runner::IntervalSet redo_;                     // units whose hits did not fit
  u64 max_cells_ = ~u64(0);                      // so that they do
  bool has_audited_ = false, audit_wanted_ = false, dropping_ = false;
  std::mt19937_64 random_{std::random_device()()};
};

}  // namespace

std::unique_ptr<runner::Worker> make_search_worker(SearchJob& job, const std::shared_ptr<device::Device>& device) {
  return std::make_unique<SearchWorker>(job, device);
}

}  // namespace quern::search
