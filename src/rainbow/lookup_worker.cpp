// A unit of walks goes to and fro. The device takes them to their ends, and the host finds the chains with those ends.
// The device follows each such alarm from its chain's start to where the walk began. The few that arrive there are
// followed again to the text before, which the host hashes. While the host has one unit, the device has another.
#include <algorithm>
#include <list>
#include <utility>

#include "rainbow/chain_walker.h"
#include "rainbow/lookup_job.h"

namespace quern::rainbow {
namespace {

// Supposes that a target is the digest after `place` steps of a chain.
struct TableWalk {
  u32 target, place;
  u64 first;  // what the target is reduced to there
};

struct Alarm {
  u64 start;
  u32 walk;
  u32 steps;  // the walk's place and one more, or once that has led to its first index, just the place
};

// The host's side of a unit. Only one thread has it at a time.
struct LookupBatch {
  std::shared_ptr<const targets::Targets> targets;
  TableFiles tables;
  std::vector<bool> is_solved;  // as far as this unit knows
  std::vector<TableWalk> walks{};
  std::optional<EndSearch> search{};
  std::vector<Alarm> alarms{}, following{};  // the first are yet to be followed
  std::vector<runner::AnyHit> hits{};

  // Takes the ends of the last segments, and gives the next ones. There are none when the unit is over.
  std::vector<ChainSegment> answer(const std::vector<u64>& ends, size_t maximum) {
    if (!search) search.emplace(tables, ends);
    for (size_t k = 0; k < following.size(); ++k) judge(following[k], ends[k]);
    if (std::ranges::all_of(walks, [&](const TableWalk& walk) { return is_solved[walk.target]; })) return {};

    std::erase_if(alarms, [&](const Alarm& alarm) { return is_solved[walks[alarm.walk].target]; });
    while (2 * alarms.size() < maximum && !search->is_over())
      for (const EndSearch::Match& match : search->next(maximum - alarms.size()))
        if (const TableWalk& walk = walks[match.wanted]; !is_solved[walk.target])
          alarms.push_back({match.start, match.wanted, walk.place + 1});
    const auto last = alarms.begin() + std::ptrdiff_t(std::min(maximum, alarms.size()));
    following.assign(alarms.begin(), last);
    alarms.erase(alarms.begin(), last);
    std::ranges::sort(following, [](const Alarm& a, const Alarm& b) { return a.steps > b.steps; });
    std::vector<ChainSegment> segments;
    for (const Alarm& alarm : following)
      segments.push_back({alarm.start, tables[0]->spec().first_position(), alarm.steps});
    return segments;
  }

  void judge(const Alarm& alarm, u64 index) {
    const TableWalk& walk = walks[alarm.walk];
    if (alarm.steps != walk.place) {
      if (index == walk.first) alarms.push_back({alarm.start, alarm.walk, walk.place});
      return;
    }
    const Keyspace& keyspace = *tables[0]->spec().keyspace;
    const Bytes text = keyspace.text(index), digest = keyspace.hash().reference(text);
    if (digest != targets->digest(walk.target)) return;
    is_solved[walk.target] = true;
    hits.emplace_back(targets::FindHit{text, digest, walk.target});
  }
};

class LookupWorker final : public ChainWalker {
 public:
  LookupWorker(const TableLookupJob& job, const std::shared_ptr<device::Device>& device, u64 memory_budget)
      : ChainWalker(device, Segments::listed, "walks and alarms"), job_(job) {
    const u64 maximum =
        std::min<u64>(device->info().is_gpu ? 1 << 19 : 1 << 16, memory_budget / device_bytes_a_segment);
    max_rows_ = u32(std::max<u64>(1, at_most(job.size(), maximum)));
  }

  std::optional<runner::PendingLaunch> launch(const Interval& offer, u64 budget) override {
    for (auto unit = units_.begin(); unit != units_.end(); ++unit) {
      if (!go_on(*unit)) continue;
      runner::PendingLaunch over{done((*unit)->positions, std::move((*unit)->lookup->hits))};
      units_.erase(unit);
      return over;
    }
    return ChainWalker::launch(offer, budget);
  }

  bool busy() const override { return !units_.empty(); }

  void drop_unfinished() override {
    units_.clear();
    ChainWalker::drop_unfinished();
  }

 private:
  struct Unit {
    Interval positions;
    std::shared_ptr<LookupBatch> lookup;
    std::optional<Background<std::vector<ChainSegment>>> on_host{};
  };

