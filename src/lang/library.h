// The functions of the languages' libraries that hashes use, written in the C++ that the parser reads.
#pragma once

#include <string_view>

namespace quern::lang {

std::string_view library_source();

// Our name for "ToLower" as a member, which is ".ToLower", for "Integer.rotateLeft", or for "memcpy".
std::string_view name_in_library(std::string_view name);

}  // namespace quern::lang
