#include "base/executor.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/error.h"

namespace quern {
namespace {

constexpr double max_seconds_to_release = 30;

struct OwnedThreads {
  struct Thread {
    double hung_at;
    bool has_ended = false;
    std::jthread thread{};
  };

  void finish() {
    std::unique_lock lock(mutex);
    const auto is_awaited = [](const Thread& one) { return !one.has_ended && Clock().now() < one.hung_at; };
    while (std::ranges::any_of(all, is_awaited)) one_ended.wait_for(lock, std::chrono::seconds(1));
    join_ended();
    for (Thread& one : all) one.thread.detach();
  }

  bool join_if_all_ended() {
    const std::lock_guard lock(mutex);
    join_ended();
    return all.empty();
  }

  void join_ended() {
    all.remove_if([](const Thread& one) { return one.has_ended; });
  }

  std::mutex mutex;
  std::condition_variable one_ended;
  std::list<Thread> all;
};

thread_local std::shared_ptr<OwnedThreads> current_owner;
thread_local std::stop_token current_cancel;
thread_local std::function<void()> current_poll;

struct Leftovers {
  std::mutex mutex;
  std::list<std::shared_ptr<OwnedThreads>> all;
};
Leftovers& leftovers() {
  static auto& kept = *new Leftovers;
  return kept;
}

// Work that is started outside any executor is waited for when the program ends.
std::shared_ptr<OwnedThreads> owner_of_new_work() {
  static const struct Last {
    ~Last() { threads->finish(); }
    std::shared_ptr<OwnedThreads> threads = std::make_shared<OwnedThreads>();
  } last;
  return current_owner ? current_owner : last.threads;
}

}  // namespace

Executor::Executor(double max_wait_seconds) : is_outermost_(!current_owner), max_wait_seconds_(max_wait_seconds) {
  if (is_outermost_) current_owner = std::make_shared<OwnedThreads>();
}

Executor::~Executor() {
  if (!is_outermost_) return;
  if (max_wait_seconds_ == no_limit || wait_for(max_wait_seconds_)) {
    current_owner->finish();
  } else {
    const std::lock_guard lock(leftovers().mutex);
    leftovers().all.remove_if([](const auto& threads) { return threads->join_if_all_ended(); });
    leftovers().all.push_back(current_owner);
  }
  current_owner.reset();
}

void Executor::wait_for_leftovers() {
  std::unique_lock lock(leftovers().mutex);
  const auto all = std::exchange(leftovers().all, {});
  lock.unlock();
  for (const auto& threads : all) threads->finish();
}

CallerPolling::CallerPolling(std::function<void()> poll) : before_(std::exchange(current_poll, std::move(poll))) {}
CallerPolling::~CallerPolling() { current_poll = std::move(before_); }

void poll_caller() {
  if (current_poll) current_poll();
}

bool Executor::wait_for(double seconds) const {
  OwnedThreads& threads = *current_owner;
  std::unique_lock lock(threads.mutex);
  return threads.one_ended.wait_for(lock, std::chrono::duration<double>(seconds),
                                    [&] { return std::ranges::all_of(threads.all, &OwnedThreads::Thread::has_ended); });
}

void Executor::start(std::function<void()> work, const std::stop_token& cancel, double max_seconds) {
  const std::shared_ptr<OwnedThreads> owner = owner_of_new_work();
  std::list<OwnedThreads::Thread> started;
  OwnedThreads::Thread& one = started.emplace_back(OwnedThreads::Thread{Clock().now() + max_seconds});
  one.thread = std::jthread([owner, &has_ended = one.has_ended, work = std::move(work), cancel]() mutable {
    current_owner = owner;
    current_cancel = cancel;
    work();
    work = nullptr;  // freeing what it owns is part of the work
    const std::lock_guard lock(owner->mutex);
    has_ended = true;
    owner->one_ended.notify_all();
  });
  const std::lock_guard lock(owner->mutex);
  owner->join_ended();
  owner->all.splice(owner->all.end(), started);
}

void Executor::release(std::shared_ptr<void> thing) {
  start([owned = std::move(thing)] {}, {}, max_seconds_to_release);
}

void stop_if_cancelled() {
  if (current_cancel.stop_requested()) throw Error("the work was cancelled");
}

}  // namespace quern
