// A unit of walks goes to and fro. The device takes them to their ends; the host finds the chains with those ends;
// the device follows each such alarm from its chain's start to the walk's place; the host hashes the text there.
// While the host has one unit, the device has another.
#include <list>
#include <set>
#include <utility>

#include "table/in_parallel.h"
#include "table/lookup_job.h"
#include "table/stepper.h"

namespace quern {
namespace {

// A target, supposed to be the digest after this many steps of a chain.
struct Supposition {
  u32 target, place;
};

struct Alarm {
  u64 start;
  Supposition walk;
};

// The host's side of a unit. Only one thread has it at a time.
struct Inquiry {
  std::shared_ptr<const Targets> targets;
  TableFiles tables;
  std::vector<Supposition> walks{};
  std::optional<EndSearch> search{};
  std::vector<Alarm> alarms{}, following{};  // the first are yet to be followed, and the longest of them is last
  std::vector<Hit> hits{};
  std::set<u32> solved{};

  // Takes the ends of the walks, or of the alarms that were being followed.
  void take(const std::vector<u64>& ends, size_t enough) {
    if (search)
      judge(ends);
    else
      search.emplace(tables, ends);
    if (!alarms.empty()) return;
    for (const EndSearch::Match& match : search->next(enough)) alarms.push_back({match.start, walks[match.wanted]});
    std::ranges::sort(alarms, {}, [](const Alarm& alarm) { return alarm.walk.place; });
  }

  void judge(const std::vector<u64>& indices) {
    constexpr size_t piece = 4096;
    const Keyspace& keyspace = *tables[0]->spec().keyspace;
    std::mutex mutex;
    in_parallel(divide_up(indices.size(), piece), [&](size_t number) {
      for (size_t k = number * piece; k < std::min(indices.size(), (number + 1) * piece); ++k) {
        Hit hit{keyspace.text(indices[k]), {}, following[k].walk.target};
        hit.digest = keyspace.hash().reference(hit.candidate);
        if (hit.digest != targets->digest(hit.score)) continue;
        const std::lock_guard lock(mutex);
        if (solved.insert(hit.score).second) hits.push_back(std::move(hit));
      }
    });
  }
};

class LookupWorker final : public Worker {
 public:
  LookupWorker(const TableLookupJob& job, const std::shared_ptr<Device>& device, u64 memory_budget)
      : job_(job), stepper_(device, Legs::listed, "walks and alarms") {
    const u64 most = std::min<u64>(device->info().is_gpu ? 1 << 19 : 1 << 16, memory_budget / device_bytes_a_leg);
    most_rows_ = u32(std::max<u64>(1, at_most(job.size(), most)));
  }

  std::optional<Launched> launch(const Interval& offer, u64 budget) override {
    for (auto unit = units_.begin(); unit != units_.end(); ++unit) {
      if (!go_on(*unit)) continue;
      stepper_.pass_through({.done = (*unit)->positions, .hits = std::move((*unit)->inquiry->hits), .audited = true});
      units_.erase(unit);
      return Launched{};
    }
    if (budget == 0) return std::nullopt;
    const u64 taken = !stepper_.has_work() && units_.size() < 3 && !offer.empty() ? take(offer) : 0;
    if (stepper_.has_work()) return Launched{taken, stepper_.launch(budget)};
    return taken != 0 ? std::optional(Launched{taken, 0}) : std::nullopt;
  }

  std::optional<Landed> poll() override { return stepper_.poll(); }
  bool busy() const override { return !units_.empty(); }
  void request_audit() override {}  // every batch ends with one

  void drop_unfinished() override {
    units_.clear();
    stepper_.drop_waiting();
  }

 private:
  struct Unit {
    Interval positions;
    std::shared_ptr<Inquiry> inquiry;
    std::optional<Background<bool>> on_host{};
  };

