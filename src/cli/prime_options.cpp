#include <charconv>

#include "cli/option_table.h"
#include "cli/values.h"
#include "mersenne/number.h"
#include "mersenne/proof.h"

namespace quern::cli {
namespace {

double parse_prime_amount(std::string_view text, double maximum) {
  double value = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value > 0 && value <= maximum))
    throw Error("expected a number above 0 and up to {}", maximum);
  return value;
}

// Bounds are often written as 1e6.
u64 parse_prime_bound(const std::string& text) {
  if (text.find_first_of("eE") == std::string::npos) return parse_integer(text, 0, ~u64(0));
  return u64(parse_prime_amount(text, 1e18));
}

void set_proof_power(PrimeOptions& options, const std::string& text) {
  options.proof_power.reset();
  if (text != "auto") options.proof_power = parse_integer(text, 0, mersenne::highest_proof_power);
  options.makes_proof = options.proof_power != 0u;
}

}  // namespace

std::vector<Option> prime_options() {
  return {
      {takes::prime_number, "", "--ll", "",
       "do the Lucas-Lehmer test, which proves, instead of the better checked PRP test",
       [](Options& o, Value) { o.prime.lucas_lehmer = true; }},
      {takes::prime_number, "", "--wagstaff", "", "test (2^P+1)/3", [](Options& o, Value) { o.prime.wagstaff = true; }},
      {takes::prime_number, "", "--factors", "F,F", "test or factor what these known factors leave",
       [](Options& o, Value v) { std::ranges::move(mersenne::parse_factors(v), std::back_inserter(o.prime.factors)); }},
      {takes::prime_number, "", "--residue-type", "N",
       "GIMPS's form of the PRP test, from 1 to 5 (1, or 5 with factors)",
       [](Options& o, Value v) { o.prime.residue_type = parse_integer(v, 1, 5); }},
      {takes::prime_number | takes::prime_work, "", "--proof", "POWER",
       "prove the PRP test: 1 to 12, auto, or 0 for no proof",
       [](Options& o, Value v) { set_proof_power(o.prime, v); }},
      {takes::prime_number, "", "--pm1", "", "look for a factor by P-1", [](Options& o, Value) { o.prime.pm1 = true; }},
      {takes::prime_number, "", "--b1", "N", "P-1's bound for stage 1 (the one that saves the most time)",
       [](Options& o, Value v) { o.prime.b1 = parse_prime_bound(v); }},
      {takes::prime_number, "", "--b2", "N", "P-1's bound for stage 2, which is left out if this is at most B1",
       [](Options& o, Value v) { o.prime.b2 = parse_prime_bound(v); }},
      {takes::prime_number, "", "--factored", "BITS", "for choosing bounds: trial factoring has reached 2^BITS",
       [](Options& o, Value v) { o.prime.trial_bits = parse_prime_amount(v, 200); }},
      {takes::prime_number, "", "--tests-saved", "N", "for choosing bounds: a factor would save so many tests (1)",
       [](Options& o, Value v) { o.prime.tests_saved = parse_prime_amount(v, 1000); }},
      {takes::prime_number, "", "--iterations", "K", "stop after K squarings, and print the residue's low 64 bits",
       [](Options& o, Value v) { o.prime.iterations = parse_integer(v, 0, ~u64(0)); }},
      {takes::prime, "", "--dir", "DIR", "the folder for checkpoints, results, proofs and work files",
       [](Options& o, Value v) { o.prime.folder = std::filesystem::absolute(v.empty() ? "." : v); }},
      {takes::prime_number | takes::prime_work, "", "--user", "NAME", "the GIMPS user, for result lines",
       [](Options& o, Value v) { o.prime.user = v; }},
      {takes::prime_number | takes::prime_work, "", "--computer", "NAME", "the computer's name, for result lines",
       [](Options& o, Value v) { o.prime.computer = v; }},
      {takes::prime_work, "", "--wait", "", "when the work files are empty, wait for more",
       [](Options& o, Value) { o.prime.waits = true; }},
      {takes::prime_number | takes::prime_verify, "", "--length", "WORDS",
       "start with a transform of at least this length (the shortest that is safe)",
       [](Options& o, Value v) { o.prime.length = parse_integer(v, 1, ~u32(0)); }},
      {takes::prime_number | takes::prime_verify, "", "--inject-fault", "K",
       "flip one bit at iteration K, to see the checks catch it",
       [](Options& o, Value v) { o.prime.fault_at = parse_integer(v, 0, ~u64(0)); }},
  };
}

}  // namespace quern::cli
