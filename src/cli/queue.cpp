// The file is read again before and after each command, so the user may edit it meanwhile.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/gcrypt.h"
#include "base/lines.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/controls.h"
#include "cli/long_command.h"
#include "cli/shell_words.h"

namespace quern::cli {
namespace {

std::vector<std::string_view> commands_in(std::string_view text) {
  std::vector<std::string_view> commands;
  for_each_line(text, [&](std::string_view line, size_t) {
    if (!trim_spaces(line).empty() && !trim_spaces(line).starts_with('#')) commands.push_back(line);
  });
  return commands;
}

// Editors save by renaming, which leaves a moment without a file.
std::string read_queue(const Path& path) {
  Clock clock;
  for (int tries = 0; tries < 20 && !std::filesystem::exists(path); ++tries) clock.sleep_until(clock.now() + 0.05);
  return read_text(path);
}

// Removes a line, or makes it a comment. If the user has changed it meanwhile, it is a new command and stays.
void retire(const Path& path, const std::string& line, const std::optional<std::string>& failure) {
  std::string text = read_queue(path);
  const std::vector<std::string_view> commands = commands_in(text);
  const auto found = std::ranges::find(commands, line);
  if (found == commands.end()) return;
  const auto begin = size_t(found->data() - text.data()), end = begin + line.size();
  if (failure)
    text.replace(begin, line.size(),
                 fmt::format("# {}  # failed: {}", line, failure->substr(0, failure->find_first_of("\r\n"))));
  else
    text.erase(begin, line.size() + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1));
  replace_file(path, text);
}

// A process of its own keeps a crash, or a driver in a bad state, from the lines that follow. Returns whether the
// command ran to its end, and throws its error.
bool run_apart(const std::vector<std::string>& arguments) {
  std::array<int, 2> pipe_ends{};
  flush_results();
  const pid_t child = pipe2(pipe_ends.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    for (const int number : {SIGINT, SIGTERM}) static_cast<void>(std::signal(number, SIG_DFL));
    run_and_exit(arguments, [&](const std::string& error) {
      [[maybe_unused]] const ssize_t written = write(pipe_ends[1], error.data(), error.size());
    });
  }
  int status = 0;
  for (Clock clock; waitpid(child, &status, WNOHANG) == 0; clock.sleep_until(clock.now() + 0.05))
    if (stop_was_signalled()) kill(child, SIGTERM);
  std::string error(1000, '\0');
  error.resize(size_t(std::max<ssize_t>(0, read(pipe_ends[0], error.data(), error.size()))));
  for (const int end : pipe_ends) close(end);

  if (WIFSIGNALED(status) && (stop_was_signalled() || WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM))
    return false;
  if (WIFSIGNALED(status)) throw Error("it was ended by a signal: {}", strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == exit_error) throw Error("{}", error);
  return WEXITSTATUS(status) != exit_interrupted;
}

std::vector<std::string> arguments_of(const std::string& line, const Options& options) {
  std::vector<std::string> arguments = split_like_a_shell(line);
  if (arguments.size() > 1 && arguments[0] == "quern") arguments.erase(arguments.begin());
  if (arguments[0] == "queue") throw Error("a queue cannot run a queue");
  for (const auto& option : options.given) arguments.insert(arguments.begin() + 1, option.begin(), option.end());
  return arguments;
}

}  // namespace

int run_queue(const Options& options) {
  if (options.operands[0] == "-") throw Error("a queue must be a file, since finished lines are removed from it");
  static_cast<void>(read_text(options.operands[0]));
  const Path path = std::filesystem::canonical(options.operands[0]);
  if (access(path.parent_path().c_str(), W_OK) != 0)
    throw Error("{} is in a folder that cannot be written, so finished lines could not be removed",
                printable(path.string()));
  // The file itself is replaced as we go, so the lock is elsewhere.
  const Path locks = jobs_folder().parent_path() / "queues";
  std::filesystem::create_directories(locks);
  File lock(locks / to_hex(checksum(path.string())), O_RDWR | O_CREAT);
  if (!lock.try_lock()) throw Error("another process is already running the queue {}", printable(path.string()));

  catch_stop_signals();
  while (!stop_was_signalled()) {
    const std::string text = read_queue(path);
    const std::vector<std::string_view> commands = commands_in(text);
    if (commands.empty()) return finished(options);
    const std::string line(commands[0]);
    if (!options.quiet) tell("queue: " + printable(trim_spaces(line)));
    std::optional<std::string> failure;
    try {
      if (!run_apart(arguments_of(line, options))) break;
    } catch (const Error& error) {
      failure = error.what();
      warn(fmt::format("this line is now a comment: {} ({})", printable(line), *failure));
    }
    retire(path, line, failure);
  }
  if (options.json) print(event("done").text("status", "interrupted"));
  return exit_interrupted;
}

}  // namespace quern::cli
