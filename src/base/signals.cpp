#include "base/signals.h"

#include <atomic>
#include <csignal>
#include <map>
#include <mutex>

namespace quern {
namespace {

std::atomic<bool> was_signalled = false;
std::mutex catchers_mutex;
int catchers = 0;
std::map<int, struct sigaction> handlers_before;

}  // namespace

StopSignals::StopSignals() {
  const std::lock_guard lock(catchers_mutex);
  if (catchers++ != 0) return;
  struct sigaction action {};
  action.sa_handler = [](int) { was_signalled = true; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    sigaction(number, nullptr, &handlers_before[number]);
    if (number != SIGHUP || handlers_before[number].sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

StopSignals::~StopSignals() {
  const std::lock_guard lock(catchers_mutex);
  if (--catchers != 0) return;
  for (const auto& [number, action] : handlers_before) sigaction(number, &action, nullptr);
  was_signalled = false;
}

bool StopSignals::came() { return was_signalled; }

}  // namespace quern
