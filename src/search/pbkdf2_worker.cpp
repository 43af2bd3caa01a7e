// A unit of work is enough candidates to fill the device, from any number of masks. With each batch of salts, their
// states are started, iterated in launches of the usual length, sifted, and audited by one that the host computes
// meanwhile.
#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "codegen/gpu_source.h"

#include "hash/pbkdf2.h"
#include "runner/interval_set.h"
#include "search/planner.h"
#include "search/reports.h"
#include "search/workers.h"

namespace quern::search {
namespace {

struct Piece {
  std::shared_ptr<const Layout> layout;
  LaunchRange range;
};

struct Pbkdf2Unit {
  Passes passes;
  Interval positions;
  std::vector<Piece> pieces{};
  u32 candidates = 0;
  std::vector<runner::AnyHit> hits{};
  bool overflowed = false;
};

// A unit's candidates with some salts of one pass. The state holds piece after piece, each column by column.
struct Batch {
  std::shared_ptr<Pbkdf2Unit> unit;
  size_t pass_number = 0;
  u32 first_salt = 0, salts = 0;

  const Pass& pass() const { return (*unit->passes)[pass_number]; }
  u32 rows() const { return unit->candidates * salts; }
  bool is_last() const { return pass_number + 1 == unit->passes->size() && first_salt + salts == pass().salts.size(); }

  std::pair<Bytes, u32> cell(u32 row) const {
    auto piece = unit->pieces.begin();
    for (; row >= piece->range.area.cells() * salts; ++piece) row -= u32(piece->range.area.cells() * salts);
    const device::Rectangle& area = piece->range.area;
    return piece->layout->cell({piece->range, first_salt, salts}, area.first_row + row % area.rows, row / area.rows);
  }
};

ir::Program start_program(const hash::Hash& hash, const Shape& shape) {
  ir::Program program;
  const hash::Sources sources = record_sources(program, shape);
  program.next_state = pbkdf2_start(hash, sources.candidate, sources.salt);
  program.state_by_cell = true;
  return program;
}

class Pbkdf2Worker final : public runner::Worker {
 public:
  Pbkdf2Worker(SearchJob& job, const std::shared_ptr<device::Device>& device)
      : job_(job),
        hash_(job.expression().outer()),
        device_(device),
        planner_(job, device),
        iterate_(compile_in_background(device, job.expression().name(),
                                       [&hash = hash_] { return pbkdf2_iterations(hash); })) {
    // A whole number of waves, whichever number of blocks a compute unit holds.
    const u64 rows = u64(device->info().compute_units) * (device->info().is_gpu ? 6144 : 768);
    max_rows_ = u32(std::min(rows, planner_.memory_bytes() / 8 / pbkdf2_state_words(hash_)));
    state_ = device->make_state(max_rows_, pbkdf2_state_words(hash_), {});
  }

  std::optional<runner::Launched> launch(const Interval& offer, u64 budget) override {
    if (flying_.size() > 12) return std::nullopt;
    if (budget != 0 && (!batch_ || step_ == Step::gather))
      if (const auto gathered = gather(offer); gathered || !batch_ || step_ == Step::gather) return gathered;
    if (!batch_) return std::nullopt;
    switch (step_) {
      case Step::start: return start_next_piece();
      case Step::iterate: return iterate(budget);
      case Step::sift: return sift();
      case Step::audit: return audit();
      default: return std::nullopt;
    }
  }

  std::optional<runner::Completion> poll() override {
    std::optional<device::Outcome> outcome = device_->poll();
    if (!outcome) return std::nullopt;
    const Flight flight = std::move(flying_.front());
    flying_.pop_front();
    check_outcome(flight.launch, *outcome);
    const device::Kernel& kernel = *flight.compiled->kernel;
    runner::Completion completion{.start = outcome->start, .end = outcome->end};
    completion.kernels[flight.compiled->name + flight.role] = {1, 0, kernel.registers, kernel.occupancy};
    if (flight.on_landing) flight.on_landing(*outcome, completion);
    return completion;
  }

  bool busy() const override { return batch_ || !redo_.empty(); }

  void drop_unfinished() override {
    dropping_ = true;
    redo_ = {};
    if (batch_ && (!batch_->is_last() || step_ < Step::sift)) batch_.reset();
  }

 private:
  enum class Step { gather, start, iterate, sift, audit };
  struct Flight {
    std::shared_ptr<const Compiled> compiled;
    const char* role;
    device::Launch launch;
    std::function<void(const device::Outcome&, runner::Completion&)> on_landing;
  };

