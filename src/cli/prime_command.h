// What `prime`, `prime verify` and `prime work` share.
#pragma once

#include "cli/prime_summary.h"

namespace quern::cli {

class PrimeCommand : public LongCommand {
 protected:
  Options shared_options();
  Options proof_options();
  Options signing_options();
  Options transform_options();

  // Throws if any of the others was given.
  void refuse_for(std::string_view work, const Options& others) const;
  const PrimeSettings& settings();
  void print_result(const std::string& line) const;
  static int exit_code_of(const Outcome& outcome) { return outcome.ending == Ending::time ? exit_time : exit_ok; }

  PrimeSettings settings_;
};

}  // namespace quern::cli
