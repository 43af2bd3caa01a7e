// hashcat's numbers for the hashes and expressions that are here.
#pragma once

#include <string>
#include <string_view>

#include "base/types.h"

namespace quern::hash {

struct Mode {
  std::string expression{};
  // How a target is written, unless as digest[:salt]. %d is the digest in hex, %s the salt, %h the salt in hex, and %b
  // the digest and the salt in base64.
  std::string_view form{};
  bool lowers_salt = false;  // it is a user's name, whose case does not count
};

// For a text that is not the number of one, a mode with no expression.
const Mode& hashcat_mode(std::string_view text);

}  // namespace quern::hash
