// Programs of the IR on their way through a device: compiled in the background, launched, and checked on completion.
#pragma once

#include "base/background.h"
#include "device/launch.h"
#include "runner/launch_queue.h"
#include "search/planner.h"

namespace quern::search {

class KernelQueue : public runner::LaunchQueue {
 public:
  using OnOutcome = std::function<void(const device::Outcome&, runner::Completion&)>;

  explicit KernelQueue(std::shared_ptr<device::Device> device) : device_(std::move(device)) {}

  // `name` is for the profile. `then` gets an outcome that has passed check_outcome, and fills in the completion. If it
  // needs something that the host is still computing, `is_host_ready` holds it back.
  void submit(const device::Launch& launch, std::string name, OnOutcome then = {},
              std::function<bool()> is_host_ready = {});

 private:
  std::shared_ptr<device::Device> device_;
};

}  // namespace quern::search
