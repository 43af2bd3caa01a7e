#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace quern {

// Something the user can put right. The message names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A device failed a call or a check. Nothing it did since its last audit counts.
class DeviceError : public Error {
 public:
  using Error::Error;
};

// One line of a file is wrong, and the others may still be used.
class BadLine : public Error {
 public:
  using Error::Error;
};

// Guards an invariant of our own code, in every kind of build.
inline void require(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(invariant);
}

}  // namespace quern
