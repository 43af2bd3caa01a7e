// git itself is the judge.
#include <set>

#include "pow/padded_commit.h"
#include "search/mask_layout.h"
#include "search/planner.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using namespace hash;
using namespace keyspace;
using namespace pow;
using namespace search;

class Git : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_installed("git")) GTEST_SKIP() << "git is not installed";
    setenv(
        "GIT_CONFIG_GLOBAL",
        write_scratch("config", "[user]\nname = Zoë\nemail = zoe@example.org\n[init]\ndefaultBranch = main\n").c_str(),
        1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    setenv("GIT_CEILING_DIRECTORIES", scratch("").c_str(), 1);
    std::filesystem::create_directories(folder);
  }

  std::string shell(const std::string& script) const {
    const Finished run = Process({"sh", "-ec", "cd \"$0\"; " + script, folder}).wait();
    EXPECT_EQ(run.exit_code, 0) << script << ": " << run.err;
    return run.out;
  }

  Finished vanity(const Arguments& arguments) const { return quern(Arguments{"git", "-C", folder} + arguments); }
  std::string snapshot() const { return shell("find . -type f | sort | xargs cat /dev/null | cksum"); }

  void expect_same_but_for_the_id(const std::string& prefix = "c0f", const std::string& ref = "HEAD") const {
    const std::string seen = fmt::format(
                          "git log -1 --format=fuller {0} | tail -n +2; git log -1 --format='%T %P %s %e' {0}", ref),
                      before = shell(seen);
    const Finished run = vanity({prefix, "--ref", ref});
    ASSERT_EQ(run.exit_code, 0) << run.err;
    EXPECT_EQ(run.out, shell("git rev-parse " + ref));
    EXPECT_TRUE(run.out.starts_with(prefix));
    EXPECT_EQ(shell(seen), before);
    shell("git fsck --strict");
  }

  void expect_signature_to_hold(const std::string& setup) const {
    for (const char* format : {"sha1", "sha256"}) {
      shell(fmt::format("rm -rf .git; git init -q --object-format={}; {}", format, setup));
      for (const char* message : {"-m short", "-m long -m \"$(seq 5000)\""}) {
        shell(fmt::format("git commit -q -S --allow-empty {}", message));
        for (const char* prefix : {"ab", "cd"}) expect_same_but_for_the_id(prefix);
        shell("git verify-commit HEAD");
      }
    }
  }

  Path folder = scratch("a repository");
};

TEST_F(Git, ChangesNothingThatAPersonSees) {
  for (const char* format : {"sha1", "sha256"}) {
    shell(fmt::format("rm -rf .git; git init -q --object-format={}", format));
    for (const char* step :
         {"git commit -q --allow-empty -m root",
          "git commit -q --allow-empty -m subject -m 'a body' -m 'Signed-off-by: Zoë <zoe@example.org>'",
          "git commit -q --allow-empty --allow-empty-message -m ''",
          "git reset -q $(printf 'no newline\\n\\ngpgsig x' | git commit-tree HEAD: -p HEAD)",
          "git -c i18n.commitEncoding=ISO-8859-1 commit -q --allow-empty -m \"$(printf 'caf\\351')\"",
          "seq 200000 | git commit -q --allow-empty -F -",
          "git reset -q $(git commit-tree HEAD: -p HEAD -p HEAD~2 -m merge)",
          "git checkout -q --detach; git commit -q --allow-empty -m detached"}) {
      SCOPED_TRACE(step);
      shell(step);
      expect_same_but_for_the_id();
    }
    EXPECT_EQ(shell("git log -1 --format=%s main; git branch --show-current"), "merge\n");
  }
}

