// A unit of work is enough pairs to fill the device for a few launches. Several are on their way at a time: the host
// makes the batches of the next, and checks those of the last, while the device runs one.
#include <list>

#include "base/clock.h"
#include "base/text.h"
#include "slow/batch_runner.h"

namespace quern::slow {
namespace {

struct RunningBatch {
  std::shared_ptr<Batch> batch;  // the host's thread has it while `on_host` is there
  u32 pairs;
  size_t phases_to_launch;
  bool is_on_device = false;
  std::optional<Background<bool>> on_host{};
  std::optional<Background<Audit>> audit{};
  double seconds = 0, end = 0;
};

struct SlowUnit {
  Interval positions;
  std::shared_ptr<const CostClass> cost_class;
  std::optional<Background<Batches>> making;
  std::list<std::shared_ptr<RunningBatch>> batches{};
  runner::Completion completion{};
  u64 pairs = 0;

  bool needs_the_device() const {
    return making || std::ranges::any_of(batches, [](const auto& one) { return one->phases_to_launch != 0; });
  }
};

class SlowWorker final : public BatchRunner {
 public:
  SlowWorker(PairSearch& job, const std::shared_ptr<device::Device>& device) : BatchRunner(job, device) {}

  std::optional<runner::PendingLaunch> launch(const Interval& offer, u64 budget) override {
    job_.note_room(has_large_hashes_ ? room() : ~u64(0));
    for (auto unit = units_.begin(); unit != units_.end(); ++unit) {
      collect(*unit);
      if (unit->making || !unit->batches.empty()) continue;
      runner::Completion done = std::move(unit->completion);
      job_.note_done(unit->positions.size(), unit->pairs);
      std::tie(done.done, done.audited, done.state) = std::tuple(unit->positions, true, job_.hashed.get_str());
      units_.erase(unit);
      return runner::PendingLaunch{runner::done_on_host(std::move(done))};
    }
    const bool are_large = !units_.empty() && units_.back().positions.size() > 1 << 18;
    const size_t ahead = !has_launched_ ? 1 : !device_->info().is_gpu ? 2 : are_large ? 5 : 3;
    const bool wants_more =
        units_.size() < ahead + 4 && size_t(std::ranges::count_if(units_, &SlowUnit::needs_the_device)) < ahead;
    if (const Big taken = wants_more && !offer.empty() ? take(offer, budget) : 0; taken != 0)
      return runner::PendingLaunch{runner::done_on_host({}), 0, taken};
    return SteppingWorker::launch({}, budget);
  }

  bool busy() const override { return !units_.empty(); }

  void drop_unfinished() override {
    if (const auto cut = launching_.lock(); cut && SteppingWorker::busy()) ++cut->phases_to_launch;
    SteppingWorker::drop_unfinished();
    units_.remove_if([](const SlowUnit& unit) { return unit.needs_the_device(); });
  }

 private:
  Big take(const Interval& offer, u64 budget) {
    const PairStretch place = job_.stretch_at(offer.begin);
    const std::shared_ptr<const CostClass>& own = job_.classes()[place.cost_class];
    const auto open = place.own_salts ? std::make_shared<const Words>(1) : job_.open_salts(place.cost_class);
    SlowUnit unit{{offer.begin, std::min(offer.end, place.end)}, own, {}};
    const auto add_unit = [&](u64 wanted) {
      job_.note_taken(place.cost_class, unit.positions.end, wanted);
      return units_.emplace_back(std::move(unit)).positions.size();
    };
    if (open->empty()) return add_unit(0);
    if (own->scratch_bytes != 0 && own->scratch_bytes > room()) {
      if (job_.has_room_for(own->scratch_bytes) || Clock().now() < opened_at_ + 1) return 0;
      throw DeviceError("it has no {} free for a hash", describe_bytes(double(own->scratch_bytes)));
    }
    const std::optional<Capacity> capacity = capacity_for(*own);
    if (!capacity) return 0;

    const u64 salts = place.own_salts ? 1 : own->groups.size(), wanted = pairs_for(*own, *capacity, budget);
    const u64 end = u64(std::ranges::lower_bound(*open, place.salt) - open->begin()) + wanted;
    const u64 reach = at_most(unit.positions.size() + place.salt,
                              end / open->size() * salts + (end % open->size() != 0 ? (*open)[end % open->size()] : 0));
    PairRange range{
        own,           open, place.listings(divide_up(reach, salts)), place.salt, 0, place.own_salts, place.first_own,
        place.needless};
    u64 candidates = 0;
    for (const keyspace::Listing& listing : range.candidates) candidates += listing.count;
    if (candidates == 0) return 0;
    range.end_salt = u32(std::min(reach, candidates * salts) - (candidates - 1) * salts);
    unit.positions.end = offer.begin + std::min(reach, candidates * salts) - place.salt;
    const u32 enough = job_.options().loops == SlowOptions::Loops::special ? 1 : capacity->wave / 2;
    unit.making.emplace(
        [range, enough, max_pairs = capacity->max_pairs] { return make_batches(range, enough, max_pairs); });
    return add_unit(wanted);
  }

  // Whole waves, for about four launches. A longer unit would lose more when it is stopped.
  u32 pairs_for(const CostClass& own, const Capacity& capacity, u64 budget) const {
    const u32 most = capacity.max_pairs(15);
    const auto pace = seconds_a_pair_.find(&own);
    const double waves = pace != seconds_a_pair_.end() ? 4e-9 * double(budget) / (pace->second * capacity.wave) : 1;
    return std::min(most, capacity.wave * u32(std::clamp<double>(waves, 1, std::max(1u, most / capacity.wave))));
  }

