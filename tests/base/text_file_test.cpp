// Text files as people save them. The system's own programs do the packing.
#include <fcntl.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/text_stream.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

Lines lines_in(const Path& path) {
  Lines lines;
  for_each_line_of(path, [&](std::string_view line, size_t) { lines.emplace_back(line); });
  return lines;
}

Bytes output_of(const std::string& script) {
  const Finished run = Process({"sh", "-c", "cd \"$0\" && " + script, scratch("")}).wait();
  EXPECT_EQ(run.exit_code, 0) << script << run.err;
  return run.out;
}

Lines lines_from(const Bytes& contents) { return lines_in(write_scratch("file", contents)); }

TEST(TextFiles, AreUnpackedAndDamageIsAnError) {
  Bytes numbers;
  for (int i = 0; i < 3000; ++i) numbers += std::to_string(i * i) + "\n";
  write_scratch("numbers", numbers);
  for (const std::string packer : {"gzip", "xz", "zstd", "bzip2", "zip -q -", "tar cz"}) {
    const bool is_archive = packer.find(' ') != std::string::npos;
    const Bytes packed = output_of(packer + (is_archive ? " numbers" : " <numbers"));
    EXPECT_EQ(lines_from(packed), lines_of(numbers)) << packer;
    if (!is_archive) {
      EXPECT_EQ(lines_from(packed + packed), lines_of(numbers + numbers)) << packer;
      EXPECT_EQ(lines_from(output_of(packer + " </dev/null")), Lines{}) << packer;
    }
    for (size_t at = 200; at < packed.size() - 200; at += packed.size() / 7) {
      EXPECT_TRUE(mentions(error_of([&] { lines_from(packed.substr(0, at)); }), "cut short")) << packer << at;
      Bytes damaged = packed;
      damaged[at] ^= 4;
      EXPECT_NE(error_of([&] { lines_from(damaged); }), "") << packer << at;
    }
  }
}

TEST(TextFiles, InAnArchiveAreReadOneAfterAnother) {
  write_scratch("a", "\357\273\277fig\r\nrye");
  write_scratch("é", "\377\376o\0x\0"s);
  write_scratch("._a", "\0\5\26\7\0\2\0\0"s);
  output_of("mkdir d && printf 'oat\\rpea\\r' | gzip >d/c.gz");
  for (const std::string packer : {"zip -qr -", "tar c", "tar cJ"})
    EXPECT_EQ(lines_from(output_of(packer + " a ._a é d")), (Lines{"fig", "rye", "ox", "oat", "pea"})) << packer;
  output_of("for i in 1 2 3 4 5; do tar cf b a && mv b a; done");
  EXPECT_TRUE(mentions(error_of([] { lines_in(scratch("a")); }), "nested"));
  EXPECT_TRUE(mentions(error_of([] { lines_from("7z\xbc\xaf\x27\x1c\0\4"s + Bytes(99, 'x')); }), "unpack"));
}

TEST(TextFiles, MayStartLikeAnArchive) {
  for (const std::string word : {"PK00", "BZh91AY&SY", "\x1f\x8b", "Rar!"})
    EXPECT_EQ(lines_from(word + "\nsome more text\n"), (Lines{word, "some more text"}));
}

TEST(TextFiles, InASlowPipeGiveTheirFirstLineAtOnce) {
  ASSERT_EQ(mkfifo(scratch("pipe").c_str(), 0600), 0);
  File writer(scratch("pipe"), O_RDWR);
  writer.write("a\n");
  EXPECT_EQ(TextStream(scratch("pipe")).next_lines(100), "a\n");
}

TEST(TextFiles, AreReadRightlyAfterJoinsAndCrashes) {
  for (const Bytes& contents :
       {"fig\r\r\nrye\r\r\n"s, "fig\rrye"s, "\357\273\277fig\n\357\273\277rye\n"s, "\357\273\277fig\357\273\277rye"s,
        "fig\nr\0y\0e\0\r\0\n\0"s, "fig\n\377\376r\0y\0e\0\n\0"s, "f\0i\0g\0\n\0rye\n"s,
        "\377\376f\0i\0g\0\n\0\377\376r\0y\0e\0"s, "fig\nrye\n" + Bytes(3 << 20, '\0'), "fig\nrye" + Bytes(41, '\0'),
        "fig\n" + Bytes(40, '\0') + "rye\n"})
    EXPECT_EQ(lines_from(contents), (Lines{"fig", "rye"})) << to_hex(contents.substr(0, 40));
  EXPECT_EQ(lines_from("f\rg\nr\re"), (Lines{"f\rg", "r\re"}));
  EXPECT_TRUE(mentions(error_of([] { lines_from("\377\376a\0\n\0rye\n"s); }), "UTF-16"));
  EXPECT_TRUE(mentions(error_of([] { lines_from("\0a\0b\0\n"s); }), "zero bytes"));

  Bytes wide = "a\n";  // over several pieces
  for (int i = 0; i < 60000; ++i) wide += "o\0x\0\r\0\n\0\n\0"s;
  const Lines lines = lines_from("a" + wide);
  EXPECT_EQ(std::pair(lines.size(), size_t(std::ranges::count(lines, "ox"))), std::pair(size_t(120001), size_t(60000)));
}

TEST(TextFiles, CountTheirBadLines) {
  Lines taken, warnings;
  const size_t bad = take_good_lines(
      write_scratch("file", "fig\n" + Bytes(3 << 20, 'x') + "\r\nbad\nrye"),
      [&](const std::string& warning) { warnings.push_back(warning); },
      [&](std::string_view line) { line == "bad" ? throw BadLine("no") : taken.emplace_back(line); });
  EXPECT_EQ(std::pair(bad, taken), std::pair(size_t(2), Lines{"fig", "rye"}));
  EXPECT_TRUE(mentions(warnings.at(0), "line 2: it is longer"));
}

TEST(TextFiles, AreRewrittenAsTheyWereSaved) {
  const auto change = [](std::string_view line) {
    return line == "b" ? std::nullopt : std::optional(line == "a" ? "é"s : std::string(line));
  };
  for (const auto& [before, after] :
       std::vector<std::pair<Bytes, Bytes>>{{"a\r\nb\n\nc", "é\r\n\nc"},
                                            {"\357\273\277b\ra\r", "\357\273\277é\r"},
                                            {"\376\377\0a\0\n\0b"s, "\376\377\0\xe9\0\n"s},
                                            {"b\n", ""}}) {
    for (const std::string packer : {"cat", "gzip", "xz", "zstd", "bzip2"}) {
      write_scratch("plain", before);
      const Path path = write_scratch("file", output_of(packer + " <plain"));
      EXPECT_EQ(why_not_appendable(path).has_value(), packer != "cat" || before[0] == '\376');
      rewrite_lines(path, change);
      EXPECT_EQ(output_of(packer + (packer == "cat" ? " <file" : " -d <file")), after) << packer;
    }
  }
  EXPECT_TRUE(mentions(why_not_rewritable(write_scratch("tar", output_of("tar c plain"))).value_or(""), "archive"));
  EXPECT_FALSE(why_not_appendable(scratch("absent")));
}

}  // namespace
}  // namespace quern::test
