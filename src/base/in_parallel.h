#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "base/types.h"

namespace quern {

inline u32 usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return u32(CPU_COUNT(&allowed));
  return std::max(1u, std::thread::hardware_concurrency());
}

// Enough to keep a disk or a card fed, and no more.
inline size_t host_threads() { return std::min<size_t>(usable_cores(), 8); }

// Calls `work` with each number below `count`. If it throws, the rest are left out, and so does this.
template <class Work>
void in_parallel(size_t count, const Work& work, size_t threads = host_threads()) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    try {
      for (size_t k = next++; k < count; k = next++) work(k);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (size_t k = 1; k < std::min(count, threads); ++k) others.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (auto& other : others) other.get();
}

// The same for work that is too small to be handed out one number at a time. Each turn takes `share` numbers.
template <class Work>
void in_shares(size_t count, size_t share, const Work& work, size_t threads = host_threads()) {
  const auto take_share = [&](size_t k) {
    for (size_t i = k * share; i < std::min(count, (k + 1) * share); ++i) work(i);
  };
  in_parallel(divide_up(count, share), take_share, threads);
}

}  // namespace quern
