#include "base/executor.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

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

  void join_ended() {
    all.remove_if([](const Thread& one) { return one.has_ended; });
  }

  std::mutex mutex;
  std::condition_variable one_ended;
  std::list<Thread> all;
};

thread_local std::shared_ptr<OwnedThreads> current_owner;
thread_local std::stop_token current_cancel;

// Work that is started outside any executor is waited for when the program ends.
std::shared_ptr<OwnedThreads> owner_of_new_work() {
  static const struct Last {
    ~Last() { threads->finish(); }
    std::shared_ptr<OwnedThreads> threads = std::make_shared<OwnedThreads>();
  } last;
  return current_owner ? current_owner : last.threads;
}

}  // namespace

Executor::Executor() : is_outermost_(!current_owner) {
  if (is_outermost_) current_owner = std::make_shared<OwnedThreads>();
}

Executor::~Executor() {
  if (!is_outermost_) return;
  current_owner->finish();
  current_owner.reset();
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
