// Trial factoring of Mersenne numbers and its check, as `quern prime --tf` and `quern prime verify` do them.
// docs/trial-factoring.md has the terms.
#pragma once

#include "quern/prime.h"

namespace quern::v1 {

// As parse_exponent, but up to 2^32.
std::uint32_t parse_tf_exponent(std::string_view text);

struct TfOutcome : Outcome {
  std::uint32_t exponent = 0;
  unsigned low_bits = 0, high_bits = 0;
  double ghz_days = 0;  // GIMPS's credit for all of the job
  std::uint64_t witnesses = 0;
  double expected_witnesses = 0;       // of all of the job
  std::vector<std::string> factors{};  // so far, in decimal, from the least

  // At the end.
  bool is_whole = false;  // and not a range of k or a shard
  std::string result{};   // GIMPS's line, in JSON
  std::filesystem::path witness_file{};
};

struct TfRequest {
  std::uint32_t exponent = 0;
  unsigned low_bits = 1, high_bits = 0;  // from 2 to the one power to 2 to the other, which is at most 95
  std::string k_range{};                 // "FIRST:LAST", for only the candidates 2kP+1 with these k
  // All of its devices work. Its folder gets the result, unless that is a part's "no factor", and the witnesses.
  PrimeSettings settings{};
  Events<TfOutcome> events{};
};

// Finds every prime factor of 2^P-1 in the range, but the number itself. It takes RunOptions::shard and mpi.
TfOutcome trial_factor(const TfRequest& request, const RunOptions& options = {});

// As opposed to the proof of a probable-prime test. It goes by the name or the first line.
bool is_witness_file(const std::filesystem::path& file);

struct WitnessVerdict {
  std::filesystem::path file{};
  std::optional<std::string> rejection{};

  // Empty or 0 if the file is malformed.
  std::string range{};  // such as "2^11-1 from 2^1 to 2^5"
  std::uint32_t exponent = 0;
  unsigned low_bits = 0, high_bits = 0;
  bool is_whole = false;
  std::uint64_t witnesses = 0;
  double expected_witnesses = 0;
  unsigned classes = 0, classes_redone = 0;
  std::vector<std::string> factors{};
};

struct WitnessOutcome : Outcome {
  std::vector<WitnessVerdict> verdicts{};  // in the order of the files; fewer if the check was stopped
  // GIMPS's line for each range that valid parts make up between them. It is not stored.
  std::vector<std::string> results{};
};

struct WitnessRequest {
  std::vector<std::filesystem::path> files{};
  std::optional<unsigned> classes{};  // to do again, of each file: by default 24, or all if that takes a moment
  PrimeSettings settings{};
};

// Checks each witness, their count, and random classes, which RunOptions::seed fixes. Nothing is saved.
WitnessOutcome verify_witnesses(const WitnessRequest& request, const RunOptions& options = {});

}  // namespace quern::v1
