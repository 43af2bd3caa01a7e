// Undoing steps and meeting in the middle, against brute force by the references.
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "hash/source_hash.h"
#include "support/finding.h"

namespace quern::test {
namespace {

using namespace device;
using namespace gpu;
using namespace hash;
using namespace keyspace;
using namespace mitm;
using namespace search;
using namespace targets;

constexpr const char* times_ten = "u32 hash(bytes text) { u32 s = 21; for (u8 c : text) s = (s + c) * 10; return s; }";

// Meet in the middle wherever it is possible at all, with tables of up to so many entries.
CostModel keen(size_t max_entries) {
  return [=](const DeviceInfo&, u64, size_t) { return mitm::Costs{1, 0.1, 0.001, 0, 0, max_entries}; };
}

std::string stepwise(std::string_view type, std::string_view step, std::string_view finish = "h") {
  std::vector<u32> crc(256), scrambled(256);
  for (u32 i = 0; i < 256; ++i) {
    crc[i] = i;
    for (int bit = 0; bit < 8; ++bit) crc[i] = crc[i] >> 1 ^ (crc[i] % 2 * 0xedb88320);
    scrambled[i] = crc[i] + (i == 'b' ? 1 : 0);
  }
  return fmt::format(
      "const u32 crc[] = {{{0}}}; const u32 scrambled[] = {{{1}}};\n"
      "{2} hash(bytes text) {{ {2} h = 0x1234567; for (u8 c : text) {{ {3} }} return {4}; }}",
      fmt::join(crc, ","), fmt::join(scrambled, ","), type, step, finish);
}

std::shared_ptr<Targets> targets_for_source(const std::string& source, const Bytes& mask = "") {
  return std::make_shared<Targets>(Expression(hash_from_source("f.c", source)), TargetSyntax{.mask = mask});
}

// The share of the candidates that were hashed.
double expect_hits_of_brute_force(const std::shared_ptr<Targets>& targets, const AttackSpec& spec,
                                  const std::shared_ptr<Device>& device, size_t max_entries, u64 shards = 1) {
  Found found;
  Big hashed = 0;
  for (u64 shard = 0; shard < shards; ++shard) {
    FindJob job(targets, make_space(spec), true, {shard, shards});
    job.use_mitm(keen(max_entries));
    found.merge(found_by(job, device));
    hashed += job.hashed();
  }
  const Found expected = by_brute_force(*targets, spec);
  EXPECT_TRUE(found == expected) << found.size() << " hits of " << expected.size();
  return hashed.get_d() / make_space(spec)->size().get_d();
}

TEST(Mitm, RandomSearchesAgreeWithBruteForce) {
  const std::vector<std::string_view> takes = {"h += c;",
                                               "h ^= c;",
                                               "h -= (char)c;",
                                               "h = c - h;",
                                               "h ^= tolower(c);",
                                               "h += c * 0x9e37;",
                                               "h ^= c << 11;",
                                               "h = h * 31 + c * c;",
                                               "h = crc[(h ^ c) & 255] ^ h >> 8;"},
                                      mixes = {"",
                                               "h *= 10;",
                                               "h *= 0x01000193;",
                                               "h += h << 10;",
                                               "h ^= h >> 6;",
                                               "h = rotl(h, 5);",
                                               "h = ~h + (h << 3);",
                                               "h <<= 1;",
                                               "h ^= h << 2 ^ h >> 3;",
                                               "h &= 0x7fffff;",
                                               "h = h & 1 ? h >> 1 ^ 0xa001 : h >> 1;",
                                               "h += h >> 3;",
                                               "if (h % 16 == 3) h = 0;"},
                                      finishes = {"h", "h ^ h >> 9", "h * 6 + text.size()", "h >> 3", "h * h"},
                                      types = {"u8", "u16", "u32", "u32", "u64", "i32"},
                                      elements = {"?d", "?d", "?1", "?1", "?2", "?w", "_", "mill", "?1?{0,2}"};
  const auto device = cpu();
  size_t shortened = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const auto any = [&](const auto& list) { return list[random() % list.size()]; };
    const std::string step = fmt::format("{}", fmt::join(std::array{any(mixes), any(takes), any(mixes)}, " "));
    const std::string_view type = any(types), finish = any(finishes);
    const Alphabets alphabets{{parse_set("aBz_", {}), parse_set("aé\xff", {})}, {list_of({"fig", "rye", "Oat", "ab"})}};
    std::string pattern;
    AttackSpec spec;
    do spec.patterns = {parse_pattern(pattern += any(elements), alphabets)};
    while (make_space(spec)->size() < 1000);
    if (seed % 4 == 0) spec.range = {random() % 300, random() % 3000 + 1};
    SCOPED_TRACE(fmt::format("seed {}: {} {} return {}; {}", seed, type, step, finish, pattern));

    const Bytes mask = seed % 5 == 0 ? to_little_endian({u32(random()), u32(random())}) : seed % 5 == 1 ? "\x0f" : "";
    const auto targets = targets_for_source(stepwise(type, step, finish), mask);
    const std::vector<Bytes> candidates = candidates_of(spec);
    plant(*targets, "not in the space");
    for (size_t i = random() % 4; i > 0; --i) plant(*targets, any(candidates));
    shortened += size_t(expect_hits_of_brute_force(targets, spec, device, 4u << random() % 8, 1 + seed % 3) < 0.5);
    FindJob first_only(targets, make_space(spec));
    first_only.use_mitm(keen(4u << random() % 8));
    const Found firsts = found_by(first_only, device), all = by_brute_force(*targets, spec);
    EXPECT_TRUE(std::ranges::includes(all, firsts));
    for (const auto& [target, text] : all) EXPECT_TRUE(first_only.is_solved(target));
    if (HasFailure()) return;
  }
  EXPECT_GT(shortened, 30);
}

TEST(Mitm, SeesThroughEverySpellingOfAStep) {
  const AttackSpec spec{{parse_pattern("play_?d?d?d?d_loop", {})}};
  std::vector<std::shared_ptr<Targets>> all;
  for (const char* hash : {"joaat(upper(x))", "crc32", "hash40", "java", "fnv1-32", "fnv1a-64", "fnv1a-64-cod",
                           "fromsoft-32", "sdbm-signed", "murmur3", "murmur2", "xxh64", "djb2('a/' + x + '.wav')"})
    all.push_back(targets_for(hash));
  for (const char* step :
       {"h = (h + c) * 10;", "h = c + (h << 6) + (h << 16) - h;", "h = crc[(h ^ c) & 0xff] ^ h >> 8;",
        "h ^= c; for (int i = 0; i < 8; i++) if (h & 1) h = h >> 1 ^ 0xedb88320; else h >>= 1;",
        "h ^= c; for (int i = 0; i < 8; i++) h = h >> 1 ^ -(h & 1) & 0xedb88320;",
        "h ^= c << 24; for (int i = 0; i < 8; i++) h = (int)h < 0 ? h << 1 ^ 0x04c11db7 : h << 1;",
        "h = (h << 7 | h >> 25) + c;", "h = u32(u64(h) * 0x1003f) ^ c;"})
    all.push_back(targets_for_source(stepwise("u32", step)));
  for (size_t i = 0; i < all.size(); ++i) {
    plant(*all[i], "play_2026_loop");
    EXPECT_LT(expect_hits_of_brute_force(all[i], spec, cpu(), 100), 0.25) << i << all[i]->expression().name();
  }
}

// Each of these would pass for affine in almost any trial.
TEST(Mitm, IsNotFooledByARareCase) {
  for (const char* step : {"h = h * 31 + c; if (h == (0x1234567u * 31 + 'a') * 31 + 'b') h = 7;",
                           "h = scrambled[(h ^ c) & 0xff] ^ h >> 8;"}) {
    const auto targets = targets_for_source(stepwise("u32", step));
    const AttackSpec spec{{parse_pattern("?1?{4}", {{parse_set("abcdefg\x05", {})}})}};
    for (const char* text : {"abcd", "\x05\x05\x05\x05", "gfed"}) plant(*targets, text);
    expect_hits_of_brute_force(targets, spec, cpu(), 1000);
  }
}

TEST_P(EveryBackend, MeetsInTheMiddle) {
  for (const char* hash : {"fnv1a-64", "joaat-lower"}) {
    const auto targets = targets_for(hash);
    for (const char* text : {"a00000z", "a73189z", "a99999z"}) plant(*targets, text);
    EXPECT_LT(expect_hits_of_brute_force(targets, {{parse_pattern("a?d?{5}z", {})}}, device, 40), 0.02) << hash;
  }
}

// Even factors leave so few states that the whole of a long text fits the table.
TEST(Mitm, SolvesWeakHashesOfAnyLength) {
  const Alphabets alphabets{{parse_set("?l?u?d_", {})}};
  for (const char* step : {"h = (h + c) * 2;", "h = (h + c) * 6;", "h = h * 12 + c;"}) {
    const auto targets = targets_for_source(stepwise("u32", step));
    for (const char* text : {"The_mills_of_God_grind_slowly_1654", "yet_they_grind_exceeding_small"})
      plant(*targets, text);
    FindJob job(targets, make_space({{parse_pattern("?1?{1,50}", alphabets)}}), false, {}, 1 << 30);
    job.use_mitm();
    EXPECT_EQ(found_by(job, cpu()).size(), 2) << step;
  }
}

TEST(Mitm, TakesAFloodOfHitsInParts) {
  const auto targets = targets_for_source(stepwise("u32", "h += c;"));
  plant(*targets, "0000000000111111111");
  const AttackSpec spec{{parse_pattern("?1?{19}", {{parse_set("01", {})}})}};
  FindJob job(targets, make_space(spec), true);
  job.use_mitm(keen(1 << 20));
  const Found found = found_by(job, cpu());
  EXPECT_EQ(found.size(), 92378);  // 19 choose 9
  EXPECT_TRUE(std::ranges::adjacent_find(found) == found.end());
}

TEST(Mitm, ADeviceThatLosesMatchesIsCaught) {
  const auto targets = targets_for("fnv1a-64");
  plant(*targets, "31415926");
  FindJob job(targets, space_of("?d?{8}"));
  job.use_mitm(keen(100));
  Recorder recorder;
  const auto faulty = std::make_shared<FaultyDevice>([](Outcome& outcome) { outcome.reports.clear(); }, 1);
  EXPECT_TRUE(mentions(run(job, {faulty}, recorder).error, "audit"));
}

nlohmann::json done_of(const Arguments& arguments) {
  return nlohmann::json::parse(lines_of(quern(Arguments{"find", "--json", "--device", "cpu"} + arguments).out).back());
}

TEST(MitmCli, GetsThroughSpacesThatBruteForceCannot) {
  const Arguments own = {"--hash-source", write_scratch("ten.c", times_ten)}, space = {"-1", "?l?u?d_", "?1?{1,50}"};
  const Finished found = quern(Arguments{"find", "--device", "cpu", "fffffffe"} + own + space);
  ASSERT_EQ(found.exit_code, 0) << found.err;
  EXPECT_EQ(quern(Arguments{"hash", lines_of(found.out).at(0).substr(9)} + own).out, "fffffffe\n");

  const nlohmann::json odd = done_of(Arguments{"ffffffff"} + own + space);
  EXPECT_EQ(odd["status"], "exhausted");
  EXPECT_EQ(odd["tested"], lines_of(quern(Arguments{"count"} + space).out).at(0));

  const nlohmann::json fnv =
      done_of({"-m", "fnv1a-64", "e54ba01400c37f93", "--all", "-1", "?l?d_", "play_?1?{9}_loop"});
  EXPECT_EQ(fnv["solved"], 1);
  EXPECT_EQ(fnv["tested"], "129961739795077");
  EXPECT_LT(fnv["hashed"].get<std::string>().size(), 10);
  EXPECT_FALSE(done_of({"-m", "java", "00000000", "?d?d", "--brute-force"}).contains("hashed"));
}

TEST(MitmCli, WarnsOfBillionsOfCollisions) {
  const Arguments search = {"find", "--device", "cpu", "--quiet", "--all", "--time", "50ms", "-m", "crc32", "28728f0e"};
  EXPECT_TRUE(mentions(quern(search + Arguments{"?a?{10}", "--max-memory", "64M"}).err, "about 1.4e+10 collisions"));
  EXPECT_FALSE(mentions(quern(search + Arguments{"?a?{5}"}).err, "collisions"));
}

// The first was begun by brute force.
TEST(MitmCli, GoesOnFromTheJobsOfEveryRelease) {
  for (const auto& [sample, job] :
       {std::pair("tests/samples/small-hash-jobs-1", Arguments{"fnv1a-32", "--all", "___a7c33", "fig?l?{6}"}),
        {"tests/samples/small-hash-jobs-2", {"fnv1a-64", "--all", "______11e25a7c33", "fig?l?{10}"}}}) {
    const Arguments search = Arguments{"find", "--device", "cpu", "-m"} + job;
    const std::vector<std::string> whole = sorted_lines(quern(search).out);
    EXPECT_GT(whole.size(), 100);
    std::filesystem::copy(sample, scratch("state/quern/jobs"), std::filesystem::copy_options::recursive);
    const Finished resumed = quern(search);
    EXPECT_TRUE(mentions(resumed.err, "resuming"));
    EXPECT_TRUE(sorted_lines(resumed.out) == whole) << sample;
  }
}

}  // namespace
}  // namespace quern::test
