// Lines that hold an account: user:hash, and those of passwd, shadow, htpasswd and pwdump files.
#pragma once

#include "targets/target_line.h"

namespace quern::targets {

// A hash, or what stands in its place in a locked account.
TargetLine parse_hash_field(std::string_view text, const hash::Expression& expression, const TargetSyntax& syntax);

// As parse_target, but a line that is no target may be an account's.
TargetLine parse_line(std::string_view line, const hash::Expression& expression, const TargetSyntax& syntax);

// Whether it has the fields of passwd, shadow or pwdump.
bool is_system_line(std::string_view line);

}  // namespace quern::targets