  Big plan(const Interval& offer, u64) override {
    if (units_.size() >= 3 || offer.empty()) return 0;
    const auto& family = *std::ranges::partition_point(
        job_.families(), [&](const TableLookupJob::Family& one) { return one.positions.end <= offer.begin; });
    const TableSpec& spec = family.spec();
    const std::optional<u32> rows_at_once = wave(spec.keyspace);
    if (!rows_at_once) return 0;
    reserve(max_rows_);

    const auto lookup = std::make_shared<LookupBatch>(LookupBatch{job_.targets(), family.tables, job_.is_solved()});
    const Big& first = family.positions.begin;
    const u64 taken =
        choose_walks(*lookup, {offer.begin - first, std::min(offer.end, family.positions.end) - first}, *rows_at_once);
    const Interval positions{offer.begin, offer.begin + taken};
    if (lookup->walks.empty()) {
      add_stage([=, this] { return done(positions); });
      return taken;
    }
    std::vector<ChainSegment> segments;
    for (const TableWalk& walk : lookup->walks)
      segments.push_back({walk.first, spec.first_position() + walk.place + 1, spec.steps() - walk.place - 1});
    send(units_.emplace_back(std::make_shared<Unit>(Unit{positions, lookup})), std::move(segments));
    return taken;
  }

  // About a second's work, in whole waves, with the longest walk first. Returns how many of its family's positions
  // that takes: each target has one walk of each length, which has that many.
  u64 choose_walks(LookupBatch& lookup, const Interval& offer, u32 wave) const {
    const TableSpec& spec = lookup.tables[0]->spec();
    const u64 targets = lookup.targets->size(), offered = at_most(offer.size(), ~u64(0));
    Words open;
    for (u32 target = 0; target < targets; ++target)
      if (!lookup.is_solved[target]) open.push_back(target);
    require(!open.empty(), "no target is left to look up");

    auto length = u32(Big((sqrt(Big(offer.begin / targets * 8 + 1)) + 1) / 2).get_ui());
    const u64 skipped = Big(offer.begin - Big(length) * (length - 1) / 2 * targets).get_ui();
    u64 taken = 0, passed = 0, steps = 0;  // `passed` is the positions of the shorter lengths
    for (auto target = std::ranges::lower_bound(open, skipped / length);; ++target) {
      if (target == open.end()) {
        passed += targets * length++;
        target = open.begin();
      }
      taken = std::min(passed + u64(*target) * length - skipped, offered);
      const size_t rows = lookup.walks.size();
      if (taken == offered || taken >> 62 != 0 || rows == max_rows_ || (steps >> 18 >= wave && rows % wave == 0)) break;
      const u32 place = spec.steps() - length;
      const u64 first = spec.keyspace->reduce(lookup.targets->digest(*target), spec.first_position() + place);
      lookup.walks.push_back({*target, place, first});
      steps += length;
    }
    std::ranges::reverse(lookup.walks);
    return taken;
  }

  void send(const std::shared_ptr<Unit>& unit, std::vector<ChainSegment> segments) {
    const auto rows = u32(segments.size());
    const auto on_end = [this, weak = std::weak_ptr(unit)](std::vector<u64> ends, runner::Completion&) {
      const std::shared_ptr<Unit> wanted = weak.lock();
      if (!wanted) return;
      wanted->on_host.emplace([lookup = wanted->lookup, ends = std::move(ends), maximum = max_rows_] {
        return lookup->answer(ends, maximum);
      });
    };
    add_batch({unit->lookup->tables[0]->spec().keyspace, std::move(segments), rows, {}, on_end});
  }

  // Takes a unit back from the host, if that is done with it, and says whether it is over.
  bool go_on(const std::shared_ptr<Unit>& unit) {
    if (!unit->on_host || !unit->on_host->is_ready()) return false;
    std::vector<ChainSegment> segments = std::exchange(unit->on_host, std::nullopt)->get();
    if (segments.empty()) return true;
    send(unit, std::move(segments));
    return false;
  }

  const TableLookupJob& job_;
  u32 max_rows_;
  std::list<std::shared_ptr<Unit>> units_;
};

}  // namespace

std::unique_ptr<runner::Worker> open_lookup_worker(const TableLookupJob& job,
                                                   const std::shared_ptr<device::Device>& device, u64 memory_budget) {
  return std::make_unique<LookupWorker>(job, device, memory_budget);
}

}  // namespace quern::rainbow
