// Arithmetic by the irrational-base weighted transform on a GPU.
#pragma once

#include "bigmul/arithmetic.h"
#include "bigmul/family.h"

namespace quern::bigmul {

// Each needs more kernels than the one before. One that is for timing can only load and square.
enum class Use { timing, tests, pm1 };

// Compiles its kernels, which may take seconds. The Gpu must outlive it.
std::unique_ptr<Arithmetic> build_transform(gpu::Gpu& gpu, const Family& family, Modulus modulus, const Shape& shape,
                                            Use use = Use::tests);

}  // namespace quern::bigmul
