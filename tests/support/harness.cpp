#include "support/harness.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "base/clock.h"
#include "base/lines.h"

namespace quern::test {
namespace {

using namespace runner;

namespace fs = std::filesystem;

Path own_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }
Path scratch_folder() { return fs::temp_directory_path() / fmt::format("quern-test-{}", getpid()); }

class FreshFolders final : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo&) override {
    fs::create_directories(scratch_folder());
    setenv("XDG_STATE_HOME", scratch("state").c_str(), 1);
    setenv("XDG_DATA_HOME", scratch("data").c_str(), 1);
    setenv("XDG_CACHE_HOME", (own_folder() / "cache").c_str(), 1);  // shared, since compiling is most of the time
    for (const char* name : {"QUERN_CPU", "QUERN_SYSFS", "QUERN_LIBCUDA", "QUERN_LIBOPENCL"}) unsetenv(name);
  }
  void OnTestEnd(const testing::TestInfo&) override { fs::remove_all(scratch_folder()); }
};

}  // namespace

Path scratch(const std::string& name) { return scratch_folder() / name; }

Path write_scratch(const std::string& name, std::string_view contents) {
  fs::create_directories(scratch(name).parent_path());
  replace_file(scratch(name), contents);
  return scratch(name);
}

Path built(const std::string& name) {
  return fs::exists(own_folder() / name) ? own_folder() / name : own_folder().parent_path() / name;
}

bool is_installed(const std::string& program) {
  return Process({"sh", "-c", "command -v \"$0\"", program}).wait().exit_code == 0;
}

Path shared(const std::string& name) {
  return Path(environment("QUERN_SHARED").empty() ? "../shared" : environment("QUERN_SHARED")) / name;
}

std::vector<std::string> sorted(std::vector<std::string> texts) {
  std::ranges::sort(texts);
  return texts;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << "looked for '" << part << "' in: " << text;
}

Process::Process(const Arguments& command, const Path& input, bool terminal) {
  static int count = 0;
  out_ = write_scratch(fmt::format("out{}", ++count), "");
  err_ = write_scratch(fmt::format("err{}", count), "");
  std::vector<char*> argv;
  for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  pid_ = fork();
  if (pid_ != 0) return;
  setsid();
  static_cast<void>(std::signal(SIGHUP, SIG_DFL));
  dup2(open(input.c_str(), terminal ? O_RDWR : O_RDONLY), STDIN_FILENO);
  dup2(open(out_.c_str(), O_WRONLY), STDOUT_FILENO);
  dup2(terminal ? STDIN_FILENO : open(err_.c_str(), O_WRONLY), STDERR_FILENO);
  execvp(argv[0], argv.data());
  _exit(127);
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const { kill(pid_, number); }

Finished Process::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(out_), read_file(err_)};
}

Arguments quern_command(Arguments arguments) {
  arguments.insert(arguments.begin(), built("quern"));
  return arguments;
}

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Finished hashcat_list(const Arguments& attack) {
  // PoCL would spend minutes optimising kernels that list a few lines.
  return Process(Arguments{"env", "POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable", "hashcat", "--stdout", "--force", "--quiet",
                           "--session", scratch("session").parent_path().filename()} +
                 attack)
      .wait();
}

bool eventually(const std::function<bool()>& condition) {
  Clock clock;
  for (const double deadline = clock.now() + 120; clock.now() < deadline; clock.sleep_until(clock.now() + 0.005))
    if (condition()) return true;
  return false;
}

std::vector<Bytes> Recorder::sorted_candidates() const {
  std::vector<Bytes> candidates;
  for (const Hit& hit : hits) candidates.push_back(hit.candidate);
  std::ranges::sort(candidates);
  return candidates;
}

}  // namespace quern::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new quern::test::FreshFolders);
  return RUN_ALL_TESTS();
}
