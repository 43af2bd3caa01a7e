// A line of a GIMPS work file, in the spellings of Prime95, AutoPrimeNet and gpuOwL.
#pragma once

#include "mersenne/number.h"

namespace quern::gimps {

enum class WorkKind { prp, lucas_lehmer, pm1, cert, tf };

struct WorkLine {
  std::string text{};
  WorkKind kind = WorkKind::prp;
  std::string id{};  // of the assignment, or empty
  mersenne::Number number{};
  u32 residue_type = 5;
  u64 squarings = 0;                // of a Cert line
  u32 low_bits = 0, high_bits = 0;  // of a Factor line

  // For P-1. A test wants it first if it would save any tests.
  std::optional<double> trial_bits{};
  double tests_saved = 0;
  std::optional<u64> b1{}, b2{};
  std::string text_after_pm1{};  // of a test

  // Whatever their spellings and ids.
  bool asks_the_same_as(const WorkLine& other) const;
};

// None for a comment, which is any line that does not start with a letter. Throws a BadLine.
std::optional<WorkLine> parse_work_line(std::string_view text);

}  // namespace quern::gimps
