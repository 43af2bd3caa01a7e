// Argon2's memory filling on the host (RFC 9106 section 3.2). A row is one lane of one hash.
#pragma once

#include "ir/native.h"

namespace quern::schemes {

void fill_argon2_lanes(const ir::Native::Call& call);

}  // namespace quern::schemes
