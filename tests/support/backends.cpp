// Opens each back end for the tests, NEON through an emulator where the processor has none.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "device/cpu.h"
#include "device/discovery.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using namespace codegen;
using namespace device;
using namespace ir;

// Talks to neon/host.cpp.
class Emulator {
 public:
  explicit Emulator(const Bytes& code) {
    std::array<int, 2> ends{};
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "no socket pair");
    const Path host = built("neon_host");
    pid_ = fork();
    if (pid_ == 0) {
      dup2(ends[1], STDIN_FILENO);
      dup2(ends[1], STDOUT_FILENO);
      execlp("qemu-aarch64", "qemu-aarch64", host.c_str(), nullptr);
      _exit(127);
    }
    close(ends[1]);
    socket_ = ends[0];
    send_all({from_little_endian(code)});
  }

  ~Emulator() {
    close(socket_);
    waitpid(pid_, nullptr, 0);
  }

  u32 call(const MachineCall& call) {
    const std::lock_guard lock(mutex_);
    const TableViews& tables = call.tables;
    send_all({Words{u32(call.function), call.count}, call.frame, call.uniforms, call.columns, tables[0], tables[1],
              tables[2], tables[3], tables[4], tables[5], tables[6]});
    u32 result = 0;
    if (recv(socket_, &result, 4, MSG_WAITALL) != 4 ||
        recv(socket_, call.frame.data(), call.frame.size_bytes(), MSG_WAITALL) != ssize_t(call.frame.size_bytes()))
      throw DeviceError("the emulator stopped");
    return result;
  }

 private:
  void send_all(std::initializer_list<std::span<const u32>> parts) const {
    Words message;
    for (const auto part : parts) {
      message.push_back(u32(part.size()));
      message.insert(message.end(), part.begin(), part.end());
    }
    send(socket_, message.data(), 4 * message.size(), MSG_NOSIGNAL);
  }

  std::mutex mutex_;
  pid_t pid_;
  int socket_;
};

Executable load_in_emulator(const Bytes& code) {
  return [emulator = std::make_shared<Emulator>(code)](const MachineCall& call) { return emulator->call(call); };
}

std::shared_ptr<Device> open_backend(const std::string& name) {
  if (name == "cuda" || name == "opencl") return open_device(choose_devices(name).devices[0]);
  if (name == "neon" && !runs_here(Isa::neon)) {
    if (!exists(built("neon_host")) || !is_installed("qemu-aarch64"))
      throw Error("qemu-user or the cross compiler is missing");
    return open_cpu(Isa::neon, load_in_emulator);
  }
  setenv("QUERN_CPU", name.c_str(), 1);
  return open_cpu(chosen_isa());
}

}  // namespace

void EveryBackend::SetUp() {
  const std::string absence = error_of([&] { device = open_backend(GetParam()); });
  if (!device) BACKEND_IS_ABSENT(GetParam(), absence);
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(EveryBackend);  // some layers only derive from it
INSTANTIATE_TEST_SUITE_P(On, EveryBackend,
                         testing::Values("interpreter", "avx2", "avx512", "avx512-popcount", "neon", "opencl", "cuda"),
                         [](const auto& backend) {
                           std::string name = backend.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace quern::test
