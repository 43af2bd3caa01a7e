// The transform's kernels, specialised for a shape and an exponent, and the tables that they read.
#pragma once

#include <fmt/core.h>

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

// The pass that a step makes over memory.
enum class Direction { rows, middle, columns };
Direction direction_of(Step step);
Pass pass_of(Step step, const Shape& shape, const gpu::GpuLimits& limits);
u32 blocks_of(Step step, const Shape& shape, const gpu::GpuLimits& limits, bool is_plus);

template <class Value>
std::string define(std::string_view name, const Value& value) {
  return fmt::format("#define {} {}\n", name, value);
}

// What does not depend on the kind of numbers. For columns, `Carry` must be defined before it.
std::string print_shared_part(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits,
                              bool is_gpu);

// By how many parts in `words` the place of a word falls short of a whole bit.
inline u64 shortfall(u64 word, u32 exponent, u32 words) { return (words - word * exponent % words) % words; }

struct TransformTables {
  Words column_roots, middle_roots, row_roots, twists, weights;
};

// The rest is for the transform in double precision.
KernelSource print_step(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits, bool is_gpu);

TransformTables make_tables(const Shape& shape, Modulus modulus);

size_t mailbox_words(Step step, const Shape& shape, u32 exponent);

}  // namespace quern::bigmul
