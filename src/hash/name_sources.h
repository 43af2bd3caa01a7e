// The small hashes that games and linkers use for names.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace quern::hash {

struct NameSource {
  std::string name;
  size_t digest_bytes;  // the low ones of its result
  std::function<std::string()> text;
  bool is_seeded = false;    // with a seed as wide as its digest
  bool is_stepwise = false;  // it has the functions start, step and finish, so one kernel serves any length
  std::optional<u64> default_start{};
};

// A hash whose state h takes one byte c at a time.
struct Bytewise {
  std::string name;
  size_t digest_bytes, state_bits;
  std::string start;                 // an expression, perhaps of the seed
  std::string step;                  // statements that change h
  std::string finish = "return h;";  // they know the length too
  std::string byte_type = "u8";

  NameSource source() const;
};

// For a CRC that takes the lowest bit first.
std::string reflected_crc_step(size_t bits, u64 polynomial);

std::vector<NameSource> name_sources();

}  // namespace quern::hash
