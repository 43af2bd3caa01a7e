// A commit with spaces and tabs where nobody sees them: at the end of its message or, since a signature covers
// that, at the end of the signature's last line.
#pragma once

#include "pow/pow_job.h"

namespace quern::pow {

class PaddedCommit {
 public:
  // Any padding that the commit has is replaced.
  PaddedCommit(std::string_view commit, const hash::Hash& hash);

  // A candidate is the object from the first block that varies on. The blocks before it are a midstate, so all
  // unsigned commits share one kernel.
  Puzzle puzzle(Difficulty difficulty) const;
  Bytes commit_with(std::string_view candidate) const;

 private:
  const hash::Hash& hash_;
  Bytes object_;  // as it is hashed
  size_t padding_end_ = 0;
};

}  // namespace quern::pow
