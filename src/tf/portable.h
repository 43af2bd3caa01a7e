// first_multiple.cl, for the host.
#pragma once

#include "base/portable.h"

namespace quern::tf {

#define MUL_HIGH32(x, y) u32(u64(x) * (y) >> 32)
#include "tf/first_multiple.cl"
#undef MUL_HIGH32

}  // namespace quern::tf
