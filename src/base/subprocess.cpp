#include "base/subprocess.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace quern {
namespace {

// Unlike a pipe, it never fills, so nobody has to read while the program runs.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {}) : descriptor_(memfd_create("quern", MFD_CLOEXEC)) {
    if (descriptor_ < 0 || pwrite(descriptor_, contents.data(), contents.size(), 0) != ssize_t(contents.size()))
      throw Error("cannot prepare a program's input: {}", std::generic_category().message(errno));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string contents() const {
    std::string bytes(size_t(lseek(descriptor_, 0, SEEK_END)), '\0');
    if (pread(descriptor_, bytes.data(), bytes.size(), 0) != ssize_t(bytes.size()))
      throw Error("cannot read a program's output");
    return bytes;
  }

 private:
  int descriptor_;
};

}  // namespace

Ended run_program(const std::vector<std::string>& command, std::string_view input) {
  const std::array<MemoryFile, 3> streams = {MemoryFile(input), MemoryFile(), MemoryFile()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const MemoryFile& stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream.descriptor(), number++);
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw Error("cannot run {}: {}; is it installed?", command[0], std::generic_category().message(failure));
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, streams[1].contents(), streams[2].contents()};
}

}  // namespace quern
