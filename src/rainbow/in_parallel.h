#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "device/cpu.h"

namespace quern::rainbow {

// Enough to keep a disk or a card fed, and no more.
inline size_t host_threads() { return std::min<size_t>(device::describe_cpu(std::nullopt).compute_units, 8); }

// Calls `work` with each number below `count`, and throws what it threw.
template <class Work>
void in_parallel(size_t count, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t k = next++; k < count; k = next++) work(k);
  };
  std::vector<std::future<void>> others;
  for (size_t k = 1; k < std::min(count, host_threads()); ++k)
    others.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (auto& other : others) other.get();
}

}  // namespace quern::rainbow
