#include "search/selftest.h"

#include <map>
#include <random>
#include <set>

#include "runner/runner.h"
#include "search/distance.h"
#include "search/iterated_hash.h"
#include "search/mask_layout.h"
#include "search/planner.h"

namespace quern::search {
namespace {

Bytes random_bytes(std::mt19937& random, size_t count, bool ascii) {
  Bytes drawn(count, '\0');
  for (char& byte : drawn) byte = char(random() % (ascii ? 128 : 256));
  return drawn;
}

// Random bytes, of which the first and the last two vary: 37 rows of 575 columns. No size is round.
keyspace::Mask random_mask(std::mt19937& random, size_t length, bool ascii) {
  const auto choices = [&](size_t count) { return std::make_shared<Bytes>(random_bytes(random, count, ascii)); };
  keyspace::Mask mask{*choices(length)};
  if (length > 2) mask.add(0, 1, choices(37));
  if (length > 1) mask.add(length - 2, 1, choices(23));
  if (length > 0) mask.add(length - 1, 1, choices(25));
  return mask;
}

Salts random_salts(std::mt19937& random, const hash::Expression& hash, size_t length) {
  if (hash.salt_use() == hash::Expression::SaltUse::none) return Salts();
  if (hash.salt_use() == hash::Expression::SaltUse::seed) length = 4;
  Salts salts({random_bytes(random, length, true)});
  salts.add(random_bytes(random, length, true));
  return salts;
}

}  // namespace

device::Outcome launch_and_wait(device::Device& device, device::Launch launch) {
  device.submit(std::move(launch));
  Clock clock;
  for (const double deadline = clock.now() + 120; clock.now() < deadline; clock.sleep_until(clock.now() + 2e-4))
    if (auto outcome = device.poll()) return std::move(*outcome);
  throw DeviceError("a launch has not finished in 120 s");
}

void check_lengths(device::Device& device, const hash::Expression& hash, KernelKind kind,
                   std::span<const size_t> lengths, size_t salt_length) {
  std::map<Shape, std::shared_ptr<const device::Kernel>> kernels;
  for (const size_t length : lengths) {
    std::mt19937 random(length);
    const keyspace::Mask mask =
        random_mask(random, length, hash.widens_candidate() && (kind == KernelKind::special || length % 2 == 0));
    const Salts salts = random_salts(random, hash, salt_length);
    const MaskLayout layout({mask, 0}, last_bytes_first(mask), hash);
    const auto goal = nearer_than(hash.outer(), random_bytes(random, hash.digest_bytes(), false), ~u32(0), false);
    const Shape general = layout.general_shape(salts);
    const Shape shape = kind == KernelKind::special ? layout.special_shape(salts).value_or(general) : general;
    if (!kernels.contains(shape)) kernels[shape] = device.compile(search_program(hash, shape, *goal));

    Tile tile{layout.range_at(0, ~u64(0)), 0, salts.size()};
    device::Rectangle& area = tile.range.area;
    area.columns = std::min(area.columns, 41 / salts.size());
    area.first_column = layout.columns() - area.columns;
    area.rows = std::min(area.rows, 1500 / salts.size() / area.columns);
    device::Launch launch{.kernel = kernels[shape]};
    layout.fill(launch, tile, salts);
    goal->aim(launch);

    const device::Outcome outcome = launch_and_wait(device, std::move(launch));
    std::set<std::pair<u32, u32>> right;
    for (const device::Report& report : outcome.reports) {
      if (report.column >= area.columns * tile.salts) continue;
      const auto [candidate, salt] = layout.cell(tile, report.row, report.column);
      if (report.score == goal->score_of(hash.reference(candidate, salts[salt])))
        right.emplace(report.row, report.column);
    }
    if (right.size() != tile.cells() || outcome.reports.size() != right.size())
      throw DeviceError("only {} of {} digests of {} bytes were right", right.size(), tile.cells(), length);
  }
}

void check_chain(const std::shared_ptr<device::Device>& device, const hash::Hash& hash) {
  constexpr u32 rows = 77, steps = 300;
  runner::Listener silent;
  Clock clock;
  ChainJob job(hash, rows, steps);
  const runner::Result result = run_job(job, {{device}}, {}, silent, clock);
  if (result.ending != runner::Ending::exhausted) throw DeviceError("{}", result.error);
  for (u32 row = 0; row < rows; ++row)
    if (job.state_of(row) != iterate_on_host(hash, row, steps)) throw DeviceError("row {} of a chain is wrong", row);
}

}  // namespace quern::search
