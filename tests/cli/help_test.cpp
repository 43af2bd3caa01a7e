// The help, the man page, shell completion, and the script that runs their examples.
#include <algorithm>

#include "base/text.h"
#include "cli/help.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using namespace runner;

Arguments arguments_in(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ' ');
  return {words.begin(), words.end()};
}

// Those that start a line of a help, by their long names.
Arguments options_in_help(const std::string& command) {
  Arguments names;
  for (const std::string& line : lines_of(quern(arguments_in(command + " --help")).out))
    if (line.starts_with("  -")) names.push_back(arguments_in(line.substr(line.find("--")))[0]);
  return names;
}

TEST(Help, GivesTheVersionAndAnExampleOfEachCommand) {
  EXPECT_TRUE(quern({"--version"}).out.starts_with("quern 0."));
  const std::string overview = quern({"--help"}).out;
  EXPECT_TRUE(mentions(overview, "Example:\n  quern find"));
  for (const cli::CommandEntry* entry : cli::all_commands()) {
    const cli::CommandEntry& command = *entry;
    const std::string name(command.name);
    const Finished run = quern(arguments_in(name + " --help"));
    EXPECT_EQ(run.exit_code, 0);
    EXPECT_TRUE(mentions(overview, "\n  " + name + " "));
    EXPECT_TRUE(mentions(run.out, "Usage: quern " + name + " "));
    EXPECT_TRUE(mentions(run.out.substr(run.out.find("Example:")), "quern " + name));
  }
  EXPECT_EQ(quern({"help", "table", "make"}).out, quern({"table", "-h", "make"}).out);
}

TEST(Help, ListsOnlyWhatACommandTakes) {
  EXPECT_EQ(options_in_help("table check"),
            arguments_in("--sample --charsets --hash-source --hash-function --seed --json --quiet --help"));
  for (const auto& [command, option] : std::vector<std::pair<std::string, std::string>>{{"table make", "--shard=0/2"},
                                                                                        {"table find", "--mpi"},
                                                                                        {"table sort", "--time=1"},
                                                                                        {"guess", "--skip=1"},
                                                                                        {"prime", "--wait"},
                                                                                        {"prime", "--seed=1"},
                                                                                        {"prime work", "--ll"},
                                                                                        {"prime verify", "--proof=1"},
                                                                                        {"manual", "--json"}}) {
    const std::string name = option.substr(0, option.find('='));
    EXPECT_EQ(std::ranges::count(options_in_help(command), name), 0) << command << " " << name;
    EXPECT_TRUE(mentions(quern(arguments_in(command) + Arguments{option, "127"}).err, name + " does not apply"));
  }
  EXPECT_TRUE(mentions(quern({"table", "grind"}).err, "'grind' is not one of"));
  EXPECT_TRUE(mentions(quern({"table"}).err, "table needs more"));
}

TEST(Help, OptionsThatAreNotListedForHavingNoEffectAreStillTaken) {
  EXPECT_EQ(std::ranges::count(options_in_help("table make"), "--seed"), 0);
  EXPECT_EQ(quern(arguments_in("table --seed 1 make md5 numeric 1 4 0 30 600 0 --dry-run")).exit_code, 0);
  EXPECT_EQ(quern(arguments_in("find --seed 1 --keyspace ?d")).out, "10\n");
}

TEST(ManPage, HasEveryCommandAndOptionAndNoWarning) {
  const Path page = write_scratch("quern.1", quern({"manual"}).out);
  const Finished shown = Process({"groff", "-man", "-ww", "-Tutf8", "-P-cbou", page}).wait();
  if (shown.exit_code == 127) GTEST_SKIP() << "groff is not installed";
  EXPECT_EQ(shown.err, "");
  for (const cli::CommandEntry* entry : cli::all_commands()) {
    const cli::CommandEntry& command = *entry;
    if (command.make == nullptr) continue;
    for (const std::string_view line : split(command.example, '\n'))
      EXPECT_TRUE(mentions(shown.out, std::string(line)));
    for (const cli::Option& option : cli::listed_options(command))
      EXPECT_TRUE(option.name == "--help" || mentions(shown.out, option.usage())) << option.name;
  }
}

// Each gets lines as arguments, and prints the last word of each after a tab has completed it.
constexpr const char* typing_into_bash = R"(
  { echo 'source <(quern completion bash)'; printf '%s\t\001printf "%%s\\n" \005| tail -1\n' "$@"; } |
    INPUTRC=/dev/null HISTFILE= bash --norc -i)";
