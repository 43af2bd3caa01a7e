#include "runner/network.h"

#include "base/files.h"
#include "base/shared_library.h"

namespace quern::runner {

std::unique_ptr<Network> join_mpi() {
  std::error_code ignored;
  const Path folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  try {
    // Open MPI's own plug-ins look for its symbols in the global scope.
    const SharedLibrary plugin({folder / "libquern-mpi.so"}, RTLD_GLOBAL);
    return std::unique_ptr<Network>(plugin.function<Network*()>("quern_join_mpi")());
  } catch (const Error& error) {
    throw Error(
        "--mpi is not available: {}; install openmpi-bin, and build quern with libopenmpi-dev if it lacks the plug-in",
        error.what());
  }
}

}  // namespace quern::runner
