// All of quern's API. Programs that are written against it compile, and mean the same, with every later release.
// Structs may gain fields at their end, and enums values. Nothing in quern::detail is promised.
#pragma once

#include "quern/device.h"
#include "quern/error.h"
#include "quern/job.h"
#include "quern/run.h"
#include "quern/search.h"
