#pragma once

#include "cli/long_command.h"

namespace quern::cli {

Summary summarize_test(const PrimeOutcome& outcome);
Summary summarize_pm1(const Pm1Outcome& outcome);
Summary summarize_tf(const TfOutcome& outcome);

}  // namespace quern::cli
