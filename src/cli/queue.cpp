// The file is read again before and after each command, so the user may edit it meanwhile.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/clock.h"
#include "base/executor.h"
#include "base/gcrypt.h"
#include "base/lines.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/shell_words.h"
#include "cli/status_text.h"

namespace quern::cli {
namespace {

// Editors save by renaming, which leaves a moment without a file.
void wait_for_file(const Path& path) {
  Clock clock;
  for (int tries = 0; tries < 20 && !std::filesystem::exists(path); ++tries) clock.sleep_until(clock.now() + 0.05);
}

std::optional<std::string> next_line_of(const Path& path) {
  wait_for_file(path);
  for (const std::string& line : lines_of(read_text(path)))
    if (!trim_spaces(line).empty() && !trim_spaces(line).starts_with('#')) return line;
  return std::nullopt;
}

// Removes a line, or makes it a comment. If the user has changed it meanwhile, it is a new command and stays.
void retire(const Path& path, const std::string& line, const std::optional<std::string>& failure) {
  wait_for_file(path);
  bool is_found = false;
  rewrite_lines(path, [&](std::string_view other) -> std::optional<std::string> {
    if (other != line || std::exchange(is_found, true)) return std::string(other);
    if (!failure) return std::nullopt;
    return fmt::format("# {}  # failed: {}", line, failure->substr(0, failure->find_first_of("\r\n")));
  });
}

class QueueCommand final : public Command {
  // The first byte says whether the output is to blame, and not the line.
  [[noreturn]] void run_as_child(const std::vector<std::string>& words, int errors) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signals_.reset();
    for (const int number : {SIGINT, SIGTERM}) static_cast<void>(std::signal(number, SIG_DFL));
    std::_Exit(run_and_report(words, [&](const std::exception& error) {
      const auto* run = dynamic_cast<const FailedRun*>(&error);
      const bool is_of_output =
          run != nullptr ? run->is_of_output : dynamic_cast<const OutputError*>(&error) != nullptr;
      const std::string message = char(is_of_output) + std::string(error.what());
      [[maybe_unused]] const ssize_t written = write(errors, message.data(), message.size());
    }));
  }

  // A process of its own keeps a crash, or a driver in a bad state, from the lines that follow. Returns whether the
  // command ran to its end, and throws its error.
  bool run_apart(const std::vector<std::string>& words) {
    std::array<int, 2> pipe_ends{};
    flush_results();
    const pid_t child = pipe2(pipe_ends.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child == 0) run_as_child(words, pipe_ends[1]);
    int status = 0;
    for (Clock clock; waitpid(child, &status, WNOHANG) == 0; clock.sleep_until(clock.now() + 0.05))
      if (StopSignals::came()) kill(child, SIGTERM);
    std::string error(1000, '\0');
    error.resize(size_t(std::max<ssize_t>(1, read(pipe_ends[0], error.data(), error.size()))));
    for (const int end : pipe_ends) close(end);

    if (WIFSIGNALED(status) && (StopSignals::came() || WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM))
      return false;
    if (WIFSIGNALED(status)) throw Error("it was ended by a signal: {}", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != exit_error) return WEXITSTATUS(status) != exit_interrupted;
    if (error[0] != 0 || StopSignals::came())
      throw OutputError("the queue stops, and keeps its line: {}", error.substr(1));
    throw Error("{}", error.substr(1));
  }

  std::vector<std::string> words_of(const std::string& line) const {
    std::vector<std::string> words = split_like_a_shell(line);
    if (words.size() > 1 && words[0] == "quern") words.erase(words.begin());
    if (words[0] == "queue") throw Error("a queue cannot run a queue");
    for (const auto& option : arguments.given) words.insert(words.begin() + 1, option.begin(), option.end());
    return words;
  }

  // The file itself is replaced as we go, so the lock is elsewhere.
  static std::unique_ptr<File> lock_queue(const Path& path) {
    const Path locks = default_checkpoint_folder().parent_path() / "queues";
    make_private_folder(locks);
    if (auto lock = open_locked(locks / to_hex(checksum(path.string())))) return lock;
    throw Error("another process is already running the queue {}", name_of(path));
  }

  int run() override {
    if (operands()[0] == "-") throw Error("a queue must be a file, since finished lines are removed from it");
    static_cast<void>(read_text(operands()[0]));
    const Path path = std::filesystem::canonical(operands()[0]);
    if (const auto obstacle = why_not_rewritable(path)) throw Error("{}", *obstacle);
    if (access(path.parent_path().c_str(), W_OK) != 0)
      throw Error("{} is in a folder that cannot be written, so finished lines could not be removed", name_of(path));
    const std::unique_ptr<File> lock = lock_queue(path);

    signals_.emplace();
    while (!StopSignals::came()) {
      const std::optional<std::string> line = next_line_of(path);
      if (!line) return finished();
      note("queue: " + printable(trim_spaces(*line)));
      std::optional<std::string> failure;
      try {
        if (!run_apart(words_of(*line))) break;
      } catch (const OutputError&) {
        throw;
      } catch (const Error& error) {
        failure = error.what();
        warn(fmt::format("this line is now a comment: {} ({})", printable(*line), *failure));
      }
      retire(path, *line, failure);
    }
    if (json_) print(done_event("interrupted"));
    return exit_interrupted;
  }

  std::optional<StopSignals> signals_;
};

}  // namespace

const CommandEntry queue_entry{"queue",
                               "FILE",
                               "Run a file of commands, one a line, removing each as it finishes.",
                               "printf '%s\\n' 'prime 9689' 'prime 9941' > tonight.txt\n"
                               "quern queue tonight.txt",
                               1,
                               1,
                               make<QueueCommand>};

}  // namespace quern::cli
