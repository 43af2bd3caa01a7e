// What is trial factored: the candidates q = 2kp + 1 between two powers of two, or a part of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/big.h"

namespace quern::tf {

constexpr u32 max_bits = 95, max_exponent = 0xffffffff;

// A class is the k that leave one remainder by this, which is 4 * 3 * 5 * 7 * 11.
constexpr u32 wheel = 4620;

// The k whose candidates have this many bits. Row r of a class is its k among the `wheel` from ks.begin + wheel * r on.
struct Level {
  u32 bits;
  Interval ks;

  Big rows() const { return (ks.size() + wheel - 1) / wheel; }
};

struct Range {
  u32 exponent = 0;
  u32 low_bits = 1, high_bits = 0;
  std::optional<Interval> k_range{};
  u64 shard = 0, shards = 1;  // they divide the k evenly

  // Throws an Error that says what is wrong with it.
  void check() const;

  // The k of all candidates between the two powers, but for 2^p-1 itself; of those in `k_range`; and of this shard.
  Interval all_ks() const;
  Interval asked_ks() const;
  Interval own_ks() const;
  bool is_whole() const { return own_ks().size() == all_ks().size(); }
  std::vector<Level> levels_in(const Interval& ks) const;

  Big candidate(const Big& k) const { return 2 * k * exponent + 1; }
  // Only a q that is 1 or 7 modulo 8 can be a factor. These are the classes of such q with no factor in the wheel.
  std::vector<u32> classes() const;
  // How many prime candidates these k should have, by the prime number theorem.
  double expected_primes(const Interval& ks) const;
  // GIMPS's credit for this shard.
  double ghz_days() const;
  // Such as "2^11-1 from 2^1 to 2^5, shard 0/2".
  std::string name() const;
};

// From "FIRST:LAST", both included.
Interval parse_k_range(std::string_view text);
std::string spell_k_range(const Interval& ks);

}  // namespace quern::tf
