// Hashes and expressions: graphs against references, and references against published values.
#include <numeric>
#include <random>
#include <set>

#include "base/text.h"
#include "hash/references.h"
#include "search/selftest.h"
#include "support/searching.h"

namespace quern::test {
namespace {

using namespace hash;
using namespace search;

std::string hex_of(const std::string& hash, const Bytes& text, const Salt& salt = {}) {
  return to_hex(Expression(hash).reference(text, salt));
}

TEST(Hashes, GivePublishedValues) {
  std::set<std::string> covered;
  for (const auto& [hash, text, digest] : std::vector<std::array<std::string, 3>>{
           {"MD5", "fig", "04d8b0d72264ac23a02fdafcc5fb364e"},
           {"SHA-1", "abc", "a9993e364706816aba3e25717850c26c9cd0d89d"},
           {"md4", "abc", "a448017aaf21d8525fc10ae87aa6729d"},
           {"sha224", "abc", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7"},
           {"sha256", "abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
           {"sha384", "abc",
            "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7"},
           {"sha512", "abc",
            "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
            "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f"},
           {"sha3-256", "abc", "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532"},
           {"sha3-512", "abc",
            "b751850b1a57168a5693cd924b6b096e08f621827444f70d884f5d0240d2712e"
            "10e116e9192af3c91a7ec57647e3934057340b4cf408d5a56592f8274eec53f0"},
           {"1000", "a€", "9d15ce8e2b90cd79f290c62759500c38"},
           {"keccak256", "", "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470"},
           {"sha3-224", "abc", "e642824c3f8cf24ad09234ee7d3c766fc9a3a5168d0c94ad73b46fdf"},
           {"sha3-384", "abc",
            "ec01498288516fc926459f58e2c6ad8df9b473cb0fc08c2596da7cf0e49be4b298d88cea927ac7f539f1edf228376d25"},
           {"keccak224", "", "f71837502ba8e10837bdd8d365adb85591895602fc552b48b7390abd"},
           {"keccak384", "",
            "2c23146a63a29acf99e73b88f8c24eaa7dc60aa771780ccc006afbfa8fe2479b2dd2b21362337441ac12b515911957ff"},
           {"keccak512", "",
            "0eab42de4c3ceb9235fc91acffe746b29c29a8c366b7c60e4e67c466f36a4304"
            "c00fa9caf9d87976ba469bcbe06713b435f091ef2769fb160cdab33d3670680e"},
           {"crc32", "quern_mill", "28728f0e"},
           {"fnv1-32", "quern_mill", "2e9589f9"},
           {"fnv1a-32", "quern_mill", "8035f225"},
           {"java", "quern_mill", "e331b25e"},
           {"murmur3", "quern_mill", "0f0799c0"},
           {"murmur3(x, 0x9747b28c)", "Hello, world!", "24884cba"},
           {"hmac-md5('Jefe', x)", "what do ya want for nothing?", "750c783e6ab0b503eaa86e310a5db738"},
           {"2600", "hashcat", "a936af92b0ae20b1ff6c3347a72e5fbe"},
           {"300", "hashcat", "fcf7c1b8749cf99d88e5f34271d636178fb5d130"}}) {
    EXPECT_EQ(hex_of(hash, text), digest) << hash;
    covered.insert(Expression(hash).name());
  }
  for (const Hash& hash : all_hashes()) EXPECT_TRUE(covered.contains(hash.name)) << hash.name << " has no vector here";
  EXPECT_EQ(hex_of("1100", "hashcat", {"3060147285011"}), "4dd8965d1d476fa0d026722989a6b772");
  EXPECT_EQ(to_hex(to_utf16le("a\xf0\x9f\x8c\xbe\xe9")), "61003cd83edfe900");
}

TEST_P(EveryBackend, AgreesWithTheReferencesAtEveryLength) {
  std::vector<size_t> lengths = {0, 1, 2, 3, 4, 27, 55, 56, 64, 72, 111, 112, 135, 136};
  if (GetParam() == "neon" || GetParam() == "interpreter") lengths = {2, 28, 56, 137};
  if (GetParam() == "avx2" || GetParam() == "cuda") {
    lengths.resize(258, 1000);
    std::iota(lengths.begin(), lengths.end() - 1, 0);
  }
  // Each kernel takes PoCL seconds, so it gets one hash of each family, and only the kernel for any length.
  const std::vector<std::string_view> families = {"ntlm", "sha1", "sha384", "sha3-512", "murmur3"};
  if (GetParam() == "opencl") lengths = {57, 63, 65, 71, 111, 113, 255};
  for (const Hash& hash : all_hashes()) {
    if (GetParam() == "opencl" && std::ranges::count(families, hash.name) == 0) continue;
    EXPECT_NO_THROW(check_lengths(*device, Expression(hash.name), KernelKind::general, lengths)) << hash.name;
  }
}

TEST_P(EveryBackend, AgreesWithTheReferencesInSpecialKernels) {
  const bool is_slow = compiles_slowly() || GetParam() == "neon" || GetParam() == "interpreter";
  for (const Hash& hash : all_hashes()) {
    if (GetParam() == "opencl" && hash.name != "md5" && hash.name != "sha256") continue;
    // A sponge's block is no power of two, and does not end in a length.
    const size_t trailer = std::has_single_bit(hash.block_bytes) ? hash.block_bytes / 8 : 0;
    const size_t edge = hash.block_bytes == 0 ? 28 : hash.block_bytes - trailer;
    const std::vector<size_t> lengths =
        is_slow ? std::vector{edge - 1, edge}
                : std::vector<size_t>{1, 2, 3, 4, 5, edge - 2, edge - 1, edge, edge + 8, edge + 9, 2 * edge};
    EXPECT_NO_THROW(check_lengths(*device, Expression(hash.name), KernelKind::special, lengths)) << hash.name;
  }
}

std::string random_expression(std::mt19937& random, int depth, bool wide) {
  const auto part = [&](bool is_wide) { return random_expression(random, depth - 1, is_wide); };
  const auto digest = [&]() -> std::string {
    const std::vector<std::string> hashes = {"md4", "md5", "sha1", "sha224", "sha512", "sha3-256", "crc32", "murmur3"};
    if (random() % 6 == 0) return fmt::format("{}({})", random() % 2 == 0 ? "ntlm" : "java", part(true));
    const std::string& name = hashes[random() % hashes.size()];
    if (random() % 5 == 0 && has_hmac(*hash_named(name)))
      return fmt::format("hmac-{}({}, {})", name, part(false), part(false));
    return fmt::format("{}({})", name, part(false));
  };
  switch (random() % (depth <= 0 ? 4 : 11)) {
    case 0:
    case 1: return "x";
    case 2: return "salt";
    case 3: return fmt::format("'Gé{}'", std::string(random() % 9, 'z'));
    case 4: return fmt::format("{}({})", random() % 2 == 0 ? "lower" : "upper", part(wide));
    case 5: return wide ? "x" : fmt::format("utf16le({})", part(true));
    case 6: return wide ? digest() : fmt::format("raw({})", digest());
    case 7: return digest();
    default: return part(wide) + " + " + part(wide);
  }
}

TEST(Expressions, RandomOnesAgreeWithTheirReferences) {
  const auto device = cpu();
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const std::string first = random_expression(random, 3, false);
    const Expression hash(
        fmt::format("{}({} + x + {})", seed % 2 == 0 ? "md5" : "sha256", first, random_expression(random, 2, false)));
    EXPECT_EQ(Expression(hash.name()).name(), hash.name());
    const std::array<size_t, 3> lengths = {3 + random() % 25, 3 + random() % 80, 256 - random() % 2};
    const KernelKind kind = seed % 3 == 0 ? KernelKind::special : KernelKind::general;
    ASSERT_NO_THROW(check_lengths(*device, hash, kind, lengths, seed % 5 == 0 ? 256 : random() % 45)) << hash.name();
  }
}

TEST(Expressions, MistakesAreNamed) {
  std::string deep = "x";
  for (int i = 0; i < 5000; ++i) deep = "md5(" + deep + ")";
  for (const auto& [text, reason] :
       std::vector<std::pair<std::string, std::string>>{{"22000", "mode 22000 is not supported"},
                                                        {"md6", "unknown hash"},
                                                        {"", "unknown hash"},
                                                        {"md5(x", "column 6: expected )"},
                                                        {"md5(salt)", "never uses x"},
                                                        {"md5(x) + x", "inside one hash"},
                                                        {"md5(x + pepper)", "put quotes"},
                                                        {"md5(x + 'a)", "not closed"},
                                                        {"md5(raw(x))", "raw takes a hash"},
                                                        {"ntlm(utf16le(x))", "twice"},
                                                        {"md5(x, 1)", "expected )"},
                                                        {"murmur3(x, 4294967296)", "32 bits"},
                                                        {"md5(x + hex('f'))", "pairs of hex"},
                                                        {"hmac-crc32", "not supported"},
                                                        {"md5(pbkdf2-sha1(x))", "stands alone"},
                                                        {"pbkdf2-sha1-lower", "fold case"},
                                                        {deep, "may nest"}})
    EXPECT_TRUE(mentions(error_of([&, bad = text] { Expression{bad}; }), reason));
}

TEST(Expressions, RandomTextIsRefusedOrUnderstood) {
  const std::vector<std::string> pieces = {"md5(", "x",    ")", ")",  "+", "salt",       "'",        "\"",  ",",
                                           "raw(", "hex(", "7", "\\", " ", "hmac-sha1(", "utf16le(", "\xff"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text = "crc32(";
    for (size_t i = random() % 7; i > 0; --i) text += pieces[random() % pieces.size()];
    const std::string error = error_of([&] { EXPECT_EQ(Expression(text + "x)").reference("fig").size(), 4); });
    ASSERT_TRUE(error == "(no error)" || mentions(error, "at column") || mentions(error, "hash") ||
                mentions(error, "mode"))
        << error;
  }
}

}  // namespace
}  // namespace quern::test
