// Works out from pairs what cannot be found by trying: a hash's start, or a CRC's parameters. Each result is only a
// candidate, for the caller to check against all the pairs.
#pragma once

#include <span>

#include "base/big.h"
#include "hash/hash.h"

namespace quern::targets {

struct KnownPair {
  u64 digest;
  std::string_view text;
};

// Values for its second argument: the usual ones, and what the pair implies if the hash is linear or its low bits
// depend on low bits alone.
std::vector<u64> starts_for(const hash::Hash& hash, KnownPair pair);

// The arguments of crc(x, ...). It takes some pairs with one length, and one with another.
std::vector<std::string> crcs_for(std::span<const KnownPair> pairs);

}  // namespace quern::targets
