#pragma once

#include "cli/long_command.h"

namespace quern::cli {

Summary summarize_test(const PrimeOutcome& outcome);
Summary summarize_pm1(const Pm1Outcome& outcome);

}  // namespace quern::cli
