#include "api/prime.h"

#include <cmath>

#include "base/text.h"
#include "gimps/results.h"

namespace quern::detail {
namespace {

// A shorter test is sooner done again than proven.
constexpr u32 min_exponent_proven_unasked = 10'000'000;

std::vector<Big> factors_in(const std::vector<std::string>& texts) {
  std::vector<Big> factors;
  for (const std::string& text : texts) std::ranges::move(mersenne::parse_factors(text), std::back_inserter(factors));
  return factors;
}

Devices devices_for(u32 exponent, const v1::PrimeSettings& settings, PublicRun& run) {
  if (run.options().shard || run.options().mpi) throw Error("a prime test is one fixed chain of squarings");
  return run.open_devices(settings.devices.empty() && !mersenne::needs_transform(exponent) ? "cpu" : settings.devices);
}

// Weeks of work must not depend on a terminal that has long been closed.
void keep_result(const std::string& line, const v1::PrimeSettings& settings) {
  if (!settings.folder.empty()) gimps::keep_result(settings.folder, line);
}

void publish_proof(const mersenne::MadeProof& proof, PublicRun& run) {
  std::error_code error;
  std::filesystem::rename(proof.draft, proof.path, error);
  if (error) return run.on_warning(fmt::format("cannot make {}: {}", name_of(proof.path), error.message()));
  run.note()("the proof is in " + name_of(proof.path));
}

mersenne::PrimeTest test_of(const v1::PrimeRequest& request, PublicRun& run) {
  const v1::PrimeSettings& settings = request.settings;
  if (request.lucas_lehmer && (request.wagstaff || !request.factors.empty()))
    throw Error("the Lucas-Lehmer test is only for a whole Mersenne number");
  if (request.residue_type < 1 || request.residue_type > 5) throw Error("GIMPS's residue types are 1 to 5");
  mersenne::PrimeTest test{.exponent = mersenne::parse_exponent(std::to_string(request.exponent), request.wagstaff),
                           .kind = request.lucas_lehmer ? mersenne::TestKind::lucas_lehmer : mersenne::TestKind::prp,
                           .stop_at = request.iterations,
                           .is_plus = request.wagstaff,
                           .factors = factors_in(request.factors),
                           .residue_type = request.residue_type};
  if (request.shift && !request.lucas_lehmer) throw Error("only the Lucas-Lehmer test takes a shift");
  test.shift = request.shift.value_or(0);
  if (request.wagstaff && test.number().divisor() % 3 != 0) test.factors.insert(test.factors.begin(), 3);
  const bool is_asked = settings.proof_power.value_or(settings.always_proves) != 0;
  const bool has_room = !settings.folder.empty() && run.settings.jobs_folder;
  if (is_asked && !has_room) throw Error("a proof needs PrimeSettings::folder and RunOptions::checkpoint_folder");
  if (is_asked ||
      (!settings.proof_power && has_room && test.can_have_proof() && test.exponent >= min_exponent_proven_unasked))
    test.proof = {settings.proof_power, settings.folder / "proof"};
  return with_settings(std::move(test), settings, run);
}

void describe_test(const mersenne::PrimeJob& job, v1::PrimeOutcome& outcome) {
  const mersenne::PrimeTest& test = job.test();
  outcome.exponent = test.exponent;
  outcome.number = test.number().name();
  outcome.iteration = job.state().iteration;
  outcome.iterations = job.iterations();
  outcome.checked = job.state().checked_iteration;
  outcome.errors = job.state().errors;
  outcome.res64 = mersenne::low_hex(job.state().current.get(), 64);
  outcome.shift = job.state().shift;
  outcome.proof_power = test.claim ? test.claim->power() : job.proof_power();
  if (const auto& verdict = job.verdict())
    outcome.verdict = {verdict->is_prime, test.kind == mersenne::TestKind::lucas_lehmer || job.iterations() == 0,
                       mersenne::low_hex(verdict->residue, 64), verdict->residue_type};
}

// In stage 2, a step is a number, prime or not.
void describe_pm1(const mersenne::Pm1Job& job, v1::Pm1Outcome& outcome) {
  const mersenne::Pm1Plan& plan = job.plan();
  const u64 stage_1 = plan.end_of_stage_1();
  const bool is_second = plan.bounds.has_stage_2() && job.state().checked_iteration >= stage_1;
  const u64 step = std::max(job.state().iteration, is_second ? job.reached() : 0);  // states come only with its checks
  const u64 start = is_second ? stage_1 : 0, end = is_second ? plan.end_of_stage_2() : stage_1;
  outcome.errors = job.state().errors;
  outcome.stage = is_second ? 2 : 1;
  outcome.stage_fraction = double(std::min(step, end) - start) / double(end - start);
  outcome.waits_for_gcd = step >= plan.end_of_stage_2();
  // At the end of stage 1, the rate is not yet that of stage 2.
  const double each = 1 / (outcome.progress.devices.empty() || step == stage_1 ? 0 : outcome.progress.devices[0].rate);
  const double later = is_second ? 0 : mersenne::cost_of_stage_2(plan.bounds.b1, plan.bounds.b2);
  outcome.seconds_each = each * (is_second ? std::log(double(plan.bounds.b1 + step - stage_1)) : 1);
  outcome.seconds_left = each * (double(end - std::min(step, end)) + later);
  outcome.is_over = job.result().has_value();
  for (size_t k = outcome.factors.size(); outcome.is_over && k < job.result()->factors.size(); ++k)
    outcome.factors.push_back(job.result()->factors[k].get_str());
}

}  // namespace

mersenne::PrimeTest with_settings(mersenne::PrimeTest test, const v1::PrimeSettings& settings, PublicRun& run) {
  if (settings.proof_power > mersenne::highest_proof_power)
    throw Error("a proof's power is at most {}", mersenne::highest_proof_power);
  test.fault_at = settings.fault_at;
  test.family = bigmul::family_named(settings.arithmetic);
  test.length = settings.min_transform_length;
  test.max_memory = run.options().max_memory;
  test.jobs_folder = run.settings.jobs_folder;
  test.warn = run.warn();
  test.note = run.note();
  run.settings.seed.reset();  // nothing here is random, and it would make another job
  return test;
}

void run_test(mersenne::PrimeJob& job, const Devices& devices, PublicRun& run, v1::PrimeOutcome& outcome,
              const std::function<void()>& store) {
  if (const u32 power = job.proof_power(); power != 0)
    run.note()(fmt::format("keeping {} of residues for a proof of power {}",
                           describe_bytes(double(mersenne::residue_size(job.test().exponent) << power)), power));
  const auto finish = [&] {
    if (run.has_come_to_its_end()) store();
    return true;
  };
  run.run(job, devices, {[&] { describe_test(job, outcome); }, finish});
}

void run_pm1(mersenne::Pm1Job& job, const mersenne::Pm1Request& request, const Devices& devices, PublicRun& run,
             v1::Pm1Outcome& outcome, const std::function<void()>& store) {
  const mersenne::Bounds& bounds = job.plan().bounds;
  outcome.exponent = request.exponent;
  outcome.b1 = bounds.b1;
  outcome.b2 = bounds.b2;
  outcome.chance = chance_of_factor(request, bounds);
  run.note()(fmt::format("P-1 on 2^{}-1 with B1 = {}{}: a {:.2f}% chance of a factor, if there is none below 2^{:.3g}",
                         request.exponent, bounds.b1,
                         bounds.has_stage_2() ? fmt::format(" and B2 = {}", bounds.b2) : " and no stage 2",
                         100 * outcome.chance, trial_bits_of(request)));
  const auto finish = [&] {
    if (run.has_come_to_its_end()) store();
    return true;
  };
  run.run(job, devices, {[&] { describe_pm1(job, outcome); }, finish});
}

}  // namespace quern::detail

