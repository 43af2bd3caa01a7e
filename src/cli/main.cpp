#include <malloc.h>

#include "cli/commands.h"

int main(int argc, char** argv) {
  // Chunks of words pass from thread to thread, and with a heap for each their memory would pile up.
  mallopt(M_ARENA_MAX, 1);
  quern::cli::guard_standard_streams();
  quern::cli::run_and_exit({argv + 1, argv + argc});
}
