#include "hash/name_sources.h"

#include <fmt/format.h>

#include "hash/md5.h"

namespace quern::hash {
namespace {

std::function<std::string()> given(std::string text) {
  return [text = std::move(text)] { return text; };
}

// `step` gives the next h from h and the byte c.
struct Bytewise {
  std::string name;
  size_t digest_bytes;
  std::string_view start, step, finish = "h";

  NameSource source(std::string_view suffix, std::string_view byte_type) const {
    return {name + std::string(suffix), digest_bytes,
            given(fmt::format("u{0} fold(u{0} x, int n) {{ return x ^ x >> n; }}\n"
                              "u{0} hash(bytes text) {{ u{0} h = {1}; for ({2} c : text) h = {3}; return {4}; }}",
                              8 * digest_bytes, start, byte_type, step, finish))};
  }
};

constexpr const char* hash40 = R"(
u64 hash(bytes text) {
  u32 crc = ~0;
  for (u8 c : text) {
    crc ^= c;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (i32(crc << 31) >> 31 & 0xedb88320);
  }
  return text.size() << 32 | ~crc;
})";

constexpr const char* elf = R"(
u32 hash(bytes text) {
  u32 h = 0;
  for (u8 c : text) {
    h = (h << 4) + c;
    h = (h ^ (h >> 24 & 0xf0)) & 0x0fffffff;
  }
  return h;
})";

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

// A CRC that takes the lowest bit first. The seed is the CRC of what came before.
std::string reflected_crc(int bits, std::string_view polynomial, std::string_view inversion) {
  return fmt::format(R"(
u{0} hash(bytes text, u{0} seed) {{
  u{0} crc = {2}seed;
  for (u8 c : text) {{
    crc ^= c;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (i{0}(crc << {0} - 1) >> {0} - 1 & {1});
  }}
  return {2}crc;
}})",
                     bits, polynomial, inversion);
}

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

std::vector<NameSource> name_sources() {
  std::vector<NameSource> all = {
      {"hash40", 5, given(hash40)},
      {"fromsoft-32", 4, given(std::string("typedef u32 Hash; const Hash factor = 37;") + fromsoft)},
      {"fromsoft-64", 8, given(std::string("typedef u64 Hash; const Hash factor = 133;") + fromsoft)},
      {"elf", 4, given(elf)},
      {"xxh64", 8, given(xxh64), true},
      {"murmur2", 4, given(murmur2), true},
      {"murmur64a", 8, given(murmur64a), true},
      {"murmur64a-high", 4,
       given(std::string(murmur64a) +
             "u32 hash(const u64* words, u64 length) { return murmur(words, length, 0) >> 32; }")},
      {"murmur", 4, given(murmur), true},
      {"crc32c", 4, given(reflected_crc(32, "0x82f63b78", "~")), true},
      {"crc64-jones", 8, given(reflected_crc(64, "0x95ac9329ac4bc9b5", "")), true},
      {"hitman", 8, [] { return md5_sines() + hitman; }},
  };
  for (size_t which = 0; const char* name : {"mpq-slot", "mpq-a", "mpq-b", "mpq-key"})
    all.push_back({name, 4, [table = which++] { return mpq_table(table) + mpq; }});
  constexpr std::string_view fnv32 = "0x811c9dc5", fnv64 = "0xcbf29ce484222325", joaat = "fold((h + c) * 1025, 6)";
  const std::vector<Bytewise> bytewise = {{"joaat", 4, "0", joaat, "fold(h * 9, 11) * 32769"},
                                          {"joaat-unfinished", 4, "0", joaat},
                                          {"fnv1-32", 4, fnv32, "h * 0x01000193 ^ c"},
                                          {"fnv1a-32", 4, fnv32, "(h ^ c) * 0x01000193"},
                                          {"fnv1-64", 8, fnv64, "h * 0x100000001b3 ^ c"},
                                          {"fnv1a-64", 8, fnv64, "(h ^ c) * 0x100000001b3"},
                                          {"djb2", 4, "5381", "h * 33 + c"},
                                          {"djb2-xor", 4, "5381", "h * 33 ^ c"},
                                          {"sdbm", 4, "0", "h * 65599 + c"}};
  for (const Bytewise& one : bytewise) {
    if (one.start != fnv32) all.push_back(one.source("", "u8"));  // those have headers, which serve any length
    all.push_back(one.source("-signed", "char"));
  }
  all.push_back(
      Bytewise{"fnv1a-64", 8, fnv64, R"((h ^ (c == '\\' ? '/' : tolower(c))) * 0x100000001b3)"}.source("-cod", "char"));
  return all;
}

}  // namespace quern::hash
