#include "search/sha_prologue.h"

#include "base/error.h"

#if defined(__x86_64__)

#include <cpuid.h>
#include <immintrin.h>

#include <cstring>

#include "device/cpu.h"
#include "hash/sha256.h"
#include "search/cell_prologue.h"

namespace quern::search {
namespace {

// The scratch table starts with the digest. The row's padded block is where load_word leaves it.
constexpr u32 sha_block_words = 16, sha_block_at = scratch_text + sha_block_words,
              sha_scratch_words = sha_block_at + sha_block_words;
using ShaBlock = std::array<u32, sha_block_words>;
using ShaState = std::array<u32, 8>;

void load_block(u32* scratch, const ir::TableViews& tables, u32 row) {
  load_word(scratch, sha_block_words, tables[table::parts].data(), tables[table::base].data(), row);
  const u32 length = tables[table::base][base_length];
  const std::span block(scratch + sha_block_at, sha_block_words);
  block[length / 4] ^= 0x80u << length % 4 * 8;
  for (u32& word : block) word = __builtin_bswap32(word);
  block.back() = 8 * length;
}

// What a column XORs into a block.
ShaBlock change_of(const ir::TableViews& tables, u32 column) {
  const std::span base = tables[table::base], part = base.subspan(base_column_part);
  const size_t entry = part[part_start] + size_t(base[base_first_column] + column) * part[part_words];
  ShaBlock change{};
  for (u32 k = 0; k < part[part_words]; ++k)
    change[part[part_first_word] + k] = __builtin_bswap32(tables[table::parts][entry + k]);
  return change;
}

// Of four blocks that are `step` words apart. Word k of the i-th digest goes to out[k * lanes + i].
[[gnu::target("sha,ssse3")]] void hash_four(const ShaState& initial, const u32* blocks, size_t step,
                                            const ShaBlock& change, u32* out, size_t lanes) {
  using Four [[gnu::vector_size(16)]] = u32;
  const auto four_at = [](const u32* words) {
    Four four;
    std::memcpy(&four, words, sizeof four);
    return four;
  };
  struct Stream {
    Four abef, cdgh;  // as the instructions want them, with the last word lowest
    Four w[4];
  };
  const auto [a, b, c, d, e, f, g, h] = initial;
  const Four first_abef = {f, e, b, a}, first_cdgh = {h, g, d, c};
  std::array<Stream, 4> streams;
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; ++i) {
    streams[i] = {first_abef, first_cdgh, {}};
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; ++k) streams[i].w[k] = four_at(blocks + i * step + 4 * k) ^ four_at(&change[4 * k]);
  }
#pragma GCC unroll 16
  for (size_t t = 0; t < 16; ++t) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      auto& [abef, cdgh, w] = streams[i];
      if (t >= 4) {
        const auto newest = __m128i(w[(t + 3) % 4]);
        const Four sum = Four(_mm_sha256msg1_epu32(__m128i(w[t % 4]), __m128i(w[(t + 1) % 4]))) +
                         Four(_mm_alignr_epi8(newest, __m128i(w[(t + 2) % 4]), 4));
        w[t % 4] = Four(_mm_sha256msg2_epu32(__m128i(sum), newest));
      }
      const auto keyed = __m128i(w[t % 4] + four_at(&hash::Sha256::k[4 * t]));
      cdgh = Four(_mm_sha256rnds2_epu32(__m128i(cdgh), __m128i(abef), keyed));
      abef = Four(_mm_sha256rnds2_epu32(__m128i(abef), __m128i(cdgh), _mm_shuffle_epi32(keyed, 0x0e)));
    }
  }
  const auto put = [&](size_t word, Four Stream::*half, size_t place) {
    const Four each = Four{(streams[0].*half)[place], (streams[1].*half)[place], (streams[2].*half)[place],
                           (streams[3].*half)[place]} +
                      initial[word];
    std::memcpy(out + word * lanes, &each, sizeof each);
  };
#pragma GCC unroll 8
  for (size_t word = 0; word < 8; ++word)
    put(word, word % 4 < 2 ? &Stream::abef : &Stream::cdgh, 3 - word % 2 - word / 4 * 2);
}

}  // namespace

// On a Zen 3 they are 1.5 times as fast as AVX2. AVX-512 has rotations and truth tables, and Intel's SHA units are
// slower than AMD's.
bool takes_sha_instructions(const gpu::DeviceInfo& device, const hash::Expression& expression, const Shape& shape) {
  static const bool do_win = [] {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __builtin_cpu_is("amd") && __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & bit_SHA) != 0;
  }();
  return do_win && device.id == "cpu" && device.name.ends_with(device::name_of(codegen::Isa::avx2)) &&
         (expression.name() == hash::Sha256::name || expression.name() == hash::Sha224::name) && !shape.has_prologue &&
         shape.pieces.empty() && shape.candidate.longest <= 55 && !shape.has_many_salts;
}

ir::Program sha_instructions_program(const hash::Hash& hash, const Goal& goal) {
  const ShaState initial = hash.name == hash::Sha224::name ? hash::Sha224::initial : hash::Sha256::initial;
  const auto for_column = [=](u32* scratch, const ir::TableViews& tables, u32 column) {
    std::array<u32, 4 * std::tuple_size_v<ShaState>> digests;
    hash_four(initial, scratch + sha_block_at, 0, change_of(tables, column), digests.data(), 4);
    for (size_t k = 0; k < initial.size(); ++k) scratch[k] = digests[4 * k];
  };
  const auto for_lanes = [=](std::span<const u32> scratch, const ir::TableViews& tables) {
    return [=, lanes = scratch.size() / sha_scratch_words](u32 column, u32* words) {
      const ShaBlock change = change_of(tables, column);
      for (size_t lane = 0; lane < lanes; lane += 4)
        hash_four(initial, &scratch[lane * sha_scratch_words + sha_block_at], sha_scratch_words, change, words + lane,
                  lanes);
      return true;
    };
  };
  ir::Program program;
  program.prologue = std::make_shared<ir::Prologue>(
      ir::Prologue{"", sha_scratch_words, {"", load_block}, {"", for_column}, for_lanes});
  hash::Digest digest{{}, hash.byte_order};
  while (4 * digest.words.size() < hash.digest_bytes)
    digest.words.push_back(load(ir::scratch_table, constant(program.graph, digest.words.size())));
  goal.record(program, digest);
  return program;
}

}  // namespace quern::search

#else

namespace quern::search {

bool takes_sha_instructions(const gpu::DeviceInfo&, const hash::Expression&, const Shape&) { return false; }
ir::Program sha_instructions_program(const hash::Hash&, const Goal&) { throw Error("only x86 has these instructions"); }

}  // namespace quern::search

#endif
