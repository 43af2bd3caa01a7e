// Sets of strings, and the quick loops that fill them, against the standard library.
#include "base/string_list.h"

#include <charconv>
#include <map>
#include <random>
#include <sstream>

#include "base/gcrypt.h"
#include "base/text.h"
#include "support/harness.h"

namespace quern::test {
namespace {

Bytes random_of(std::string_view letters, size_t length, std::mt19937& random) {
  Bytes text;
  while (text.size() < length) text += letters[random() % letters.size()];
  return text;
}

// Checkpoints know lists and targets by this.
Bytes released_fingerprint(const std::vector<Bytes>& strings) {
  Bytes joined;
  Words ends;
  for (const Bytes& text : strings) ends.push_back(u32((joined += text).size()));
  return checksum(checksum(joined) + to_little_endian(ends));
}

TEST(StringSets, NumberTheirStringsAsAMapDoesAndKeepTheirFingerprints) {
  std::mt19937 random(26);
  // Lengths and tags are not stored until they begin to differ.
  for (const size_t alike : {0u, 1u, 2u, 700u, 2000u}) {
    StringSet set;
    std::map<std::pair<u32, Bytes>, u32> numbers;
    std::vector<Bytes> plain, tagged;
    const auto number_of = [&](const Bytes& text, u32 tag) {
      const auto [place, is_new] = numbers.try_emplace({tag, text}, numbers.size());
      if (is_new) tagged.push_back(to_little_endian({tag}) + plain.emplace_back(text));
      return place->second;
    };
    for (size_t step = 0; step < 2000; ++step) {
      const size_t width = step < alike ? 7 : random() % 9;
      const u32 tag = step < alike ? 0 : u32(random() % 3);
      const Bytes text = random_of("abc", width, random), batch = random_of("abc", width * (step % 40), random);
      ASSERT_EQ(set.find(text, tag).has_value(), numbers.contains({tag, text}));
      ASSERT_EQ(set.add(text, tag), number_of(text, tag));
      if (width == 0 || step % 23 != 22) continue;
      set.add_each(batch, width, tag);
      for (size_t at = 0; at < batch.size(); at += width) number_of(batch.substr(at, width), tag);
    }
    for (const auto& [key, number] : numbers) {
      ASSERT_EQ(set.find(key.second, key.first), number);
      ASSERT_EQ(std::pair(set.tag(number), Bytes(set[number])), key);
    }
    EXPECT_EQ(set.list().fingerprint(), released_fingerprint(plain));
    EXPECT_EQ(set.fingerprint(), released_fingerprint(tagged));
  }
}

TEST(Hex, TakesTheDigitsThatFromCharsDoesInEveryPlace) {
  for (const size_t size : {2u, 14u, 16u, 34u}) {
    for (size_t at = 0; at < size; ++at) {
      for (int byte = 0; byte < 256; ++byte) {
        std::string digits(size, '0');
        digits[at] = char(byte);
        Bytes expected(size / 2, '\0');
        u8 value = 0;
        const bool is_digit = std::from_chars(&digits[at], &digits[at] + 1, value, 16).ec == std::errc();
        expected[at / 2] = char(at % 2 == 0 ? value << 4 : value);
        ASSERT_EQ(from_hex(digits), is_digit ? std::optional(expected) : std::nullopt) << digits;
      }
    }
    EXPECT_FALSE(from_hex(std::string(size + 1, '0')));
  }
}

TEST(Lines, EndWhereGetlineEndsThem) {
  std::mt19937 random(26);
  for (size_t size = 0; size < 300; ++size) {
    const Bytes text = random_of(size % 2 == 0 ? "a\n\x8a" : "abcdefghijklmnopqrstuvwxyz\x0b\xff\n", size, random);
    std::vector<std::string> expected;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) expected.push_back(line);
    ASSERT_EQ(lines_of(text), expected);
  }
}

}  // namespace
}  // namespace quern::test
