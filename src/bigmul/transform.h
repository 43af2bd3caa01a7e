// Arithmetic by the irrational-base weighted transform, in double precision on a GPU.
#pragma once

#include "bigmul/arithmetic.h"
#include "bigmul/kernel_source.h"

namespace quern::bigmul {

// Each needs more kernels than the one before. One that is for timing can only load and square.
enum class Use { timing, tests, pm1 };

// Compiles its kernels, which may take seconds. The Gpu must outlive it.
std::unique_ptr<Arithmetic> build_transform(gpu::Gpu& gpu, Modulus modulus, const Shape& shape, Use use = Use::tests);

// What that takes on the device, with so many registers in use.
u64 transform_bytes(u32 length, u32 registers);
// And what each slot adds.
u64 slot_bytes(u32 length);

}  // namespace quern::bigmul
