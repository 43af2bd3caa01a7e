// A unit of work is enough candidates to fill the device, from any number of masks. With each batch of salts, their
// states are started, iterated in launches of the usual length, sifted, and audited by one that the host computes
// meanwhile.
#include <algorithm>
#include <cmath>
#include <utility>

#include "codegen/gpu_source.h"
#include "hash/pbkdf2.h"
#include "search/planner.h"
#include "search/stepping_worker.h"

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
  bool is_first() const { return pass_number == 0 && first_salt == 0; }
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

class Pbkdf2Worker final : public SteppingWorker {
 public:
  Pbkdf2Worker(SearchJob& job, const std::shared_ptr<device::Device>& device)
      : SteppingWorker(device), job_(job), hash_(job.expression().outer()), planner_(job, device) {
    // A whole number of waves, whichever number of blocks a compute unit holds.
    const u64 rows = u64(device->info().compute_units) * (device->info().is_gpu ? 6144 : 768);
    max_rows_ = u32(std::min(rows, planner_.memory_bytes() / 8 / pbkdf2_state_words(hash_)));
    state_ = device->make_state(max_rows_, pbkdf2_state_words(hash_), {});
  }

  bool busy() const override { return SteppingWorker::busy() || batch_; }

  void drop_unfinished() override {
    SteppingWorker::drop_unfinished();
    batch_.reset();
  }

 private:
  Big plan(const Interval& offer, u64) override {
    if (!batch_ || batch_->is_first()) return gather(offer);
    for (u32 rows = 0; const Piece& piece : batch_->unit->pieces) {
      add_start(*batch_, piece, rows);
      rows += u32(piece.range.area.cells()) * batch_->salts;
    }
    add_rest_of_batch();
    return 0;
  }

  // Takes one more piece, and starts it with the first batch's salts. If there is none, the unit is complete.
  u64 gather(const Interval& offer) {
    if ((!batch_ && offer.empty()) || loop_kernel() == nullptr) return 0;
    const Batch batch = batch_ ? *batch_ : first_batch(offer.begin);
    const u32 wanted_candidates = std::max(1u, rows_for(batch.pass()) / batch.salts);
    const u32 room = wanted_candidates - std::min(wanted_candidates, batch.unit->candidates);
    if (batch_ && (room <= wanted_candidates / 64 || offer.empty() || offer.begin != batch.unit->positions.end)) {
      add_rest_of_batch();
      return 0;
    }
    const std::optional<Planner::Stretch> stretch = planner_.stretch_at(offer);
    if (!stretch) return 0;
    const Piece piece{stretch->layout, stretch->range(room)};
    if (!start_kernel(batch, piece)) return 0;
    add_start(batch, piece, batch.rows());

    const u64 cells = piece.range.area.cells();
    Pbkdf2Unit& unit = *batch.unit;
    unit.pieces.push_back(piece);
    unit.candidates += u32(cells);
    unit.positions.end += cells;
    batch_ = batch;
    return cells;
  }

  // With many iterations one wave will do, and a unit that is interrupted loses less.
  u32 rows_for(const Pass& pass) {
    const double occupancy = loop_kernel()->kernel->occupancy;
    const u32 wave = !device_->info().is_gpu ? 48 : occupancy > 0 ? u32(std::lround(8 * occupancy)) * 256 : 1024;
    return pass.salts.iterations() <= 16384 ? max_rows_
                                            : std::clamp(wave * device_->info().compute_units, 1u, max_rows_);
  }

  Batch first_batch(const Big& position) {
    const Passes passes = job_.passes();
    return {std::make_shared<Pbkdf2Unit>(Pbkdf2Unit{passes, {position, position}}), 0, 0,
            std::min(passes->front().salts.size(), rows_for(passes->front()))};
  }

  void next_batch() {
    if (batch_->is_last()) return batch_.reset();
    Batch& batch = *batch_;
    batch.first_salt += batch.salts;
    if (batch.first_salt == batch.pass().salts.size())
      std::tie(batch.pass_number, batch.first_salt) = std::pair(batch.pass_number + 1, 0);
    batch.salts = std::clamp(max_rows_ / batch.unit->candidates, 1u, batch.pass().salts.size() - batch.first_salt);
  }

  const Compiled* loop_kernel() {
    return kernel("loop", [&hash = hash_] { return pbkdf2_iterations(hash); });
  }

  const Compiled* sieve_for(const Batch& batch) {
    return kernel("sieve " + batch.pass().goal->kernel_key(), [&hash = hash_, goal = batch.pass().goal] {
      ir::Program program;
      goal->record(program, pbkdf2_result(hash, program.graph));
      return program;
    });
  }

