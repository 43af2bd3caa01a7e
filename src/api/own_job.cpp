#include "api/own_job.h"

#include <algorithm>

#include "base/gcrypt.h"
#include "base/record.h"
#include "base/text.h"

namespace quern::detail {
namespace {

constexpr std::string_view state_magic = "quern buffers 1 ";
constexpr size_t max_state_bytes = 1000000000;  // a checkpoint may have 1 GiB
constexpr u64 position_cost = 1 << 20;          // the pacer's first budget, so the first launch is the shortest
// With about a thousand commands queued, NVIDIA's driver makes the next one wait, and spins meanwhile.
constexpr size_t max_operations = 384;

Bytes checksum_of(const DeviceMemory& memory) {
  Bytes sums = std::to_string(memory.bytes()), piece;
  for (size_t at = 0; at < memory.bytes(); at += piece.size()) {
    piece.resize(std::min<size_t>(memory.bytes() - at, 16 << 20));
    memory.device->transfer(
        [&](gpu::GeneralQueue& queue) { queue.download(piece.data(), *memory.thing, at, piece.size()); });
    sums += checksum(piece);
  }
  return checksum(sums);
}

}  // namespace

// A worker may outlive its run, so it owns nothing.
class OwnJob::Forwarder final : public runner::Worker {
 public:
  explicit Forwarder(OwnJob& job) : job_(job) {}

  std::optional<runner::PendingLaunch> launch(const Interval&, u64 budget) override { return job_.launch(budget); }
  bool busy() const override { return job_.wants_snapshot_; }
  void request_audit() override { job_.wants_snapshot_ = job_.queued_ != job_.snapshot_; }
  void drop_unfinished() override {}

