// Arithmetic by the irrational-base weighted transform, in double precision on a GPU.
#pragma once

#include "prime/arithmetic.h"
#include "prime/kernel_source.h"

namespace quern {

// These compile kernels and wait for the device, so they may take seconds. The Gpu must outlive what they return.

std::unique_ptr<Arithmetic> open_transform(Gpu& gpu, u32 exponent, const Shape& shape);

// In the shape that is fastest on this kind of card, which is measured once and then cached.
std::unique_ptr<Arithmetic> open_tuned_transform(Gpu& gpu, u32 exponent, u32 length);

// What that takes on the device, with so many registers in use.
u64 transform_bytes(u32 length, u32 registers);

}  // namespace quern
