// Hashes that are written in the C-like language: a user's, and the built-in ones for names.
#pragma once

#include "hash/hash.h"
#include "hash/name_sources.h"

namespace quern::hash {

// Throws an Error that names the line and column, if the source is wrong or runs too long. `file_name` is for that.
const Hash& hash_from_source(const std::string& file_name, std::string_view as_saved, const std::string& function = "");

// They are parsed when they are first used.
std::span<const Hash> name_hashes();
Hash hash_of(const NameSource& one);

}  // namespace quern::hash
