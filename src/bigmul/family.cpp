#include "bigmul/family.h"

#include <bit>

#include "base/text.h"
#include "bigmul/ntt_shape.h"
#include "bigmul/ntt_source.h"

namespace quern::bigmul {
namespace {

u64 in_whole_pages(u64 bytes) { return round_up(bytes, std::min<u64>(std::bit_ceil(bytes), 2 << 20)); }

class Fp64Family final : public Family {
 public:
  std::string_view name() const override { return "fp64"; }
  bool runs_on(const gpu::GpuLimits& limits) const override { return limits.has_doubles; }
  const std::vector<u32>& lengths() const override { return transform_lengths(); }
  u32 largest_exponent(u32 length) const override { return largest_exponent_for(length); }
  u32 min_exponent(u32 length) const override { return min_exponent_for(length); }
  u64 exponent_limit(u32 length) const override { return u64(24) * length; }

  // A register has 8 bytes a word, as have the spectrum and the scratch. Three buffers of digits have 4, and
  // mailboxes 2.
  u64 bytes(u32 length, u32 registers) const override { return u64(length) * (8 * (registers + 2) + 3 * 4 + 2); }
  // With its two spare rows.
  u64 slot_bytes(u32 length) const override {
    return in_whole_pages(8 * u64(length) + std::min<u64>(8 * u64(length), 128 << 10));
  }

  std::vector<Shape> shapes(u32 length, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device) const override {
    return shapes_for(length, limits, device);
  }
  KernelSource source(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits,
                      bool is_gpu) const override {
    return print_step(step, shape, modulus, limits, is_gpu);
  }
  TransformTables tables(const Shape& shape, Modulus modulus) const override { return make_tables(shape, modulus); }
  BufferSizes sizes(const Shape& shape, u32 exponent) const override {
    const size_t residue = size_t(2) * shape.words();
    return {residue, residue + size_t(8) * shape.width(), mailbox_words(Step::carry, shape, exponent),
            mailbox_words(Step::triple, shape, exponent), false};
  }

  // The high word of a double.
  double error_of(u32 reported) const override { return std::bit_cast<double>(u64(reported) << 32); }
  std::string_view error_name() const override { return "round-off"; }
};

class IntegerFamily final : public Family {
 public:
  std::string_view name() const override { return "integer"; }
  bool runs_on(const gpu::GpuLimits& /*limits*/) const override { return true; }
  const std::vector<u32>& lengths() const override { return integer_lengths(); }
  u32 largest_exponent(u32 length) const override { return largest_integer_exponent(length); }
  u32 min_exponent(u32 length) const override { return 24 * length + 1; }
  u64 exponent_limit(u32 length) const override { return u64(46) * length; }

  // A register has 12 bytes a word, as have the spectrum and the scratch. Three buffers of digits have 8, mailboxes 2,
  // and the roots at most 6.
  u64 bytes(u32 length, u32 registers) const override { return u64(length) * (12 * (registers + 2) + 3 * 8 + 2 + 6); }
  // With two spare rows in each plane.
  u64 slot_bytes(u32 length) const override {
    const u64 planes = length >> std::countr_zero(length);
    return in_whole_pages(12 * u64(length) + std::min<u64>(12 * u64(length), planes * 48 * longest_integer_row));
  }

  std::vector<Shape> shapes(u32 length, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device) const override {
    return integer_shapes(length, limits, device);
  }
  KernelSource source(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits,
                      bool is_gpu) const override {
    return print_integer_step(step, shape, modulus, limits, is_gpu);
  }
  TransformTables tables(const Shape& shape, Modulus modulus) const override {
    return make_integer_tables(shape, modulus);
  }
  BufferSizes sizes(const Shape& shape, u32 /*exponent*/) const override {
    const size_t residue = size_t(3) * shape.words(),
                 boxes = shape.words() / 2 + size_t(4) * shape.planes * shape.height();
    return {residue, residue + size_t(12) * shape.planes * shape.width(), boxes, boxes, true};
  }

  // The largest word, in multiples of 2^61. The two fields together tell 2^92 words apart.
  double error_of(u32 reported) const override { return reported * 0x1p-31; }
  std::string_view error_name() const override { return "the size of a word"; }
};

}  // namespace

std::optional<u32> Family::length_for(u32 exponent, u32 min_length) const {
  for (const u32 length : lengths())
    if (length >= min_length && exponent >= min_exponent(length) && exponent <= largest_exponent(length)) return length;
  return std::nullopt;
}

const Family& fp64_family() {
  static const Fp64Family family;
  return family;
}

const Family& integer_family() {
  static const IntegerFamily family;
  return family;
}

const Family* family_named(std::string_view name) {
  for (const Family* family : {&fp64_family(), &integer_family()})
    if (family->name() == name) return family;
  if (name != "auto") throw Error("the arithmetic is auto, fp64 or integer, not '{:.40}'", printable(name));
  return nullptr;
}

}  // namespace quern::bigmul