  // Null until it is compiled, and the batch's sieve too.
  std::shared_ptr<const Compiled> start_kernel(const Batch& batch, const Piece& piece) {
    const Shape shape = piece.layout->general_shape(batch.pass().salts);
    const auto compiled =
        planner_.kernel(shape, {name_}, [&hash = hash_, shape] { return start_program(hash, shape); });
    return sieve_for(batch) != nullptr ? compiled : nullptr;
  }

  void add_start(const Batch& batch, const Piece& piece, u32 first_state_row) {
    add_stage([=, this]() -> runner::Poll {
      const auto start = start_kernel(batch, piece);
      if (!start) return nullptr;
      device::Launch launch{.kernel = start->kernel, .state = state_, .first_state_row = first_state_row};
      piece.layout->fill(launch, {piece.range, batch.first_salt, batch.salts}, batch.pass().salts);
      return submit(*device_, launch, start->name + ", start");
    });
  }

  void add_rest_of_batch() {
    const Batch batch = *batch_;
    next_batch();
    add_steps({name_,
               {.kernel = loop_kernel()->kernel, .area = {0, batch.rows()}, .state = state_},
               batch.pass().salts.iterations() - 1});
    add_stage([=, this] { return sift(batch); });

    const u32 row = random_below(batch.rows());
    const auto [candidate, number] = batch.cell(row);
    hash::Salt salt = batch.pass().salts[number];
    salt.key_bytes = u32(hash_.digest_bytes);
    const Background<Bytes> key(
        [expression = job_.expression(), text = candidate, salt] { return expression.reference(text, salt); });
    add_stage([=, this] { return key.is_ready() ? audit(batch, row, key.get()) : nullptr; });
  }

  device::Launch sieve_launch(const Batch& batch, const Goal& goal) {
    device::Launch launch{.kernel = sieve_for(batch)->kernel, .area = {0, batch.rows()}, .state = state_};
    goal.aim(launch);
    return launch;
  }

  // A unit whose reports did not all fit is done again, in smaller batches.
  bool fits(const device::Outcome& outcome, Pbkdf2Unit& unit) {
    unit.overflowed |= outcome.overflowed;
    if (outcome.overflowed) max_rows_ = std::min(max_rows_, codegen::report_capacity);
    return !unit.overflowed;
  }

  runner::Poll sift(const Batch& batch) {
    const device::Launch launch = sieve_launch(batch, *batch.pass().goal);
    return submit(*device_, launch, name_ + ", sift", [=, this](const device::Outcome& outcome, runner::Completion&) {
      if (!fits(outcome, *batch.unit)) return;
      for (const device::Report& report : outcome.reports) {
        auto [candidate, salt] = batch.cell(report.row);
        Bytes key = job_.expression().reference(candidate, batch.pass().salts[salt]);
        runner::AnyHit hit = job_.judge(batch.pass(), salt, std::move(candidate), key);
        key.resize(hash_.digest_bytes);  // the sieve sees its first block
        if (hit.has_value())
          batch.unit->hits.push_back(std::move(hit));
        else
          check_false_positive(sieve_for(batch)->program, launch, report, hash_.to_halves(key));
      }
    });
  }

  // The sieve looks for the key that the host has computed for one row. So it is audited too, and no state is copied.
  runner::Poll audit(const Batch& batch, u32 row, const Bytes& key) {
    const auto then = [=, this](const device::Outcome& outcome, runner::Completion& completion) {
      Pbkdf2Unit& unit = *batch.unit;
      // A list may repeat one word so often that even these reports do not fit.
      if (fits(outcome, unit)) check_known_answer(std::ranges::count(outcome.reports, row, &device::Report::row) != 0);
      if (!batch.is_last()) return;
      completion.audited = true;
      (unit.overflowed ? completion.undone : completion.done) = unit.positions;
      if (!unit.overflowed) completion.hits = std::move(unit.hits);
    };
    return submit(*device_, sieve_launch(batch, *batch.pass().goal->met_by(key, random_)), name_ + ", audit", then);
  }

  SearchJob& job_;
  const hash::Hash& hash_;
  const std::string name_ = job_.expression().name();
  Planner planner_;
  std::shared_ptr<device::State> state_;
  u32 max_rows_ = 0;

  std::optional<Batch> batch_;  // the next of the unit in hand
};

}  // namespace

std::unique_ptr<runner::Worker> make_pbkdf2_worker(SearchJob& job, const std::shared_ptr<device::Device>& device) {
  return std::make_unique<Pbkdf2Worker>(job, device);
}

}  // namespace quern::search
