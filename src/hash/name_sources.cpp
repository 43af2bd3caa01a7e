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

constexpr const char* xxh32 = R"(
const u32 A = 0x9e3779b1, B = 0x85ebca77, C = 0xc2b2ae3d, D = 0x27d4eb2f, E = 0x165667b1;
u32 hash(bytes text, u32 length, u32 seed) {
  u32 h = seed + E;
  if (length >= 16) {
    u32 lanes[] = {seed + A + B, seed + B, seed, seed - A};
    for (; text.size() >= 16; text += 16)
      for (int k = 0; k < 4; ++k) lanes[k] = rotl(lanes[k] + ((const u32*)text)[k] * B, 13) * A;
    h = rotl(lanes[0], 1) + rotl(lanes[1], 7) + rotl(lanes[2], 12) + rotl(lanes[3], 18);
  }
  h += length;
  for (; text.size() >= 4; text += 4) h = rotl(h + *(const u32*)text * C, 17) * D;
  for (u8 c : text) h = rotl(h + c * E, 11) * A;
  h = (h ^ h >> 15) * B;
  h = (h ^ h >> 13) * C;
  return h ^ h >> 16;
})";

// Bob Jenkins's of 1996. Each step changes the next of three words. The last block leaves a byte for the length.
constexpr const char* lookup2 = R"(
const int shifts[] = {13, -8, 13, 12, -16, 5, 3, -10, 15};
void mix(u32* s) {
  for (int i = 0; i < 9; ++i) {
    const u32 last = s[(i + 2) % 3];
    s[i % 3] = (s[i % 3] - s[(i + 1) % 3] - last) ^ (shifts[i] > 0 ? last >> shifts[i] : last << -shifts[i]);
  }
}
u32 hash(const u32* words, u32 length, u32 seed) {
  u32 s[] = {0x9e3779b9, 0x9e3779b9, seed};
  for (u32 left = length; left >= 12; left -= 12, mix(s))
    for (u32& one : s) one += *words++;
  s[0] += words[0], s[1] += words[1], s[2] += length + (words[2] << 8);
  mix(s);
  return s[2];
})";

// His of 2006, which he calls hashlittle.
constexpr const char* lookup3 = R"(
const int mixing[] = {4, 6, 8, 16, 19, 4}, ending[] = {14, 11, 25, 16, 4, 14, 24};
u32 hash(const u32* words, i32 length, u32 seed) {
  u32 s[3];
  for (u32& one : s) one = 0xdeadbeef + length + seed;
  if (length == 0) return s[2];
  for (;; length -= 12) {
    for (u32& one : s) one += *words++;
    if (length <= 12) break;
    for (int i = 0; i < 6; ++i) {
      u32& last = s[(i + 2) % 3];
      s[i % 3] = (s[i % 3] - last) ^ rotl(last, mixing[i]);
      last += s[(i + 1) % 3];
    }
  }
  for (int i = 0; i < 7; ++i) s[(i + 2) % 3] = (s[(i + 2) % 3] ^ s[(i + 1) % 3]) - rotl(s[(i + 1) % 3], ending[i]);
  return s[2];
})";

// Version 1.1, as Unreal Engine has it.
constexpr const char* cityhash64 = R"(
const u64 A = 0xc3a5c85c97cb3127, B = 0xb492b66fbe98f273, C = 0x9ae16a3b2f90404f;
u64 word(bytes at) { return *(const u64*)at; }
u64 fold(u64 x) { return x ^ x >> 47; }
u64 pair(u64 u, u64 v, u64 m = 0x9ddfea08eb382d69) { return fold((v ^ fold((u ^ v) * m)) * m) * m; }
void absorb(u64* lanes, bytes at, u64 a, u64 b) {
  a += word(at);
  const u64 sum = a + word(at + 8) + word(at + 16);
  lanes[0] = sum + word(at + 24);
  lanes[1] = rotr(b + a + word(at + 24), 21) + rotr(sum, 44) + a;
}
u64 of_up_to_64(bytes s, bytes end, u64 m) {
  const u64 a = word(s) * C, b = word(s + 8), c = word(end - 24), d = word(end - 32), e = word(s + 16) * C,
            f = word(s + 24) * 9, g = word(end - 8), h = word(end - 16) * m;
  const u64 v = ((a + g) ^ d) + f + 1, w = bswap64((rotr(a + g, 43) + (rotr(b, 30) + c) * 9 + v) * m) + h;
  const u64 x = rotr(e + f, 42) + c, y = (bswap64((v + w) * m) + g) * m, z = e + f + c;
  return fold((z + bswap64((x + z) * m + y) + b) * m + d + h) * m + x;
}
u64 hash(bytes s, u64 n) {
  bytes end = s + n;
  const u64 m = C + 2 * n;
  if (n == 0) return C;
  if (n < 4) return fold((s[0] + (s[n / 2] << 8)) * C ^ (n + (end[-1] << 2)) * A) * C;
  if (n < 8) return pair(n + (u64(*(const u32*)s) << 3), *(const u32*)(end - 4), m);
  if (n <= 16) return pair(rotr(word(end - 8), 37) * m + word(s) + C, (rotr(word(s) + C, 25) + word(end - 8)) * m, m);
  if (n <= 32) {
    const u64 a = word(s) * B, b = word(s + 8), c = word(end - 8) * m;
    return pair(rotr(a + b, 43) + rotr(c, 30) + word(end - 16) * C, a + rotr(b + C, 18) + c, m);
  }
  if (n <= 64) return of_up_to_64(s, end, m);
  u64 y = word(end - 16) + word(end - 56), z = pair(word(end - 48) + n, word(end - 24)), v[2], w[2];
  absorb(v, end - 64, n, z);
  absorb(w, end - 32, y + B, word(end - 40));
  u64 x = word(end - 40) * B + word(s);
  for (; s.size() > 64; s += 64) {
    x = rotr(x + y + v[0] + word(s + 8), 37) * B ^ w[1];
    y = rotr(y + v[1] + word(s + 48), 42) * B + v[0] + word(s + 40);
    z = rotr(z + w[0], 33) * B;
    absorb(v, s, v[1] * B, x + w[0]);
    absorb(w, s + 32, z + w[1], y + word(s + 16));
    swap(x, z);
  }
  return pair(pair(v[0], w[0]) + fold(y) * B + z, pair(v[1], w[1]) + x);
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
      {"xxh32", 4, given(xxh32), true},
      {"lookup2", 4, given(lookup2), true},
      {"lookup3", 4, given(lookup3), true},
      {"cityhash64", 8, given(cityhash64)},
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
