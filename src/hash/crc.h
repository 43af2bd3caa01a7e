// Any CRC, by the six parameters of Ross Williams's model, and the common ones by name.
#pragma once

#include "hash/hash.h"

namespace quern::hash {

struct CrcModel {
  u64 width, poly, init = 0;
  bool refin = false, refout = false;
  u64 xorout = 0;
};

// It lives as long as the program. Throws an Error if a parameter does not fit the width.
const Hash& crc_of(const CrcModel& crc);

// As Greg Cook's catalogue names them, but for those that have a seed: crc32, crc32c and crc64-jones.
std::span<const Hash> named_crcs();

}  // namespace quern::hash
