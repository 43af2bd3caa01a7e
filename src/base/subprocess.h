#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quern {

struct Ended {
  bool succeeded = false;
  std::string output{}, errors{};
};

// Runs a program from the PATH, with no shell, and waits for it. Throws an Error if it cannot be started.
Ended run_program(const std::vector<std::string>& command, std::string_view input = {});

}  // namespace quern
