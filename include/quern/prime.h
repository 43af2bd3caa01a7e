// Testing and factoring Mersenne numbers, as `quern prime` does. docs/primes.md has the terms.
#pragma once

#include <string_view>

#include "quern/run.h"

namespace quern::v1 {

// From "1257787", "M1257787", "2^1257787-1" or "1,257,787". One that is not prime is an Error.
std::uint32_t parse_exponent(std::string_view text, bool wagstaff = false);

// Where the command keeps results and proofs.
std::filesystem::path default_results_folder();

// What all work on a number takes.
struct PrimeSettings {
  std::string devices{};  // as in a Search; one of them works, and any others stand by
  // Gets results.txt and proof/. Without it no result is stored, and there can be no proof.
  std::filesystem::path folder{};
  std::string user{}, computer{};  // for the result line
  // 1 to 12, or 0 for no proof. By default it is chosen, and a lone test has a proof from the exponent 10,000,000 on.
  std::optional<unsigned> proof_power{};
  bool always_proves = false;  // whatever the exponent
  std::optional<std::uint32_t> min_transform_length{};
  std::optional<std::uint64_t> fault_at{};  // flip one bit at this iteration, to see the checks catch it
  // What a GPU computes in: "fp64", "integer", or "auto" for the faster of the two on that card.
  std::string arithmetic = "auto";
};

struct PrimeOutcome : Outcome {
  std::uint32_t exponent = 0;
  std::string number{};  // such as "(2^11-1)/23"
  std::uint64_t iteration = 0, iterations = 0;
  std::uint64_t checked = 0, errors = 0;  // the last iteration that a check covers, and the checks that have failed
  std::string res64{};                    // the low 64 bits of the residue at `iteration`, in hex

  // The end of a whole test, or of the check of a proof that holds.
  struct Verdict {
    bool is_prime = false;
    bool is_proven = false;  // and not just probable
    std::string res64{};
    unsigned residue_type = 0;
  };
  std::optional<Verdict> verdict{};
  std::string result{};  // GIMPS's line, in JSON
  unsigned proof_power = 0;
  std::optional<std::string> rejection{};  // why a proof does not hold
  std::uint32_t shift = 0;                 // that a Lucas-Lehmer test began with
};

struct PrimeRequest {
  std::uint32_t exponent = 0;
  bool lucas_lehmer = false;           // in place of the probable-prime test
  bool wagstaff = false;               // test (2^P+1)/3
  std::vector<std::string> factors{};  // known ones, in decimal
  unsigned residue_type = 5;
  std::optional<std::uint64_t> iterations{};  // stop there, with no verdict
  PrimeSettings settings{};
  Events<PrimeOutcome> events{};
  // A Lucas-Lehmer test starts from 4 times 2 to this power, which is below the exponent. By default 0. A test that
  // resumes keeps the shift that it began with, whatever this says.
  std::optional<std::uint32_t> shift{};
};

PrimeOutcome test_prime(const PrimeRequest& request, const RunOptions& options = {});

PrimeOutcome verify_proof(const std::filesystem::path& proof, const PrimeSettings& settings = {},
                          const Events<PrimeOutcome>& events = {}, const RunOptions& options = {});

struct Pm1Outcome : Outcome {
  std::uint32_t exponent = 0;
  std::uint64_t b1 = 0, b2 = 0, errors = 0;
  double chance = 0;  // of a factor
  unsigned stage = 1;
  double stage_fraction = 0;
  bool waits_for_gcd = false;
  // Of a step in stage 1 or a prime in stage 2, and of all that is left. Infinite if not yet known.
  double seconds_each = 0, seconds_left = 0;

  bool is_over = false;
  std::vector<std::string> factors{};  // new ones, in decimal
  std::string result{};                // GIMPS's line, in JSON, at the end
};

struct Pm1Request {
  std::uint32_t exponent = 0;
  std::optional<std::uint64_t> b1{}, b2{};  // those that are missing are chosen, by the next two
  std::optional<double> factored_bits{};    // trial factoring has reached 2 to this power
  double tests_saved = 1;
  std::vector<std::string> factors{};  // known ones, in decimal
  PrimeSettings settings{};
  Events<Pm1Outcome> events{};
};

// Looks for factors of 2^P-1 by Pollard's P-1 method.
Pm1Outcome factor_by_pm1(const Pm1Request& request, const RunOptions& options = {});

}  // namespace quern::v1
