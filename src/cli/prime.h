#pragma once

#include "cli/options.h"

namespace quern::cli {

constexpr unsigned prime_option_groups = takes::prime | takes::devices | takes::pace | takes::job;

int run_prime(const Options& options);
int run_prime_work(const Options& options);

}  // namespace quern::cli
