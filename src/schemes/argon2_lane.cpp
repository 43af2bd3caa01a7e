#include "schemes/argon2_lane.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <cstring>

namespace quern::schemes {
namespace {

// Vectors go by reference, since their size is not the same to code with and without AVX2.
using Quad [[gnu::vector_size(32), gnu::may_alias]] = u64;
struct [[gnu::may_alias]] alignas(32) Block {
  Quad quads[32];  // NOLINT(modernize-avoid-c-arrays): a template would drop the attributes
};

struct PlainProducts {
  static void multiply(Quad& product, const Quad& x, const Quad& y) { product = (x & 0xffffffff) * (y & 0xffffffff); }
};

template <class Products>
struct Lane {
  [[gnu::always_inline]] static void step(Quad& sum, const Quad& term, Quad& turned, int bits) {
    Quad product;
    Products::multiply(product, sum, term);
    sum += term + product + product;
    turned ^= sum;
    turned = turned >> bits | turned << (64 - bits);
  }

  [[gnu::always_inline]] static void mix(Quad& a, Quad& b, Quad& c, Quad& d) {
    step(a, b, d, 32);
    step(c, d, b, 24);
    step(a, b, d, 16);
    step(c, d, b, 63);
  }

  // Two at a time, since each step waits for the one before.
  [[gnu::always_inline]] static void permute(Quad* v) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      mix(v[0], v[1], v[2], v[3]);
      mix(v[4], v[5], v[6], v[7]);
#pragma GCC unroll 2
      for (size_t k = 0; k < 8; k += 4) {
        Quad &forwards = v[k + (half == 0 ? 1 : 3)], &across = v[k + 2], &backwards = v[k + (half == 0 ? 3 : 1)];
        forwards = Quad{forwards[1], forwards[2], forwards[3], forwards[0]};
        across = Quad{across[2], across[3], across[0], across[1]};
        backwards = Quad{backwards[3], backwards[0], backwards[1], backwards[2]};
      }
    }
  }

  // G(x, y), XORed with what `out` holds if `keeps`. `out` may be `x`.
  [[gnu::always_inline]] static void compress(Block& out, const Block& x, const Block& y, bool keeps) {
    Block rows;
    Quad v[8];  // NOLINT(modernize-avoid-c-arrays)
    for (size_t first = 0; first < 32; first += 8) {
#pragma GCC unroll 8
      for (size_t k = 0; k < 8; ++k) {
        v[k] = x.quads[first + k] ^ y.quads[first + k];
        out.quads[first + k] = keeps ? out.quads[first + k] ^ v[k] : v[k];
      }
      permute(v);
#pragma GCC unroll 8
      for (size_t k = 0; k < 8; ++k) rows.quads[first + k] = v[k];
    }
    for (size_t column = 0; column < 4; ++column) {
#pragma GCC unroll 4
      for (size_t k = 0; k < 4; ++k) {
        const Quad &upper = rows.quads[8 * k + column], &lower = rows.quads[8 * k + 4 + column];
        v[k] = Quad{upper[0], upper[1], lower[0], lower[1]};
        v[k + 4] = Quad{upper[2], upper[3], lower[2], lower[3]};
      }
      permute(v);
#pragma GCC unroll 4
      for (size_t k = 0; k < 4; ++k) {
        out.quads[8 * k + column] ^= Quad{v[k][0], v[k][1], v[k + 4][0], v[k + 4][1]};
        out.quads[8 * k + 4 + column] ^= Quad{v[k][2], v[k][3], v[k + 4][2], v[k + 4][3]};
      }
    }
  }

  [[gnu::always_inline]] static void fill(const ir::Native::Call& call, size_t row) {
    const u32 length = call.inputs[2], passes = call.inputs[3], lanes = call.inputs[4], type = call.inputs[5];
    const u32 lane = u32(row % lanes), segment = length / 4, begin = std::max(call.inputs[0], 2u),
              end = call.inputs[0] + call.inputs[1];
    Block *const memory = reinterpret_cast<Block*>(call.scratch) + (row - lane) * length, *const own =
                                                                                              memory +
                                                                                              size_t(lane) * length;
    if (call.inputs[0] < 2) std::memcpy(own, &call.tables[0][512 * row], 2 * sizeof(Block));
    const Block zeros{};
    Block addresses{};
    const Block* last = own + (begin - 1) % length;
    for (u32 at = begin; at < end; ++at) {
      const u32 pass = at / length, here = at % length, slice = here / segment, i = here % segment;
      const bool is_independent = type == 1 || (type == 2 && pass == 0 && slice < 2);
      if (is_independent && (i % 128 == 0 || at == begin)) {
        addresses = {{Quad{pass, lane, slice, u64(length) * lanes}, Quad{passes, type, i / 128 + 1, 0}}};
        for (int twice = 0; twice < 2; ++twice) compress(addresses, addresses, zeros, false);
      }
      const u64 random = is_independent ? addresses.quads[i % 128 / 4][i % 4] : last->quads[0][0], low = u32(random);
      const u32 finished = pass == 0 ? slice * segment : length - segment,
                oldest = pass == 0 ? 0 : (slice + 1) % 4 * segment;
      const u32 other = finished == 0 ? lane : u32(random >> 32) % lanes;
      const u64 choices = other == lane ? finished + i - 1 : finished - u32(i == 0);
      const Block& chosen =
          memory[size_t(other) * length + u32(oldest + choices - 1 - (choices * (low * low >> 32) >> 32)) % length];
      for (size_t k = 0; k < 32; k += 2) __builtin_prefetch(&chosen.quads[k]);
      compress(own[here], *last, chosen, pass != 0 && call.inputs[6] != 16);
      last = own + here;
    }
    std::memcpy(call.state + 256 * row, last, sizeof(Block));
  }
};

#ifdef __x86_64__
struct Avx2Products {
  [[gnu::target("avx2")]] static void multiply(Quad& product, const Quad& x, const Quad& y) {
    product = Quad(_mm256_mul_epu32(__m256i(x), __m256i(y)));
  }
};

[[gnu::target("avx2"), gnu::flatten]] void fill_with_avx2(const ir::Native::Call& call, size_t row) {
  Lane<Avx2Products>::fill(call, row);
}
#endif

}  // namespace

void fill_argon2_lanes(const ir::Native::Call& call) {
  for (size_t row = call.first_row; row < call.end_row; ++row) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
      fill_with_avx2(call, row);
      continue;
    }
#endif
    Lane<PlainProducts>::fill(call, row);
  }
}

}  // namespace quern::schemes
