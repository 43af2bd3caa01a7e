// No result is lost, repeated in a file or leaked, whatever happens to the output or the process.
#include <csignal>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "hash/expression.h"
#include "support/harness.h"

namespace quern::test {
namespace {

class Delivery : public testing::Test {
 protected:
  // In the scratch folder. `md5 TEXT` prints a digest, and `closed COMMAND` runs one whose reader has gone.
  static Finished shell(const std::string& script) {
    const std::string prelude = R"(cd "$0"; PATH=$1:$PATH; zero=00000000000000000000000000000000
      md5() { printf "$1" | md5sum | cut -c-32; }
      closed() { rm -f gone; mkfifo gone; (exec 3<>gone 4>gone 3<&-; "$@" >&4); }
      find="quern find -m md5 --device cpu --quiet"
    )";
    return Process({"bash", "-c", prelude + script, scratch(""), built("quern").parent_path()}).wait();
  }
  static std::string output_of(const std::string& script) {
    const Finished run = shell(script);
    EXPECT_EQ(run.exit_code, 0) << run.err;
    return run.out;
  }
  static std::string md5(const std::string& text) { return to_hex(hash::Expression("md5").reference(text)); }

  const std::string fig = md5("fig") + ":fig\n";
};

TEST_F(Delivery, AClosedOutputKeepsTheCheckpointTheTargetAndTheLineOfAQueue) {
  EXPECT_EQ(output_of(R"(md5 fig >targets; closed $find targets '?l?l?l' --potfile-disable --remove; echo $?
                         wc -l <targets; quern resume --quiet; quern jobs --quiet | wc -l)"),
            "2\n1\n" + fig + "0\n");
  EXPECT_EQ(output_of(R"($find $(md5 fig) '?l?l?l' --potfile-disable >&-; echo $?; quern resume --quiet)"),
            "2\n" + fig);
  EXPECT_EQ(output_of(R"(printf 'near -m md5 --phrase fig ?l?l?l --within 0 --device cpu\nlist a\n' >queue
                         closed quern queue queue; echo $?; quern queue queue >/dev/full; echo $?; wc -l <queue)"),
            "2\n255\n2\n");
}

TEST_F(Delivery, AFullOutputIsAnErrorThatLosesNothing) {
  for (const std::string command :
       {"$find $(md5 fig) '?l?l?l' --potfile-disable", "quern prime 521 --iterations 9",
        "quern pow 'fig?d?{9}' --bits 12 --first --device cpu", "quern table make md5 numeric 1 4 0 30 600 0"}) {
    const Finished run = shell(command + " >/dev/full; echo $?; quern resume --quiet | wc -l");
    EXPECT_EQ(run.out, "255\n1\n") << command;
    EXPECT_TRUE(mentions(run.err, "No space left"));
  }
  EXPECT_EQ(output_of("$find $(md5 fig) '?l?l?l' -o /dev/full; echo $?; $find $(md5 fig) --show"), fig + "255\n" + fig);
}

TEST_F(Delivery, TheHitsOfASearchThatCannotBeResumedGoToAPrivateFile) {
  const Finished run = shell(R"(echo fig | closed $find $(md5 fig) --potfile-disable; echo $?
    stat -c %a state/quern/unwritten; cat state/quern/unwritten; quern jobs --forget all; ls state/quern)");
  EXPECT_EQ(run.out, "2\n600\n" + fig);
  EXPECT_TRUE(mentions(run.err, "its results are in"));
}

TEST_F(Delivery, ASignalEndsARunWhoseOutputIsBlockedWithNoTornLine) {
  EXPECT_EQ(output_of(R"(mkfifo pipe; exec 3<>pipe
    timeout --preserve-status -k 20 2 $find a_______________________________ '?l?{8}' --all >pipe; echo $?
    exec 4<pipe 3<&-; grep -cvE '^a[0-9a-f]{31}:[a-z]{8}$' <&4; quern jobs | wc -l)"),
            "2\n0\n1\n");
}

TEST_F(Delivery, AKillAtAnyCallThatChangesAFileLosesAndRepeatsNothing) {
  if (shell("strace -o /dev/null true").exit_code != 0) GTEST_SKIP() << "strace cannot run";
  const auto after_each_kill = [](const std::string& command, const std::string& look) {
    return output_of(fmt::format(R"(for call in unlink rename fsync fdatasync; do for n in $(seq 30); do
        rm -rf state/quern/jobs data out; mkdir out; (md5 fig; echo $zero) >out/targets
        strace -f -o /dev/null -e trace=$call -e inject=$call:signal=KILL:when=$n {0} >/dev/null 2>&1
        [ $? = 137 ] || break
        {0} >/dev/null 2>&1; echo $({1})
      done; done | sort -u)",
                                 command, look));
  };
  EXPECT_EQ(after_each_kill("$find out/targets '?l?l?l' -o out/found --outfile-format 5,1,2 --remove",
                            "cut -d: -f3 out/found; cut -d: -f2 data/quern/quern.potfile; wc -l <out/targets"),
            "fig fig 1\n");
  EXPECT_EQ(after_each_kill("quern prime 521 --dir out", "wc -l <out/results.txt"), "1\n");
  EXPECT_EQ(after_each_kill("quern table make md5 numeric 1 5 0 20 500 0 --dir out", "ls out"),
            "md5_numeric#1-5_0_20x500_0.rt targets\n");
}