  // Takes one more piece, and starts it with the first batch's salts. Moves on to the next step if there is none.
  std::optional<runner::Launched> gather(const Interval& offer) {
    const bool redoing = !redo_.empty();
    const Interval wanted = redoing ? redo_.first() : offer;
    if ((!batch_ && wanted.empty()) || !iterate_.is_ready()) return std::nullopt;
    const Batch batch = batch_ ? *batch_ : first_batch(wanted.begin);
    const u32 wanted_candidates = std::max(1u, rows_for(batch.pass()) / batch.salts);
    const u32 room = wanted_candidates - std::min(wanted_candidates, batch.unit->candidates);
    if (batch_ && (room <= wanted_candidates / 64 || wanted.empty() || wanted.begin != batch.unit->positions.end)) {
      finish_starting();
      return std::nullopt;
    }
    const std::optional<Planner::Stretch> stretch = planner_.stretch_at(wanted);
    if (!stretch) return std::nullopt;
    const Piece piece{stretch->layout, stretch->range(room)};
    if (!start(batch, piece, batch.rows())) return std::nullopt;

    const u64 cells = piece.range.area.cells();
    Pbkdf2Unit& unit = *batch.unit;
    unit.pieces.push_back(piece);
    unit.candidates += u32(cells);
    unit.positions.end += cells;
    redo_.remove(unit.positions);
    batch_ = batch;
    step_ = Step::gather;
    return runner::Launched{.taken = redoing ? 0 : cells};
  }

  // With many iterations one wave will do, and a unit that is interrupted loses less.
  u32 rows_for(const Pass& pass) const {
    const double occupancy = iterate_.get()->kernel->occupancy;
    const u32 wave = !device_->info().is_gpu ? 48 : occupancy > 0 ? u32(std::lround(8 * occupancy)) * 256 : 1024;
    return pass.salts.iterations() <= 16384 ? max_rows_
                                            : std::clamp(wave * device_->info().compute_units, 1u, max_rows_);
  }

  Batch first_batch(const Big& position) {
    const Passes passes = job_.passes();
    return {std::make_shared<Pbkdf2Unit>(Pbkdf2Unit{passes, {position, position}}), 0, 0,
            std::min(passes->front().salts.size(), rows_for(passes->front()))};
  }

  bool start(const Batch& batch, const Piece& piece, u32 first_state_row) {
    const Shape shape = piece.layout->general_shape(batch.pass().salts);
    const auto compiled = planner_.kernel(shape, {job_.expression().name()},
                                          [&hash = hash_, shape] { return start_program(hash, shape); });
    if (!sieve_for(batch) || !compiled) return false;
    device::Launch launch{.first_state_row = first_state_row};
    piece.layout->fill(launch, {piece.range, batch.first_salt, batch.salts}, batch.pass().salts);
    submit(std::move(launch), compiled, ", start");
    return true;
  }

  std::optional<runner::Launched> start_next_piece() {
    const Piece& piece = batch_->unit->pieces[pieces_started_];
    if (!start(*batch_, piece, rows_started_)) return std::nullopt;
    rows_started_ += u32(piece.range.area.cells()) * batch_->salts;
    if (++pieces_started_ == batch_->unit->pieces.size()) finish_starting();
    return runner::Launched{};
  }

  void finish_starting() {
    step_ = Step::iterate;
    iterations_left_ = batch_->pass().salts.iterations() - 1;
    planted_row_ = u32(random_() % batch_->rows());
    const auto [candidate, number] = batch_->cell(planted_row_);
    hash::Salt salt = batch_->pass().salts[number];
    salt.key_bytes = u32(hash_.digest_bytes);
    planted_.emplace(
        [expression = job_.expression(), text = candidate, salt] { return expression.reference(text, salt); });
  }

  // A few rows take no less time than one group on each compute unit.
  std::optional<runner::Launched> iterate(u64 budget) {
    if (budget == 0) return std::nullopt;
    const u64 rows = std::max(batch_->rows(), device_->info().compute_units * iterate_.get()->kernel->rows_at_once);
    const u64 cost = rows * count_nodes(iterate_.get()->kernel->staged[ir::Stage::row].code) / 2;
    const u64 launches = std::max<u64>(1, u64(0.9 + double(iterations_left_) * double(cost) / double(budget)));
    const auto iterations = u32(divide_up<u64>(iterations_left_, launches));
    submit({.area = {0, batch_->rows()}, .inputs = {iterations}}, iterate_.get(), "");
    iterations_left_ -= iterations;
    if (iterations_left_ == 0) step_ = Step::sift;
    return runner::Launched{.cost = cost * (iterations + 1)};
  }

