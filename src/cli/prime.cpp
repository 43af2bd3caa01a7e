#include "cli/prime.h"

#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/option_table.h"
#include "cli/prime_pm1.h"
#include "cli/prime_results.h"
#include "cli/prime_test.h"
#include "cli/status_text.h"
#include "gimps/work_folder.h"

namespace quern::cli {
namespace {

// A shorter test is sooner done again than proven.
constexpr u32 min_exponent_proven_unasked = 10'000'000;

void allow_prime_options(const Options& options, std::string_view what, const std::vector<std::string_view>& allowed) {
  const std::vector<Option> own = prime_options();
  for (const auto& option : options.given) {
    const std::string& name = option[0];
    if (std::ranges::count(own, name, &Option::name) != 0 && std::ranges::count(allowed, name) == 0 && name != "--dir")
      throw Error("{} does not apply to {}; see `quern prime --help`", name, what);
  }
}

Options for_one_exponent(Options options, u32 exponent) {
  if (options.devices.empty() && !mersenne::needs_transform(exponent)) options.devices = "cpu";
  if (options.prime.folder) {
    make_folder(*options.prime.folder);
    options.run.jobs_folder = options.prime.folder;
  }
  return options;
}

Path prime_results_folder(const Options& options) {
  return options.prime.folder ? *options.prime.folder : xdg_folder("XDG_DATA_HOME", ".local/share");
}

// Weeks of work must not depend on a terminal that has long been closed.
Json keep_prime_result(const Json& unsigned_line, const Options& options) {
  Json line = signed_result(unsigned_line, options);
  try {
    std::filesystem::create_directories(prime_results_folder(options));
    gimps::append_result_line(prime_results_folder(options) / "results.txt", line.str());
  } catch (const std::runtime_error& error) {
    warn(fmt::format("the result is printed, but not kept: {}", error.what()));
  }
  return line;
}

void publish_proof(const mersenne::MadeProof& proof, const Options& options) {
  std::error_code error;
  std::filesystem::rename(proof.draft, proof.path, error);
  if (error) return warn(fmt::format("cannot make {}: {}", name_of(proof.path), error.message()));
  if (!options.quiet) tell("the proof is in " + name_of(proof.path));
}

void print_prime_residue(const mersenne::PrimeJob& job, const Options& options) {
  const std::string res64 = mersenne::low_hex(job.state().current.get(), 64);
  if (!options.json) return print(res64);
  print(event("residue")
            .integer("exponent", job.test().exponent)
            .integer("iteration", job.iterations())
            .text("res64", res64));
}

int test_one_number(const Options& given) {
  const PrimeOptions& asked = given.prime;
  if (asked.lucas_lehmer)
    allow_prime_options(given, "the Lucas-Lehmer test",
                        {"--ll", "--iterations", "--length", "--inject-fault", "--user", "--computer"});
  allow_prime_options(given, "a primality test",
                      {"--ll", "--wagstaff", "--factors", "--residue-type", "--proof", "--iterations", "--length",
                       "--inject-fault", "--user", "--computer"});
  mersenne::PrimeTest test{.exponent = mersenne::parse_exponent(given.operands[0], asked.wagstaff),
                           .kind = asked.lucas_lehmer ? mersenne::TestKind::lucas_lehmer : mersenne::TestKind::prp,
                           .stop_at = asked.iterations,
                           .is_plus = asked.wagstaff,
                           .factors = asked.factors,
                           .residue_type = u32(asked.residue_type.value_or(5))};
  if (asked.wagstaff && test.number().divisor() % 3 != 0) test.factors.insert(test.factors.begin(), 3);
  const Options options = for_one_exponent(given, test.exponent);
  test = with_options(std::move(test), options);
  if (asked.makes_proof.value_or(test.can_have_proof() && test.exponent >= min_exponent_proven_unasked))
    test.proof = {asked.proof_power, prime_results_folder(options) / "proof"};
  Json result;
  test.on_verdict = [&](const mersenne::Verdict& verdict) {
    result = keep_prime_result(test_result(test, verdict), options);
    if (verdict.proof) publish_proof(*verdict.proof, options);
  };
  mersenne::PrimeJob job(test);
  const auto print_results = [&] { test.stop_at ? print_prime_residue(job, options) : print_result(result, options); };
  return run_prime_test(job, options, {.print_results = print_results});
}

int factor_one_number(const Options& given) {
  allow_prime_options(given, "P-1",
                      {"--pm1", "--b1", "--b2", "--factored", "--tests-saved", "--factors", "--length",
                       "--inject-fault", "--user", "--computer"});
  const PrimeOptions& asked = given.prime;
  const mersenne::Pm1Request request{mersenne::parse_exponent(given.operands[0]),
                                     asked.b1,
                                     asked.b2,
                                     asked.trial_bits,
                                     asked.tests_saved.value_or(1),
                                     asked.factors};
  const Options options = for_one_exponent(given, request.exponent);
  Json result;
  const Setting setting{.print_results = [&] { print_result(result, options); }};
  return run_pm1(
      request, options,
      [&](runner::Job& job, Presenter& presenter) { return run_long_command(job, options, presenter, setting); },
      [&](const mersenne::Pm1Result& found) { result = keep_prime_result(pm1_result(request, found), options); });
}

void print_proof_rejection(const Path& path, const std::string& reason, const Options& options) {
  print(options.json ? event("proof").text("path", path.string()).flag("valid", false).text("reason", reason).str()
                     : fmt::format("{}: rejected: {}", name_of(path), reason));
}

void print_proof_verdict(const Path& path, const mersenne::PrimeJob& job, const Options& options) {
  if (!job.verdict()) return print_proof_rejection(path, "its residues do not fit together", options);
  const mersenne::Verdict& verdict = *job.verdict();
  const std::string res64 = mersenne::low_hex(verdict.residue, 64);
  Json object = event("proof").text("path", path.string()).flag("valid", true).integer("exponent", job.test().exponent);
  object.integer("power", job.test().claim->power()).text("status", verdict.is_prime ? "P" : "C").text("res64", res64);
  print(options.json ? object.integer("residue-type", verdict.residue_type).str()
                     : fmt::format("{}: valid: {} is {}", name_of(path), job.test().number().name(),
                                   verdict.is_prime ? "a probable prime" : "not prime, with res64 " + res64));
}

int verify_proof(const Options& given) {
  if (given.operands.size() != 2) throw Error("prime verify needs a proof: quern prime verify FILE");
  const Path path = given.operands[1];
  std::shared_ptr<const mersenne::Proof> proof;
  try {
    proof = std::make_shared<mersenne::Proof>(mersenne::read_proof(path));
  } catch (const mersenne::BadProof& flaw) {
    print_proof_rejection(path, flaw.what(), given);
    Json done = event("done").text("status", "finished");
    if (given.json) print(add_totals(done, {}).flag("valid", false));
    return exit_no;
  }
  const Options options = for_one_exponent(given, proof->exponent);
  mersenne::PrimeJob job(with_options(mersenne::check_of(proof), options));
  return run_prime_test(job, options, {.print_results = [&] { print_proof_verdict(path, job, options); }});
}

}  // namespace

int run_prime(const Options& options) {
  const std::string& action = options.operands[0];
  if (action == "verify") return verify_proof(options);
  if (action == "work") return run_prime_work(options);
  return options.prime.pm1 ? factor_one_number(options) : test_one_number(options);
}

}  // namespace quern::cli
