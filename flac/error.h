#pragma once

#include <fmt/format.h>
#include <quern/error.h>

#include <cstring>

namespace quern_flac {

using quern::v1::Error;

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// After a system call.
[[noreturn]] inline void fail_to(std::string_view action) {
  const char* reason = std::strerror(errno);
  fail("cannot {}: {}", action, reason);
}

}  // namespace quern_flac
