#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cli/prime_command.h"

namespace quern::cli {
namespace {

std::string describe_witnesses(const WitnessVerdict& verdict) {
  return fmt::format(
      "{}: {}; {} witnesses, where {:.0f} are expected; {} of {} classes done again", verdict.range,
      verdict.factors.empty() ? "no factor" : fmt::format("factors {}", fmt::join(verdict.factors, ", ")),
      verdict.witnesses, verdict.expected_witnesses, verdict.classes_redone, verdict.classes);
}

Json witnesses_event(const WitnessVerdict& verdict) {
  Json object = event("witnesses").text("path", verdict.file.string()).flag("valid", !verdict.rejection);
  if (verdict.rejection) return object.text("reason", *verdict.rejection);
  object.integer("exponent", verdict.exponent).integer("bitlo", verdict.low_bits).integer("bithi", verdict.high_bits);
  object.flag("rangecomplete", verdict.is_whole).integer("witnesses", verdict.witnesses);
  object.number("expected", verdict.expected_witnesses).integer("classes_redone", verdict.classes_redone);
  return object.counts("factors", std::vector<Big>(verdict.factors.begin(), verdict.factors.end()));
}

class VerifyCommand final : public PrimeCommand {
  Options witness_options() {
    return Options{{"", "--classes", "N", "of trial factoring, do so many of the 960 classes again (24)",
                    store(witnesses_.classes, integer_in<unsigned>(0))}} +
           signing_options() + seed_options();
  }

  Options options() override {
    return witness_options() + transform_options() + shared_options() +
           refused(shard_options() + mpi_options(), "a check is the work of one process");
  }

  void print_verdict(const Path& path, const PrimeOutcome& outcome) {
    if (outcome.ending != Ending::finished) return;
    is_all_valid_ &= !outcome.rejection;
    end_->second.keys.flag("valid", is_all_valid_);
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

  void check_proof(const Path& path) {
    verify_proof(path, settings_,
                 events<PrimeOutcome>(summarize_test, [&](const PrimeOutcome& own) { print_verdict(path, own); }),
                 run_);
  }

  void check_witnesses() {
    witnesses_.settings = settings_;
    RunOptions options = run_;
    options.on_progress = [this](const Progress& progress) {
      show_status({.progress = progress},
                  {.status = fmt::format("doing classes again, {:.2f}%", 100 * progress.fraction)});
    };
    const WitnessOutcome outcome = verify_witnesses(witnesses_, options);
    for (const WitnessVerdict& verdict : outcome.verdicts) {
      is_all_valid_ &= !verdict.rejection;
      print(json_ ? witnesses_event(verdict).str()
                  : fmt::format("{}: {}: {}", name_of(verdict.file), verdict.rejection ? "rejected" : "valid",
                                verdict.rejection.value_or(describe_witnesses(verdict))));
    }
    for (const std::string& line : outcome.results) print_result(line);
    flush_results();
    if (std::ranges::any_of(outcome.verdicts, [](const WitnessVerdict& verdict) { return !verdict.rejection; }))
      note(
          "valid witnesses show that the work was done, all but a small share of it. They cannot show that no factor "
          "was withheld.");
    Summary& summary = end_.emplace(outcome, Summary{.is_search = false}).second;
    summary.totals = outcome.progress.tested + " candidates done again";
    if (outcome.ending == Ending::finished) summary.keys.flag("valid", is_all_valid_);
  }

  int run() override {
    if (operands().empty()) throw Error("prime verify needs a proof: quern prime verify FILE");
    std::vector<Path> proofs;
    for (const Path file : operands()) (is_witness_file(file) ? witnesses_.files : proofs).push_back(file);
    if (witnesses_.files.empty()) refuse_for("the proof of a test", witness_options());
    if (proofs.empty()) refuse_for("witnesses", transform_options());
    settings();
    return run_long([&] {
      const auto goes_on = [&] { return !end_ || end_->first.ending == Ending::finished; };
      if (!witnesses_.files.empty()) check_witnesses();
      for (const Path& proof : proofs)
        if (goes_on()) check_proof(proof);
      return is_all_valid_ ? exit_code_of(end_.value().first) : exit_no;
    });
  }

  WitnessRequest witnesses_;
  bool is_all_valid_ = true;
};

}  // namespace

const CommandEntry prime_verify_entry{"prime verify",
                                      "FILE...",
                                      "Check proofs of probable-prime tests, and witnesses of trial factoring.",
                                      "quern prime 9941 --proof 3 --dir here\n"
                                      "quern prime verify here/proof/9941-3.proof",
                                      0,
                                      any_number,
                                      make<VerifyCommand>};

}  // namespace quern::cli