TEST_F(Git, CopesWithEverySizeAroundAThousandBytes) {
  shell("git init -q");
  for (int size = 820; size <= 1010; size += size < 990 ? 17 : 1) {
    shell(
        fmt::format("git commit -q --allow-empty -m x; git commit -q --amend --allow-empty -m $(printf %0$(({} + 1 - "
                    "$(git cat-file -s HEAD)))d 0)",
                    size));
    ASSERT_EQ(shell("git cat-file -s HEAD"), fmt::format("{}\n", size));
    expect_same_but_for_the_id("fe");
  }
}

TEST_F(Git, KeepsSshSignaturesValid) {
  if (!is_installed("ssh-keygen")) GTEST_SKIP() << "ssh-keygen is not installed";
  shell("ssh-keygen -q -t ed25519 -N '' -f ../key; echo \"zoe@example.org $(cat ../key.pub)\" >../signers");
  expect_signature_to_hold(
      "git config gpg.format ssh; git config user.signingKey ../key; git config gpg.ssh.allowedSignersFile ../signers");
}

TEST_F(Git, KeepsOpenPgpSignaturesValid) {
  if (!is_installed("gpg")) GTEST_SKIP() << "gpg is not installed";
  setenv("GNUPGHOME", scratch("gpg").c_str(), 1);
  shell("mkdir -m 700 ../gpg; gpg -q --batch --passphrase '' --quick-generate-key 'Zoë <zoe@example.org>' ed25519");
  expect_signature_to_hold("git config user.signingKey zoe@example.org");
  shell("gpgconf --kill all");
}

TEST_F(Git, ReusesItsPaddingAndLeavesAFittingIdAlone) {
  shell("git init -q; git commit -q --allow-empty -m fig");
  const std::string untouched = snapshot(), promised = vanity({"A_c", "--dry-run", "--seed", "1"}).out;
  EXPECT_EQ(snapshot(), untouched);
  EXPECT_TRUE(promised.at(0) == 'a' && promised.at(2) == 'c') << promised;
  expect_same_but_for_the_id("123");
  const std::string size = shell("git cat-file -s HEAD");
  expect_same_but_for_the_id("4567");
  EXPECT_EQ(shell("git cat-file -s HEAD; git reflog -1 --format=%gs"), size + "quern git 4567\n");
  const std::string fitting = snapshot();
  EXPECT_EQ(vanity({"45_7"}).out, shell("git rev-parse HEAD"));
  EXPECT_EQ(snapshot(), fitting);
}

TEST_F(Git, MovesOnlyTheRefThatIsNamedAndTakesNotesAlong) {
  shell(
      "git init -q; git commit -q --allow-empty -m fig; git branch side; git tag -a -m one v1; git update-ref "
      "refs/remotes/origin/main HEAD;"
      "git notes add -m first; git notes --ref review add -m second; git worktree add -q ../tree -b other");
  const std::string old = shell("git rev-parse HEAD");
  const Finished run = vanity({"51de", "--ref", "side"});
  for (const char* ref : {"refs/tags/v1 keeps", "refs/remotes/origin/main keeps"}) EXPECT_TRUE(mentions(run.err, ref));
  EXPECT_EQ(shell("git notes show side; git notes --ref review show side"), "first\nsecond\n");
  const Finished in_tree = quern({"git", "07e4", "-C", scratch("tree")});
  EXPECT_EQ(shell("git rev-parse main side other"), old + run.out + in_tree.out);
}

TEST_F(Git, WorksInAPostCommitHook) {
  shell(
      fmt::format("git init -q; printf '#!/bin/sh\\nexec \"%s\" git 000 --quiet\\n' '{}' >.git/hooks/post-commit; "
                  "chmod +x .git/hooks/post-commit;"
                  "echo fig >file; git add file; git commit -qm one; git commit -q --amend -m two",
                  built("quern").string()));
  EXPECT_TRUE(shell("git rev-parse HEAD").starts_with("000"));
  EXPECT_EQ(shell("git status --short; git log --format=%s"), "two\n");
}

