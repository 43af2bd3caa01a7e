// Each command's job, through the public library alone.
#include <set>

#include "api/api_harness.h"

namespace quern::test {
namespace {

const v1::Hash& md5_hash() {
  static const v1::Hash hash("md5");
  return hash;
}

TEST(ApiRequests, FindStoresHitsAndThePotfileSolvesThemLater) {
  v1::FindRequest request{.targets = {.files = {write_scratch("targets", md5_hash().digest("fig") + "\nbad\n")}},
                          .search = {.patterns = {"?l?l?l"}, .devices = "cpu"},
                          .results = {scratch("pot"), scratch("out")}};
  const v1::FindOutcome first = find(md5_hash(), request);
  ASSERT_EQ(first.hits.size(), 1);
  EXPECT_TRUE(first.hits[0].is_stored);
  EXPECT_EQ(read_file(scratch("out")), first.hits[0].line + "\n");
  EXPECT_EQ(first.skipped.targets, 1);
  request.search.patterns = {"?d"};
  EXPECT_EQ(find(md5_hash(), request).hits.at(0).text, "fig");
  EXPECT_EQ(show_potfile(md5_hash(), request).hits.at(0).text, "fig");
  EXPECT_EQ(read_file(scratch("out")), read_file(scratch("pot")));
}

TEST(ApiRequests, FindTakesTheCallersWordsAndPassesOnWhatTheyThrow) {
  int count = 0;
  v1::Search search{.devices = "cpu", .next_word = [&](std::string& word) {
                      word = fmt::format("fig{}", count++);
                      return true;  // without end
                    }};
  EXPECT_EQ(find(md5_hash(), {md5_hash().digest("fig70000")}, search).hits.at(0).text, "fig70000");
  search.next_word = [](std::string&) -> bool { throw std::range_error("mine"); };
  EXPECT_THROW(find(md5_hash(), {md5_hash().digest("fig")}, search), std::range_error);
}

TEST(ApiRequests, ShardsAndRangesDivideASearch) {
  const v1::Search search{.patterns = {"?d?d?d"}, .devices = "cpu", .all = true};
  std::multiset<std::string> texts;
  for (u64 index = 0; index < 3; ++index)
    for (const v1::Hit& hit : find(md5_hash(), {std::string(31, '_') + "0"}, search, {.shard = {{index, 3}}}).hits)
      texts.insert(hit.text);
  std::multiset<std::string> expected;
  const v1::Count count = list_candidates(search, [&](std::string_view text) {
    if (md5_hash().digest(text).ends_with('0')) expected.emplace(text);
  });
  EXPECT_EQ(count.candidates, "1000");
  EXPECT_EQ(texts, expected);
  EXPECT_EQ(list_candidates(v1::Search{.patterns = {"?d?d?d"}, .skip = "990", .limit = "20"}).candidates, "10");
}

TEST(ApiRequests, ACheckpointStaysUntilTheEndHasBeenTaken) {
  v1::FindRequest request{{{md5_hash().digest("fig")}}, {.patterns = {"?l?l?l"}, .devices = "cpu"}};
  request.events.on_end = [](const v1::FindOutcome&) { throw std::range_error("the database is down"); };
  const v1::RunOptions options{.checkpoint_folder = scratch("jobs")};
  EXPECT_THROW(find(md5_hash(), request, options), std::range_error);
  ASSERT_EQ(v1::saved_jobs(scratch("jobs")).size(), 1);
  request.events = {};
  const v1::FindOutcome outcome = find(md5_hash(), request, options);
  EXPECT_TRUE(outcome.resumed);
  EXPECT_EQ(outcome.hits.at(0).text, "fig");
  EXPECT_TRUE(v1::saved_jobs(scratch("jobs")).empty());
}

TEST(ApiRequests, GuessesNames) {
  const v1::Hash hash("joaat");
  const v1::GuessOutcome outcome = guess_names(hash, {.targets = {{hash.digest("gate_close")}},
                                                      .known_names = {"door_open", "door_close", "gate_open"},
                                                      .devices = "cpu"});
  EXPECT_EQ(outcome.hits.at(0).text, "gate_close");
  EXPECT_GT(outcome.hits[0].chance, 0.9);
}

TEST(ApiRequests, MintsAStampThatItsOwnCheckTakes) {
  const v1::PowRequest request{.hashcash_resource = "ann@example.org", .bits = 12};
  const v1::Hit stamp = proof_of_work(request).hits.at(0);
  EXPECT_TRUE(v1::Hash("sha1").digest(stamp.text).starts_with("000"));
  EXPECT_FALSE(check_proof_of_work(request, stamp.text).objection);
  EXPECT_TRUE(v1::check_proof_of_work({.bits = 60}, stamp.text).objection);
}

TEST(ApiRequests, MakesChecksAndSearchesATable) {
  const v1::TableRequest request{"numeric", 1, 3, 0, 30, 1000, 0, scratch("tables")};
  EXPECT_GT(plan_tables(md5_hash(), request).success, 0.99);
  const v1::TableFiles tables{{make_table(md5_hash(), request).table.value().path}};
  int good = 0;
  check_tables(
      tables, [&](const v1::TableCheck& check) { good += int(!check.problem); }, 10);
  EXPECT_EQ(good, 1);
  EXPECT_EQ(v1::find_in_tables({{{md5_hash().digest("707")}}, tables}).hits.at(0).text, "707");
}

TEST(ApiRequests, TestsProvesAndFactorsMersenneNumbers) {
  const v1::PrimeSettings settings{.folder = scratch("gimps"), .proof_power = 2};
  const v1::PrimeOutcome test =
      test_prime({.exponent = 9941, .settings = settings}, v1::RunOptions{.checkpoint_folder = scratch("jobs")});
  EXPECT_TRUE(test.verdict.value().is_prime);
  EXPECT_EQ(read_file(scratch("gimps/results.txt")), test.result + "\n");
  EXPECT_TRUE(v1::verify_proof(scratch("gimps/proof/9941-2.proof")).verdict.value().is_prime);
  EXPECT_EQ(v1::factor_by_pm1({.exponent = 67, .b1 = 3000, .b2 = 3000}).factors, std::vector<std::string>{"193707721"});
  EXPECT_REFUSED(v1::test_prime({.exponent = 10}), "10");

  write_scratch("gimps/worktodo.txt", "Test=N/A,521,60,1\n");
  std::string result;
  v1::work_for_gimps(
      {.settings = {"cpu", scratch("gimps")}, .on_result = [&](const std::string& line) { result = line; }});
  EXPECT_TRUE(mentions(result, R"("status":"P","exponent":521)"));
}

}  // namespace
}  // namespace quern::test
