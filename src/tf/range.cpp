#include "tf/range.h"

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/text.h"

namespace quern::tf {
namespace {

// The first k whose candidate is above 2^bits, or is 2^p-1.
Big first_k_above(u32 bits, u32 exponent) {
  const u64 step = 2 * u64(exponent);
  if (bits >= exponent) return ((Big(1) << exponent) - 2) / step;
  return ((Big(1) << bits) + step - 1) / step;
}

Interval overlap(const Interval& one, const Interval& other) {
  const Big begin = std::max(one.begin, other.begin);
  return {begin, std::max(begin, std::min(one.end, other.end))};
}

}  // namespace

void Range::check() const {
  if (exponent == 2) throw Error("2^2-1 is 3, which has no factor to find");
  if (mpz_probab_prime_p(Big(exponent).get_mpz_t(), 25) == 0) throw Error("the exponent {} is not prime", exponent);
  if (high_bits > max_bits) throw Error("trial factoring goes up to 2^{}, not 2^{}", max_bits, high_bits);
  if (low_bits >= high_bits) throw Error("there is nothing to do from 2^{} to 2^{}", low_bits, high_bits);
  if (shard >= shards) throw Error("a shard's index must be below its count, since it is counted from 0");
  if (!k_range || !asked_ks().empty()) return;
  throw Error("no k of {:.100} gives a candidate from 2^{} to 2^{}{}", spell_k_range(*k_range), low_bits, high_bits,
              all_ks().empty() ? "" : "; those are " + spell_k_range(all_ks()));
}

Interval Range::all_ks() const { return {first_k_above(low_bits, exponent), first_k_above(high_bits, exponent)}; }

Interval Range::asked_ks() const { return k_range ? overlap(all_ks(), *k_range) : all_ks(); }

Interval Range::own_ks() const {
  const Interval ks = asked_ks();
  return {ks.begin + ks.size() * shard / shards, ks.begin + ks.size() * (shard + 1) / shards};
}

std::vector<Level> Range::levels_in(const Interval& ks) const {
  std::vector<Level> levels;
  for (u32 bits = low_bits + 1; bits <= high_bits; ++bits) {
    const Interval own = overlap(ks, {first_k_above(bits - 1, exponent), first_k_above(bits, exponent)});
    if (!own.empty()) levels.push_back({bits, own});
  }
  return levels;
}

std::vector<u32> Range::classes() const {
  std::vector<u32> kept;
  for (u32 k = 0; k < wheel; ++k)
    if (const u64 q = 2 * u64(k) * exponent + 1; (q % 8 == 1 || q % 8 == 7) && std::gcd(q, u64(wheel)) == 1)
      kept.push_back(k);
  return kept;
}

// Half of all k are right modulo 8, and such a q is odd and no multiple of p. Simpson's rule sums over a level.
double Range::expected_primes(const Interval& ks) const {
  const double p = exponent;
  double sum = 0;
  for (const Level& level : levels_in(ks)) {
    const auto density = [&](double share) {
      return p / (p - 1) / std::log(2 * p * (level.ks.begin.get_d() + share * level.ks.size().get_d()));
    };
    sum += level.ks.size().get_d() * (density(0) + 4 * density(0.5) + density(1)) / 6;
  }
  return sum;
}

// A whole level has 2^bits / 4p values of k, and earns c * 2^(bits-48) * 1680 / p.
double Range::ghz_days() const {
  double sum = 0;
  for (const Level& level : levels_in(own_ks()))
    sum += (level.bits <= 62 ? 0.011160 : level.bits <= 64 ? 0.017832 : 0.016968) * level.ks.size().get_d();
  return std::ldexp(1680 * sum, -46);
}

std::string Range::name() const {
  std::string text = fmt::format("2^{}-1 from 2^{} to 2^{}", exponent, low_bits, high_bits);
  if (asked_ks().size() != all_ks().size()) text += ", k " + spell_k_range(asked_ks());
  return shards == 1 ? text : fmt::format("{}, shard {}/{}", text, shard, shards);
}

Interval parse_k_range(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, ':');
  const auto end = [&](size_t which) { return ends.size() == 2 ? parse_big(trim_spaces(ends[which])) : std::nullopt; };
  const std::optional<Big> first = end(0), last = end(1);
  if (!first || !last || *first > *last)
    throw Error("'{:.100}' is not a range of k; write FIRST:LAST in decimal, such as 1:1000000", printable(text));
  return {*first, *last + 1};
}

std::string spell_k_range(const Interval& ks) { return ks.begin.get_str() + ':' + Big(ks.end - 1).get_str(); }

}  // namespace quern::tf