TEST_F(Delivery, ARunThatIsInterruptedAndCannotBeSavedFails) {
  const Finished run = shell("touch state; timeout --preserve-status 1 $find $zero '?a?{9}'");
  EXPECT_EQ(run.exit_code, 255);
  EXPECT_TRUE(mentions(run.err, "could not be saved"));
}

TEST_F(Delivery, RemovesOnlyTheTargetsWhoseTextsAFileKeeps) {
  const std::string targets = "(md5 fig; md5 rye | sed 's/.\\{25\\}$/_________________________/') >targets; ";
  const auto left_by = [&](const std::string& options) {
    return output_of(targets + "rm -rf data; $find targets '?l?l?l' --remove " + options + "; cut -c-7 targets");
  };
  EXPECT_EQ(left_by("| cat >/dev/null"), "978c7f8\n");
  EXPECT_EQ(output_of("cut -d: -f2 data/quern/quern.potfile"), "fig\n");
  EXPECT_EQ(left_by("--potfile-disable | cat >/dev/null"), "04d8b0d\n978c7f8\n");
  EXPECT_EQ(left_by("--potfile-disable -o only --outfile-format 1 | cat >/dev/null"), "04d8b0d\n978c7f8\n");
  EXPECT_EQ(left_by("--potfile-disable >found"), "978c7f8\n");
  EXPECT_EQ(left_by("--potfile-disable -o both >/dev/null"), "");
}

TEST_F(Delivery, KeepsThePackingOfAFileOrLeavesItAlone) {
  EXPECT_EQ(output_of(R"((md5 fig; md5 none) | gzip >targets.gz; $find targets.gz '?l?l?l' --remove >/dev/null
                         zcat targets.gz; echo old | gzip >out.gz; $find $(md5 fig) fig?d -o out.gz; echo $?; zcat out.gz)"),
            md5("none") + "\n255\nold\n");
}

TEST_F(Delivery, FilesWithSecretsArePrivateAndAStopSaysWhereTheyAre) {
  const std::string search = "umask 0; (md5 fig; echo $zero) >targets; $find targets fi?l '?l?{9}' --time 300ms ";
  const Finished run =
      shell(search + "--potfile-disable -o found >/dev/null; find found state/quern -perm /077 -name '[!l]*'");
  EXPECT_EQ(run.out, "");
  EXPECT_TRUE(mentions(run.err, "quern jobs --forget"));
  EXPECT_EQ(output_of("quern jobs --forget $(quern jobs | cut -c-4) | cut -d' ' -f3; grep -rl fig state; quern jobs"),
            "forgotten\n");
  EXPECT_EQ(
      output_of("rm -r state; " + search + "--potfile-disable --restore-disable >/dev/null; ls -d state data; true"),
      "");
  EXPECT_EQ(output_of(search + ">/dev/null; stat -c %a data/quern/quern.potfile; quern jobs --forget all | wc -l"),
            "600\n1\n");
}

