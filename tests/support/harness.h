// What the tests share. They run in the project's root, each with XDG folders of its own.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/lines.h"
#include "device/launch.h"
#include "runner/progress.h"
#include "runner/sweep.h"

namespace quern::test {

using namespace device;
using namespace runner;

using Arguments = std::vector<std::string>;

// A path in a folder that is emptied before each test.
Path scratch(const std::string& name);
Path write_scratch(const std::string& name, std::string_view contents);

// Beside the test program, or in the folder above it.
Path built(const std::string& name);
bool is_installed(const std::string& program);

// Outside data, which is not part of the project: in ../shared, or where QUERN_SHARED says.
Path shared(const std::string& name);
#define NEEDS_SHARED_DATA() \
  if (!std::filesystem::exists(shared("data"))) GTEST_SKIP() << "there is no folder of shared data"

// A back end that does not open skips the test, unless QUERN_REQUIRED_BACKENDS names it, as ./check's does.
#define BACKEND_IS_ABSENT(name, reason)                                                             \
  do {                                                                                              \
    if (environment("QUERN_REQUIRED_BACKENDS").find(name) != std::string::npos) FAIL() << (reason); \
    GTEST_SKIP() << (reason);                                                                       \
  } while (false)

std::vector<std::string> sorted(std::vector<std::string> texts);
inline std::vector<std::string> sorted_lines(std::string_view text) { return sorted(lines_of(text)); }

// The message of the Error that `action` throws.
std::string error_of(const std::function<void()>& action);
testing::AssertionResult mentions(const std::string& text, const std::string& part);

struct Finished {
  int exit_code;  // or minus the signal
  std::string out, err;
};

class Process {
 public:
  // With `terminal`, the input is a pseudo-terminal, which also takes standard error.
  explicit Process(const Arguments& command, const Path& input = "/dev/null", bool terminal = false);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  std::string out() const { return read_file(out_); }
  Finished wait();

 private:
  Path out_, err_;
  pid_t pid_;
};

Arguments quern_command(Arguments arguments);
inline Finished quern(const Arguments& arguments) { return Process(quern_command(arguments)).wait(); }
Arguments operator+(Arguments first, const Arguments& second);

// `hashcat --stdout`
Finished hashcat_list(const Arguments& attack);

// Whether it came true within a generous time.
bool eventually(const std::function<bool()>& condition);

// Runs each test on every back end, and skips those that are absent.
class EveryBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  bool compiles_slowly() const { return GetParam() == "opencl" || GetParam() == "cuda"; }

  std::shared_ptr<Device> device;
};

struct Recorder : Listener {
  // Whichever of these a sweep's hits have.
  struct Hit {
    Bytes candidate{}, digest{};
    u32 target = 0, distance = 0;
  };

  void take_hits_of(Job&) {}
  template <class Found, class Base>
  void take_hits_of(SweepOf<Found, Base>& job) {
    job.deliver_to([this](std::span<const Found> news) {
      for ([[maybe_unused]] const Found& found : news) {
        [[maybe_unused]] Hit& hit = hits.emplace_back();
        if constexpr (requires { found.candidate; }) hit.candidate = found.candidate;
        if constexpr (requires { found.digest; }) hit.digest = found.digest;
        if constexpr (requires { found.target; }) hit.target = found.target;
        if constexpr (requires { found.distance; }) hit.distance = found.distance;
      }
    });
  }

  void on_resumed(const Resumed& from) override { resumed = from; }
  void on_status(const Status& status) override { statuses.push_back(status); }
  void on_warning(const std::string& warning) override { warnings.push_back(warning); }
  Command next_command() override { return command ? command() : Command::none; }

  std::vector<Bytes> sorted_candidates() const;

  std::optional<Resumed> resumed;
  std::vector<Hit> hits;
  std::vector<Status> statuses;
  std::vector<std::string> warnings;
  std::function<Command()> command;
};

}  // namespace quern::test
