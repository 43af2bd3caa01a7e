#pragma once

#include <chrono>
#include <thread>

namespace quern {

// Seconds. Tests replace it to run a month in a moment.
class Clock {
 public:
  virtual ~Clock() = default;

  virtual double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
  virtual void sleep_until(double time) { std::this_thread::sleep_for(std::chrono::duration<double>(time - now())); }
};

}  // namespace quern
