#include "search/checked_launch.h"

#include <algorithm>

#include "base/error.h"
#include "base/in_parallel.h"
#include "codegen/gpu_source.h"
#include "ir/interpreter.h"

namespace quern::search {
namespace {

void check_outcome(const device::Launch& launch, device::Outcome& outcome) {
  const device::Rectangle& area = launch.area;
  if (outcome.cells != u32(area.cells())) throw DeviceError("a launch came back without having done its work");
  if (outcome.overflowed && area.cells() <= codegen::report_capacity)
    throw DeviceError("it reported more hits than it had candidates");
  if (outcome.overflowed) return;
  const auto place = [&](const device::Report& one) {
    return std::pair(launch.improving ? ~one.score : 0, u64(one.row) << 32 | one.column);
  };
  std::ranges::sort(outcome.reports, {}, place);
  if (std::ranges::adjacent_find(outcome.reports, {}, place) != outcome.reports.end())
    throw DeviceError("it reported one hit twice");
  for (const device::Report& report : outcome.reports)
    if (report.row - area.first_row >= area.rows || report.column >= area.columns || report.score >= launch.bound)
      throw DeviceError("it reported a hit that its launch could not have had");
}

}  // namespace

runner::Poll submit(device::Device& device, const device::Launch& launch, std::string name, OnOutcome then) {
  device.submit(launch);
  return [&device, launch, name = std::move(name), then = std::move(then)]() -> std::optional<runner::Completion> {
    std::optional<device::Outcome> outcome = device.poll();
    if (!outcome) return std::nullopt;
    check_outcome(launch, *outcome);
    runner::Completion completion{.start = outcome->start, .end = outcome->end};
    completion.kernels[name] = {1, 0, launch.kernel->registers, launch.kernel->occupancy};
    if (then) then(*outcome, completion);
    return completion;
  };
}

// More threads would only wait for the allocator.
void hash_on_host(size_t count, const std::function<void(size_t)>& work) {
  constexpr size_t share = 2048;
  const auto do_share = [&](size_t k) {
    for (size_t i = k * share; i < std::min(count, (k + 1) * share); ++i) work(i);
  };
  in_parallel(divide_up(count, share), do_share, count > share ? std::min<size_t>(host_threads(), 4) : 1);
}

void check_known_answer(bool was_given) {
  if (!was_given) throw DeviceError("it missed the known answer in an audit");
}

void check_false_positive(const ir::Program& sieve, const device::Launch& launch, const device::Report& report) {
  if (interpret(sieve, {launch.inputs, launch.table_views(), {}, report.row, report.column})[0] != report.score)
    throw DeviceError("it reported a hit that is none");
}

}  // namespace quern::search
