#include "cli/prime_line.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/prime_pm1.h"
#include "cli/prime_results.h"
#include "cli/prime_test.h"
#include "gimps/work_progress.h"
#include "runner/job_store.h"

namespace quern::cli {
namespace {

class WorkLineRun {
 public:
  WorkLineRun(gimps::WorkFolder& folder, gimps::Assignment assignment, const Options& options, Setting setting)
      : folder_(folder),
        assignment_(std::move(assignment)),
        line_(assignment_.line),
        options_(options),
        setting_(std::move(setting)) {}

  int run() {
    if (!options_.quiet) tell(fmt::format("{}{}: {:.200}", setting_.label, assignment_.file, printable(line_.text)));
    int exit_code = exit_ok;
    try {
      exit_code = line_.kind == gimps::WorkKind::cert ? certify() : wants_pm1() ? factor() : test();
    } catch (const Error& error) {
      // Once its job has been made, a failure is not the line's fault.
      if (!job_id_.empty() || !is_to_blame_) throw;
      folder_.refuse(assignment_, error.what());
    }
    if (!result_) return exit_code;
    folder_.deliver(assignment_);
    print_result(*result_, options_);
    flush_results();
    return exit_code;
  }

 private:
  mersenne::Pm1Request pm1_request() const {
    return {line_.number.exponent, line_.b1, line_.b2, line_.trial_bits, line_.tests_saved, line_.number.factors};
  }

  bool wants_pm1() const {
    if (line_.kind == gimps::WorkKind::pm1) return true;
    if (line_.tests_saved == 0) return false;
    if (!line_.number.is_plus && (line_.b1 || line_.b2 || mersenne::is_worth_running(pm1_request()))) return true;
    if (!options_.quiet)
      tell(setting_.label + (line_.number.is_plus ? "P-1 is left out: quern does it only on 2^p-1"
                                                  : "P-1 is left out: it would take more time than it saves"));
    return false;
  }

  void begin(const runner::Job& job) { job_id_ = runner::job_id(job_identity(job, options_.run)); }

  void record(const Json& result, gimps::JournalEntry entry) {
    folder_.refresh(assignment_);
    const Json line = signed_result(result, options_, assignment_.line.id);
    entry.result = line.str();
    entry.files_to_delete.push_back(job_id_);
    folder_.record(assignment_, entry);
    result_ = line;
  }

  int factor() {
    const mersenne::Pm1Request request = pm1_request();
    const auto run = [&](runner::Job& job, Presenter& presenter) {
      begin(job);
      return run_long_command(job, options_, presenter, setting_);
    };
    return run_pm1(request, options_, run, [&](const mersenne::Pm1Result& result) {
      record(pm1_result(request, result), {.goes_on = line_.kind != gimps::WorkKind::pm1 && result.factors.empty()});
    });
  }

  int test() {
    const bool is_prp = line_.kind == gimps::WorkKind::prp;
    mersenne::PrimeTest test =
        with_options({.exponent = line_.number.exponent,
                      .kind = is_prp ? mersenne::TestKind::prp : mersenne::TestKind::lucas_lehmer,
                      .is_plus = line_.number.is_plus,
                      .factors = line_.number.factors,
                      .residue_type = line_.residue_type},
                     options_, setting_.label);
    if (test.can_have_proof() && options_.prime.makes_proof.value_or(true)) {
      test.proof = {options_.prime.proof_power, folder_.path() / "proof"};
      if (auto& power = test.proof->power) power = std::min(*power, mersenne::highest_proof_power_for(test.exponent));
    }
    test.on_verdict = [&](const mersenne::Verdict& verdict) {
      record(test_result(test, verdict), {.proof = verdict.proof ? verdict.proof->path.filename() : ""});
    };
    is_to_blame_ = false;  // the line has been checked, and the disk may be too full for --proof
    mersenne::PrimeJob job(test);
    begin(job);
    if (assignment_.is_for_prpll() && !test.is_plus)
      setting_.on_status = [&, next = 0.0](const runner::Status& status) mutable {
        if (status.seconds < next || job.state().iteration == 0) return;
        gimps::write_progress(folder_.path(), job, status.seconds);
        next = status.seconds + 9;
      };
    return run_prime_test(job, options_, setting_);
  }

  Big read_cert_start(const Path& path) const {
    const u32 p = line_.number.exponent;
    const Bytes bytes = read_file(path);
    if (bytes.size() != mersenne::residue_size(p))
      throw Error("{} has {} bytes, not {}", name_of(path), bytes.size(), mersenne::residue_size(p));
    Big start = bigmul::reduce(mersenne::from_residue_bytes(bytes), p);
    if (start == 0) throw Error("{} holds a residue of zero", name_of(path));
    return start;
  }

  int certify() {
    const std::string name = fmt::format("M{}.cert", line_.number.exponent);
    mersenne::PrimeJob job(with_options(
        mersenne::certification_of(line_.number.exponent, read_cert_start(folder_.path() / name), line_.squarings),
        options_, setting_.label));
    begin(job);
    setting_.print_results = [&] { record(cert_result(job), {.files_to_delete = {name}}); };
    return run_prime_test(job, options_, setting_);
  }

  gimps::WorkFolder& folder_;
  gimps::Assignment assignment_;
  const gimps::WorkLine line_;  // as it was when we took it
  const Options& options_;
  Setting setting_;
  bool is_to_blame_ = true;
  std::string job_id_;
  std::optional<Json> result_;
};

}  // namespace

int run_work_line(gimps::WorkFolder& folder, gimps::Assignment assignment, const Options& options, Setting setting) {
  return WorkLineRun(folder, std::move(assignment), options, std::move(setting)).run();
}

}  // namespace quern::cli
