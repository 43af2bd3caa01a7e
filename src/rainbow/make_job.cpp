#include "rainbow/make_job.h"

#include <algorithm>
#include <cstring>

#include "rainbow/chain_walker.h"
#include "runner/job_store.h"

namespace quern::rainbow {
namespace {

class MakeWorker final : public runner::Worker {
 public:
  MakeWorker(const TableSpec& spec, const std::shared_ptr<device::Device>& device, u64 memory_budget)
      : spec_(spec),
        first_start_(first_start(spec)),
        is_gpu_(device->info().is_gpu),
        max_rows_(std::clamp<u64>(memory_budget / device_bytes_a_segment, 1, spec.chains)),
        walker_(device, Segments::counted, "chains") {}

  std::optional<runner::Launched> launch(const Interval& offer, u64 budget) override {
    const std::optional<u32> wave = walker_.wave(spec_.keyspace);
    if (budget == 0 || !wave || (!busy() && offer.empty())) return std::nullopt;
    const u64 taken = busy() ? 0 : take(offer, *wave);
    return runner::Launched{taken, busy() ? walker_.launch(budget) : 0};
  }

  std::optional<runner::Completion> poll() override { return walker_.poll(); }
  bool busy() const override { return walker_.has_work(); }
  void request_audit() override {}  // every batch ends with one
  void drop_unfinished() override { walker_.drop_waiting(); }

 private:
  // Whole waves, and more of them for short chains or a CPU, so that the host's share of a batch stays small.
  u32 batch_rows(u32 wave) const {
    const u32 steps_a_row = is_gpu_ ? 1 << 18 : 1 << 14;
    const u32 waves = std::max(std::min(steps_a_row / spec_.length, (1u << 21) / wave), is_gpu_ ? 1u : 2u);
    return u32(std::min<u64>(u64(wave) * waves, max_rows_));
  }

  u64 take(const Interval& offer, u32 wave) {
    walker_.reserve(batch_rows(wave));
    const auto chain_at = [&](const Big& position) {
      return Big((position + spec_.steps() - 1) / spec_.steps()).get_ui();
    };
    const u64 first = chain_at(offer.begin);
    const auto rows = u32(std::min<u64>(chain_at(offer.end) - first, walker_.capacity()));
    const Interval positions{offer.begin, std::min<Big>(offer.end, Big(first + rows) * spec_.steps())};
    const auto on_end = [first](std::vector<u64> ends, runner::Completion& completion) {
      ends.push_back(first);
      completion.hits.push_back({Bytes(reinterpret_cast<const char*>(ends.data()), 8 * ends.size()), {}});
      completion.audited = true;
    };
    if (rows == 0)
      walker_.pass_through({.done = positions, .audited = true});
    else
      walker_.add({spec_.keyspace, {spec_.chain_from(first_start_ + first)}, rows, positions, on_end});
    return positions.size().get_ui();
  }

  const TableSpec& spec_;
  u64 first_start_;
  bool is_gpu_;
  u64 max_rows_;
  ChainWalker walker_;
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

std::unique_ptr<runner::Worker> MakeTableJob::open(const std::shared_ptr<device::Device>& device, const Bytes&) {
  return std::make_unique<MakeWorker>(spec_, device, memory_budget_);
}

// A hit is some ends, and then the number of their first chain. Once stored it is no news, and stays out of the log.
bool MakeTableJob::accept(const runner::Hit& hit) {
  if (draft_ == nullptr) return true;
  std::vector<u64> numbers(hit.candidate.size() / 8);
  std::memcpy(numbers.data(), hit.candidate.data(), 8 * numbers.size());
  draft_->store(numbers.back(), std::span(numbers).first(numbers.size() - 1));
  return false;
}

void MakeTableJob::align_checkpoint(const runner::RunOptions& options, runner::IntervalSet chains) const {
  runner::Checkpoint aligned{
      .identity = job_identity(*this, options), .invocation = options.invocation, .size = size()};
  for (; !chains.empty(); chains.remove(chains.first()))
    aligned.done.add({chains.first().begin * spec_.steps(), chains.first().end * spec_.steps()});
  for (const runner::SavedJob& job : runner::saved_jobs(*options.jobs_folder))
    if (job.checkpoint && job.checkpoint->identity == aligned.identity) aligned.seconds = job.checkpoint->seconds;
  try {
    runner::JobStore store(*options.jobs_folder, aligned.identity);
    if (aligned.done.empty()) return store.remove();
    store.forget_progress();
    store.save(aligned);
  } catch (const Error&) {
    // The run meets the same trouble, and tells of it.
  }
}

}  // namespace quern::rainbow
