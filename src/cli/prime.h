#pragma once

#include "cli/options.h"

namespace quern::cli {

constexpr unsigned prime_option_groups = takes::prime | takes::long_work;

int run_prime(const Options& options);

}  // namespace quern::cli
