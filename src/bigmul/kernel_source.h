// The transform's kernels, specialised for a shape and an exponent, and the tables that they read.
#pragma once

#include "bigmul/arithmetic.h"
#include "bigmul/shape.h"

namespace quern::bigmul {

// Between operations a residue has its columns transformed. So a squaring is `square` and then `carry`, with `split`
// and `join` around the first if the shape has depth. `triple` is a `carry` that multiplies by 3, and `difference`
// multiplies by the difference of two prepared factors.
enum class Step { square, carry, split, join, prepare, multiply, load, read, triple, difference };
constexpr std::array<std::string_view, 10> step_names = {"square",   "carry", "split", "join",   "prepare",
                                                         "multiply", "load",  "read",  "triple", "difference"};

struct KernelSource {
  std::string text;
  gpu::KernelNeeds needs;
  u32 blocks, threads;
};

KernelSource print_step(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits, bool is_gpu);

// Complex numbers, as pairs of doubles.
struct TransformTables {
  Words column_roots, middle_roots, row_roots, twists, weights;
};

TransformTables make_tables(const Shape& shape, Modulus modulus);

size_t mailbox_words(Step step, const Shape& shape, u32 exponent);

}  // namespace quern::bigmul
