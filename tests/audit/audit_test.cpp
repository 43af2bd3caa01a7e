// `quern audit`. All accounts and passwords here are model-written, and their hashes are made by the schemes'
// references.
#include <csignal>
#include <nlohmann/json.hpp>

#include "audit/auditor.h"
#include "audit/weakness.h"
#include "schemes/catalog.h"
#include "support/finding.h"

namespace quern::test {
namespace {

using Verdicts = std::map<std::string, nlohmann::json>;

std::string stored(const std::string& scheme, const Bytes& password, std::optional<std::string_view> salt = {}) {
  return schemes::make_stored(schemes::expression_named(scheme), password, salt);
}

std::string cheap_bcrypt(const Bytes& password) { return stored("bcrypt", password, "$2b$04$quernquernquernquernqu"); }

Finished audit(const Arguments& arguments) { return quern(Arguments{"audit", "--device", "cpu"} + arguments); }

Verdicts verdicts_in(const Finished& run) {
  Verdicts all;
  for (const std::string& line : lines_of(run.out))
    if (const auto event = nlohmann::json::parse(line); event["event"] == "account") all[event["user"]] = event;
  return all;
}

TEST(Audit, TellsEachVerdictAndGivesNothingAway) {
  const std::vector<std::array<std::string, 3>> accounts = {{"ann", "md5crypt", "Hartwick1"},
                                                            {"bob", "bcrypt", "letmein"},
                                                            {"cy", "ssha", "Quernwright2026!"},
                                                            {"dee", "md5crypt", "Quernwright2026!"},
                                                            {"eve", "nt", "v7#Lq9z!Tk2w"},
                                                            {"fay", "nt", "v7#Lq9z!Tk2w"},
                                                            {"gus", "md5crypt", ""},
                                                            {"<i>hal</i>", "mysql", "dragon1"}};
  std::string shadow = "root:!:1:0:9:7:::\nopen::1:0:9:7:::\nold:abJnggxhB/yWI:1:0:9:7:::\n$1$stray$line:hunter2\n";
  std::vector<std::string> secrets = {"abJnggxhB", "hunter2", "stray"};
  for (const auto& [user, scheme, password] : accounts) {
    secrets.push_back(scheme == "bcrypt" ? cheap_bcrypt(password) : stored(scheme, password));
    shadow += user + ':' + secrets.back() + ":1:0:9:7:::\n";
    if (!password.empty()) secrets.insert(secrets.end(), {password, to_hex(password)});
  }
  const Arguments files = {write_scratch("shadow", shadow),
                           write_scratch("passwd", "ann:x:1:1:Ann Hartwick,,,:/home/ann:/bin/sh\n"),
                           "--words",
                           write_scratch("terms", "Quernwright\n"),
                           "--report",
                           write_scratch("report.html", "")};
  const Finished run = audit(files + Arguments{"--json", "--limit", "3000"});
  EXPECT_EQ(run.exit_code, 1) << run.err;
  Verdicts verdicts = verdicts_in(run);
  for (const auto& [user, verdict] : {std::pair<std::string, std::string>("ann", "weak"),
                                      {"bob", "weak"},
                                      {"cy", "weak"},
                                      {"dee", "weak"},
                                      {"<i>hal</i>", "weak"},
                                      {"eve", "not-found"},
                                      {"gus", "empty"},
                                      {"open", "empty"},
                                      {"root", "locked"},
                                      {"old", "unsupported"},
                                      {files[0] + ", line 4", "unsupported"}})
    EXPECT_EQ(verdicts[user]["verdict"], verdict) << user;
  EXPECT_EQ(verdicts["ann"]["kind"], "made from the account's own name");
  EXPECT_EQ(verdicts["cy"]["kind"], "one of the organisation's words, a year and a symbol");
  EXPECT_EQ(verdicts["cy"]["shared_with"], nlohmann::json{"dee"});
  EXPECT_EQ(verdicts["eve"]["shared_with"], nlohmann::json{"fay"});
  EXPECT_EQ(verdicts["bob"]["flags"], nlohmann::json{"low-cost"});
  EXPECT_NEAR(verdicts["eve"]["guesses"], 3000, 10);
  EXPECT_EQ(std::filesystem::status(scratch("report.html")).permissions(), std::filesystem::perms(0600));

  // A run that the time ends leaves a checkpoint.
  const Finished plain = audit(files + Arguments{"--time", "300ms"});
  std::string everything = run.out + run.err + plain.out + plain.err + read_file(scratch("report.html"));
  for (const char* folder : {"state", "data", "cache"})
    for (std::error_code absent;
         const Path& file : std::filesystem::recursive_directory_iterator(scratch(folder), absent))
      if (is_regular_file(file)) everything += read_file(file);
  EXPECT_TRUE(mentions(everything, "quern checkpoint"));
  for (const std::string& secret : secrets) EXPECT_EQ(everything.find(secret), std::string::npos) << secret;
  EXPECT_EQ(verdicts_in(audit(files + Arguments{"--json", "--limit", "100", "--show-passwords"}))["bob"]["password"],
            "letmein");
}

TEST(Audit, ReadsEveryKindOfAccountFile) {
  for (const char* file : {"shadow", "htpasswd", "pwdump", "people.ldif", "export.csv"}) {
    const Path path = Path("tests/samples/accounts") / file;
    const size_t with_hashes = lines_of(quern({"find", path, "--left"}).out).size();
    const Verdicts verdicts = verdicts_in(audit({path, "--json", "--limit", "0"}));
    EXPECT_GE(with_hashes, 1) << file;
    EXPECT_GE(std::ranges::count_if(verdicts, [](const auto& one) { return one.second["verdict"] == "not-found"; }), 1)
        << file;
  }
  const std::string nt = stored("nt", "Okafor7").substr(4), ssha = stored("ssha", "Okafor7");
  for (const std::string& text : {"dn: uid=u1,dc=mill\nuid: u1\ncn: Ada Okafor\nuserPassword: " + ssha + "\n",
                                  "login,first name,last name,password hash\r\nu1,Ada,Okafor," + ssha + "\r\n"})
    EXPECT_EQ(verdicts_in(audit({write_scratch("file", text), "--json", "--limit", "4000"}))["u1"]["verdict"], "weak")
        << text;
  const Path dump = write_scratch("dump", "MILL\\okafor:500:e52cac67419a9a224a3b108f3fa6cb6d:" + nt + ":::\n");
  EXPECT_EQ(verdicts_in(audit({dump, "--json", "--limit", "4000"}))["MILL\\okafor"]["flags"],
            nlohmann::json({"obsolete", "lm-hash"}));
}

TEST(Audit, SaysWhatIsWrongWithoutQuotingIt) {
  const std::string digest = to_hex(Expression("md5").reference("x9$kL2#pQz"));
  const Path bare = write_scratch("bare", "ann:" + digest + '\n');
  for (const auto& [arguments, reason] : {std::pair(Arguments{bare}, "-m"),
                                          {{bare, "-m", "sha1"}, "no hash of sha1"},
                                          {{bare, "-m", "md5", "--report", bare}, "would replace"},
                                          {{bare, "-m", "md5", "--report", scratch("no/folder")}, "cannot be written"},
                                          {{"$1$" + digest}, "no such file"},
                                          {{write_scratch("passwd", "ann:x:1:1::/:/bin/sh\n")}, "shadow file"},
                                          {{write_scratch("empty", "")}, "no accounts"}}) {
    const Finished run = audit(arguments);
    EXPECT_EQ(run.exit_code, 255);
    EXPECT_TRUE(mentions(run.err, reason));
    EXPECT_EQ(run.err.find(digest.substr(0, 12)), std::string::npos);
  }
  EXPECT_EQ(audit({bare, "-m", "md5", "--limit", "1000"}).exit_code, 0);
}

// Neither of the later two is within the limit by itself.
TEST(Audit, LearnsFromWhatItFinds) {
  const std::string first =
      "zorblat:" + stored("md5crypt", "zorblat") + "\nann:" + stored("ssha", "thistledown##77") + '\n';
  const std::string later = "bob:" + stored("ssha", "Thistledown1") + "\ncy:" + stored("ssha", "password##77") + '\n';
  const Arguments limit = {"--json", "--limit", "4000"};
  const auto weak_in = [&](const std::string& text, const std::string& terms) {
    return std::ranges::count_if(
        verdicts_in(audit(Arguments{write_scratch("file", text), "--words", write_scratch("terms", terms)} + limit)),
        [](const auto& one) { return one.second["verdict"] == "weak"; });
  };
  EXPECT_EQ(weak_in(later, "thistledown##77"), 0);
  EXPECT_EQ(weak_in(first + later, "thistledown##77"), 4);
}

TEST(Audit, MakesNoGuessTwiceAndNoneTooShort) {
  audit::Plan plan({}, {}, 8, 2026);
  audit::GuessStream stream(plan, 60000, 30);
  std::set<Bytes> seen;
  for (u64 count = 1; seen.size() < 50000; count += count / 4 + 1) {
    if (count == 11) plan.learn("Sunflower99", false);
    const auto needless = stream.needless();
    Bytes guess;
    for (const Parcel& parcel : stream.take(count, 0)) {
      for (u64 i = 0; i < parcel[0].size(); ++i) {
        parcel[0].spell(i, guess);
        if (needless && needless(guess)) continue;
        ASSERT_TRUE(guess.size() >= 8 || seen.empty()) << guess;
        ASSERT_TRUE(seen.insert(guess).second || needless) << guess;
      }
    }
  }
  for (const char* guess : {"", "password", "Sunflower99", "Sunflower1", "Summer2026!", "P@ssw0rd", "1qaz2wsx"})
    EXPECT_TRUE(seen.contains(guess)) << guess;
}

TEST(Audit, SharesItsTimeByCost) {
  Verdicts verdicts =
      verdicts_in(audit({write_scratch("file", "ann:" + stored("bcrypt", "v7#Lq9z", "$2b$08$quernquernquernquernqu") +
                                                   "\nbob:" + cheap_bcrypt("k2!Wm4x") + '\n'),
                         "--json", "--time", "3s"}));
  EXPECT_GE(verdicts["ann"]["guesses"], 1);
  EXPECT_GT(verdicts["bob"]["guesses"], 2 * verdicts["ann"]["guesses"].get<int>());
}

TEST(Audit, NamesKindsOfPasswords) {
  const audit::Stock stock({}, {}, {}, 2026);
  const audit::Account account{.user = "jdoe", .full_name = "Jane Doe"};
  for (const auto& [password, kind] : {std::pair("123456", "a common password"),
                                       {"zaq1xsw2cde3", "a keyboard walk"},
                                       {"Harbour2019", "a word and a year"},
                                       {"h4rb0ur!", "a word with letters swapped and a symbol"},
                                       {"purplekettle7", "two words and a number"},
                                       {"J@ne77", "made from the account's own name"},
                                       {"29021972", "a number or a date"},
                                       {"xq7z", "a short text"}})
    EXPECT_EQ(kind_of(password, account, stock), kind) << password;
}

TEST(Audit, GoesOnFromTheJobsOfEveryRelease) {
  const Arguments search = {"tests/samples/audited", "--json", "--time", "1ms"};
  std::filesystem::create_directories(scratch("state/quern"));
  std::filesystem::copy("tests/samples/audit-jobs-1", scratch("state/quern/jobs"),
                        std::filesystem::copy_options::recursive);
  const Finished run = audit(search);
  EXPECT_TRUE(mentions(run.err, "resuming"));
  Verdicts verdicts = verdicts_in(run);
  EXPECT_EQ(verdicts["ann"]["kind"], "a word and a year");
  EXPECT_GE(verdicts["bob"]["guesses"], 93);
  EXPECT_GT(verdicts["cy"]["guesses"], 10000);
}

TEST(Audit, ReportsWhenInterrupted) {
  Process process(quern_command({"audit", "--device", "cpu", "tests/samples/audited", "--json", "--status-every",
                                 "50ms", "--report", scratch("page")}));
  ASSERT_TRUE(eventually([&] { return process.out().find("\"status\"") != std::string::npos; }));
  process.signal(SIGINT);
  const Finished run = process.wait();
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_EQ(verdicts_in(run).size(), 3);
  EXPECT_TRUE(mentions(read_file(scratch("page")), "stopped early"));
}

TEST(Audit, PageKeepsNamesAsTextInABrowser) {
  if (!is_installed("chromium")) GTEST_SKIP() << "chromium is not installed";
  const std::string name =
      "<img src=x onerror=\"document.title='run'\"></table><script>document.title='run'</script>&amp;";
  ASSERT_EQ(
      audit({write_scratch("file", name + ':' + stored("ssha", "letmein") + '\n'), "--report", scratch("page.html")})
          .exit_code,
      1);
  const std::string page = Process({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                                    "--user-data-dir=" + scratch("browser").string(), "--dump-dom",
                                    "file://" + scratch("page.html").string()})
                               .wait()
                               .out;
  EXPECT_TRUE(mentions(page, "<title>Password audit</title>"));
  EXPECT_TRUE(
      mentions(page, "<td><bdi>&lt;img src=x onerror=\"document.title='run'\"&gt;&lt;/table&gt;&lt;script&gt;"));
  EXPECT_TRUE(mentions(page, "&amp;amp;</bdi></td><td class=\"verdict weak\">"));
  EXPECT_TRUE(mentions(page, "<rect class=\"bad\""));
}

TEST_P(EveryBackend, Audits) {
  if (GetParam() != "cuda" && GetParam() != "opencl") GTEST_SKIP() << "the other tests of audits take the CPU";
  const Path file = write_scratch("file", "ann:" + stored("nt", "Harbour2019") + "\nbob:" + cheap_bcrypt("bob123") +
                                              "\ncy:" + cheap_bcrypt("monkey") + '\n');
  const Finished run = quern({"audit", "--device", GetParam(), file, "--json", "--time", "100s"});
  for (const char* user : {"ann", "bob", "cy"}) EXPECT_EQ(verdicts_in(run)[user]["verdict"], "weak") << user << run.err;
}

TEST(Find, SaysAtOnceThatASearchIsHopeless) {
  const Arguments search = {"find", "--device", "cpu", cheap_bcrypt("v7#Lq9z"), "--time", "1ms"};
  EXPECT_TRUE(mentions(quern(search + Arguments{"?a?{10}"}).err, "hopeless"));
  EXPECT_EQ(quern(search + Arguments{"?a?{4}"}).err.find("hopeless"), std::string::npos);
}

}  // namespace
}  // namespace quern::test
