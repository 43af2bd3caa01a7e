#include <map>
#include <random>
#include <set>

#include "base/gcrypt.h"
#include "base/text.h"
#include "device/discovery.h"
#include "ir/interpreter.h"
#include "ir/passes.h"
#include "rainbow/chain_program.h"
#include "rainbow/lookup_job.h"
#include "rainbow/make_job.h"
#include "rainbow/odds.h"
#include "support/searching.h"
#include "support/tables.h"

namespace quern::test {
namespace {

using namespace device;
using namespace gpu;
using namespace hash;
using namespace ir;
using namespace rainbow;
using namespace runner;
using namespace targets;

using TableDevices = std::vector<std::shared_ptr<Device>>;

TableSpec spec_named(const std::string& name) { return TableLexicon().spec_of(name + ".rt"); }

Path table_made(const TableSpec& spec, const TableDevices& devices, bool perfect = false, Recorder* recorder = nullptr,
                u64 memory = ~u64(0)) {
  TableDraft draft(spec, scratch("tables"), perfect, true);
  MakeTableJob job(spec, scratch("tables"), &draft, memory);
  Recorder silent;
  const Result result = run(job, devices, recorder != nullptr ? *recorder : silent, {.throttle = {.slice = 0.005}});
  if (result.ending != Ending::exhausted) throw Error("{}", result.error);
  return draft.finish(1 << 20, [] { return false; }).value().path;
}

std::vector<Bytes> texts_held(const TableFile& table) {
  const Keyspace& keyspace = *table.spec().keyspace;
  std::set<Bytes> texts;
  for (const Chain& chain : chains_in(table.path())) {
    for (u64 index = chain.start, step = 0; step < table.spec().steps(); ++step) {
      texts.insert(keyspace.text(index));
      index = keyspace.end_of({index, u32(table.spec().first_position() + step), 1});
    }
  }
  return {texts.begin(), texts.end()};
}

// Looks up every text of the keyspace.
std::vector<Bytes> texts_found(const TableFiles& tables, const TableDevices& devices, u64 memory = ~u64(0),
                               Recorder* given = nullptr) {
  const Keyspace& keyspace = *tables[0]->spec().keyspace;
  const auto targets = std::make_shared<Targets>(keyspace.hash(), TargetSyntax{});
  for (u64 index = 0; index < keyspace.size(); ++index)
    targets->add(to_hex(keyspace.hash().reference(keyspace.text(index))));
  TableLookupJob job(targets, tables, memory);
  Recorder own;
  Recorder& recorder = given != nullptr ? *given : own;
  const Result result = run(job, devices, recorder, {.throttle = {.slice = 0.002}});
  if (result.ending == Ending::error) throw Error("{}", result.error);
  return recorder.sorted_candidates();
}

TEST(Table, NumbersTextsAsRainbowCrackDoes) {
  const auto keyspace = spec_named("md5_loweralpha-numeric#1-7_0_2x1_0").keyspace;
  EXPECT_EQ(keyspace->size(), 80603140212);
  EXPECT_EQ(keyspace->text(0) + ' ' + keyspace->text(36) + ' ' + keyspace->text(80603140211), "a aa 9999999");
  for (const auto& [name, size] : {std::pair("all", 68), {"alpha-numeric-symbol14", 50}, {"ascii-32-65-123-4", 69}})
    EXPECT_EQ(table_charset(name).characters.size(), size);
  EXPECT_EQ(to_hex(table_charset("alpha-numeric-symbol32-space").characters.substr(36)),
            "21402324255e262a28292d5f2b3d7e605b5d7b7d7c5c3a3b22273c3e2c2e3f2f20");
  // NTLM's tables put a zero after each byte, even where two bytes would make a character of UTF-8.
  const auto bytes = spec_named("ntlm_byte#2-2_0_2x1_0").keyspace;
  EXPECT_EQ(bytes->hash().reference(bytes->text(0xc3a9)), Expression("md4").reference(Bytes("\xc3\0\xa9\0", 4)));
}

TEST(Table, ReadsNamesOfEveryAge) {
  const TableSpec old = spec_named("md5_mixalpha_3_2400x8000_part_b");
  EXPECT_EQ(old.file_name(), "md5_mixalpha#1-7_3_2400x8000_part_b.rt");
  const std::string nested = "sha1(md5(x)+hex(\"5f2f\"))_numeric#2-3_1_5x6_7";
  EXPECT_EQ(spec_named(nested).file_name(), nested + ".rt");
  const std::string name = "md5_numeric#1-4_0_30x600_0.rt";
  for (size_t length = 0; length < name.size() - 4; ++length)
    EXPECT_FALSE(TableName::parse(name.substr(0, length) + ".rt") || TableName::parse(name.substr(0, length)))
        << length;
  for (const char* bad : {"_numeric#1-4_0_30x600_0.rt", "md5_numeric#1-4_-1_30x600_0.rt",
                          "md5_numeric#1-4_0_30x600_0.rti", "md5_numeric#1-4_0_30x99999999999999999999_0.rt"})
    EXPECT_FALSE(TableName::parse(bad)) << bad;
}

TEST(Table, KernelsAgreeWithTheHostOnRandomKeyspaces) {
  const std::array hashes = {"md5",    "ntlm",           "sha1",           "md4(upper(x))", "md5(crc32(x))",
                             "sha512", "hmac-md5(x, x)", "md5(x + x + x)", "xxh64",         "fnv1a-64"};
  std::mt19937_64 random(7);
  for (size_t trial = 0; trial < 200; ++trial) {
    Bytes characters(
        std::array<u64, 6>{2, 16, 256, 2 + random() % 12, 2 + random() % 127, 2 + random() % 255}[random() % 6], 0);
    const u64 jumps = std::array{1u, 40u, 1000u}[random() % 3];
    for (u64 byte = random() % 64; char& c : characters) c = char(byte += random() % jumps == 0 ? random() : 1);
    u64 maximum = 1;
    while (error_of([&] { Keyspace(Expression("md5"), {"c", characters}, 1, maximum + 1); }) == "(no error)") ++maximum;
    const Expression hash(hashes[trial % 5 == 0 ? trial / 5 % hashes.size() : trial % 2]);
    const u64 longest = random() % 3 == 0 ? maximum : 1 + random() % maximum;
    const Keyspace keyspace(hash, {"c", characters}, random() % 3 == 0 ? longest : 1 + random() % longest, longest);

    const Program program = optimize(chain_program(keyspace, Segments::counted),
                                     {.wide = trial % 3 != 0 ? ir::Wide::everything : ir::Wide::nothing});
    const Launch launch = chain_launch(keyspace);
    std::vector<u64> indices = {keyspace.size() - 1, random() % keyspace.size()};
    for (u32 length = keyspace.shortest(); length <= longest; length += 1 + u32(longest / 10))
      indices.insert(indices.end(),
                     {keyspace.first_of_length(length), std::max<u64>(keyspace.first_of_length(length), 1) - 1});
    for (const u64 index : indices) {
      const ChainSegment segment{index, u32(random()) / 2, 2};
      const Words end = interpret(program, {chain_inputs(segment, 0, 2), launch.table_views(), Words{0, 0}});
      ASSERT_EQ(u64(end[1]) << 32 | end[0], keyspace.end_of(segment)) << keyspace.identity() << " from " << index;
      // As a step leaves an index whose quotient it has guessed too low, which is too rare to wait for.
      if (!reduces_late(keyspace) || index + keyspace.size() < index) continue;
      const ChainSegment unreduced{index + keyspace.size(), segment.position, 2};
      ASSERT_EQ(interpret(program, {chain_inputs(unreduced, 0, 2), launch.table_views(), Words{0, 0}}), end);
    }
  }
}

TEST_P(EveryBackend, MakesThePublishedChains) {
  const auto chains = chains_in(table_made(spec_named("md5_loweralpha-numeric#1-7_0_3800x3_0"), {device}));
  EXPECT_EQ(chains, (std::vector<Chain>{{0, 5926289968}, {1, 28335671671}, {2, 46359660820}}));
  EXPECT_EQ(chains_in(table_made(spec_named("ntlm_ascii-32-95#8-8_0_666x1_456"), {device})),
            (std::vector<Chain>{{456, 6003715575086450}}));
}

TEST(Table, MakesEveryChainOfTheSharedData) {
  NEEDS_SHARED_DATA();
  const std::shared_ptr<Device> device = open_device(choose_devices("").devices[0]);
  size_t made = 0;
  for (const std::string& line : lines_of(read_file(shared("data/rainbow/chains.tsv")))) {
    const auto f = split(line, '\t');
    if (f[0] != "md5" && f[0] != "ntlm") continue;
    const TableSpec spec = spec_named(fmt::format("{}_{}#{}-{}_{}_{}x1_{}", f[0], f[1], f[2], f[3], f[4], f[5], f[6]));
    EXPECT_EQ(std::to_string(chains_in(table_made(spec, {device})).at(0).end), f[7]) << line;
    ++made;
  }
  EXPECT_EQ(made, 9);
}

TEST(Table, IsTheFileThatAnotherImplementationMade) {
  const TableSpec spec = spec_named("md5_numeric#1-4_0_30x600_0");
  std::vector<Chain> chains = chains_in(table_made(spec, {cpu()}));
  EXPECT_TRUE(std::ranges::is_sorted(chains, {}, &Chain::end));
  std::ranges::sort(chains, {}, &Chain::start);
  EXPECT_EQ(to_hex(checksum(bytes_of_chains(chains))),
            "c30a146c7aced555e454778eedde9237d458f2b8cbf4968cf5fb2823731e6d3b");
  EXPECT_EQ(table_made(spec, {cpu()}, true).filename(), "md5_numeric#1-4_0_30x330_0.rt");
}

TEST_P(EveryBackend, FindsExactlyWhatATableHolds) {
  const auto table = table_at(table_made(spec_named("sha1_alpha-numeric-symbol14#1-1_9_7x5_2"), {device}));
  EXPECT_EQ(texts_found({table}, {device}), texts_held(*table));
}

TEST(Table, SucceedsAsOftenAsTheFormulaSays) {
  for (const bool perfect : {false, true}) {
    const TableSpec spec = spec_named("md5_numeric#1-4_0_30x600_0");
    const auto table = table_at(table_made(spec, {cpu()}, perfect));
    const std::vector<Bytes> found = texts_found({table}, {cpu()});
    EXPECT_TRUE(found == texts_held(*table));
    EXPECT_NEAR(double(found.size()) / 11110, odds_of(spec, perfect).success, 0.02);
  }
  EXPECT_NEAR(odds_of(spec_named("md5_numeric#1-4_0_30x600_0"), false).success, 0.696, 0.0005);
}

TEST(Table, TakesManyFullBatchesOnAGpu) {
  const DeviceInfo first = choose_devices("").devices[0];
  if (!first.is_gpu) GTEST_SKIP() << "there is no GPU";
  const std::shared_ptr<Device> gpu = open_device(first);
  const TableSpec large = spec_named("md5_mixalpha-numeric#1-9_2_60x5000000_1");
  const Bytes by_cpu = read_file(table_made(large, {cpu()}));
  EXPECT_TRUE(read_file(table_made(large, {gpu})) == by_cpu);
  EXPECT_TRUE(read_file(table_made(large, {gpu, cpu()})) == by_cpu);
  const auto table = table_at(table_made(spec_named("md5_numeric#1-5_0_100x2000_0"), {gpu}));
  EXPECT_TRUE(texts_found({table}, {gpu}) == texts_held(*table));
}

TEST(Table, OddsAreThoseOfTheWholeProduct) {
  const TableSpec spec = spec_named("md5_loweralpha-numeric#1-7_0_50000x33554432_0");
  const auto texts = double(spec.keyspace->size());
  double miss = 1, column = 33554432;
  for (u32 step = 0; step < spec.steps(); ++step, column = -texts * std::expm1(-column / texts))
    miss *= 1 - column / texts;
  EXPECT_NEAR((1 - odds_of(spec, false).success) / miss, 1, 0.001);
  EXPECT_NEAR(odds_of(spec, true).distinct_ends / column, 1, 0.001);
}

TEST(Table, SuggestedTablesReachTheirSuccess) {
  for (const bool perfect : {false, true}) {
    TableFiles tables;
    for (const TableSpec& spec : suggest_tables(spec_named("md5_numeric#1-4_0_2x1_0").keyspace, 0.9, perfect, 0, {}))
      tables.push_back(table_at(table_made(spec, {cpu()}, perfect)));
    EXPECT_NEAR(double(texts_found(tables, {cpu()}).size()) / 11110, 0.9, 0.015);
  }
}

TEST(Table, IsSearchedAcrossPartsFamiliesAndDevicesInLittleMemory) {
  TableFiles tables;
  std::set<Bytes> held;
  for (const char* name : {"0_12x40_0", "0_12x40_3", "1_12x40_0", "2_2x50_0", "0_40x20_1"}) {
    const Path path = table_made(spec_named(std::string("ntlm_numeric#1-3_") + name), {cpu()});
    std::vector<Chain> chains = chains_in(path);
    if (tables.size() % 2 == 1) std::ranges::sort(chains, {}, &Chain::start);
    replace_file(path, bytes_of_chains(chains));
    tables.push_back(table_at(path));
    for (const Bytes& text : texts_held(*tables.back())) held.insert(text);
  }
  EXPECT_TRUE(texts_found(tables, {cpu(), cpu()}, 40000) == std::vector(held.begin(), held.end()));
}

TEST(Table, OutlivesAFaultyDevice) {
  const TableSpec spec = spec_named("md5_numeric#1-3_0_20x100_0");
  const Bytes sound = read_file(table_made(spec, {cpu()}));
  const auto table = table_at(scratch("tables") / spec.file_name());
  const std::vector<FaultyDevice::Fault> table_faults = {
      [](Outcome& outcome) { outcome.cells = 0; }, [](Outcome& outcome) { std::ranges::fill(outcome.snapshot, 1); },
      [](Outcome& outcome) { std::fill_n(outcome.snapshot.begin(), outcome.snapshot.size() / 2, 1109); }};
  for (const FaultyDevice::Fault& fault : table_faults) {
    const auto faulty = [&] { return std::make_shared<FaultyDevice>(fault, 0); };
    EXPECT_TRUE(mentions(error_of([&] { table_made(spec, {faulty()}); }), "device cpu failed"));
    EXPECT_TRUE(mentions(error_of([&] { texts_found({table}, {faulty()}); }), "device cpu failed"));
    // The sound device must not finish everything before the other has had its turn to fail.
    Recorder recorder;
    const auto stalled = std::make_shared<FaultyDevice>([](Outcome&) {}, 0);
    stalled->is_stalled = [&] { return recorder.warnings.empty(); };
    EXPECT_TRUE(read_file(table_made(spec, {stalled, faulty()}, false, &recorder, 2000)) == sound);
    recorder = {};
    EXPECT_TRUE(texts_found({table}, {stalled, faulty()}, 40000, &recorder) == texts_held(*table));
  }
}

// Ends that are even, crowded at one end, or in a few long runs.
std::vector<Chain> random_chains(std::mt19937_64& random, size_t count) {
  const u64 kind = random() % 3, texts = 6704780954517120;
  std::vector<Chain> chains(count);
  for (u64 start = 0; Chain & chain : chains)
    chain = {start++, kind == 0   ? random() % texts
                      : kind == 1 ? random() % texts >> random() % 50
                                  : random() % 9 * 77777};
  return chains;
}

Path random_table_path(size_t count) { return fmt::format("md5_ascii-32-95#1-8_0_2x{}_0.rt", count); }

TEST(Table, SortsInLittleMemoryAsTheStandardLibraryDoes) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 24; ++trial) {
    std::vector<Chain> chains = random_chains(random, 1 + random() % (trial < 4 ? 3 : 60000));
    const Path path = write_scratch(random_table_path(chains.size()), bytes_of_chains(chains));
    const bool perfect = trial % 2 == 1;
    std::ranges::stable_sort(chains, {}, &Chain::end);
    const auto end_alike = [](Chain a, Chain b) { return a.end == b.end; };
    if (perfect) chains.erase(std::unique(chains.begin(), chains.end(), end_alike), chains.end());
    const Path sorted = sort_table(*table_at(path), {perfect, true, u64(1) << (16 + trial % 7)}).value().path;
    ASSERT_EQ(sorted.filename(), random_table_path(chains.size()));
    ASSERT_TRUE(chains_in(sorted) == chains) << trial;
  }
}

