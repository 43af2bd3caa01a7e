// yescrypt 1.1, with the flavour and the kinds of cost that libxcrypt generates. A hash's memory is its three S-boxes,
// N blocks, and the latest block. A step is one BlockMix: N that fill the memory, and then a third as many that change
// it.
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <cmath>
#include <cstring>

#include "hash/references.h"
#include "schemes/catalog.h"
#include "schemes/libxcrypt.h"
#include "schemes/salsa.h"

namespace quern::schemes {
namespace {

constexpr size_t box_chunks = 64, box_bytes = box_chunks * sizeof(Chunk);
using TwoWords [[gnu::vector_size(16), gnu::may_alias]] = u64;

// It reads two of the boxes and fills part of the third, and then they change places.
class Pwxform {
 public:
  Pwxform(Chunk* boxes, size_t calls)
      : s0_(boxes + (calls + 2) % 3 * box_chunks),
        s1_(boxes + (calls + 1) % 3 * box_chunks),
        s2_(boxes + calls % 3 * box_chunks),
        written_(4 * calls % box_chunks) {}

  [[gnu::always_inline]] void apply(Chunk& x) {
#pragma GCC unroll 6
    for (size_t round = 0; round < 6; ++round) {
      x = {lane(x.a), lane(x.b), lane(x.c), lane(x.d)};
      if (round != 0 && round != 5) s2_[written_ + round - 1] = x;
    }
    written_ = (written_ + 4) % box_chunks;
    std::swap(s0_, s2_);
    std::swap(s1_, s2_);
  }

 private:
  [[gnu::always_inline]] Diagonal lane(Diagonal words) const {
    const auto x = TwoWords(words);
    const u64 offsets = x[0] & 0xff000000ff0;
    const auto entry = [](const Chunk* box, u64 offset) {
      return *reinterpret_cast<const TwoWords*>(reinterpret_cast<const char*>(box) + offset);
    };
#ifdef __x86_64__
    const auto product = TwoWords(_mm_mul_epu32(__m128i(x), _mm_shuffle_epi32(__m128i(x), 0b10110001)));
#else
    const TwoWords product = (x & 0xffffffff) * (x >> 32);
#endif
    return Diagonal((product + entry(s0_, u32(offsets))) ^ entry(s1_, offsets >> 32));
  }

