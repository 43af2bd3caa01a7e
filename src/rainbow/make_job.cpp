#include "rainbow/make_job.h"

#include <algorithm>
#include <cstring>

#include "rainbow/chain_walker.h"

namespace quern::rainbow {
namespace {

class MakeWorker final : public ChainWalker {
 public:
  MakeWorker(const TableSpec& spec, const std::shared_ptr<device::Device>& device, u64 memory_budget)
      : ChainWalker(device, Segments::counted, "chains"),
        spec_(spec),
        first_start_(first_start(spec)),
        max_rows_(std::clamp<u64>(memory_budget / device_bytes_a_segment, 1, spec.chains)) {}

 private:
  // Whole waves, and more of them for short chains or a CPU, so that the host's share of a batch stays small.
  u32 batch_rows(u32 wave) const {
    const bool is_gpu = device_->info().is_gpu;
    const u32 steps_a_row = is_gpu ? 1 << 18 : 1 << 14;
    const u32 waves = std::max(std::min(steps_a_row / spec_.length, (1u << 21) / wave), is_gpu ? 1u : 2u);
    return u32(std::min<u64>(u64(wave) * waves, max_rows_));
  }

  Big plan(const Interval& offer, u64) override {
    const std::optional<u32> rows_at_once = wave(spec_.keyspace);
    if (!rows_at_once || offer.empty()) return 0;
    const u32 capacity = reserve(batch_rows(*rows_at_once));
    const auto chain_at = [&](const Big& position) {
      return Big((position + spec_.steps() - 1) / spec_.steps()).get_ui();
    };
    const u64 first = chain_at(offer.begin);
    const auto rows = u32(std::min<u64>(chain_at(offer.end) - first, capacity));
    const Interval positions{offer.begin, std::min<Big>(offer.end, Big(first + rows) * spec_.steps())};
    const auto on_end = [first](std::vector<u64> ends, runner::Completion& completion) {
      completion.hits.emplace_back(ChainEnds{first, std::move(ends)});
      completion.audited = true;
    };
    if (rows == 0)
      add_stage([=, this] { return done(positions); });
    else
      add_batch({spec_.keyspace, {spec_.chain_from(first_start_ + first)}, rows, positions, on_end});
    return positions.size();
  }

  const TableSpec& spec_;
  u64 first_start_;
  u64 max_rows_;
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

std::unique_ptr<runner::Worker> MakeTableJob::open(const std::shared_ptr<device::Device>& device) {
  return std::make_unique<MakeWorker>(spec_, device, memory_budget_);
}

std::optional<runner::IntervalSet> MakeTableJob::own_progress() const {
  runner::IntervalSet steps;
  if (draft_ == nullptr) return steps;
  for (runner::IntervalSet chains = draft_->stored_chains(); !chains.empty(); chains.remove(chains.first()))
    steps.add({chains.first().begin * spec_.steps(), chains.first().end * spec_.steps()});
  return steps;
}

Bytes MakeTableJob::record_of(const ChainEnds& block) const {
  return Bytes(reinterpret_cast<const char*>(&block.first), 8)
      .append(reinterpret_cast<const char*>(block.ends.data()), 8 * block.ends.size());
}

ChainEnds MakeTableJob::confirm(const Bytes& record) const {
  std::vector<u64> numbers(record.size() / 8);
  std::memcpy(numbers.data(), record.data(), 8 * numbers.size());
  return {numbers.at(0), {numbers.begin() + 1, numbers.end()}};
}

bool MakeTableJob::accept(const ChainEnds& block) {
  if (draft_ != nullptr) draft_->store(block.first, block.ends);
  return true;
}

}  // namespace quern::rainbow
