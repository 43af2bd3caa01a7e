// What the examples share: their arguments, a stopwatch, and a line for each figure.
#pragma once

#include <quern/quern.h>

#include <charconv>
#include <chrono>
#include <cstdio>

// An example's arguments, which start with a size and a device. Any may be left out.
struct Arguments {
  std::string text(std::size_t index, const std::string& usual = "") const {
    return index < given.size() ? given[index] : usual;
  }

  std::size_t number(std::size_t index, std::size_t usual, std::size_t least, std::size_t most) const {
    const std::string digits = text(index, std::to_string(usual));
    std::size_t value = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    if (*end == 0 && value >= least && value <= most) return value;
    throw std::runtime_error("'" + digits + "' should be from " + std::to_string(least) + " to " +
                             std::to_string(most));
  }

  quern::Device device() const {
    const quern::Device device(text(1));
    std::printf("%s (%s)\n", device.id().c_str(), device.name().c_str());
    return device;
  }

  std::vector<std::string> given;
};

inline int run_example(int argc, char** argv, const char* usage, void (*example)(const Arguments&)) {
  try {
    example({{argv + 1, argv + argc}});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\nusage: %s\n", error.what(), usage);
    return 1;
  }
}

inline void expect(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what + " is wrong");
}

// By the wall clock.
template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// By the device's clock.
template <class Work>
double seconds_on(quern::Queue& queue, Work work) {
  const quern::Event start = queue.mark();
  work();
  return queue.mark().seconds_since(start);
}

inline void report(const char* what, double seconds, double amount, const char* unit) {
  std::printf("%-42s %11.3f ms %11.2f %s\n", what, 1e3 * seconds, amount / seconds / 1e9, unit);
}
