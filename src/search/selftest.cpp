#include "search/selftest.h"

#include <map>
#include <random>
#include <set>

#include "run/runner.h"
#include "search/distance.h"
#include "search/iterated_hash.h"
#include "search/planner.h"

namespace quern {
namespace {

Bytes random_bytes(std::mt19937& random, size_t count, bool ascii) {
  Bytes drawn(count, '\0');
  for (char& byte : drawn) byte = char(random() % (ascii ? 128 : 256));
  return drawn;
}

// Random bytes, of which the first and the last two vary: 37 rows of 575 columns. No size is round.
Box random_box(std::mt19937& random, size_t length, bool ascii) {
  const auto choices = [&](size_t count) { return std::make_shared<Bytes>(random_bytes(random, count, ascii)); };
  Box box{*choices(length)};
  if (length > 2) box.add(0, 1, choices(37));
  if (length > 1) box.add(length - 2, 1, choices(23));
  if (length > 0) box.add(length - 1, 1, choices(25));
  return box;
}

Salts random_salts(std::mt19937& random, const Expression& hash, size_t length) {
  if (hash.salt_use() == Expression::SaltUse::none) return Salts();
  if (hash.salt_use() == Expression::SaltUse::seed) length = 4;
  Salts salts({random_bytes(random, length, true)});
  salts.add(random_bytes(random, length, true));
  return salts;
}

}  // namespace

Outcome launch_and_wait(Device& device, Launch launch) {
  device.submit(std::move(launch));
  Clock clock;
  for (const double deadline = clock.now() + 120; clock.now() < deadline; clock.sleep_until(clock.now() + 2e-4))
    if (auto outcome = device.poll()) return std::move(*outcome);
  throw DeviceError("a launch has not finished in 120 s");
}

void check_lengths(Device& device, const Expression& hash, KernelKind kind, std::span<const size_t> lengths,
                   size_t salt_length) {
  std::map<Shape, std::shared_ptr<const Kernel>> kernels;
  for (const size_t length : lengths) {
    std::mt19937 random(length);
    const Box box =
        random_box(random, length, hash.widens_candidate() && (kind == KernelKind::special || length % 2 == 0));
    const Salts salts = random_salts(random, hash, salt_length);
    const Layout layout({box, 0}, last_bytes_first(box), hash);
    const auto goal = nearer_than(hash.outer(), random_bytes(random, hash.digest_bytes(), false), ~u32(0), false);
    const Shape general = layout.general_shape(salts);
    const Shape shape = kind == KernelKind::special ? layout.special_shape(salts).value_or(general) : general;
    if (!kernels.contains(shape)) kernels[shape] = device.compile(search_program(hash, shape, *goal));

    Tile tile{layout.grid().patch_at(0, ~u64(0)), 0, salts.size()};
    Rectangle& area = tile.patch.area;
    area.columns = std::min(area.columns, 41 / salts.size());
    area.first_column = layout.grid().columns() - area.columns;
    area.rows = std::min(area.rows, 1500 / salts.size() / area.columns);
    Launch launch{.kernel = kernels[shape]};
    layout.fill(launch, tile, salts);
    goal->aim(launch);

    const Outcome outcome = launch_and_wait(device, std::move(launch));
    std::set<std::pair<u32, u32>> right;
    for (const Report& report : outcome.reports) {
      if (report.column >= area.columns * tile.salts) continue;
      const auto [candidate, salt] = layout.cell(tile, report.row, report.column);
      if (report.score == goal->score_of(hash.reference(candidate, salts[salt])))
        right.emplace(report.row, report.column);
    }
    if (right.size() != tile.cells() || outcome.reports.size() != right.size())
      throw DeviceError("only {} of {} digests of {} bytes were right", right.size(), tile.cells(), length);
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
