#include <algorithm>

#include "cli/jobs.h"
#include "cli/prime_summary.h"

namespace quern::cli {
namespace {

// What the three share.
class PrimeWork : public LongCommand {
 protected:
  Options shared_options() {
    return Options{
               {"", "--dir", "DIR", "the folder for checkpoints, results, proofs and work files",
                [this](Value value) { settings_.folder = std::filesystem::absolute(value.empty() ? "." : value); }}} +
           work_options() +
           refused(seed_options() + shard_options() + mpi_options(),
                   "a prime test is one fixed chain of squarings, on one device");
  }

  Options proof_options() {
    return {{"", "--proof", "POWER", "prove the PRP test: 1 to 12, auto, or 0 for no proof", [this](Value value) {
               settings_.always_proves = value == "auto";
               settings_.proof_power =
                   value == "auto" ? std::nullopt : std::optional(integer_in<unsigned>(0, 12)(value));
             }}};
  }

  Options signing_options() {
    return {{"", "--user", "NAME", "the GIMPS user, for result lines", store(settings_.user)},
            {"", "--computer", "NAME", "the computer's name, for result lines", store(settings_.computer)}};
  }

  Options transform_options() {
    return {{"", "--length", "WORDS", "start with a transform of at least this length (the shortest that is safe)",
             store(settings_.min_transform_length, integer_in<u32>(1))},
            {"", "--inject-fault", "K", "flip one bit at iteration K, to see the checks catch it",
             store(settings_.fault_at, integer_in<u64>(0))}};
  }

  const PrimeSettings& settings() {
    settings_.devices = devices_;
    run_.checkpoint_folder = settings_.folder;
    if (!settings_.folder.empty()) remember_jobs_folder(settings_.folder);
    if (settings_.folder.empty()) settings_.folder = default_results_folder();
    return settings_;
  }

  void print_result(const std::string& line) const {
    if (!line.empty()) print(json_ ? event("result").members_of(line).str() : line);
  }

  static int exit_code_of(const Outcome& outcome) { return outcome.ending == Ending::time ? exit_time : exit_ok; }

  PrimeSettings settings_;
};

class NumberCommand final : public PrimeWork {
  Options test_options() {
    return Options{{"", "--wagstaff", "", "test (2^P+1)/3", set(test_.wagstaff)},
                   {"", "--residue-type", "N", "GIMPS's form of the PRP test, from 1 to 5 (1, or 5 with factors)",
                    store(test_.residue_type, integer_in<unsigned>(1, 5))}} +
           proof_options();
  }

  Options iteration_options() {
    return {{"", "--ll", "", "do the Lucas-Lehmer test, which proves, instead of the better checked PRP test",
             set(test_.lucas_lehmer)},
            {"", "--iterations", "K", "stop after K squarings, and print the residue's low 64 bits",
             store(test_.iterations, integer_in<u64>(0))}};
  }

  Options factor_options() {
    return {{"", "--factors", "F,F", "test or factor what these known factors leave", add_to(test_.factors)}};
  }

  Options pm1_options() {
    return {
        {"", "--pm1", "", "look for a factor by P-1", [](Value) {}},
        {"", "--b1", "N", "P-1's bound for stage 1 (the one that saves the most time)", store(pm1_.b1, parse_bound)},
        {"", "--b2", "N", "P-1's bound for stage 2, which is left out if this is at most B1",
         store(pm1_.b2, parse_bound)},
        {"", "--factored", "BITS", "for choosing bounds: trial factoring has reached 2^BITS",
         [this](Value value) { pm1_.factored_bits = parse_amount(value, 200); }},
        {"", "--tests-saved", "N", "for choosing bounds: a factor would save so many tests (1)",
         [this](Value value) { pm1_.tests_saved = parse_amount(value, 1000); }}};
  }

  Options options() override {
    return iteration_options() + test_options() + factor_options() + pm1_options() + signing_options() +
           transform_options() + shared_options();
  }

  void refuse_for(std::string_view work, const Options& others) const {
    for (const Option& option : others)
      if (arguments.has(option.name))
        throw Error("{} does not apply to {}; see `quern prime --help`", option.name, work);
  }

  int run() override {
    if (!settings_.folder.empty()) make_folder(settings_.folder);
    return arguments.has("--pm1") ? factor() : test();
  }

  int test() {
    if (test_.lucas_lehmer) refuse_for("the Lucas-Lehmer test", test_options() + factor_options() + pm1_options());
    refuse_for("a primality test", pm1_options());
    test_.exponent = parse_exponent(operands()[0], test_.wagstaff);
    test_.settings = settings();
    test_.events = events<PrimeOutcome>(summarize_test, [this](const PrimeOutcome& outcome) {
      print_result(outcome.result);
      if (!test_.iterations || outcome.ending != Ending::finished) return;
      Json object = event("residue").integer("exponent", outcome.exponent).integer("iteration", outcome.iterations);
      print(json_ ? object.text("res64", outcome.res64).str() : outcome.res64);
    });
    return run_long([&] { return exit_code_of(test_prime(test_, run_)); });
  }