  void collect(SlowUnit& unit) {
    const CostClass& own = *unit.cost_class;
    if (unit.making && unit.making->is_ready()) {
      const Batches& made = unit.making->get();
      const size_t phases = own.scheme().native ? own.scheme().native->phases(own.model.costs).size() : 1;
      for (const std::shared_ptr<Batch>& batch : made.all)
        unit.batches.push_back(std::make_shared<RunningBatch>(RunningBatch{batch, batch->size(), phases}));
      job_.ruled_out += made.ruled_out;
      if (made.ruled_out != 0)
        job_.note_once(own.scheme().name, fmt::format("{} cannot hold a password that is very long or has a zero byte, "
                                                      "so such candidates are ruled out for it",
                                                      own.scheme().name));
      unit.making.reset();
    }
    unit.batches.remove_if([&](const std::shared_ptr<RunningBatch>& running) {
      if (!running->on_host || !running->on_host->is_ready() || !std::exchange(running->on_host, std::nullopt)->get())
        return false;
      unit.completion.hits.insert(unit.completion.hits.end(), running->batch->hits.begin(), running->batch->hits.end());
      unit.completion.start = unit.completion.end = std::max(unit.completion.end, running->end);
      unit.pairs += running->pairs;
      learn_from(own, *running);
      return true;
    });
  }

  void learn_from(const CostClass& own, const RunningBatch& running) {
    job_.note_batch(own, running.pairs, running.seconds);
    pairs_since_audit_.try_emplace(&own);
    if (running.pairs >= capacity_for(own).value().wave / 2)
      seconds_a_pair_[&own] = std::max(running.seconds / running.pairs, 1e-12);
    if (!device_->info().is_gpu || !running.audit || running.seconds < 1) return;
    constexpr double lead_over_references = 2;  // of our loops for the CPU, roughly
    const double on_host = running.audit->get().seconds / lead_over_references *
                           double(divide_up<size_t>(running.pairs, job_.references->threads_for(own.scratch_bytes)));
    if (on_host < 0.8 * running.seconds)
      job_.note_once("cpu " + own.scheme().name,
                     fmt::format("the CPU would be about {:.1f} times as fast as {} for {} at this cost; try --device "
                                 "cpu, or --device all",
                                 running.seconds / on_host, device_->info().id, own.scheme().name));
  }

  Big plan(const Interval&, u64) override {
    for (const SlowUnit& unit : units_)
      for (const std::shared_ptr<RunningBatch>& running : unit.batches)
        if (running->phases_to_launch != 0 && !running->is_on_device && !running->on_host && begin(running)) return 0;
    return 0;
  }

  bool begin(const std::shared_ptr<RunningBatch>& running) {
    const auto on_result = [this, weak = std::weak_ptr(running)](const Words& result, size_t stride, double seconds,
                                                                 double end) {
      const std::shared_ptr<RunningBatch> own = weak.lock();
      if (!own) return;
      std::tie(own->is_on_device, own->seconds, own->end) = std::tuple(false, own->seconds + seconds, end);
      own->on_host.emplace([batch = own->batch, result, stride, audit = own->audit, references = job_.references] {
        return take_result(
            *batch, result, stride, [&] { return audit ? std::optional(audit->get()) : std::nullopt; }, *references);
      });
    };
    if (!add_batch(*running->batch, on_result)) return false;
    running->is_on_device = has_launched_ = true;
    --running->phases_to_launch;
    launching_ = running;
    if (running->batch->phase == 0 && is_audit_due(*running->batch)) start_audit(*running);
    return true;
  }

  // Each batch of a GPU is audited. The CPU's audits take its own time, and its batches may be of a few pairs. So once
  // one of a class has passed, only some are.
  bool is_audit_due(const Batch& batch) {
    constexpr u32 max_pairs_an_audit = 48;
    const auto pairs = pairs_since_audit_.find(batch.cost_class.get());
    if (pairs == pairs_since_audit_.end() || device_->info().is_gpu) return true;
    if ((pairs->second += batch.size()) < max_pairs_an_audit) return false;
    pairs->second = 0;
    return true;
  }

  void start_audit(RunningBatch& running) {
    const u32 pair = random_below(running.pairs);
    running.audit.emplace([pair, password = running.batch->password(pair), salt = running.batch->salt(pair),
                           references = job_.references] {
      const double start = Clock().now();
      Bytes digest = references->digest(password, salt);
      return Audit{pair, std::move(digest), Clock().now() - start};
    });
  }

  const double opened_at_ = Clock().now();
  const bool has_large_hashes_ =
      std::ranges::any_of(job_.classes(), [](const auto& one) { return one->scratch_bytes > 1 << 16; });
  std::list<SlowUnit> units_;
  bool has_launched_ = false;
  std::weak_ptr<RunningBatch> launching_;
  std::map<const CostClass*, double> seconds_a_pair_;
  std::map<const CostClass*, u32> pairs_since_audit_;
};

}  // namespace

std::unique_ptr<runner::Worker> make_slow_worker(PairSearch& job, const std::shared_ptr<device::Device>& device) {
  return std::make_unique<SlowWorker>(job, device);
}

}  // namespace quern::slow