 private:
  OwnJob& job_;
};

OwnJob::OwnJob(const v1::Device& device, Plan plan)
    : device_(device), plan_(std::move(plan)), queue_(device), open_queue_(inner(queue_)) {
  if (!plan_.queue_range) throw Error("the {} has no function that queues its work", plan_.kind);
  if (plan_.fewest == 0 || plan_.fewest > plan_.maximum) throw Error("Sweep::fewest must be from 1 to 2^31");
  for (const v1::AnyBuffer& buffer : plan_.buffers) {
    if (inner(buffer).device != open_queue_.device)
      throw Error("a buffer of the {} was made on another Device", plan_.kind);
    state_bytes_ += inner(buffer).bytes();
  }
}

v1::Outcome OwnJob::run(const v1::RunOptions& options) {
  if (!is_sound_) throw Error("this Job has failed, or is running; after a failure, make it and its buffers anew");
  v1::Outcome outcome;
  PublicRun run(options, outcome);
  run_ = &run;
  saves_ = !options.checkpoint_folder.empty();
  unknown_to_runner_ = checked_;
  run.correct = [&](runner::Status& status) {
    if (unknown_to_runner_ != 0 && status.tested != 0)
      status.rate *= 1 - double(unknown_to_runner_) / status.tested.get_d();
    status.tested = checked_;
  };
  run.guard([&] {
    if (checked_ == plan_.size) return run.set_progress({checked_, plan_.size});
    prepare();
    go();
  });
  return outcome;
}

void OwnJob::prepare() {
  open_queue_.device->finish_queues();
  if (saves_ && state_bytes_ > max_state_bytes)
    throw Error("the {}'s buffers have {} bytes, and a checkpoint may hold 10^9; divide it into several jobs",
                plan_.kind, state_bytes_);
  if (saves_ && identity_.empty()) identity_ = identify();
  while ((saves_ || plan_.check) && copies_.size() < plan_.buffers.size())
    copies_.emplace_back(device_, inner(plan_.buffers[copies_.size()]).bytes());
}

// docs/formats.md describes it. Nothing of the device goes in, so that a checkpoint can move to another.
Bytes OwnJob::identify() {
  Record record;
  record.add(plan_.kind, plan_.name).add("size", std::to_string(plan_.size)).add("from", std::to_string(checked_));
  std::map<const DeviceMemory*, size_t> numbers;
  const auto add_buffer = [&](const DeviceMemory* memory) {
    const auto [known, is_new] = numbers.try_emplace(memory, numbers.size());
    record.add("buffer", is_new ? checksum_of(*memory) : std::to_string(known->second));
  };
  for (const v1::AnyBuffer& buffer : plan_.buffers) add_buffer(&inner(buffer));
  queue_range(0, 1, [&](const Operation& operation) {
    record.add("operation", operation.name).add("values", checksum(operation.values));
    if (operation.kernel != nullptr) record.add("source", operation.kernel->fingerprint);
    std::ranges::for_each(operation.buffers, add_buffer);
  });
  return record.encode("own 1\n");
}

void OwnJob::queue_range(u64 first, u64 count, const std::function<void(const Operation&)>& take) {
  open_queue_.watcher = [&](const Operation& operation) {
    if (saves_)
      for (const DeviceMemory* memory : operation.written) require_named(memory, operation.name);
    take(operation);
  };
  const bool returned = run_->call([&] { plan_.queue_range(queue_, first, count); });
  open_queue_.watcher = nullptr;
  if (!returned) throw Error("a callback has thrown");
}

void OwnJob::require_named(const DeviceMemory* written, std::string_view writer) const {
  if (written == nullptr)
    throw Error("a checkpoint would lose what the {} downloads; leave it in a buffer, and read it in the check",
                plan_.kind);
  const auto is_it = [&](const v1::AnyBuffer& buffer) { return &inner(buffer) == written; };
  if (std::ranges::none_of(plan_.buffers, is_it) && std::ranges::none_of(plan_.scratch, is_it))
    throw Error("{} may write to a buffer that a checkpoint would lose; name it in the {}, or declare it const", writer,
                plan_.kind);
}

void OwnJob::go() {
  const std::shared_ptr<device::Device>& device = open_queue_.device->device;
  is_sound_ = false;
  try {
    run_->run(*this, {{device, sensor_of(device->info())}});
    settle();
  } catch (const Error&) {
    // What stops a job from starting harms nothing.
    is_sound_ = stream_.empty() && queued_ == checked_;
    if (!is_sound_) open_queue_.device->is_hung = !sleep_until_finished(*open_queue_.thing->mark(), 60);
    throw;
  }
  is_sound_ = true;
}

// A run that is stopped leaves long launches behind, but the buffers must be as we say.
void OwnJob::settle() {
  while (checked_ != queued_) {
    if (pending_.empty()) queue_snapshot();
    if (!stream_.finish(3600)) throw Error("a launch has not finished in an hour");
    poll();
  }
  run_->outcome.progress.done = checked_;
  run_->outcome.progress.tested = std::to_string(checked_);
  run_->outcome.progress.fraction = double(checked_) / double(plan_.size);
}

// A copy of the state costs the device about 1% of this, and the host about 5%.
double OwnJob::seconds_between_states() const {
  return std::max(0.25, copies_.empty() ? 0 : double(state_bytes_) / 50e6);
}

void OwnJob::restore(const Bytes& state) {
  if (state.empty()) return;
  const size_t line_end = state.find('\n');
  const std::optional<Big> done = state.starts_with(state_magic) && state.size() - line_end == 1 + state_bytes_
                                      ? parse_big(state.substr(state_magic.size(), line_end - state_magic.size()))
                                      : std::nullopt;
  if (!done || *done > plan_.size)
    throw Error("the checkpoint's state is from a newer version; upgrade quern, or set RunOptions::fresh");
  queued_ = plan_.size;  // unsound until all are written
  for (const char* from = &state[line_end + 1]; const v1::AnyBuffer& buffer : plan_.buffers) {
    const DeviceMemory& memory = inner(buffer);
    if (memory.size != 0)
      memory.device->transfer([&](gpu::GeneralQueue& queue) { queue.upload(*memory.thing, 0, from, memory.bytes()); });
    from += memory.bytes();
  }
  checked_ = snapshot_ = queued_ = done->get_ui();
  unknown_to_runner_ = 0;
}

std::unique_ptr<runner::Worker> OwnJob::open(const std::shared_ptr<device::Device>&) {
  return std::make_unique<Forwarder>(*this);
}

std::optional<runner::PendingLaunch> OwnJob::launch(u64 budget) {
  if (wants_snapshot_ && snapshot_ == checked_) {
    queue_snapshot();
    return runner::PendingLaunch{[this] { return poll(); }};
  }
  if (budget == 0 || queued_ == plan_.size) return std::nullopt;
  const u64 first = queued_, end = first + std::min(std::max(budget / position_cost, plan_.fewest), plan_.size - first);
  stream_.begin(*open_queue_.thing);
  // Steps that queue nothing count too, so that we soon look up again.
  for (size_t calls = 0, operations = 0; queued_ != end && std::max(calls, operations) < max_operations; ++calls) {
    const u64 count = std::min(end - queued_, plan_.maximum);
    if (count < plan_.fewest && queued_ != first) break;
    queue_range(queued_, count, [&](const Operation& operation) {
      ++operations;
      stream_.run(operation.name, operation.kernel != nullptr ? operation.kernel->thing.get() : nullptr,
                  operation.enqueue);
    });
    queued_ += count;
  }
  stream_.end();
  pending_.emplace_back(Interval{first, queued_});
  wants_snapshot_ |= queued_ == plan_.size;
  return runner::PendingLaunch{[this] { return poll(); }, (queued_ - first) * position_cost};
}

void OwnJob::queue_snapshot() {
  stream_.begin(*open_queue_.thing);
  for (size_t k = 0; k < copies_.size(); ++k)
    if (copies_[k].size() != 0)
      open_queue_.thing->download(copies_[k].data(), *inner(plan_.buffers[k]).thing, 0, copies_[k].size());
  stream_.end();
  pending_.emplace_back();
  open_queue_.is_busy = true;
  snapshot_ = queued_;
  wants_snapshot_ = false;
}

std::optional<runner::Completion> OwnJob::poll() {
  std::optional<gpu::TimedStream::Timing> timing = stream_.poll();
  if (!timing) return std::nullopt;
  const std::optional<Interval> positions = std::move(pending_.front());
  pending_.pop_front();
  runner::Completion completion{.done = positions.value_or(Interval{}),
                                .audited = !positions,
                                .start = timing->start,
                                .end = timing->end,
                                .kernels = std::move(timing->kernels)};
  if (completion.audited) accept_snapshot(completion);
  return completion;
}

void OwnJob::accept_snapshot(runner::Completion& completion) {
  if (!copies_.empty()) completion.kernels["(snapshot)"].calls = 1;
  bool passes = !plan_.check;
  if (plan_.check) run_->call([&] { passes = plan_.check(v1::Snapshot(*this, snapshot_, checked_)); });
  if (!passes)
    throw Error("the {} failed its check on {} at {}, having last passed at {}", plan_.kind, device_.id(), snapshot_,
                checked_);
  completion.position = checked_ = snapshot_;
  if (!saves_) return;
  completion.state = fmt::format("{}{}\n", state_magic, checked_);
  completion.state.reserve(completion.state.size() + state_bytes_);
  for (const v1::Pinned<char>& copy : copies_) completion.state.append(copy.data(), copy.size());
}

const void* OwnJob::copy_of(const v1::AnyBuffer& buffer) const {
  for (size_t k = 0; k < copies_.size(); ++k)
    if (&inner(plan_.buffers[k]) == &inner(buffer)) return copies_[k].data();
  throw Error("a snapshot holds only the buffers that the {} names", plan_.kind);
}

}  // namespace quern::detail