TEST_F(Delivery, WithoutAHomeNothingIsWrittenWhereTheCommandRuns) {
  EXPECT_EQ(
      output_of("mkdir here; cd here; env -u XDG_STATE_HOME -u XDG_DATA_HOME HOME=. $find $zero fig?d; echo $?; ls -A"),
      "255\n");
}

TEST_F(Delivery, CountsWhatItSkipsAndLeavesASkippedTargetUnsolved) {
  const Finished run =
      shell(R"((md5 fig; md5 rye | cut -c2-) >targets; printf ':\nw\n' >rules; printf 'f?l?l\n?x\n' >a.hcmask
                                $find targets a.hcmask -r rules --json | tail -1; exit ${PIPESTATUS[0]})");
  EXPECT_EQ(run.exit_code, 1);
  const auto done = nlohmann::json::parse(run.out);
  for (const char* key : {"solved", "skipped_targets", "skipped_rules", "skipped_masks"})
    EXPECT_EQ(done[key], 1) << key;
  EXPECT_EQ(done["skipped"], 3);
}

TEST_F(Delivery, JsonHasOnlyTheChosenFields) {
  const auto hit_with = [](const std::string& fields) {
    return output_of("$find $(md5 fig) '?l?l?l' --json --outfile-format " + fields + " | grep hit");
  };
  EXPECT_EQ(hit_with("1"), fmt::format("{{\"event\":\"hit\",\"digest\":\"{0}\",\"target\":\"{0}\"}}\n", md5("fig")));
  EXPECT_EQ(hit_with("3"), "{\"event\":\"hit\",\"hex\":\"666967\"}\n");
}

TEST_F(Delivery, TakesHashcatsOtherFlags) {
  EXPECT_EQ(output_of("$find $(md5 fig) fi?l --self-test-disable --backend-ignore-opencl --bitmap-max 20 -S -n 8"),
            fig);
  EXPECT_EQ(output_of("echo \"ann;$(md5 a:b)\" >users; $find users a:?l --username --separator ';'"),
            md5("a:b") + ";a:b\n");
  EXPECT_EQ(output_of("$find $(md5 'a\\tb') 'a?bb' --outfile-autohex-disable --outfile-format 2"), "a\tb\n");
  EXPECT_EQ(output_of(R"(for text in fig1 fig11 fig111; do md5 $text; done >chain; echo '$1' >rule; echo fig >words
                         $find chain words -r rule --loopback --outfile-format 2)"),
            "fig1\nfig11\nfig111\n");
  const auto status = nlohmann::json::parse(output_of("$find $zero ?d --status --status-json || true"));
  EXPECT_EQ(status["status"], 5);
  EXPECT_EQ(status["progress"].dump() + status["recovered_hashes"].dump(), "[10,10][0,1]");
}

TEST_F(Delivery, NothingOfAFileSteersATerminal) {
  const Finished run = shell(R"(printf '\033]0;x\007:%s\n\033[2Jbad\n' $(md5 '\302\233a') >targets
    script -qec "$find targets --username ?b?ba --outfile-autohex-disable; $find targets --username --show" /dev/null)");
  if (run.exit_code == 127) GTEST_SKIP() << "script is not installed";
  EXPECT_TRUE(mentions(run.out, "c29b61"));
  EXPECT_EQ(run.out.find_first_of("\033\007\233"), std::string::npos) << run.out;
}

TEST_F(Delivery, AQueueStartsAgainAtOnceAfterAKill) {
  const Finished run = shell(R"(echo "find -m md5 $zero ?a?{9} --device cpu" >queue; quern queue queue --quiet &
    until quern jobs --quiet | grep -q .; do sleep 0.05; done; kill -9 $!; wait
    timeout --preserve-status 2 quern queue queue --quiet; echo $?; wc -l <queue)");
  EXPECT_EQ(run.out, "2\n1\n") << run.err;
}

}  // namespace
}  // namespace quern::test
