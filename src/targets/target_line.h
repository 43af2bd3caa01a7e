// One line of a file of targets, as hashcat and md5sum write them.
#pragma once

#include "hash/expression.h"

namespace quern::targets {

constexpr size_t longest_key = 1024;

struct TargetSyntax {
  bool username = false;  // a first field, which is not hashed
  bool hex_salt = false;
  bool decimal = false;
  Bytes mask{};          // compare only these bits; empty for all
  char separator = ':';  // between a user, a digest and a salt
};

struct TargetLine {
  Bytes digest, mask;  // the digest has no bit outside the mask
  hash::Salt salt{};
  std::string user{};
  std::string label{};    // the line without its user, unless `spell_target` would give as good a one
  std::string problem{};  // if it is not a target
};

TargetLine parse_target(std::string_view line, const hash::Expression& expression, const TargetSyntax& syntax);

// "digest" or "digest:salt", in lower-case hex.
std::string spell_target(std::string_view digest, const hash::Salt& salt, const hash::Expression& expression,
                         const TargetSyntax& syntax);

// A whole digest with no salt. Throws an Error if it is not one.
Bytes parse_digest(std::string_view text, const hash::Expression& expression);

}  // namespace quern::targets
