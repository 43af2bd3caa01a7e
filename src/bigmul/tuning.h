#pragma once

#include "bigmul/transform.h"

namespace quern::bigmul {

// A transform that has been seen to run, in the shape that is fastest on this kind of card. That is measured once for
// each length, and then cached. This waits for the device.
std::unique_ptr<Arithmetic> open_tuned_transform(gpu::Gpu& gpu, const Family& family, Modulus modulus, u32 length,
                                                 Use use = Use::tests);

// For this exponent. Each family is timed once for each kind of card, which waits for the device.
const Family& faster_family(gpu::Gpu& gpu, u32 exponent);

// Submits what is queued, and waits for it. No other batch may be pending.
Batch run_queued(Arithmetic& arithmetic);

}  // namespace quern::bigmul
