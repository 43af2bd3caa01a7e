// scrypt (RFC 7914). Its memory is N blocks, and two more that take turns to hold the latest.
#include <sodium.h>

#include <cmath>
#include <cstring>

#include "base/error.h"
#include "schemes/catalog.h"
#include "schemes/salsa.h"

namespace quern::schemes {
namespace {

template <size_t Hashes, bool Reads>
[[gnu::always_inline]] inline void block_mix(std::array<const Chunk*, Hashes> in, std::array<const Chunk*, Hashes> old,
                                             std::array<Chunk*, Hashes> to, size_t r) {
  const auto chunk_of = [&](size_t k, size_t at) { return Reads ? in[k][at] ^ old[k][at] : in[k][at]; };
  std::array<Chunk, Hashes> x;
#pragma GCC unroll 2
  for (size_t k = 0; k < Hashes; ++k) x[k] = chunk_of(k, 2 * r - 1);
  for (size_t at = 0; at < 2 * r; ++at) {
#pragma GCC unroll 2
    for (size_t k = 0; k < Hashes; ++k) x[k] = x[k] ^ chunk_of(k, at);
    salsa<8>(x);
#pragma GCC unroll 2
    for (size_t k = 0; k < Hashes; ++k) to[k][at / 2 + at % 2 * r] = x[k];
  }
}

template <size_t Hashes>
void romix(const ir::Native::Call& call, size_t row) {
  const size_t n = call.inputs[2], r = call.inputs[3], parts = call.inputs[4], chunks = 2 * r;
  for (size_t step = call.inputs[0]; step < size_t(call.inputs[0]) + call.inputs[1]; ++step) {
    const size_t i = step & (2 * n - 1);
    std::array<const Chunk*, Hashes> in, old;
    std::array<Chunk*, Hashes> to;
    for (size_t k = 0; k < Hashes; ++k) {
      Chunk* const memory = reinterpret_cast<Chunk*>(call.scratch) + (row + k) * (n + 2) * chunks;
      const auto part = [&] { return ((row + k) * parts + step / (2 * n)) * chunks * 16; };
      if (i == 0) std::memcpy(memory, &call.tables[0][part()], chunks * sizeof(Chunk));
      in[k] = memory + (i < n ? i : n + i % 2) * chunks;
      old[k] = memory + (in[k][chunks - 1].a[0] & (n - 1)) * chunks;
      to[k] = i + 1 == 2 * n ? reinterpret_cast<Chunk*>(call.state + part())
                             : memory + (i < n ? i + 1 : n + 1 - i % 2) * chunks;
      for (size_t at = 0; i >= n && at < std::min<size_t>(chunks, 8); ++at)
        __builtin_prefetch(old[k] + (at + chunks - 1) % chunks);
    }
    i < n ? block_mix<Hashes, false>(in, old, to, r) : block_mix<Hashes, true>(in, old, to, r);
  }
}

ir::Native scrypt_loop() {
  const auto for_gpu = [](const gpu::GpuLimits&) {
    return ir::Native::Source{
#include "schemes/salsa.cl.inc"
#include "schemes/scrypt.cl.inc"
        , 128, 128, 2};
  };
  const auto on_host = [](const ir::Native::Call& call) {
    for (size_t row = call.first_row; row < call.end_row; row += 2)
      (row + 1 < call.end_row ? romix<2> : romix<1>)(call, row);
  };
  return {for_gpu, on_host, 2};
}

Bytes by_libsodium(std::string_view password, const Salt& salt) {
  static const int started = sodium_init();
  Bytes key(salt.key_bytes, '\0');
  const Bytes text(password);
  if (started < 0 || crypto_pwhash_scryptsalsa208sha256_ll(
                         reinterpret_cast<const u8*>(text.data()), text.size(),
                         reinterpret_cast<const u8*>(salt.bytes.data()), salt.bytes.size(), u64(1) << salt.costs[0],
                         salt.costs[1], salt.costs[2], reinterpret_cast<u8*>(key.data()), key.size()) != 0)
    throw Error("libsodium cannot compute scrypt: it may lack the memory");
  return key;
}

std::string objection_to_scrypt(const Salt& salt) {
  if (salt.costs[0] < 1 || salt.costs[0] > 31) return "its N should be from 2 to 2^31";
  const u64 product = u64(salt.costs[1]) * salt.costs[2];
  return product == 0 || product > 65536 ? "its r times p should be from 1 to 65536" : "";
}

}  // namespace

void add_scrypt(std::vector<Scheme>& all) {
  const auto phases = [](const Costs& costs) {
    const u32 n = 1u << costs[0], r = costs[1], p = costs[2];
    return std::vector<hash::Phase>{{{n, r, p}, 2 * n * p, 32 * r * p, 32 * r * p, (u64(n) + 2) * 32 * r}};
  };
  const auto start = [](std::string_view password, const Salt& salt, size_t, std::span<u32> input) {
    to_diagonals(pbkdf2_once(password, salt.bytes, input.size_bytes()), input);
    return Bytes(password);
  };
  const auto finish = [](const Bytes& password, const Salt& salt, size_t, std::span<const u32> result) {
    return pbkdf2_once(password, from_diagonals(result), salt.key_bytes);
  };
  // hashcat's, crypt(3)'s, passlib's, Werkzeug's, Django's and django-scrypt's.
  all.push_back(
      {.name = "scrypt",
       .hash = hash::hash_named("sha256"),
       .forms = {{"SCRYPT:<n power>:<r>:<p>:<salt base64>:<digest base64>", "8900"},
                 {"$7$<n crypt64 1><r crypt64 5><p crypt64 5><salt>$<digest crypt64>"},
                 {"$scrypt$ln=<n>,r=<r>,p=<p>$<salt b64>$<digest b64>"},
                 {"scrypt:<n power>:<r>:<p>$<salt>$<digest hex>"},
                 {"scrypt$<n power>$<salt>$<r>$<p>$<digest base64>"},
                 {"scrypt$<salt>$<n>$<r>$<p>$64$<digest base64>"}},
       .cost_names = {"n", "r", "p"},
       .usual = {14, 8, 1},
       .cheapest = {5, 3, 2},
       .usual_salt_bytes = 16,
       .key_bytes = 32,
       .has_any_key_bytes = true,
       .objection = objection_to_scrypt,
       .reference = by_libsodium,
       .seconds = [](const Salt& salt) { return std::ldexp(3e-7 * salt.costs[1] * salt.costs[2], int(salt.costs[0])); },
       .native = {{std::make_shared<ir::Native>(scrypt_loop()), phases, start, finish}}});
}

}  // namespace quern::schemes
