#include "search/checked_launch.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/in_parallel.h"
#include "codegen/gpu_source.h"
#include "ir/interpreter.h"

namespace quern::search {
namespace {

// In a flood of hits, comparing would take a tenth of the host's time.
template <class Key>
void radix_sort(std::vector<device::Report>& reports, u64 end_of_keys, const Key& key) {
  std::vector<device::Report> dealt(reports.size());
  for (u64 shift = 0; shift < std::bit_width(end_of_keys) && reports.size() > 1; shift += 8, reports.swap(dealt)) {
    std::array<u32, 256> places{};
    for (const device::Report& one : reports) ++places[u8(key(one) >> shift)];
    u32 before = 0;
    for (u32& place : places) place = std::exchange(before, before + place);
    for (const device::Report& one : reports) dealt[places[u8(key(one) >> shift)]++] = one;
  }
}

void check_outcome(const device::Launch& launch, device::Outcome& outcome) {
  const device::Rectangle& area = launch.area;
  if (outcome.cells != u32(area.cells())) throw DeviceError("a launch came back without having done its work");
  if (outcome.overflowed && area.cells() <= codegen::report_capacity)
    throw DeviceError("it reported more hits than it had candidates");
  if (outcome.overflowed) return;
  const auto cell = [&](const device::Report& one) {
    return u64(one.row - area.first_row) * area.columns + one.column;
  };
  radix_sort(outcome.reports, area.cells(), cell);
  if (std::ranges::adjacent_find(outcome.reports, {}, cell) != outcome.reports.end())
    throw DeviceError("it reported one hit twice");
  for (const device::Report& report : outcome.reports)
    if (report.row - area.first_row >= area.rows || report.column >= area.columns || report.score >= launch.bound)
      throw DeviceError("it reported a hit that its launch could not have had");
  if (launch.improving) std::ranges::stable_sort(outcome.reports, std::greater(), &device::Report::score);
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

// More than four threads would only wait for the allocator.
void hash_on_host(size_t count, const std::function<void(size_t)>& work) {
  constexpr size_t share = 2048;
  in_shares(count, share, work, count > share ? std::min<size_t>(host_threads(), 4) : 1);
}

void check_known_answer(bool was_given) {
  if (!was_given) throw DeviceError("it missed the known answer in an audit");
}

void check_false_positive(const ir::Program& sieve, const device::Launch& launch, const device::Report& report) {
  if (interpret(sieve, {launch.inputs, launch.table_views(), {}, report.row, report.column})[0] != report.score)
    throw DeviceError("it reported a hit that is none");
}

}  // namespace quern::search
