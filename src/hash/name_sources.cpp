#include "hash/name_sources.h"

#include <fmt/format.h>

#include "hash/fnv.h"
#include "hash/md5.h"

namespace quern::hash {
namespace {

std::function<std::string()> given(std::string text) {
  return [text = std::move(text)] { return text; };
}

// Paths are trimmed, put in lower case with forward slashes, and start with one.
constexpr const char* fromsoft = R"(
Hash hash(bytes text) {
  Hash h = 0, without_spaces = '/';
  bool started = false;
  for (u8 c : text) {
    const bool is_space = c == ' ' || u8(c - '\t') < 5;
    const u8 folded = c == '\\' ? '/' : tolower(c);
    if (!started && !is_space && folded != '/') h = '/';
    started |= !is_space;
    if (started) h = h * factor + folded;
    if (!is_space) without_spaces = h;
  }
  return without_spaces;
})";

constexpr const char* mpq = R"(
u32 hash(bytes text) {
  u32 a = 0x7fed7fed, b = 0xeeeeeeee;
  for (u8 c : text) {
    c = c == '/' ? '\\' : toupper(c);
    a = table[c] ^ (a + b);
    b = 33 * b + a + c + 3;
  }
  return a;
})";

// One generator fills five tables in turn.
std::string mpq_table(size_t which) {
  std::vector<u32> table;
  u32 x = 0x100001;
  const auto draw = [&] { return (x = (125 * x + 3) % 0x2aaaab) & 0xffff; };
  for (size_t i = 0; table.size() < 256; ++i) {
    const u32 high = draw(), low = draw();
    if (i % 5 == which) table.push_back(high << 16 | low);
  }
  return fmt::format("const u32 table[] = {{{}}};", fmt::join(table, ", "));
}

// Bytes beyond the text read as zero, so a tail is read as a whole word.
constexpr const char* murmur2 = R"(
const u32 m = 0x5bd1e995;
u32 hash(const u32* words, u32 length, u32 seed) {
  u32 h = seed ^ length;
  for (; length >= 4; length -= 4) {
    const u32 k = *words++ * m;
    h = h * m ^ (k ^ k >> 24) * m;
  }
  if (length != 0) h = (h ^ *words) * m;
  h = (h ^ h >> 13) * m;
  return h ^ h >> 15;
})";

constexpr const char* murmur64a = R"(
const u64 m = 0xc6a4a7935bd1e995;
u64 fold(u64 x) { return x ^ x >> 47; }
u64 murmur(const u64* words, u64 length, u64 seed) {
  u64 h = seed ^ length * m;
  for (; length >= 8; length -= 8) h = (h ^ fold(*words++ * m) * m) * m;
  if (length != 0) h = (h ^ *words) * m;
  return fold(fold(h) * m);
})";

// The first of the family, with this multiplier and start.
constexpr const char* murmur = R"(
u32 mix(u32 h, int shift) { return h * 0x7fd652ad ^ h * 0x7fd652ad >> shift; }
u32 hash(const u32* words, i32 length, u32 seed) {
  u32 h = seed + 0xdeadbeef;
  for (; length > 0; length -= 4) h = mix(h + *words++, 16);
  return mix(mix(h, 10), 17);
})";

constexpr const char* xxh64 = R"(
const u64 A = 0x9e3779b185ebca87, B = 0xc2b2ae3d27d4eb4f, C = 0x165667b19e3779f9, D = 0x85ebca77c2b2ae63,
          E = 0x27d4eb2f165667c5;
u64 mix(u64 lane, u64 word) { return rotl(lane + word * B, 31) * A; }
u64 merge(u64 h, u64 lane) { return (h ^ mix(0, lane)) * A + D; }
u64 hash(bytes text, u64 length, u64 seed) {
  u64 h = seed + E;
  if (length >= 32) {
    u64 a = seed + A + B, b = seed + B, c = seed, d = seed - A;
    for (; text.size() >= 32; text += 32) {
      const u64* words = (const u64*)text;
      a = mix(a, words[0]), b = mix(b, words[1]), c = mix(c, words[2]), d = mix(d, words[3]);
    }
    h = merge(merge(merge(merge(rotl(a, 1) + rotl(b, 7) + rotl(c, 12) + rotl(d, 18), a), b), c), d);
  }
  h += length;
  for (; text.size() >= 8; text += 8) h = rotl(h ^ mix(0, *(const u64*)text), 27) * A + D;
  for (; text.size() >= 4; text += 4) h = rotl(h ^ *(const u32*)text * A, 23) * B + C;
  for (u8 c : text) h = rotl(h ^ c * E, 11) * A;
  h = (h ^ h >> 33) * B;
  h = (h ^ h >> 29) * C;
  return h ^ h >> 32;
})";