namespace quern::v1 {

std::uint32_t parse_exponent(std::string_view text, bool wagstaff) { return mersenne::parse_exponent(text, wagstaff); }

std::filesystem::path default_results_folder() { return xdg_folder("XDG_DATA_HOME", ".local/share"); }

PrimeOutcome test_prime(const PrimeRequest& request, const RunOptions& options) {
  PrimeOutcome outcome;
  detail::PublicRun run(options, outcome, request.events);
  const PrimeSettings& settings = request.settings;
  run.guard([&] {
    mersenne::PrimeJob job(detail::test_of(request, run));
    run_test(job, detail::devices_for(request.exponent, settings, run), run, outcome, [&] {
      const std::optional<mersenne::Verdict>& verdict = job.verdict();
      if (!verdict) return;
      outcome.result = gimps::signed_result(gimps::test_result(job.test(), *verdict), settings.user, settings.computer);
      detail::keep_result(outcome.result, settings);
      if (verdict->proof) detail::publish_proof(*verdict->proof, run);
    });
  });
  return outcome;
}

PrimeOutcome verify_proof(const std::filesystem::path& proof, const PrimeSettings& settings,
                          const Events<PrimeOutcome>& events, const RunOptions& options) {
  PrimeOutcome outcome;
  detail::PublicRun run(options, outcome, events);
  run.guard([&] {
    std::shared_ptr<const mersenne::Proof> claim;
    try {
      claim = std::make_shared<mersenne::Proof>(mersenne::read_proof(proof));
    } catch (const mersenne::BadProof& flaw) {
      outcome.rejection = flaw.what();
      return run.end_at_once(Ending::finished);
    }
    mersenne::PrimeJob job(with_settings(mersenne::check_of(claim), settings, run));
    run_test(job, detail::devices_for(claim->exponent, settings, run), run, outcome, [&] {
      if (!job.verdict()) outcome.rejection = "its residues do not fit together";
    });
  });
  return outcome;
}

Pm1Outcome factor_by_pm1(const Pm1Request& request, const RunOptions& options) {
  Pm1Outcome outcome;
  detail::PublicRun run(options, outcome, request.events);
  const PrimeSettings& settings = request.settings;
  run.guard([&] {
    const mersenne::Pm1Request wanted{request.exponent,      request.b1,          request.b2,
                                      request.factored_bits, request.tests_saved, detail::factors_in(request.factors)};
    mersenne::Pm1Job job(wanted, with_settings({}, settings, run));
    run_pm1(job, wanted, detail::devices_for(request.exponent, settings, run), run, outcome, [&] {
      outcome.result = gimps::signed_result(gimps::pm1_result(wanted, *job.result()), settings.user, settings.computer);
      detail::keep_result(outcome.result, settings);
    });
  });
  return outcome;
}

}  // namespace quern::v1
