#include "search/selftest.h"

#include <map>
#include <random>
#include <set>

#include "run/runner.h"
#include "search/distance.h"
#include "search/iterated_hash.h"
#include "search/layout.h"

namespace quern {
namespace {

// Random bytes, of which the first and the last two vary: 37 rows of 575 columns. No size is round.
Box random_box(size_t length) {
  std::mt19937 random(length);
  const auto bytes = [&](size_t count) {
    Bytes drawn(count, '\0');
    for (char& byte : drawn) byte = char(random());
    return drawn;
  };
  Box box{bytes(length)};
  if (length > 2) box.add(0, 1, std::make_shared<Bytes>(bytes(37)));
  if (length > 1) box.add(length - 2, 1, std::make_shared<Bytes>(bytes(23)));
  if (length > 0) box.add(length - 1, 1, std::make_shared<Bytes>(bytes(25)));
  return box;
}

}  // namespace

Outcome launch_and_wait(Device& device, Launch launch) {
  device.submit(std::move(launch));
  Clock clock;
  for (const double deadline = clock.now() + 120; clock.now() < deadline; clock.sleep_until(clock.now() + 2e-4))
    if (auto outcome = device.poll()) return std::move(*outcome);
  throw DeviceError("a launch has not finished in 120 s");
}

void check_lengths(Device& device, const Hash& hash, LayoutKind kind, std::span<const size_t> lengths) {
  std::map<std::string, std::shared_ptr<const Kernel>> kernels;
  for (const size_t length : lengths) {
    const Grid grid(random_box(length));
    const auto layout = kind == LayoutKind::grid ? make_grid_layout(hash, grid) : make_buffer_layout(hash, grid);
    auto& kernel = kernels[layout->kernel_key()];
    if (!kernel) {
      Program program;
      program.score = distance_to_inputs(layout->digest(program.graph, hash.initial.size())).id();
      kernel = device.compile(program);
    }
    const Bytes target = hash.reference_digest(std::to_string(length));
    Patch patch = grid.patch_at(0, ~u64(0));
    patch.area.columns = std::min(patch.area.columns, 41u);
    patch.area.first_column = grid.columns().size - patch.area.columns;
    Launch launch{.kernel = kernel, .inputs = hash.to_words(target), .bound = ~u32(0)};
    layout->fill(launch, patch);

    const Outcome outcome = launch_and_wait(device, std::move(launch));
    std::set<std::pair<u32, u32>> right;
    for (const Report& report : outcome.reports) {
      const Bytes candidate = grid.candidate(patch.sheet, report.row, report.column);
      const Bytes digest = hash.reference_digest(candidate);
      if (report.score == distance(digest, target)) right.emplace(report.row, report.column);
    }
    if (right.size() != patch.area.cells() || outcome.reports.size() != right.size())
      throw DeviceError("only {} of {} digests of {} bytes were right", right.size(), patch.area.cells(), length);
  }
}

void check_chain(const std::shared_ptr<Device>& device, const Hash& hash) {
  constexpr u32 rows = 77, steps = 300;
  const Recurrence recurrence = iterated_hash(hash);
  Listener silent;
  Clock clock;
  const Result result = run_job(*make_chain(recurrence, rows, steps), {{device}}, {}, silent, clock);
  if (result.ending != Ending::exhausted) throw DeviceError("{}", result.error);
  const Words state = from_little_endian(result.state);
  for (u32 row = 0; row < rows; ++row)
    if (row_of(state, rows, row) != recurrence.reference(row, steps))
      throw DeviceError("row {} of a chain is wrong", row);
}

}  // namespace quern
