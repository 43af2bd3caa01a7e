// Account files, as an administrator has them. The accounts are made up, and other programs made their hashes.
#include <nlohmann/json.hpp>

#include <fmt/format.h>
#include "base/text.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using nlohmann::json;

Finished audit(const Path& file, const Arguments& more = {}) {
  return quern(
      Arguments{"find", "--device", "cpu", file, write_scratch("words", "rye\noats\nbarley\nspelt\n\nmühle\n")} + more);
}
Path accounts(const std::string& name) { return "tests/samples/accounts/" + name; }
json done_of(const Finished& run) { return json::parse(lines_of(run.out).back()); }

// "user=text" for each hit.
Arguments hits_in(const Finished& run, const std::string& file = "") {
  Arguments hits;
  for (const std::string& line : lines_of(run.out)) {
    const json event = json::parse(line);
    if (event["event"] != "hit") continue;
    hits.push_back(event.value("user", "") + '=' + event["text"].get<std::string>());
    EXPECT_TRUE(file.empty() || mentions(read_file(file), event["target"])) << line;
  }
  return sorted(hits);
}

TEST(Accounts, LoadFromEachKindOfFile) {
  const std::vector<std::tuple<std::string, Arguments, int>> files = {
      {"shadow", {"ann=oats", "bob=barley", "cy=mühle", "dee=spelt", "eve=rye", "root=oats"}, 3},
      {"htpasswd", {"ann=oats", "bob=barley", "cy=spelt"}, 0},
      {"pwdump", {"Guest=", "MILL\\bob=barley", "ann=oats", "twin=oats"}, 0},
      {"export.csv", {"ann=oats", "bob=barley", "cy=spelt", "dee=rye", "eve=mühle", "fay=oats", "gus=rye"}, 2},
      {"people.ldif", {"ann=oats", "bob=barley", "cy=spelt", "zoë=rye"}, 1}};
  for (const auto& [name, expected, locked] : files) {
    for (const Arguments& options : {Arguments{"--json"}, {"--json", "--show"}}) {
      const Finished run = audit(accounts(name), options);
      EXPECT_EQ(run.exit_code, 0) << name << run.err;
      EXPECT_EQ(hits_in(run, name != "people.ldif" ? accounts(name) : ""), expected) << name;
      if (options.size() != 1) continue;
      EXPECT_EQ(done_of(run)["locked"], locked) << name;
      EXPECT_EQ(done_of(run)["skipped"], 0) << name;
    }
    const Path saved = write_scratch(
        "saved", "\xff\xfe" + to_utf16le(fmt::format("{}", fmt::join(lines_of(read_file(accounts(name))), "\r\n"))));
    EXPECT_EQ(hits_in(audit(saved, {"--json", "--potfile-disable"})), expected) << name;
  }
}

TEST(Accounts, AreNamedInLinesUnlessUsernameIsGiven) {
  const std::string oats = "2e10ec7434414c7905fd280e17711d17";
  const Path file = write_scratch("users", fmt::format("ann:{0}\ntwin:{0}\n", oats));
  EXPECT_EQ(audit(file, {"-m", "ntlm"}).out, fmt::format("ann:{0}:oats\ntwin:{0}:oats\n", oats));
  EXPECT_EQ(audit(file, {"-m", "ntlm", "--username"}).out, oats + ":oats\n");
  EXPECT_EQ(hits_in(audit(file, {"-m", "ntlm", "--username", "--json"})), Arguments{"ann=oats"});
  const Finished unnamed = audit(file);
  EXPECT_EQ(unnamed.exit_code, 255);
  EXPECT_TRUE(mentions(unnamed.err, "could be md5 (0), ntlm (1000)"));
  EXPECT_EQ(lines_of(unnamed.err).size(), 1);
}