  std::shared_ptr<const Compiled> sieve_for(const Batch& batch) {
    const std::string key = batch.pass().goal->kernel_key();
    if (!sieves_.contains(key))
      sieves_.emplace(
          key, compile_in_background(device_, job_.expression().name(), [&hash = hash_, goal = batch.pass().goal] {
            ir::Program program;
            goal->record(program, pbkdf2_result(hash, program.graph));
            return program;
          }));
    return sieves_.at(key).is_ready() ? sieves_.at(key).get() : nullptr;
  }

  runner::Launched sift() {
    device::Launch launch{.area = {0, batch_->rows()}};
    batch_->pass().goal->aim(launch);
    const auto sieve = sieve_for(*batch_);
    submit(launch, sieve, ", sift",
           [this, launch, sieve, batch = *batch_](const device::Outcome& outcome, runner::Completion&) {
             batch.unit->overflowed |= outcome.overflowed;
             if (!outcome.overflowed) return confirm(batch, launch, sieve->program, outcome.reports);

             max_rows_ = std::min(max_rows_, codegen::report_capacity);
           });
    step_ = Step::audit;
    return {};
  }

  void confirm(const Batch& batch, const device::Launch& launch, const ir::Program& sieve,
               const std::vector<device::Report>& reports) const {
    for (const device::Report& report : reports) {
      auto [candidate, salt] = batch.cell(report.row);
      const Bytes key = job_.expression().reference(candidate, batch.pass().salts[salt]);
      Bytes first_block = key;
      first_block.resize(hash_.digest_bytes);
      if (auto hit = job_.judge(batch.pass(), salt, std::move(candidate), key); hit.has_value())
        batch.unit->hits.push_back(std::move(hit));
      else
        check_false_positive(sieve, launch, report, hash_.to_halves(first_block));
    }
  }

  std::optional<runner::Launched> audit() {
    if (!planted_ || !planted_->is_ready()) return std::nullopt;
    device::Launch launch{.area = {0, batch_->rows()}};
    batch_->pass().goal->met_by(planted_->get(), random_)->aim(launch);
    submit(std::move(launch), sieve_for(*batch_), ", audit",
           [this, batch = *batch_, row = planted_row_](const device::Outcome& outcome, runner::Completion& completion) {
             Pbkdf2Unit& unit = *batch.unit;
             unit.overflowed |= outcome.overflowed;  // a list may repeat one word that often
             if (unit.overflowed) max_rows_ = std::min(max_rows_, codegen::report_capacity);
             if (!unit.overflowed && std::ranges::count(outcome.reports, row, &device::Report::row) == 0)
               throw DeviceError("it missed the known answer in an audit");
             if (!batch.is_last()) return;
             completion.audited = true;
             if (!unit.overflowed)
               std::tie(completion.done, completion.hits) = std::pair(unit.positions, std::move(unit.hits));
             else if (!dropping_)
               redo_.add(unit.positions);
           });
    next_batch();
    return runner::Launched{};
  }

  void next_batch() {
    if (batch_->is_last()) return batch_.reset();
    Batch& batch = *batch_;
    batch.first_salt += batch.salts;
    if (batch.first_salt == batch.pass().salts.size())
      std::tie(batch.pass_number, batch.first_salt) = std::pair(batch.pass_number + 1, 0);
    batch.salts = std::clamp(max_rows_ / batch.unit->candidates, 1u, batch.pass().salts.size() - batch.first_salt);
    step_ = Step::start;
    pieces_started_ = rows_started_ = 0;
  }

  void submit(device::Launch launch, const std::shared_ptr<const Compiled>& compiled, const char* role,
              std::function<void(const device::Outcome&, runner::Completion&)> on_landing = {}) {
    launch.kernel = compiled->kernel;
    launch.state = state_;
    device_->submit(launch);
    flying_.push_back({compiled, role, std::move(launch), std::move(on_landing)});
  }

  SearchJob& job_;
  const hash::Hash& hash_;
  std::shared_ptr<device::Device> device_;
  Planner planner_;
  Compiling iterate_;
  std::map<std::string, Compiling> sieves_;
  std::shared_ptr<device::State> state_;
  u32 max_rows_ = 0;

  std::optional<Batch> batch_;  // while it has launches to come
  Step step_ = Step::gather;
  u32 pieces_started_ = 0, rows_started_ = 0, iterations_left_ = 0, planted_row_ = 0;
  std::optional<Background<Bytes>> planted_;

  std::deque<Flight> flying_;
  runner::IntervalSet redo_;  // units whose hits did not fit
  bool dropping_ = false;
  std::mt19937_64 random_{std::random_device()()};
};

}  // namespace

std::unique_ptr<runner::Worker> make_pbkdf2_worker(SearchJob& job, const std::shared_ptr<device::Device>& device) {
  return std::make_unique<Pbkdf2Worker>(job, device);
}

}  // namespace quern::search