// A git that commits just before it is asked to move the ref.
TEST_F(Git, KeepsTheNotesOfACommitThatIsAmendedUnderTheHook) {
  shell("git init -q; git config notes.rewriteRef refs/notes/commits");
  std::filesystem::permissions(
      write_scratch(folder / ".git/hooks/post-commit",
                    fmt::format("#!/bin/sh\nexec '{}' git 000 --quiet\n", built("quern").string())),
      std::filesystem::perms::owner_all);
  shell("git commit -q --allow-empty -m one; git notes add -m kept; git commit -q --amend --allow-empty -m two");
  EXPECT_EQ(shell("git log -1 --format=%s%N; git rev-parse HEAD | cut -c-3"), "twokept\n\n000\n");
}

TEST_F(Git, OverwritesNothingIfTheRefMovesMeanwhile) {
  shell(
      "git init -q; git commit -q --allow-empty -m fig; mkdir ../bin;"
      "printf '#!/bin/sh\\ncase \"$*\" in *update-ref*) %s -C \"$3\" commit -q --allow-empty -m meanwhile;; "
      "esac\\nexec %s \"$@\"\\n' "
      "$(command -v git) $(command -v git) >../bin/git; chmod +x ../bin/git");
  const Finished run = Process(Arguments{"env", "PATH=" + scratch("bin").string() + ":" + environment("PATH")} +
                               quern_command({"git", "abc", "-C", folder}))
                           .wait();
  EXPECT_TRUE(mentions(run.err, "has moved"));
  EXPECT_EQ(std::pair(run.exit_code, run.out), std::pair(255, std::string()));
  EXPECT_EQ(shell("git log --format=%s"), "meanwhile\nfig\n");
}

TEST_F(Git, SaysOnceWhatIsWrongAndTouchesNothing) {
  const auto expect_error = [&](const Arguments& arguments, const std::string& reason) {
    const std::string before = snapshot();
    const Finished run = vanity(arguments);
    EXPECT_TRUE(mentions(run.err, reason));
    EXPECT_EQ(std::pair(run.exit_code, lines_of(run.err).size()), std::pair(255, size_t(1)));
    EXPECT_EQ(snapshot(), before);
  };
  expect_error({"abc"}, "no git repository");
  shell("git init -q");
  expect_error({"abc"}, "no commit yet");
  shell("git commit -q --allow-empty -m one; git commit -q --allow-empty -m two; git tag -a -m tag v1");
  expect_error({"coffee"}, "not hex");
  expect_error({""}, "not hex");
  expect_error({std::string(41, 'a')}, "only 40");
  for (const char* ref : {"HEAD~1", "absent", "--all"}) expect_error({"abc", "--ref", ref}, "not one branch");
  expect_error({"abc", "--ref", "v1"}, "not a commit");
}

TEST(PaddedCommits, OfAnySizeShareOneKernel) {
  for (const auto& [bits, length] : {std::pair(32u, 55u), {33u, 119u}}) {
    Difficulty difficulty(20);
    difficulty.ask_leading_zeros(bits);
    std::set<Shape> shapes;
    for (size_t size = 0; size < 1200; ++size) {
      const PaddedCommit padded("tree t\n\n" + Bytes(size, 'm') + '\n', *hash_named("sha1"));
      const Puzzle puzzle = padded.puzzle(difficulty);
      const PlacedMask placed = puzzle.space->mask_at(0);
      const MaskLayout layout(placed, last_bytes_first(placed.mask), puzzle.hash);
      shapes.insert(layout.special_shape(Salts({puzzle.hash.midstate()})).value_or(Shape{}));
      const Bytes commit = padded.commit_with(placed.mask.base);
      ASSERT_EQ(puzzle.hash.reference(placed.mask.base),
                Expression("sha1").reference(fmt::format("commit {}{}{}", commit.size(), '\0', commit)));
    }
    ASSERT_EQ(shapes.size(), 1);
    EXPECT_EQ(shapes.begin()->candidate.longest, length);
  }
}

}  // namespace
}  // namespace quern::test