TEST(Table, StaysAsItWasIfItsSortIsStopped) {
  const Bytes unsorted = bytes_of_chains({{1, 9}, {2, 3}});
  const Path path = write_scratch("own" / random_table_path(2), unsorted);
  for (int looks = 0; looks < 3; ++looks) {
    int left = looks;
    EXPECT_FALSE(sort_table(*table_at(path), {.is_stopped = [&] { return left-- == 0; }}));
    EXPECT_EQ(read_file(path), unsorted);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch("own")), {}), 1);
  }
}

TEST(Table, SearchesEndsAsAMapDoes) {
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<Chain> chains = random_chains(random, 1 + random() % 100000);
    if (trial % 4 != 0) std::ranges::sort(chains, {}, &Chain::end);
    std::vector<u64> ends(1 + random() % (trial % 2 == 0 ? 12 : 60));
    for (u64& end : ends) end = chains[random() % chains.size()].end + u64(random() % 3 == 0);
    std::multimap<u64, u32> wanted;
    for (const u64 end : ends) wanted.emplace(end, wanted.size());
    std::vector<std::pair<u64, u32>> expected, found;
    for (const Chain& chain : chains)
      for (auto [one, last] = wanted.equal_range(chain.end); one != last; ++one)
        expected.emplace_back(chain.start, one->second);

    EndSearch search({table_at(write_scratch(random_table_path(chains.size()), bytes_of_chains(chains)))}, ends);
    for (const size_t enough = 1 + expected.size() / 7; !search.is_over();) {
      const std::vector<EndSearch::Match> matches = search.next(enough);
      ASSERT_LE(matches.size(), enough + 8 * ends.size());
      for (const EndSearch::Match& match : matches) found.emplace_back(match.start, match.wanted);
    }
    std::ranges::sort(expected);
    std::ranges::sort(found);
    ASSERT_TRUE(found == expected) << trial;
  }
}

}  // namespace
}  // namespace quern::test
