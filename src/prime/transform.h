// Arithmetic by the irrational-base weighted transform, in double precision on a GPU.
#pragma once

#include "prime/arithmetic.h"
#include "prime/kernel_source.h"

namespace quern::prime {

// Compiles its kernels, which may take seconds. The Gpu must outlive it. One that only squares cannot be read.
std::unique_ptr<Arithmetic> build_transform(Gpu& gpu, u32 exponent, const Shape& shape, bool only_squares = false);

// What that takes on the device, with so many registers in use.
u64 transform_bytes(u32 length, u32 registers);

}  // namespace quern::prime
