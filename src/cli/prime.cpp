#include "cli/prime_command.h"

namespace quern::cli {
namespace {

class NumberCommand final : public PrimeCommand {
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
        {"", "--tests-saved", "N", "for choosing bounds: a factor would save so many tests (1)",
         [this](Value value) { pm1_.tests_saved = parse_amount(value, 1000); }}};
  }

  Options depth_options() {
    return {{"", "--factored", "BITS", "trial factoring has reached 2^BITS: --tf starts there, and P-1 plans for it",
             [this](Value value) {
               if (arguments.has("--tf"))
                 tf_.low_bits = integer_in<unsigned>(0, 95)(value);
               else
                 pm1_.factored_bits = parse_amount(value, 200);
             }}};
  }

  Options tf_options() {
    return {{"", "--tf", "BITS", "find all factors up to 2^BITS by trial factoring",
             store(tf_.high_bits, integer_in<unsigned>(2, 95))},
            {"", "--k-range", "FIRST:LAST", "try only the candidates 2kP+1 with these k", [this](Value value) {
               if (value.empty()) throw Error("expected FIRST:LAST");
               tf_.k_range = value;
             }}};
  }

  Options shift_options() {
    return {{"", "--shift", "N", "start the Lucas-Lehmer test shifted by N bits, as a double check needs (0)",
             store(test_.shift, integer_in<u32>(0))}};
  }

  Options options() override {
    return iteration_options() + shift_options() + test_options() + factor_options() + tf_options() + depth_options() +
           pm1_options() + signing_options() + transform_options() + shared_options() + shard_options() +
           mpi_options() + refused(seed_options(), "nothing in its work is random");
  }

  int run() override {
    if (!settings_.folder.empty()) make_folder(settings_.folder);
    if (arguments.has("--tf")) return trial_divide();
    for (const char* option : {"--shard", "--mpi"})
      if (arguments.has(option))
        throw Error(
            "{} does not apply to `prime` without --tf; a prime test is one fixed chain of squarings, on one device",
            option);
    return arguments.has("--pm1") ? factor() : test();
  }

  int trial_divide() {
    refuse_for("trial factoring", iteration_options() + shift_options() + test_options() + factor_options() +
                                      pm1_options() + transform_options());
    tf_.exponent = parse_tf_exponent(operands()[0]);
    tf_.settings = settings();
    tf_.events = events<TfOutcome>(summarize_tf, [this](const TfOutcome& outcome) { print_result(outcome.result); });
    return run_long([&] { return exit_code_of(trial_factor(tf_, run_)); });
  }

  int test() {
    if (test_.lucas_lehmer)
      refuse_for("the Lucas-Lehmer test", test_options() + factor_options() + pm1_options() + depth_options());
    refuse_for("a primality test", pm1_options() + depth_options() + tf_options());
    if (!test_.lucas_lehmer) refuse_for("the PRP test, but to --ll", shift_options());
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
    refuse_for("P-1", iteration_options() + shift_options() + test_options() + tf_options());
    pm1_.exponent = parse_exponent(operands()[0]);
    pm1_.factors = test_.factors;
    pm1_.settings = settings();
    pm1_.events =
        events<Pm1Outcome>(summarize_pm1, [this](const Pm1Outcome& outcome) { print_result(outcome.result); });
    return run_long([&] { return exit_code_of(factor_by_pm1(pm1_, run_)); });
  }

  PrimeRequest test_;
  Pm1Request pm1_;
  TfRequest tf_;
};

}  // namespace

const CommandEntry prime_entry{
    "prime", "P", "Test or factor the Mersenne number 2^P-1.", "quern prime 9941", 1, 1, make<NumberCommand>};

}  // namespace quern::cli
