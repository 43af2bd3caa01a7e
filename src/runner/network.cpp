#include "runner/network.h"

#include "base/files.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace quern::runner {
namespace {

std::unique_ptr<Network> load_plugin() {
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

}  // namespace

// An MPI that does not know its launcher starts each process as a job of its own.
std::unique_ptr<Network> join_mpi() {
  std::unique_ptr<Network> network = load_plugin();
  // The innermost launcher counts, and mpirun may run inside a step of Slurm.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const std::string launched = environment(name);
    if (launched.empty()) continue;
    if (launched == "1" || network->ranks() != 1) break;
    network->leave();
    throw Error(
        "the launcher started {} processes ({}), but each is alone, since quern was built with another MPI; use that "
        "MPI's own mpirun, or srun --mpi=pmix",
        printable(launched), name);
  }
  return network;
}

}  // namespace quern::runner