  int factor() {
    refuse_for("P-1", iteration_options() + test_options());
    pm1_.exponent = parse_exponent(operands()[0]);
    pm1_.factors = test_.factors;
    pm1_.settings = settings();
    pm1_.events =
        events<Pm1Outcome>(summarize_pm1, [this](const Pm1Outcome& outcome) { print_result(outcome.result); });
    return run_long([&] { return exit_code_of(factor_by_pm1(pm1_, run_)); });
  }

  PrimeRequest test_;
  Pm1Request pm1_;
};

class VerifyCommand final : public PrimeWork {
  Options options() override { return transform_options() + shared_options(); }

  void print_verdict(const Path& path, const PrimeOutcome& outcome) {
    if (outcome.ending != Ending::finished) return;
    end_->second.keys.flag("valid", !outcome.rejection);
    Json object = event("proof").text("path", path.string()).flag("valid", !outcome.rejection);
    if (outcome.rejection)
      return print(json_ ? object.text("reason", *outcome.rejection).str()
                         : fmt::format("{}: rejected: {}", name_of(path), *outcome.rejection));
    const PrimeOutcome::Verdict& verdict = *outcome.verdict;
    object.integer("exponent", outcome.exponent).integer("power", outcome.proof_power);
    object.text("status", verdict.is_prime ? "P" : "C").text("res64", verdict.res64);
    print(json_ ? object.integer("residue-type", verdict.residue_type).str()
                : fmt::format("{}: valid: {} is {}", name_of(path), outcome.number,
                              verdict.is_prime ? "a probable prime" : "not prime, with res64 " + verdict.res64));
  }

  int run() override {
    if (operands().empty()) throw Error("prime verify needs a proof: quern prime verify FILE");
    const Path path = operands()[0];
    const PrimeSettings& chosen = settings();
    const auto told =
        events<PrimeOutcome>(summarize_test, [&](const PrimeOutcome& outcome) { print_verdict(path, outcome); });
    return run_long([&] {
      const PrimeOutcome outcome = verify_proof(path, chosen, told, run_);
      return outcome.rejection ? exit_no : exit_code_of(outcome);
    });
  }
};

class WorkCommand final : public PrimeWork {
  Options options() override {
    return Options{{"", "--wait", "", "when the work files are empty, wait for more", set(request_.waits)}} +
           proof_options() + signing_options() + shared_options();
  }

  int run() override {
    if (settings_.folder.empty()) settings_.folder = std::filesystem::current_path();
    request_.settings = settings();
    is_alone_ = choose_devices(devices_).devices.size() == 1;
    request_.on_result = [this](const std::string& line) {
      print_result(line);
      flush_results();
    };
    request_.test_events = {[this](const PrimeOutcome& outcome) { show_status(outcome, summarize_test(outcome)); },
                            [this](const PrimeOutcome& outcome) { tell_end(outcome, summarize_test(outcome)); }};
    request_.pm1_events = {[this](const Pm1Outcome& outcome) {
                             // The terminal belongs to the next line by then.
                             if (json_ || !outcome.waits_for_gcd) show_status(outcome, summarize_pm1(outcome));
                           },
                           [this](const Pm1Outcome& outcome) { tell_end(outcome, summarize_pm1(outcome)); }};
    return run_long(
        [&] { return exit_code_of(end_.emplace(work_for_gimps(request_, run_), Summary{.is_search = false}).first); });
  }

  GimpsRequest request_;
};

}  // namespace

const CommandEntry prime_entry{
    "prime", "P", "Test or factor the Mersenne number 2^P-1.", "quern prime 9941", 1, 1, make<NumberCommand>};

const CommandEntry prime_work_entry{"prime work",
                                    "",
                                    "Do the lines of a GIMPS folder's worktodo.txt.",
                                    "mkdir gimps && echo 'PRP=N/A,1,2,9941,-1' > gimps/worktodo.txt\n"
                                    "quern prime work --dir gimps",
                                    0,
                                    0,
                                    make<WorkCommand>};

const CommandEntry prime_verify_entry{"prime verify",
                                      "FILE",
                                      "Check the proof of a probable-prime test.",
                                      "quern prime 9941 --proof 3 --dir here\n"
                                      "quern prime verify here/proof/9941-3.proof",
                                      0,
                                      1,
                                      make<VerifyCommand>};

}  // namespace quern::cli
