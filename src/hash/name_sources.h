// The small hashes that games and linkers use for names.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace quern::hash {

struct NameSource {
  std::string name;
  size_t digest_bytes;  // the low ones of its result
  std::function<std::string()> text;
  bool is_seeded = false;  // with a seed as wide as its digest
};

std::vector<NameSource> name_sources();

}  // namespace quern::hash
