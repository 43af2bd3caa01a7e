#include <malloc.h>

#include "base/executor.h"
#include "cli/command.h"

int main(int argc, char** argv) {
  // Chunks of words pass from thread to thread, and with a heap for each their memory would pile up. But a prime test
  // compiles a dozen kernels at once, which takes twice as long in one heap.
  mallopt(M_ARENA_MAX, argc > 1 && std::string_view(argv[1]) == "prime" ? 4 : 1);
  // A chunk takes megabytes, and fresh pages for each would cost more than reading it.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  quern::cli::guard_standard_streams();
  const quern::Executor executor;
  const int exit_code = quern::cli::run_and_report({argv + 1, argv + argc});
  // Nobody needs the kernel that a compiler is still working on, or a device that hangs.
  if (!executor.wait_for(0.05)) std::_Exit(exit_code);
  return exit_code;
}
