#pragma once

#include <functional>

namespace quern::gpu {

// Runs `load`, and keeps the libraries that it loads from ever changing what the signals that stop a job do.
// NVRTC takes SIGINT and SIGTERM over in each compilation, and LLVM takes them for good, with an ignored SIGHUP too.
void load_without_signal_handlers(const std::function<void()>& load);

}  // namespace quern::gpu
