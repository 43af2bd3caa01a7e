#pragma once

#include "support/harness.h"

namespace quern::test {

// Makes these versions, from scripts/install-nvrtc.sh, the only ones that are installed. False if one is missing.
inline bool use_nvrtc(const std::vector<std::string>& versions) {
  std::string paths;
  for (const std::string& version : versions) {
    const Path path = Path(environment("QUERN_TEST_NVRTC")) / version /
                      ("libnvrtc.so." + (version.starts_with("11") ? "11.2" : version.substr(0, 2)));
    if (!exists(path)) return false;
    paths += (paths.empty() ? "" : ":") + path.string();
  }
  return setenv("QUERN_LIBNVRTC", paths.c_str(), 1) == 0;
}

#define NEEDS_NVRTC(...)                                          \
  if (!use_nvrtc({__VA_ARGS__}))                                  \
  GTEST_SKIP() << "QUERN_TEST_NVRTC does not name the folder of " \
                  "scripts/install-nvrtc.sh"

}  // namespace quern::test
