// The text and the arguments of the kernel in tile.cl.
#pragma once

#include <tuple>

#include "gpu/gpu.h"
#include "tf/tester.h"

namespace quern::tf {

// A general kernel serves every exponent, and every level with its number of limbs.
struct KernelKind {
  KernelKind(Form chosen, u32 level_bits, std::optional<u32> special_exponent);

  bool operator<(const KernelKind& other) const {
    return std::tie(form, limbs, exponent, bits) < std::tie(other.form, other.limbs, other.exponent, other.bits);
  }

  Form form;
  u32 limbs;
  u32 exponent, bits;  // 0 in a general one
};

constexpr u32 max_block_threads = 256;

// The largest prime that is worth striking with.
u32 deepest_sieve_on(const gpu::Gpu& gpu);

struct TileKernel {
  TileKernel(const gpu::Gpu& gpu, KernelKind own_kind);

  u32 rows() const { return 32 * words; }
  u32 tiles_of(const Batch& batch) const { return u32(divide_up<u64>(batch.rows, rows())); }
  std::string source() const;
  // `table` is the sieve's.
  Words arguments(u32 exponent, const Level& level, const Batch& batch, const Words& table) const;

  KernelKind kind;
  gpu::Dialect dialect;
  u32 threads, words;
};

}  // namespace quern::tf