constexpr const char* typing_into_zsh = R"zsh(
  mkdir functions && quern completion zsh >functions/_quern
  zmodload zsh/zpty && zpty shell zsh -f -i
  zpty -w shell 'bindkey -e; fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D; echo ready$((1+1))'
  zpty -r shell seen '*ready2*'
  for line; do
    zpty -w shell "$line"$'\t\001printf "%s\\n" \005 | tail -1 >>typed; echo done$((1+1))'
    zpty -r shell seen '*done2*'
  done
  cat typed)zsh";
constexpr const char* typing_into_fish = R"(
  quern completion fish | source
  for line in $argv; string join -- , (complete -C $line | cut -f1); end)";

void expect_completion(const std::string& shell, const Arguments& typing) {
  if (!is_installed(shell)) GTEST_SKIP() << shell << " is not installed";
  write_scratch("home/millstone.txt", "");
  const std::vector<std::pair<std::string, std::string>> cases = {{"ta", "table"},
                                                                  {"--v", "--version"},
                                                                  {"help prime ver", "verify"},
                                                                  {"table --json ch", "check"},
                                                                  {"table check --s --sa", "--sample"},
                                                                  {"prime work --w", "--wait"},
                                                                  {"prime 127 --w", "--wagstaff"},
                                                                  {"find -m keccak-25", "keccak-256"},
                                                                  {"hash --hash=xxh6", "--hash=xxh64"},
                                                                  {"table make ntl", "ntlm"},
                                                                  {"near --device op", "opencl"},
                                                                  {"near --device=cuda:0,cp", "--device=cuda:0,cpu"},
                                                                  {"completion z", "zsh"},
                                                                  {"find -m md5 m", "millstone.txt"},
                                                                  {"near --words=m", "--words=millstone.txt"}};
  Arguments command = {"env",
                       "-C",
                       scratch("home"),
                       "HOME=" + scratch("home").string(),
                       "TERM=dumb",
                       fmt::format("PATH={}:{}", built("quern").parent_path().string(), environment("PATH")),
                       shell};
  command = command + typing;
  Arguments expected;
  for (const auto& [typed, completed] : cases) {
    command.push_back("quern " + typed);
    expected.push_back(completed);
  }
  const Finished run = Process(command).wait();
  EXPECT_EQ(lines_of(run.out), expected) << run.err;
}

TEST(DocsCheck, FailsOnABrokenExampleOrLink) {
  const auto check = [](const std::string& page) {
    return Process({"scripts/check-docs.sh", built("quern"), write_scratch("page.md", page)}).wait();
  };
  const Finished good = check(
      "# A `b`, c\n[c](#a-b-c)\n```console\n$ quern count '?d?{3}'\n1...\n```\n"
      "```sh skip: slow\nfalse\n```\n");
  EXPECT_EQ(good.exit_code, 0) << good.out << good.err;
  EXPECT_TRUE(mentions(good.out, "1 ran whole, 0 were cut short, 1 were skipped"));
  for (const auto& [page, reason] :
       std::vector<std::pair<std::string, std::string>>{{"```sh\nquern grind\ntrue\n```", "exit code 255"},
                                                        {"```sh long\nquern prime 10 | cat\n```", "exit code 255"},
                                                        {"```sh\nquern grind && true\ntrue\n```", "unseen"},
                                                        {"```console\n$ quern count '?d'\n11\n```", "other output"},
                                                        {"```sh slow\ntrue\n```", "unknown mark"},
                                                        {"```sh skip: slow\nif\n```", "bad syntax"},
                                                        {"[a](absent.md)", "leads nowhere"},
                                                        {"# A\n[b](page.md#b)", "names no heading"}}) {
    const Finished run = check(page);
    EXPECT_EQ(run.exit_code, 1) << page;
    EXPECT_TRUE(mentions(run.out, reason));
  }
}

TEST(Completion, WorksInBash) { expect_completion("bash", {"-c", typing_into_bash, "bash"}); }
TEST(Completion, WorksInZsh) { expect_completion("zsh", {"-f", "-c", typing_into_zsh, "zsh"}); }
TEST(Completion, WorksInFish) { expect_completion("fish", {"--no-config", "-c", typing_into_fish}); }

}  // namespace
}  // namespace quern::test
