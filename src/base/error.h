#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "quern/error.h"

namespace quern {

// Something the user can put right. The message names the cause and, where there is one, the remedy.
class Error : public v1::Error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : v1::Error(fmt::format(format, std::forward<Args>(args)...)) {}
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

// A target that was given by itself is wrong.
class BadTarget : public Error {
 public:
  using Error::Error;
};

// Guards an invariant of our own code, in every kind of build.
inline void require(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(invariant);
}

}  // namespace quern
