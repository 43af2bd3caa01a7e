// The owner of background threads. Each public function of the library, and `main`, starts with an Executor.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>

namespace quern {

class Executor {
 public:
  // Owns the background work that this thread starts from now on, and all that that starts in turn. If the thread has
  // an executor already, this one does nothing: the outer one goes on owning the work, and decides how long to wait.
  explicit Executor(double max_wait_seconds = no_limit);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  // Waits for all work to end, but for driver calls that have hung. After `max_wait_seconds` it leaves the rest to
  // `wait_for_leftovers`.
  ~Executor();
  static void wait_for_leftovers();

  // Whether all work has ended within that time. If not, a program that cannot wait must leave by std::_Exit.
  bool wait_for(double seconds) const;

  // `work` must own what it uses, and not throw. Work that calls a driver says how long it may take: after that it has
  // hung, and is abandoned.
  static void start(std::function<void()> work, const std::stop_token& cancel = {}, double max_seconds = no_limit);
  // Lets go of a thing on another thread, since freeing what is a driver's waits for the device.
  static void release(std::shared_ptr<void> thing);

  static constexpr double no_limit = 1e18;

 private:
  bool is_outermost_;
  double max_wait_seconds_;
};

// Lets the thread that started a run be interrupted while it reads files: until the end of this scope, `poll_caller`
// calls `poll`, which may throw.
class CallerPolling {
 public:
  explicit CallerPolling(std::function<void()> poll);
  CallerPolling(const CallerPolling&) = delete;
  CallerPolling& operator=(const CallerPolling&) = delete;
  ~CallerPolling();

 private:
  std::function<void()> before_;
};

void poll_caller();

// Throws an Error if this is background work whose result is no longer wanted. Long work calls it now and then.
void stop_if_cancelled();

}  // namespace quern
