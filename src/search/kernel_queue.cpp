#include "search/kernel_queue.h"

#include "search/reports.h"

namespace quern::search {

Compiling compile_in_background(const std::shared_ptr<device::Device>& device, std::string name,
                                std::function<ir::Program()> record) {
  const auto compile = [device, name = std::move(name), record = std::move(record)] {
    const auto compiled = std::make_shared<Compiled>(Compiled{name, record(), nullptr});
    stop_if_cancelled();
    compiled->kernel = device->compile(compiled->program);
    return std::shared_ptr<const Compiled>(compiled);
  };
  return Compiling(compile, gpu::max_seconds_to_compile);
}

void KernelQueue::submit(const device::Launch& launch, std::string name, OnOutcome then,
                         std::function<bool()> is_host_ready) {
  device_->submit(launch);
  push([this, launch, name = std::move(name), then = std::move(then),
        is_host_ready = std::move(is_host_ready)]() -> std::optional<runner::Completion> {
    std::optional<device::Outcome> outcome = !is_host_ready || is_host_ready() ? device_->poll() : std::nullopt;
    if (!outcome) return std::nullopt;
    check_outcome(launch, *outcome);
    runner::Completion completion{.start = outcome->start, .end = outcome->end};
    completion.kernels[name] = {1, 0, launch.kernel->registers, launch.kernel->occupancy};
    if (then) then(*outcome, completion);
    return completion;
  });
}

}  // namespace quern::search
