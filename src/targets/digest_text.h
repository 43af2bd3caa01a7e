// Finds a digest's digits among what programs print around and between them.
#pragma once

#include "hash/hash.h"

namespace quern::targets {

// The digits, and what follows the separator if there is one. Unless `has_salt`, a file's name may come with them.
struct DigestText {
  std::string digits;
  std::optional<std::string_view> salt;
};

DigestText find_digest(std::string_view line, const hash::Hash& hash, char separator, bool has_salt, bool decimal);

}  // namespace quern::targets
