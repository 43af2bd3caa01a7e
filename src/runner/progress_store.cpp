#include "runner/progress_store.h"

#include <random>
#include <utility>

namespace quern::runner {

ProgressStore::ProgressStore(Job& job, const RunOptions& options, Listener& listener)
    : job_(job), sweep_(dynamic_cast<Sweep*>(&job)), listener_(listener), may_grow_(sweep_ != nullptr) {
  progress_.identity = job_identity(job, options);
  progress_.size = job.size();
  std::random_device entropy;
  progress_.seed = options.seed ? *options.seed : std::uniform_int_distribution<u64>()(entropy);
  if (options.jobs_folder) open_store(options);
  if (std::optional<Checkpoint> saved = load()) resume(std::move(*saved));
  progress_.invocation = options.invocation;
  if (sweep_ != nullptr) sweep_->set_seed(progress_.seed);
  count({{}, sweep_ != nullptr ? sweep_->take_known_hits() : std::vector<AnyHit>(), progress_.state});
}

void ProgressStore::open_store(const RunOptions& options) {
  try {
    store_.emplace(*options.jobs_folder, progress_.identity);
  } catch (const JobIsRunning&) {
    throw;
  } catch (const Error& error) {
    why_unsaved_ = error.what();
    listener_.on_warning(fmt::format("progress will not be saved: {}", error.what()));
    return;
  }
  if (options.fresh) store_->forget_progress();
}

std::optional<Checkpoint> ProgressStore::load() {
  const std::optional<IntervalSet> own = sweep_ != nullptr ? sweep_->own_progress() : std::nullopt;
  if (!own)
    return store_ ? store_->load([&](const std::string& warning) { listener_.on_warning(warning); }) : std::nullopt;
  logs_hits_ = false;
  Checkpoint saved = progress_;
  saved.done = *own;
  try {
    if (store_) saved.seconds = store_->load([](const std::string&) {}).value_or(saved).seconds;
  } catch (const Error&) {
    // Only the count of seconds is lost.
  }
  return own->empty() ? std::nullopt : std::optional(std::move(saved));
}

void ProgressStore::resume(Checkpoint saved) {
  if (sweep_ != nullptr) sweep_->upgrade(saved);
  progress_ = std::move(saved);
  resumed_ = true;
  tested_before_ = progress_.done.size();
  seconds_before_ = progress_.seconds;
  listener_.on_resumed({job_id(progress_.identity), seconds_before_});
  job_.restore(progress_.state);
  if (sweep_ == nullptr || !logs_hits_) return;
  std::vector<AnyHit> hits;
  store_->log().replay(progress_.hits, [&](const Bytes& record) {
    if (AnyHit hit = sweep_->confirm_any(record); sweep_->accept_any(hit)) hits.push_back(std::move(hit));
    if (hits.size() == 4096) sweep_->deliver(std::exchange(hits, {}));
  });
  sweep_->deliver(std::move(hits));
}

IntervalSet ProgressStore::work_left() const {
  IntervalSet left;
  left.add({0, progress_.size});
  left.remove(progress_.done);
  return left;
}

Interval ProgressStore::grow() {
  if (!may_grow_) return {};
  may_grow_ = sweep_->grow();
  return {std::exchange(progress_.size, job_.size()), progress_.size};
}

Status ProgressStore::status(double seconds_in_this_run) const {
  const Big tested_now = std::max<Big>(progress_.done.size() - tested_before_, 0);
  return {progress_.done.size(), progress_.size, seconds_before_ + seconds_in_this_run,
          seconds_in_this_run > 0 ? tested_now.get_d() / seconds_in_this_run : 0};
}

void ProgressStore::count(Counted counted) {
  if (counted.position) {
    progress_.done = counted.done = {};
    counted.done.add({0, *counted.position});
  }
  const Big expected = progress_.done.size() + counted.done.size();
  progress_.done.add(counted.done);
  require(progress_.done.size() == expected, "work was counted twice");
  progress_.state = std::move(counted.state);
  std::vector<AnyHit> news;
  news.reserve(counted.hits.size());
  for (AnyHit& hit : counted.hits) {
    if (!sweep_->accept_any(hit)) continue;
    if (store_ && logs_hits_) store_->log().append(sweep_->record_of_any(hit));
    news.push_back(std::move(hit));
  }
  if (const Interval first = progress_.done.first(); first.begin == 0) job_.on_finished(first.end);
  if (!news.empty()) sweep_->deliver(std::move(news));
}

std::optional<std::string> ProgressStore::save(double seconds_in_this_run) {
  if (saving_.valid()) saving_.get();
  progress_.seconds = seconds_before_ + seconds_in_this_run;
  return write(progress_);
}

// Hashing and syncing tens of megabytes takes longer than the pending launches. Only sequential jobs have such states,
// and they log no hits meanwhile.
std::optional<std::string> ProgressStore::save_without_stalling(double seconds_in_this_run) {
  if (progress_.state.size() < (1 << 20)) return save(seconds_in_this_run);
  std::optional<std::string> problem = saving_.valid() ? saving_.get() : std::nullopt;
  progress_.seconds = seconds_before_ + seconds_in_this_run;
  saving_ = std::async(std::launch::async, [this, copy = progress_]() mutable { return write(copy); });
  return problem;
}

std::optional<std::string> ProgressStore::write(Checkpoint& checkpoint) {
  try {
    if (store_) store_->save(checkpoint);
    return std::nullopt;
  } catch (const Error& error) {
    return fmt::format("progress could not be saved: {}; the last good checkpoint is kept", error.what());
  }
}

void ProgressStore::close() {
  if (saving_.valid()) saving_.get();
  if (store_) store_->remove();
}

}  // namespace quern::runner