  u64 take(const Interval& offer) {
    const auto& family = *std::ranges::partition_point(
        job_.families(), [&](const TableLookupJob::Family& one) { return one.positions.end <= offer.begin; });
    const TableSpec& spec = family.spec();
    const std::optional<u32> wave = stepper_.wave(spec.keyspace);
    if (!wave) return 0;
    stepper_.reserve(most_rows_);

    // Each target has one walk of each length, which takes that many positions.
    const u32 targets = job_.targets()->size();
    const Big offset = offer.begin - family.positions.begin;
    auto length = u32(Big((sqrt(Big(offset / targets * 8 + 1)) + 1) / 2).get_ui());
    auto target = u32(Big((offset - Big(length) * (length - 1) / 2 * targets) / length).get_ui());
    const u64 offered = at_most(std::min(offer.end, family.positions.end) - offer.begin, u64(1) << 62);

    const auto inquiry = std::make_shared<Inquiry>(Inquiry{job_.targets(), family.tables});
    std::vector<Leg> legs;
    u64 taken = 0;
    // About a second's work, but a whole wave if there is one.
    for (u64 steps = 0, seen = 0; taken + length <= offered && legs.size() < most_rows_ &&
                                  seen < 16 * u64(most_rows_) && (steps < u64(*wave) << 18 || legs.size() % *wave != 0);
         ++seen) {
      if (!job_.is_solved(target)) {
        const u32 place = spec.steps() - length, position = spec.first_position() + place;
        legs.push_back({spec.keyspace->reduce(job_.targets()->digest(target), position), position + 1, length - 1});
        inquiry->walks.push_back({target, place});
        steps += length;
      }
      taken += length;
      target = (target + 1) % targets;
      if (target == 0) ++length;
    }

    const Interval positions{offer.begin, offer.begin + taken};
    if (legs.empty()) {
      stepper_.pass_through({.done = positions, .audited = true});
    } else {
      std::ranges::reverse(legs);
      std::ranges::reverse(inquiry->walks);
      send(units_.emplace_back(std::make_shared<Unit>(Unit{positions, inquiry})), std::move(legs));
    }
    return taken;
  }

  void send(const std::shared_ptr<Unit>& unit, std::vector<Leg> legs) {
    const auto rows = u32(legs.size());
    const auto on_end = [this, weak = std::weak_ptr(unit)](std::vector<u64> ends, Landed&) {
      if (const auto still_wanted = weak.lock()) hand_to_host(*still_wanted, std::move(ends));
    };
    stepper_.add({unit->inquiry->tables[0]->spec().keyspace, std::move(legs), rows, {}, on_end});
  }

  void hand_to_host(Unit& unit, std::vector<u64> ends) const {
    unit.on_host.emplace([inquiry = unit.inquiry, ends = std::move(ends), enough = most_rows_] {
      inquiry->take(ends, enough);
      return true;
    });
  }

  // Takes a unit back from the host, if that is done with it, and says whether it is over.
  bool go_on(const std::shared_ptr<Unit>& unit) {
    if (!unit->on_host || !unit->on_host->is_ready()) return false;
    std::exchange(unit->on_host, std::nullopt)->get();
    Inquiry& inquiry = *unit->inquiry;
    const auto is_open = [&](Supposition walk) {
      return !job_.is_solved(walk.target) && !inquiry.solved.contains(walk.target);
    };
    if (std::ranges::none_of(inquiry.walks, is_open)) return true;

    std::vector<Leg> legs;
    inquiry.following.clear();
    for (; !inquiry.alarms.empty() && legs.size() < most_rows_; inquiry.alarms.pop_back()) {
      const Alarm& alarm = inquiry.alarms.back();
      if (!is_open(alarm.walk)) continue;
      inquiry.following.push_back(alarm);
      legs.push_back({alarm.start, inquiry.tables[0]->spec().first_position(), alarm.walk.place});
    }
    if (legs.empty() && inquiry.search->is_over()) return true;
    if (legs.empty())
      hand_to_host(*unit, {});
    else
      send(unit, std::move(legs));
    return false;
  }

  const TableLookupJob& job_;
  Stepper stepper_;
  u32 most_rows_;
  std::list<std::shared_ptr<Unit>> units_;
};

}  // namespace

std::unique_ptr<Worker> open_lookup_worker(const TableLookupJob& job, const std::shared_ptr<Device>& device,
                                           u64 memory_budget) {
  return std::make_unique<LookupWorker>(job, device, memory_budget);
}

}  // namespace quern
