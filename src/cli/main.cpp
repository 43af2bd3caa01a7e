#include "cli/commands.h"

int main(int argc, char** argv) { quern::cli::run_and_exit({argv + 1, argv + argc}); }
