#include "api/gimps_line.h"

#include <random>

#include "api/prime.h"
#include "api/tf.h"
#include "base/text.h"
#include "gimps/line_work.h"
#include "gimps/work_progress.h"
#include "runner/job_store.h"

namespace quern::detail {
namespace {

// Below this, a GCD takes under a tenth of a second, and lines may as well end in their order.
constexpr u32 min_exponent_with_a_slow_gcd = 1'000'000;

class WorkLineRun {
 public:
  WorkLineRun(gimps::WorkFolder& folder, gimps::Assignment assignment, const v1::GimpsRequest& request,
              v1::RunOptions options, const runner::MonitoredDevice& device)
      : folder_(folder),
        assignment_(std::move(assignment)),
        line_(assignment_.line),
        request_(request),
        options_(std::move(options)),
        devices_{device} {}

  v1::Ending run(const std::function<void()>& on_device_spared) {
    options_.on_note(fmt::format("{}: {:.200}", assignment_.file, printable(line_.text)));
    v1::Ending ending = v1::Ending::finished;
    try {
      ending = line_.kind == gimps::WorkKind::tf ? trial_divide() : wants_pm1() ? factor(on_device_spared) : square();
    } catch (const v1::Error& error) {
      // Once its job has been made, a failure is not the line's fault.
      if (!is_to_blame_) throw;
      folder_.refuse(assignment_, error.what());
    }
    if (result_.empty()) return ending;
    folder_.deliver(assignment_);
    request_.on_result(result_);
    return ending;
  }

 private:
  bool wants_pm1() const {
    if (starts_with_pm1(line_)) return true;
    if (line_.tests_saved != 0)
      options_.on_note(line_.number.is_plus ? "P-1 is left out: quern does it only on 2^p-1"
                                            : "P-1 is left out: it would take more time than it saves");
    return false;
  }

  void begin(const runner::Job& job, PublicRun& run) {
    is_to_blame_ = false;
    run.settings.seed.reset();
    job_id_ = runner::job_id(job_identity(job, run.settings));
  }

  template <class Result>
  const std::string& record(const Result& result, gimps::JournalEntry entry) {
    folder_.refresh(assignment_);
    const v1::PrimeSettings& settings = request_.settings;
    entry.result = gimps::signed_result(result, settings.user, settings.computer, assignment_.line.id);
    entry.files_to_delete.push_back(job_id_);
    folder_.record(assignment_, entry);
    return result_ = entry.result;
  }

  v1::Ending factor(const std::function<void()>& on_device_spared) {
    v1::Pm1Outcome outcome;
    PublicRun run(options_, outcome, request_.pm1_events);
    run.guard([&] {
      const mersenne::Pm1Request wanted = pm1_request_of(line_);
      mersenne::Pm1Job job(wanted, with_settings({}, request_.settings, run));
      begin(job, run);
      options_.control = [&, control = options_.control] {
        if (job.has_left_device() && wanted.exponent >= min_exponent_with_a_slow_gcd) on_device_spared();
        return control();
      };
      run_pm1(job, wanted, devices_, run, outcome, [&] {
        const bool goes_on = line_.kind != gimps::WorkKind::pm1 && job.result()->factors.empty();
        outcome.result = record(gimps::pm1_result(wanted, *job.result()), {.goes_on = goes_on});
      });
    });
    return outcome.ending;
  }

  v1::Ending trial_divide() {
    v1::TfOutcome outcome;
    PublicRun run(options_, outcome, request_.tf_events);
    run.guard([&] {
      const tf::WitnessRule rule(tf_range_of(line_));
      is_to_blame_ = false;  // --arithmetic may not reach so far
      tf::TfJob job(rule, {tf::form_named(request_.settings.arithmetic, line_.high_bits)});
      begin(job, run);
      run_tf(job, devices_, folder_.path(), run, outcome,
             [&](const gimps::TfResult& result) { outcome.result = record(result, {}); });
    });
    return outcome.ending;
  }

  mersenne::PrimeTest squarings() {
    mersenne::PrimeTest test = squarings_of(line_, folder_.path());
    // A double check counts only if its shift differs from the first test's. A test that resumes keeps its own.
    if (std::random_device entropy; line_.kind == gimps::WorkKind::lucas_lehmer)
      test.shift = std::uniform_int_distribution<u32>(1, test.exponent - 1)(entropy);
    if (test.can_have_proof() && request_.settings.proof_power != 0u) {
      test.proof = {request_.settings.proof_power, folder_.path() / "proof"};
      if (auto& power = test.proof->power) power = std::min(*power, mersenne::highest_proof_power_for(test.exponent));
    }
    is_to_blame_ = false;  // the line has been checked, and the disk may be too full for --proof
    return test;
  }

  v1::Ending square() {
    v1::PrimeOutcome outcome;
    PublicRun run(options_, outcome, request_.test_events);
    run.guard([&] {
      const bool is_cert = line_.kind == gimps::WorkKind::cert;
      mersenne::PrimeJob job(with_settings(squarings(), request_.settings, run));
      begin(job, run);
      if (assignment_.is_for_prpll() && !is_cert && !line_.number.is_plus)
        options_.on_progress = [&, next = 0.0](const v1::Progress& progress) mutable {
          if (progress.seconds < next || job.state().iteration == 0) return;
          gimps::write_progress(folder_.path(), job, progress.seconds);
          next = progress.seconds + 9;
        };
      run_test(job, devices_, run, outcome, [&] {
        const std::optional<mersenne::Verdict>& verdict = job.verdict();
        outcome.result = is_cert ? record(gimps::cert_result(job), {.files_to_delete = {cert_file_of(line_)}})
                                 : record(gimps::test_result(job.test(), *verdict),
                                          {.proof = verdict->proof ? verdict->proof->path.filename() : ""});
      });
    });
    return outcome.ending;
  }

  gimps::WorkFolder& folder_;
  gimps::Assignment assignment_;
  const gimps::WorkLine line_;  // as it was when we took it
  const v1::GimpsRequest& request_;
  v1::RunOptions options_;
  const Devices devices_;
  bool is_to_blame_ = true;
  std::string job_id_, result_;
};

}  // namespace

v1::Ending run_work_line(gimps::WorkFolder& folder, gimps::Assignment assignment, const v1::GimpsRequest& request,
                         v1::RunOptions options, const runner::MonitoredDevice& device,
                         const std::function<void()>& on_device_spared) {
  return WorkLineRun(folder, std::move(assignment), request, std::move(options), device).run(on_device_spared);
}

}  // namespace quern::detail
