#pragma once

#include "cli/options.h"

namespace quern::cli {

int run_prime(const Options& options);
int run_prime_work(const Options& options);

}  // namespace quern::cli
