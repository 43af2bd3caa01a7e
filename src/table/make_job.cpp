#include "table/make_job.h"

#include <algorithm>
#include <cstring>

#include "run/job_store.h"
#include "table/stepper.h"

namespace quern {
namespace {

class MakeWorker final : public Worker {
 public:
  MakeWorker(const TableSpec& spec, const std::shared_ptr<Device>& device, u64 memory_budget)
      : spec_(spec),
        first_start_(first_start(spec)),
        is_gpu_(device->info().is_gpu),
        most_rows_(std::clamp<u64>(memory_budget / device_bytes_a_leg, 1, spec.chains)),
        stepper_(device, Legs::counted, "chains") {}

  std::optional<Launched> launch(const Interval& offer, u64 budget) override {
    const std::optional<u32> wave = stepper_.wave(spec_.keyspace);
    if (budget == 0 || !wave || (!busy() && offer.empty())) return std::nullopt;
    const u64 taken = busy() ? 0 : take(offer, *wave);
    return Launched{taken, busy() ? stepper_.launch(budget) : 0};
  }

  std::optional<Landed> poll() override { return stepper_.poll(); }
  bool busy() const override { return stepper_.has_work(); }
  void request_audit() override {}  // every batch ends with one
  void drop_unfinished() override { stepper_.drop_waiting(); }

 private:
  // Whole waves, and more of them for short chains or a CPU, so that the host's share of a batch stays small.
  u32 batch_rows(u32 wave) const {
    const u32 steps_a_row = is_gpu_ ? 1 << 18 : 1 << 14;
    const u32 waves = std::max(std::min(steps_a_row / spec_.length, (1u << 21) / wave), is_gpu_ ? 1u : 2u);
    return u32(std::min<u64>(u64(wave) * waves, most_rows_));
  }

  u64 take(const Interval& offer, u32 wave) {
    stepper_.reserve(batch_rows(wave));
    const auto chain_at = [&](const Big& position) {
      return Big((position + spec_.steps() - 1) / spec_.steps()).get_ui();
    };
    const u64 first = chain_at(offer.begin);
    const auto rows = u32(std::min<u64>(chain_at(offer.end) - first, stepper_.capacity()));
    const Interval positions{offer.begin, std::min<Big>(offer.end, Big(first + rows) * spec_.steps())};
    const auto on_end = [first](std::vector<u64> ends, Landed& landed) {
      ends.push_back(first);
      landed.hits.push_back({Bytes(reinterpret_cast<const char*>(ends.data()), 8 * ends.size()), {}});
      landed.audited = true;
    };
    if (rows == 0)
      stepper_.pass_through({.done = positions, .audited = true});
    else
      stepper_.add({spec_.keyspace, {spec_.chain_from(first_start_ + first)}, rows, positions, on_end});
    return positions.size().get_ui();
  }

  const TableSpec& spec_;
  u64 first_start_;
  bool is_gpu_;
  u64 most_rows_;
  Stepper stepper_;
};

}  // namespace

MakeTableJob::MakeTableJob(TableSpec spec, const Path& folder, TableDraft* draft, u64 memory_budget)
    : spec_(std::move(spec)),
      folder_(std::filesystem::weakly_canonical(std::filesystem::current_path() / folder / "x").parent_path()),
      draft_(draft),
      memory_budget_(memory_budget) {}

Bytes MakeTableJob::identity() const {
  return fmt::format("table make 1 {} {} {} in {}", spec_.family(), spec_.chains, spec_.part, folder_.string());
}

std::unique_ptr<Worker> MakeTableJob::open(const std::shared_ptr<Device>& device, const Bytes&) {
  return std::make_unique<MakeWorker>(spec_, device, memory_budget_);
}

// A hit is some ends, and then the number of their first chain. Once stored it is no news, and stays out of the log.
bool MakeTableJob::accept(const Hit& hit) {
  if (draft_ == nullptr) return true;
  std::vector<u64> numbers(hit.candidate.size() / 8);
  std::memcpy(numbers.data(), hit.candidate.data(), 8 * numbers.size());
  draft_->store(numbers.back(), std::span(numbers).first(numbers.size() - 1));
  return false;
}

void MakeTableJob::align_checkpoint(const RunOptions& options, IntervalSet chains) const {
  Checkpoint aligned{.identity = job_identity(*this, options), .invocation = options.invocation, .size = size()};
  for (; !chains.empty(); chains.remove(chains.first()))
    aligned.done.add({chains.first().begin * spec_.steps(), chains.first().end * spec_.steps()});
  for (const SavedJob& job : saved_jobs(*options.jobs_folder))
    if (job.checkpoint && job.checkpoint->identity == aligned.identity) aligned.seconds = job.checkpoint->seconds;
  try {
    JobStore store(*options.jobs_folder, aligned.identity);
    if (aligned.done.empty()) return store.remove();
    store.forget_progress();
    store.save(aligned);
  } catch (const Error&) {
    // The run meets the same trouble, and tells of it.
  }
}

}  // namespace quern
