#include "rainbow/odds.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace quern::rainbow {
namespace {

double success_of_columns(double share, u32 steps) { return -std::expm1(steps * std::log1p(-std::min(share, 1.0))); }

// The lowest number from `low` to `high` for which `holds` does, or `high`.
template <class Holds>
u64 lowest_where(u64 low, u64 high, Holds holds) {
  while (low < high) {
    const u64 middle = low + (high - low) / 2;
    if (holds(middle))
      high = middle;
    else
      low = middle + 1;
  }
  return high;
}

// So that what comes before its last zeros is below a power of ten.
u64 rounded_up(u64 number, u64 below) {
  u64 unit = 1;
  while (number / unit >= below) unit *= 10;
  return round_up(number, unit);
}

}  // namespace

// A column that holds a share s of the texts leads to one that holds 1 - exp(-s). Once s is small, 1/s just grows
// by a half with each step.
TableOdds odds_of(const TableSpec& spec, bool perfect) {
  const auto texts = double(spec.keyspace->size());
  double share = std::min(1.0, double(spec.chains) / texts), log_of_miss = 0;
  u32 left = spec.steps();
  for (; left > 0 && share > 1e-4; --left, share = -std::expm1(-share)) log_of_miss += std::log1p(-share);
  log_of_miss -= 2 * std::log1p(share * left / 2);
  share /= 1 + share * left / 2;
  return {perfect ? success_of_columns(share, spec.steps()) : -std::expm1(log_of_miss), share * texts};
}

double success_of_perfect(const TableSpec& spec) {
  return success_of_columns(double(spec.chains) / double(spec.keyspace->size()), spec.steps());
}

// At a fixed size on disk, a look-up costs (tables) * (all their chains)^2, so that is what is kept low. The cube root
// as a length balances that size against the look-up, as the published tables do.
std::vector<TableSpec> suggest_tables(const std::shared_ptr<const Keyspace>& keyspace, double success, bool perfect,
                                      u64 first_index, std::optional<u64> length) {
  if (success >= 1) throw Error("no tables hold every text for certain; ask for less than 100%, such as 99.9%");
  const u64 maximum = std::min(keyspace->size(), max_chains);
  const u64 balanced = rounded_up(u64(std::cbrt(double(keyspace->size()))) + 2, 100);
  TableSpec spec = table_spec(keyspace, first_index, length.value_or(balanced), 1, "0");
  std::vector<TableSpec> best;
  double lowest_cost = INFINITY;
  for (size_t tables = 1; tables <= 64; ++tables) {
    const auto is_enough = [&](u64 chains) {
      spec.chains = chains;
      return 1 - std::pow(1 - odds_of(spec, perfect).success, tables) >= success;
    };
    const u64 chains = std::min(maximum, rounded_up(lowest_where(1, maximum, is_enough), 1000));
    const double cost = std::pow(tables, 3) * std::pow(chains, 2);
    if (!is_enough(chains)) continue;
    if (cost >= lowest_cost) break;
    lowest_cost = cost;
    best.assign(tables, spec);
  }
  if (best.empty()) throw Error("chains of {} are too short to cover that much; take longer ones", spec.length);
  // Indexes nearer than this would share reductions, and so their chains would merge.
  const u64 stride = divide_up<u64>(spec.steps(), positions_an_index);
  for (size_t k = 0; k < best.size(); ++k)
    best[k] = table_spec(keyspace, first_index + k * stride, spec.length, best[k].chains, "0");
  return best;
}

}  // namespace quern::rainbow
