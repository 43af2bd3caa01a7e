// CRCs, starts and slices, and what identifies them. The check values are those of the CRC catalogue and of each hash's
// own code.
#include "hash/crc.h"
#include "search/selftest.h"
#include "support/finding.h"

namespace quern::test {
namespace {

std::string digest_by(const std::string& hash, const Bytes& text) { return to_hex(Expression(hash).reference(text)); }

TEST(SmallHashes, GiveTheirCheckValues) {
  const std::vector<std::string_view> checks = split(
      "f4 a1 bb3d 4b37 b4c8 31c3 29b1 2189 906e 21cf02 340bc6d9 fc891918 0376e6e7 765e7680 3010bf7f bd0be338 "
      "6c40df5f0b497347 62ec59e3f1a4f00a 995dc9bbdf1939fa b90956c775a41001",
      ' ');
  ASSERT_EQ(checks.size(), named_crcs().size());
  for (size_t i = 0; i < checks.size(); ++i)
    EXPECT_EQ(digest_by(named_crcs()[i].name, "123456789"), checks[i]) << named_crcs()[i].name;
  EXPECT_EQ(
      digest_by("crc(x, width=12 poly=0x80f init=0x000 refin=false refout=true xorout=0x000 name=\"CRC-12/UMTS\")",
                "123456789"),
      "0daf");
  EXPECT_EQ(digest_by("crc(x, width=3, poly=3, xorout=7)", "123456789"), "04");
  EXPECT_EQ(digest_by("CRC-16/MODBUS", "123456789"), "4b37");
  EXPECT_EQ(digest_by("lookup3(x, 1)", "Four score and seven years ago"), "cd628161");
  EXPECT_EQ(digest_by("lookup2", "Four score and seven years ago"), "50f2424b");
  const std::vector<std::string_view> city = split(
                                          "9ae16a3b2f90404f d01a62386d073278 0dbc60656c6c4b4b 95375f20344ed448 "
                                          "9aefd251c4400841 4c00ea14285ebb3c f3d6067f233e436b",
                                          ' '),
                                      xxh =
                                          split("02cc5d05 ba6f00b9 e6afd789 80df5535 cb02e701 e375f114 46fd6400", ' ');
  for (size_t i = 0; const size_t length : {0u, 3u, 7u, 16u, 32u, 64u, 130u}) {
    EXPECT_EQ(digest_by("cityhash64", Bytes(length, 'q')), city[i]);
    EXPECT_EQ(digest_by("xxh32", Bytes(length, 'q')), xxh[i++]);
  }
}

TEST(SmallHashes, TakeStartsAndSlices) {
  // A start is the state after what came before.
  for (const std::string hash : {"fnv1a-32", "fnv1-64", "djb2", "sdbm", "java", "joaat-unfinished"})
    EXPECT_EQ(digest_by(fmt::format("{}(x, 0x{})", hash, digest_by(hash, "quern_")), "mill"),
              digest_by(hash, "quern_mill"));
  EXPECT_EQ(digest_by("keccak-256(x)[:4]", "transfer(address,uint256)"), "a9059cbb");
  EXPECT_EQ(digest_by("md5[-3:]", "fig"), "fb364e");
  EXPECT_EQ(digest_by("sha1(md5(x)[1:3])", "fig"), digest_by("sha1", "d8b0"));
  for (const auto& [hash, reason] : {std::pair("md5(x)[:17]", "has 16"),
                                     {"md5(x)[4:4]", "empty"},
                                     {"md5(x[:2])", "expected )"},
                                     {"crc", "parameters"},
                                     {"crc(x, width=8, poly=0x107)", "top bit"},
                                     {"crc(x, width=65, poly=1)", "64 bits"},
                                     {"crc(x, width=8, poly=7, check=1)", "check 0xf4"},
                                     {"djb2(x, 0x100000000)", "32 bits"}})
    EXPECT_TRUE(mentions(error_of([name = hash] { Expression{name}; }), reason));
}

TEST_P(EveryBackend, RunsCrcsStartsAndSlices) {
  for (const char* hash : {"crc(x, width=12, poly=0x80f, refout=true)", "sha1(x)[3:8]", "crc64-xz", "crc24-openpgp",
                           "fnv1a-32(x, 7)", "djb2(x, 0)", "md5[2:13]"}) {
    EXPECT_NO_THROW(check_lengths(*device, Expression(hash), KernelKind::general, std::array<size_t, 2>{3, 14}))
        << hash;
    if (GetParam() == "opencl" || GetParam() == "neon") break;
  }
}

TEST(SmallHashes, AreIdentified) {
  for (const std::string hash :
       {"crc16-kermit", "cityhash64(lower(x))", "keccak-256(x)[0:4]", "md5(upper(x))[8:16]", "fnv1a-32(x, 305419889)",
        "murmur2(x, 42)", "crc(x, width=32, poly=0x741b8cd7, init=0x1234, refin=true, refout=true, xorout=0xff)"}) {
    std::string pairs;
    for (const char* name : {"Wheel", "Stone", "Flour", "sacks", "Quern", "Hopper", "Sluice", "Sail"})
      pairs += fmt::format("0x{},{}\n", digest_by(hash, name), name);
    const std::string found = lines_of(quern({"hash", "--identify", write_scratch("pairs", pairs)}).out).at(0);
    EXPECT_EQ(digest_by(found, "Another Name"), digest_by(hash, "Another Name")) << hash << " is taken for " << found;
  }
}

TEST(HashCli, ReadsFilesAndListsHashes) {
  const Path file = write_scratch("texts", "fig\r\nrye\r\n");
  const std::string each = digest_by("md5", "fig") + '\n' + digest_by("md5", "rye") + '\n';
  EXPECT_EQ(quern({"hash", "-m", "md5", "--lines", file}).out, each);
  EXPECT_EQ(Process(quern_command({"hash", "-m", "md5"}), file).wait().out, each);
  EXPECT_EQ(quern({"hash", "-m", "md5", "--file", file}).out,
            Process({"md5sum"}, file).wait().out.substr(0, 32) + '\n');
  EXPECT_TRUE(mentions(quern({"hash", "--list"}).out, "\nlookup3\n"));
}

}  // namespace
}  // namespace quern::test
