// Products of frames and fillers, alternatives in patterns, and typos.
#include "keyspace/enumerator.h"

#include <random>

#include "keyspace/typos.h"
#include "support/finding.h"

namespace quern::test {
namespace {

std::vector<Bytes> all_in(const Space& space) {
  std::vector<Bytes> all;
  while (all.size() < space.size())
    space.listing(all.size(), 1000).value().visit_all([&](std::string_view text) { all.emplace_back(text); });
  return all;
}

TEST(Enumerator, GivesEachPairOnceTheLikeliestFirst) {
  std::mt19937 random(3);
  for (unsigned trial = 0; trial < 12; ++trial) {
    Enumerator enumerator({.level_ratio = 2, .has_one_length = trial % 2 == 1});
    FrameSet frames, fillers;
    const auto chance = [&] { return std::ldexp(1.0, -int(random() % 12)); };
    for (size_t i = 0; i < 60; ++i) {
      frames.add({fmt::format("{:x>{}}<", i, random() % 9), Bytes(random() % 6, '>')}, chance());
      fillers.add({fmt::format("{:y>{}}", i, random() % 7)}, chance());
    }
    std::map<Bytes, double> expected;
    for (const Likely& frame : frames.ranked())
      for (const Likely& filler : fillers.ranked())
        expected[Bytes(frame.head()).append(filler.head()).append(frame.tail())] = frame.chance * filler.chance;
    enumerator.add(enumerator.shelve(frames.ranked()), enumerator.shelve(fillers.ranked()), 1);
    ParcelSpace space;
    const u64 min_splice = trial < 6 ? 0 : random() % 200;
    for (u64 wanted = 0, before = 0; enumerator.next_chance() != 0; before = space.added()) {
      space.add(enumerator.take(wanted = 1 + random() % 40, min_splice, 0));
      EXPECT_TRUE(min_splice != 0 || space.added() - before <= wanted);
    }
    double least = 1;
    for (const Bytes& guess : all_in(space)) {
      ASSERT_TRUE(expected.contains(guess)) << guess;
      EXPECT_TRUE(min_splice != 0 || trial % 2 == 1 || expected[guess] <= 16 * least) << guess;
      least = std::min(least, expected.extract(guess).mapped());
    }
    EXPECT_EQ(expected.size(), 0);
  }
}

TEST(Patterns, HaveAlternatives) {
  EXPECT_EQ(candidates_of({{parse_pattern("?(Blue|blue)?(Heron|)", {})}}),
            (std::vector<Bytes>{"BlueHeron", "Blue", "blueHeron", "blue"}));
  EXPECT_EQ(candidates_of({{parse_pattern(R"((?(a?||??)"
                                          R"(?)|a?|)|))",
                                          {})}}),
            (std::vector<Bytes>{"(a||)", "(?)|)"}));
  EXPECT_TRUE(mentions(error_of([] { parse_pattern("?(a|b", {}); }), "has no )"));
  EXPECT_TRUE(mentions(error_of([] { parse_pattern("?(a|?d)", {}); }), "only texts"));
  for (const std::string text : {"", "heron", "Blue"})
    EXPECT_EQ(
        quern({"find", "--device", "cpu", "-m", "md5", to_hex(Expression("md5").reference(text)), "?(Blue|)?(heron|)"})
            .exit_code,
        0);
}

StringList list_with(const Bytes& text) {
  StringList list;
  list.add(text);
  return list;
}

TEST(Typos, AreEachKindOnce) {
  const std::vector<Bytes> all = all_in(*with_typos(list_with("Héron7"), 1));
  EXPECT_EQ(all[0], "Héron7");
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), all.size());
  for (const char* likely : {"héron7", "héRON7", "HéRON7", "Héron&", "Hron7", "Hréon7", "Hééron7", "Héeon7"})
    EXPECT_LT(std::ranges::find(all, likely) - all.begin(), 150) << likely;
  for (const char* any : {"Héron7!", " Héron7", "H~ron7"}) EXPECT_EQ(std::ranges::count(all, any), 1) << any;
  EXPECT_EQ(std::ranges::count(all, "héron"), 0);
}

// The second has too many to hold.
TEST(Typos, AreFound) {
  for (const auto& [meant, typed] :
       {std::pair("Heron", "hreon"), {"Blue heron at the mill", "Blue heorn at tha mill"}}) {
    const Arguments search = {"find",
                              "--device",
                              "cpu",
                              "--potfile-disable",
                              "-m",
                              "fnv1a-64",
                              to_hex(Expression("fnv1a-64").reference(typed)),
                              meant,
                              "--typos"};
    EXPECT_EQ(quern(search + Arguments{"1"}).exit_code, 1);
    EXPECT_TRUE(mentions(quern(search + Arguments{"2"}).out, typed));
  }
  EXPECT_TRUE(mentions(quern({"count", "?a?a?a?a", "--typos", "1"}).err, "nearly remember"));
}

}  // namespace
}  // namespace quern::test
