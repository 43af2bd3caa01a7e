// One line of a file of targets, as hashcat and md5sum write them.
#pragma once

#include "hash/expression.h"

namespace quern::targets {

struct TargetSyntax {
  bool username = false;  // a first field, which is not hashed
  bool hex_salt = false;
  bool decimal = false;
  Bytes mask{};          // compare only these bits; empty for all
  char separator = ':';  // between a user, a digest and a salt
};

// Where a file has a target.
struct Account {
  std::optional<Bytes> user{};
  std::string spelling{};  // of its hash, safe to print; empty in a plain list of digests
  Bytes full_name{};       // only while its line is read
};

struct TargetLine {
  enum class Lack { nothing, access, password, shadow };  // locked; with an empty password; with its hash elsewhere

  Bytes digest, mask;  // the digest has no bit outside the mask
  hash::Salt salt{};
  Account account{};
  std::string label{};        // its digits, unless the digest in hex is as good; or a stored hash
  std::string problem{};      // if it is not a target
  Lack lack = Lack::nothing;  // for an account with no hash, which is no error
  bool has_lm_hash = false, is_of_the_system = false;
};

TargetLine parse_target(std::string_view line, const hash::Expression& expression, const TargetSyntax& syntax);

// Whether a digest's hex digits, with nothing around them, are a whole target with no salt.
bool takes_bare_digests(const hash::Expression& expression, const TargetSyntax& syntax);

// "digits", "digits:salt" or the mode's own form. A salt that is text goes through `quote`.
std::string spell_digits(std::string digits, const hash::Salt& salt, const hash::Expression& expression,
                         const TargetSyntax& syntax, std::string (*quote)(std::string_view));
// Likewise in lower-case hex, and safe to print.
std::string spell_target(std::string_view digest, const hash::Salt& salt, const hash::Expression& expression,
                         const TargetSyntax& syntax);
// Safe to print, and read back as the same user.
std::string spell_user(std::string_view user, const TargetSyntax& syntax);

// A whole digest with no salt. Throws an Error if it is not one.
Bytes parse_digest(std::string_view text, const hash::Expression& expression);

}  // namespace quern::targets
