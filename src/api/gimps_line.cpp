#include "api/gimps_line.h"

#include "api/prime.h"
#include "base/text.h"
#include "gimps/results.h"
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
      ending = line_.kind != gimps::WorkKind::cert && wants_pm1() ? factor(on_device_spared) : square();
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
  mersenne::Pm1Request pm1_request() const {
    return {line_.number.exponent, line_.b1, line_.b2, line_.trial_bits, line_.tests_saved, line_.number.factors};
  }

  bool wants_pm1() const {
    if (line_.kind == gimps::WorkKind::pm1) return true;
    if (line_.tests_saved == 0) return false;
    if (!line_.number.is_plus && (line_.b1 || line_.b2 || mersenne::is_worth_running(pm1_request()))) return true;
    options_.on_note(line_.number.is_plus ? "P-1 is left out: quern does it only on 2^p-1"
                                          : "P-1 is left out: it would take more time than it saves");
    return false;
  }

  void begin(const runner::Job& job, PublicRun& run) {
    is_to_blame_ = false;
    job_id_ = runner::job_id(job_identity(job, run.settings));
  }

  const std::string& record(const Json& result, gimps::JournalEntry entry) {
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
      const mersenne::Pm1Request wanted = pm1_request();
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

  std::string cert_file() const { return fmt::format("M{}.cert", line_.number.exponent); }

  mersenne::PrimeTest certification() const {
    const u32 p = line_.number.exponent;
    const Path path = folder_.path() / cert_file();
    const Bytes bytes = read_file(path);
    if (bytes.size() != mersenne::residue_size(p))
      throw Error("{} has {} bytes, not {}", name_of(path), bytes.size(), mersenne::residue_size(p));
    Big start = bigmul::reduce(mersenne::from_residue_bytes(bytes), p);
    if (start == 0) throw Error("{} holds a residue of zero", name_of(path));
    return mersenne::certification_of(p, std::move(start), line_.squarings);
  }

  mersenne::PrimeTest primality_test() {
    const bool is_prp = line_.kind == gimps::WorkKind::prp;
    mersenne::PrimeTest test{.exponent = line_.number.exponent,
                             .kind = is_prp ? mersenne::TestKind::prp : mersenne::TestKind::lucas_lehmer,
                             .is_plus = line_.number.is_plus,
                             .factors = line_.number.factors,
                             .residue_type = line_.residue_type};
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
      mersenne::PrimeJob job(with_settings(is_cert ? certification() : primality_test(), request_.settings, run));
      begin(job, run);
      if (assignment_.is_for_prpll() && !is_cert && !line_.number.is_plus)
        options_.on_progress = [&, next = 0.0](const v1::Progress& progress) mutable {
          if (progress.seconds < next || job.state().iteration == 0) return;
          gimps::write_progress(folder_.path(), job, progress.seconds);
          next = progress.seconds + 9;
        };
      run_test(job, devices_, run, outcome, [&] {
        const std::optional<mersenne::Verdict>& verdict = job.verdict();
        outcome.result = is_cert ? record(gimps::cert_result(job), {.files_to_delete = {cert_file()}})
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
