#pragma once

#include "bigmul/transform.h"

namespace quern::bigmul {

// A transform that has been seen to run, in the shape that is fastest on this kind of card. That is measured once for
// each length, and then cached. This waits for the device.
std::unique_ptr<Arithmetic> open_tuned_transform(gpu::Gpu& gpu, Modulus modulus, u32 length, Use use = Use::tests);

// Submits what is queued, and waits for it. No other batch may be pending.
Batch run_queued(Arithmetic& arithmetic);

}  // namespace quern::bigmul
