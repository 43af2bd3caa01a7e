// All of quern's API. Programs that are written against it compile, and mean the same, with every later release.
// Structs may gain fields at their end, and enums values. Nothing in quern::detail is promised.
#pragma once

#include "quern/audit.h"
#include "quern/device.h"
#include "quern/error.h"
#include "quern/find.h"
#include "quern/gimps.h"
#include "quern/guess.h"
#include "quern/hash.h"
#include "quern/job.h"
#include "quern/near.h"
#include "quern/pow.h"
#include "quern/prime.h"
#include "quern/run.h"
#include "quern/saved.h"
#include "quern/search.h"
#include "quern/table.h"
#include "quern/tf.h"

namespace quern::v1 {

// Such as "0.1.0".
std::string version();

}  // namespace quern::v1