  Chunk *s0_, *s1_, *s2_;
  size_t written_;
};

// The boxes are scrypt's memory for the first two chunks, which then go on from where that ends.
void fill_boxes(Chunk* boxes, Chunk* block) {
  for (size_t at = 0; at < 3 * box_chunks; ++at) {
    boxes[at] = block[0];
    std::array next = {block[0] ^ block[1]};
    salsa<8>(next);
    block[0] = block[1];
    block[1] = next[0];
  }
}

void smix(const ir::Native::Call& call, size_t row) {
  const size_t n = call.inputs[2], chunks = size_t(2) * call.inputs[3], first = call.inputs[0],
               end = first + call.inputs[1];
  Chunk *const boxes = reinterpret_cast<Chunk*>(call.scratch) + row * (3 * box_chunks + (n + 1) * chunks),
               *const memory = boxes + 3 * box_chunks;
  if (first == 0) {
    std::memcpy(memory, &call.tables[0][row * chunks * 16], chunks * sizeof(Chunk));
    fill_boxes(boxes, memory);
  }
  Pwxform pwxform(boxes, first * chunks);
  for (size_t step = first; step < end; ++step) {
    const Chunk* const in = memory + std::min(step, n) * chunks;
    Chunk* const to = memory + std::min(step + 1, n) * chunks;
    const size_t window = std::bit_floor(std::clamp<size_t>(step, 1, n));
    Chunk* const old =
        memory + ((in[chunks - 1].a[0] & (window - 1)) + (step > 1 && step < n ? step - window : 0)) * chunks;
    Chunk x = step > 1 ? in[chunks - 1] ^ old[chunks - 1] : in[chunks - 1];
    for (size_t at = 0; at < chunks; ++at) {
      __builtin_prefetch(old + at + 4);
      const Chunk mixed = step > 1 ? in[at] ^ old[at] : in[at];
      if (step >= n) old[at] = mixed;
      x = x ^ mixed;
      pwxform.apply(x);
      to[at] = x;
    }
    std::array last = {x};
    salsa<2>(last);
    to[chunks - 1] = last[0];
  }
  if (end == call.inputs[4]) std::memcpy(call.state + row * chunks * 16, memory + n * chunks, chunks * sizeof(Chunk));
}

// A large hash is of a small one's result, so that the password need not stay in memory. Stored costs count from 1.
std::vector<hash::Phase> yescrypt_phases(const Costs& costs) {
  const u32 n = 2u << costs[0], r = costs[1] + 1;
  const auto phase = [r](u32 blocks) {
    const u32 steps = blocks + round_up(divide_up(blocks, 3u), 2u);
    return hash::Phase{{blocks, r, steps}, steps, 32 * r, 32 * r, 3 * box_bytes / 4 + (u64(blocks) + 1) * 32 * r};
  };
  return n >= 256 && u64(n) * r >= 1 << 17 ? std::vector{phase(n / 64), phase(n)} : std::vector{phase(n)};
}

bool is_prehash(const Salt& salt, size_t phase) { return phase + 1 < yescrypt_phases(salt.costs).size(); }

Bytes start_yescrypt(std::string_view password, const Salt& salt, size_t phase, std::span<u32> input) {
  const hash::Hash& sha256 = *salt.scheme->hash;
  const Bytes key = reference_hmac(sha256, is_prehash(salt, phase) ? "yescrypt-prehash" : "yescrypt", password);
  const Bytes block = pbkdf2_once(key, from_crypt64(salt.bytes).value_or(""), input.size_bytes());
  to_diagonals(block, input);
  return reference_hmac(sha256, block.substr(block.size() - 64), block.substr(0, 32));
}

Bytes finish_yescrypt(const Bytes& kept, const Salt& salt, size_t phase, std::span<const u32> result) {
  const hash::Hash& sha256 = *salt.scheme->hash;
  const Bytes key = pbkdf2_once(kept, from_diagonals(result), 32);
  return is_prehash(salt, phase) ? key : sha256.reference(reference_hmac(sha256, key, "Client Key"), 0);
}

std::string objection_to_yescrypt(const Salt& salt) {
  if (salt.costs[0] < 1 || salt.costs[0] > 30 || salt.costs[1] < 1 || salt.costs[1] > 47)
    return "its N should be from 4 to 2^31, and its r from 2 to 48";
  return !from_crypt64(salt.bytes) || salt.bytes.size() > 86
             ? "its salt is not in crypt(3)'s digits, or has over 64 bytes"
             : "";
}

}  // namespace

void add_yescrypt(std::vector<Scheme>& all) {
  const auto for_gpu = [](const gpu::GpuLimits& limits) {
    const char* const text =
#include "schemes/salsa.cl.inc"
#include "schemes/yescrypt.cl.inc"
        ;
    if (limits.dialect != gpu::Dialect::cuda) return ir::Native::Source{text, 4, 1, 17};
    constexpr u32 bytes_each = 3 * box_bytes + 2 * sizeof(Chunk);
    const u32 hashes = std::min(limits.max_shared_bytes / bytes_each, 32u);
    return ir::Native::Source{text, 128, hashes, 1, hashes * bytes_each};
  };
  const auto on_host = [](const ir::Native::Call& call) {
    for (size_t row = call.first_row; row < call.end_row; ++row) smix(call, row);
  };
  all.push_back({.name = "yescrypt",
                 .hash = hash::hash_named("sha256"),
                 .forms = {{"$y$j<n crypt64 1><r crypt64 1>$<salt>$<digest crypt64>"}},
                 .cost_names = {"n", "r"},
                 .usual = {11, 31},
                 .cheapest = {4, 2},
                 .usual_salt_bytes = 20,
                 .key_bytes = 32,
                 .objection = objection_to_yescrypt,
                 .longest_password = longest_crypt_password,
                 .takes_zero_bytes = false,
                 .reference = by_libxcrypt,
                 .seconds = [](const Salt& salt) { return std::ldexp(3e-7 * (salt.costs[1] + 1), int(salt.costs[0])); },
                 .native = {{std::make_shared<ir::Native>(ir::Native{for_gpu, on_host}), yescrypt_phases,
                             start_yescrypt, finish_yescrypt}}});
}

}  // namespace quern::schemes