// Bytes 1 to 7 of the MD5 of the path in lower case.
constexpr const char* hitman = R"(
const u8 shifts[] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
const u8 first_word[] = {0, 1, 5, 0}, word_step[] = {1, 5, 3, 7};
u32 padded_word(bytes text, u32 at) {
  if (at == (text.size() + 8 | 63) - 7) return 8 * text.size();
  u32 word = 0;
  for (u32 i = at; i < at + 4; ++i) word |= (i == text.size() ? 0x80 : tolower(text[i])) << 8 * (i - at);
  return word;
}
u32 swapped(u32 x) { return rotl(x, 8) & 0x00ff00ff | rotr(x, 8) & 0xff00ff00; }
u64 hash(bytes text) {
  u32 h0 = 0x67452301, h1 = 0xefcdab89, h2 = 0x98badcfe, h3 = 0x10325476;
  for (u32 block = 0; block <= text.size() + 8; block += 64) {
    u32 a = h0, b = h1, c = h2, d = h3;
    for (u32 i = 0; i < 64; ++i) {
      const u32 round = i / 16, word = padded_word(text, block + (first_word[round] + word_step[round] * i) % 16 * 4);
      const u32 f = round == 0 ? b & c | ~b & d : round == 1 ? b & d | c & ~d : round == 2 ? b ^ c ^ d : c ^ (b | ~d);
      const u32 next = b + rotl(a + f + word + sines[i], shifts[4 * round + i % 4]);
      a = d, d = c, c = b, b = next;
    }
    h0 += a, h1 += b, h2 += c, h3 += d;
  }
  return u64(swapped(h0) & 0xffffff) << 32 | swapped(h1);
})";

std::string md5_sines() {
  std::vector<u32> sines(64);
  for (size_t i = 0; i < sines.size(); ++i) sines[i] = Md5::sine(i);
  return fmt::format("const u32 sines[] = {{{}}};", fmt::join(sines, ", "));
}

}  // namespace

NameSource Bytewise::source() const {
  return {name, digest_bytes,
          given(fmt::format(R"(
u{0} start(u{0} seed) {{ return {2}; }}
u{0} step(u{0} h, {5} c) {{ {3} return h; }}
u{1} finish(u{0} h, u32 length) {{ {4} }}
u{1} hash(bytes text, u{0} seed) {{
  u{0} h = start(seed);
  for ({5} c : text) h = step(h, c);
  return finish(h, text.size());
}})",
                            state_bits, digest_bytes <= 4 ? 32 : 64, start, step, finish, byte_type)),
          start.ends_with("seed"), true};
}

std::string reflected_crc_step(size_t bits, u64 polynomial) {
  return fmt::format("h ^= c; for (int i = 0; i < 8; ++i) h = h >> 1 ^ (i{0}(h << {0} - 1) >> {0} - 1 & {1:#x});", bits,
                     polynomial);
}

std::vector<NameSource> name_sources() {
  std::vector<NameSource> all = {
      Bytewise{"hash40", 5, 32, "~0", reflected_crc_step(32, 0xedb88320), "return u64(length) << 32 | ~h;"}.source(),
      {"fromsoft-32", 4, given(std::string("typedef u32 Hash; const Hash factor = 37;") + fromsoft)},
      {"fromsoft-64", 8, given(std::string("typedef u64 Hash; const Hash factor = 133;") + fromsoft)},
      Bytewise{"elf", 4, 32, "0", "h = (h << 4) + c; h = (h ^ (h >> 24 & 0xf0)) & 0x0fffffff;"}.source(),
      {"xxh64", 8, given(xxh64), true},
      {"murmur2", 4, given(murmur2), true},
      {"murmur64a", 8, given(murmur64a), true},
      {"murmur64a-high", 4,
       given(std::string(murmur64a) +
             "u32 hash(const u64* words, u64 length) { return murmur(words, length, 0) >> 32; }")},
      {"murmur", 4, given(murmur), true},
      // The seed is the CRC of what came before.
      Bytewise{"crc32c", 4, 32, "~seed", reflected_crc_step(32, 0x82f63b78), "return ~h;"}.source(),
      Bytewise{"crc64-jones", 8, 64, "seed", reflected_crc_step(64, 0x95ac9329ac4bc9b5)}.source(),
      {"hitman", 8, [] { return md5_sines() + hitman; }},
  };
  for (size_t which = 0; const char* name : {"mpq-slot", "mpq-a", "mpq-b", "mpq-key"})
    all.push_back({name, 4, [table = which++] { return mpq_table(table) + mpq; }});
  const auto add = [&](const std::string& name, size_t bits, u64 start, const char* step, const char* finish = "") {
    for (const bool is_signed : {false, true}) {
      if (is_signed ? name.ends_with("-cod") : start == Fnv1::default_start) continue;  // those have headers
      all.push_back(Bytewise{name + (is_signed ? "-signed" : ""), bits / 8, bits, fmt::format("seed + {:#x}", start),
                             step, finish + std::string("return h;"),
                             is_signed || name.ends_with("-cod") ? "char" : "u8"}
                        .source());
      all.back().default_start = start;
    }
  };
  constexpr u64 fnv64 = 0xcbf29ce484222325;
  constexpr const char* joaat = "h = (h + c) * 1025; h ^= h >> 6;";
  add("joaat", 32, 0, joaat, "h *= 9; h = (h ^ h >> 11) * 32769;");
  add("joaat-unfinished", 32, 0, joaat);
  add("fnv1-32", 32, Fnv1::default_start, "h = h * 0x01000193 ^ c;");
  add("fnv1a-32", 32, Fnv1::default_start, "h = (h ^ c) * 0x01000193;");
  add("fnv1-64", 64, fnv64, "h = h * 0x100000001b3 ^ c;");
  add("fnv1a-64", 64, fnv64, "h = (h ^ c) * 0x100000001b3;");
  add("djb2", 32, 5381, "h = h * 33 + c;");
  add("djb2-xor", 32, 5381, "h = h * 33 ^ c;");
  add("sdbm", 32, 0, "h = h * 65599 + c;");
  add("fnv1a-64-cod", 64, fnv64, R"(h = (h ^ (c == '\\' ? '/' : tolower(c))) * 0x100000001b3;)");
  return all;
}

}  // namespace quern::hash