TEST(Accounts, TakeTheirNamesFromTheLikeliestColumn) {
  const std::string hash = lines_of(read_file(accounts("htpasswd")))[0].substr(4);
  for (const char* header : {"ID;user_pass;last_login;user_login", "id;pwd;last_login;email"}) {
    const Finished run =
        audit(write_scratch("users.csv", fmt::format("{}\n7;{};never;ann\n", header, hash)), {"--quiet"});
    EXPECT_EQ(run.out + run.err, "ann:" + hash + ":oats\n");
  }
}

TEST(Accounts, ThatCannotBeSearchedAreNamedAndTheOthersRun) {
  const std::string ann = lines_of(read_file(accounts("htpasswd")))[0], tail = "$c2FsdHNhbHQ$c2FsdHNhbHRzYWx0";
  for (const auto& [line, warning] :
       {std::pair<std::string, std::string>("old:abJnggxhB/yWI", "for old, it is DES crypt"),
        {"lm:7:e52cac67419a9a224a3b108f3fa6cb6d:NO PASSWORD*********************:::", "an LM hash"},
        {"cut:$6$salt$abc", "cut off or damaged"},
        {"plain:my secret", "does not say which hash"},
        {"slow:$2b$31$" + std::string(53, '.'), "one guess would take"},
        {"huge:$argon2id$v=19$m=4000000000,t=1,p=1" + tail, "needs 4.10 TB"},
        {"large:$argon2id$v=19$m=200000,t=1,p=1" + tail, "needs 205 MB"}}) {
    const Finished run =
        audit(write_scratch("file", line + "\n" + ann + "\n"), {"--potfile-disable", "--max-memory", "100M"});
    EXPECT_EQ(run.out, ann + ":oats\n");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_TRUE(mentions(run.err, warning));
    EXPECT_FALSE(mentions(run.err, "secret"));
  }
  EXPECT_TRUE(
      mentions(audit(write_scratch("passwd", "ann:x:1000:1000:Ann,,,:/home/ann:/bin/sh\n")).err, "in the shadow file"));
  EXPECT_TRUE(mentions(audit(write_scratch("shadow", read_file(accounts("shadow"))), {"--remove"}).err,
                       "would delete accounts"));
  EXPECT_TRUE(mentions(audit(accounts("htpasswd"), {"-m", "3200"}).err, "it is apr1, not bcrypt"));
}

TEST(Accounts, HashMakesWhatFindReads) {
  const std::string stored = lines_of(read_file(accounts("htpasswd")))[0].substr(4);
  EXPECT_EQ(quern({"hash", "-m", "bcrypt", "--salt", stored.substr(0, 29), "oats"}).out, stored + "\n");
  for (const char* scheme : {"500", "1800", "400", "35500", "argon2i", "8900", "yescrypt", "ssha", "mysql"})
    EXPECT_EQ(hits_in(audit(write_scratch("made", quern({"hash", "-m", scheme, "rye"}).out), {"--json"})),
              Arguments{"=rye"})
        << scheme;
  EXPECT_TRUE(mentions(quern({"hash", "-m", "md5crypt", "--salt", "far too long", "rye"}).err, "8 characters"));
}

// Each was stopped after its first hit. The first release's counted candidates, and took them mask by mask.
TEST(Accounts, SearchesGoOnFromStoredCheckpoints) {
  make_folder(scratch("state/quern"));
  for (const char* sample : {"pbkdf2-jobs-1", "stored-jobs-1"}) {
    const Path folder = Path("tests/samples") / sample;
    std::filesystem::copy(folder / "jobs", scratch("state/quern/jobs"), std::filesystem::copy_options::recursive);
    const Arguments job = Arguments{"find", "--device", "cpu", "--potfile-disable", folder / "targets", "?l?d?l?d"} +
                          (sample[0] == 'p' ? Arguments{"-m", "12000"} : Arguments());
    const Finished resumed = quern(job);
    EXPECT_TRUE(mentions(resumed.err, "resuming"));
    EXPECT_EQ(resumed.exit_code, 0) << resumed.err;
    EXPECT_EQ(lines_of(resumed.out).size(), 40);
  }
}

}  // namespace
}  // namespace quern::test
