#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>

#include "device/device.h"

namespace quern {

// A kernel that compiles while the runner keeps other devices fed. Ending the run does not wait for it.
class BackgroundCompile {
 public:
  BackgroundCompile(const std::shared_ptr<Device>& device, Program program) {
    std::packaged_task<std::shared_ptr<const Kernel>()> task(
        [device, program = std::move(program)] { return device->compile(program); });
    kernel_ = task.get_future();
    std::thread(std::move(task)).detach();
  }

  // Null until it is ready. Throws what the compiler threw.
  std::shared_ptr<const Kernel> kernel() const {
    return kernel_.wait_for(std::chrono::seconds(0)) == std::future_status::ready ? kernel_.get() : nullptr;
  }

 private:
  std::shared_future<std::shared_ptr<const Kernel>> kernel_;
};

}  // namespace quern
