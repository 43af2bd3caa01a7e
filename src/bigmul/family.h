// The two kinds of transform: in double precision, and in integers.
#pragma once

#include "bigmul/kernel_source.h"

namespace quern::bigmul {

// In 32-bit words.
struct BufferSizes {
  size_t residue, spectrum;
  size_t mailboxes, triple_mailboxes;
  bool has_wide_digits;
};

class Family {
 public:
  virtual ~Family() = default;

  // As --arithmetic spells it.
  virtual std::string_view name() const = 0;
  virtual bool runs_on(const gpu::GpuLimits& limits) const = 0;

  // All lengths in words, from the shortest.
  virtual const std::vector<u32>& lengths() const = 0;
  // Above the largest, words are at risk. Below the least, carries reach too far. Above the limit, kernels do not work.
  virtual u32 largest_exponent(u32 length) const = 0;
  virtual u32 min_exponent(u32 length) const = 0;
  virtual u64 exponent_limit(u32 length) const = 0;
  // The shortest of at least `min_length` words that suits the exponent.
  std::optional<u32> length_for(u32 exponent, u32 min_length = 0) const;

  // What a transform takes on the device with so many registers in use, and what each slot adds.
  virtual u64 bytes(u32 length, u32 registers) const = 0;
  virtual u64 slot_bytes(u32 length) const = 0;

  // The shapes that are worth timing on such a card, the likeliest first. There are none if it is too small.
  virtual std::vector<Shape> shapes(u32 length, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device) const = 0;
  virtual KernelSource source(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits,
                              bool is_gpu) const = 0;
  virtual TransformTables tables(const Shape& shape, Modulus modulus) const = 0;
  virtual BufferSizes sizes(const Shape& shape, u32 exponent) const = 0;

  // How near a word came to being wrong, which is at 0.5, from what the kernels report. And the name for that.
  virtual double error_of(u32 reported) const = 0;
  virtual std::string_view error_name() const = 0;
};

const Family& fp64_family();
const Family& integer_family();

// Null for "auto". Throws an Error for any other name that no family has.
const Family* family_named(std::string_view name);

}  // namespace quern::bigmul
