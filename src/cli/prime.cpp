#include "cli/prime.h"

#include <fcntl.h>
#include <fmt/chrono.h>

#include "cli/commands.h"
#include "cli/long_command.h"
#include "cli/option_table.h"
#include "cli/status_text.h"
#include "cli/values.h"
#include "prime/prime_job.h"
#include "support/text.h"

namespace quern::cli {
namespace {

// The keys of a GIMPS result line.
Json& add_prime_result(Json& line, const prime::PrimeTest& test, const prime::Verdict& verdict, std::time_t time) {
  const bool is_prp = test.kind == prime::TestKind::prp;
  line.text("status", verdict.is_prime ? "P" : "C").integer("exponent", test.exponent);
  line.text("worktype", is_prp ? "PRP-3" : "LL");
  if (!verdict.is_prime) line.text("res64", prime::low_hex(verdict.residue, 64));
  if (!verdict.is_prime && is_prp)
    line.integer("residue-type", 1).text("res2048", prime::low_hex(verdict.residue, 2048));
  line.integer("shift-count", 0);
  // Prime95's layout, which counts failed Jacobi checks in the second digit from the right.
  if (!is_prp) line.text("error-code", fmt::format("{:08x}", std::min<u64>(verdict.errors, 15) << 4));
  line.object("errors", Json().integer(is_prp ? "gerbicz" : "jacobi", verdict.errors));
  if (verdict.length != 0) line.integer("fft-length", verdict.length);
  return line.object("program", Json().text("name", "quern").text("version", QUERN_VERSION))
      .text("timestamp", fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(time)));
}

// Weeks of work must not depend on a terminal that has long been closed.
void keep_prime_result(const Json& line, const Options& options) {
  try {
    const Path folder = options.prime.folder ? *options.prime.folder : xdg_folder("XDG_DATA_HOME", ".local/share");
    std::filesystem::create_directories(folder);
    File file(folder / "results.txt", O_RDWR | O_CREAT | O_APPEND);
    file.append_lines(line.str() + '\n');
    file.sync();
  } catch (const std::runtime_error& error) {
    warn(fmt::format("the result is printed, but not kept: {}", error.what()));
  }
}

class PrimePresenter final : public Presenter {
 public:
  PrimePresenter(const prime::PrimeJob& job, const Options& options, const std::time_t& finished_at)
      : job_(job), test_(job.test()), options_(options), finished_at_(finished_at) {}

 private:
  std::string res64() const { return prime::low_hex(job_.state().current.get(), 64); }

  // Of late, since the count of iterations moves only when a state has reached the host.
  static double seconds_a_squaring(const Status& status) {
    return 1 / (!status.devices.empty() && status.devices[0].rate > 0 ? status.devices[0].rate : status.rate);
  }

  void print_hits(const std::vector<Hit>& /*hits*/) override {}

  std::string describe_goal(const Status& /*status*/) const override {
    const u64 errors = job_.state().errors;
    return "res64 " + res64() +
           (errors == 0 ? "" : fmt::format(", {} error{} repaired", errors, errors == 1 ? "" : "s"));
  }

  std::string describe(const Status& status) const override {
    const u64 iteration = job_.state().iteration, all = test_.iterations();
    const double each = seconds_a_squaring(status);
    std::string text = fmt::format("{}iteration {}, {:.2f}%", status.paused ? "paused: " : "", iteration,
                                   100 * double(iteration) / double(std::max<u64>(all, 1)));
    if (std::isfinite(each)) text += fmt::format(", {:.1f} us each", 1e6 * each);
    text += ", " + describe_goal(status);
    if (std::isfinite(each)) text += fmt::format(", {} left", describe_seconds(each * double(all - iteration)));
    return status.devices.empty() ? text : text + " | " + status.devices[0].id + describe_reading(status.devices[0]);
  }

  void add_goal(Json& object, const Status& status) const override {
    object.integer("exponent", test_.exponent)
        .integer("iteration", job_.state().iteration)
        .text("res64", res64())
        .integer("checked", job_.state().checked_iteration)
        .integer("errors", job_.state().errors)
        .number("microseconds", 1e6 * seconds_a_squaring(status));
  }

  bool is_search() const override { return false; }

  std::string describe_totals(const Status& status) const override {
    return fmt::format("{} iterations{}", status.tested.get_str(),
                       status.rate > 0 ? fmt::format(", at {:.1f} us each", 1e6 / status.rate) : "");
  }

  std::string last_word() const override {
    if (!job_.verdict()) return "";
    const bool is_proof = test_.kind == prime::TestKind::lucas_lehmer || test_.exponent == 2;
    return fmt::format("2^{}-1 is {}", test_.exponent,
                       !job_.verdict()->is_prime ? "not prime"
                       : is_proof                ? "prime"
                                                 : "a probable prime; --ll would prove it");
  }

  int conclude(Ending ending) override {
    if (ending == Ending::time) return exit_time;
    if (job_.verdict()) {
      Json line = options_.json ? event("result") : Json();
      print(add_prime_result(line, test_, *job_.verdict(), finished_at_));
    } else if (options_.json) {
      print(event("residue")
                .integer("exponent", test_.exponent)
                .integer("iteration", test_.iterations())
                .text("res64", res64()));
    } else {
      print(res64());
    }
    return exit_ok;
  }

  const prime::PrimeJob& job_;
  const prime::PrimeTest& test_;
  const Options& options_;
  const std::time_t& finished_at_;
};

void refuse_options_of_searches(const Options& options) {
  for (const auto& option : options.given)
    if (option[0] == "--shard" || option[0] == "--mpi" || option[0] == "--seed")
      throw Error("{} does not apply: a prime test is one fixed chain of squarings, on one device", option[0]);
}

}  // namespace

std::vector<Option> prime_options() {
  using Value = const std::string&;
  return {
      {takes::prime, "", "--ll", "", "do the Lucas-Lehmer test, which proves, instead of the better checked PRP test",
       [](Options& o, Value) { o.prime.lucas_lehmer = true; }},
      {takes::prime, "", "--iterations", "K", "stop after K squarings, and print the residue's low 64 bits",
       [](Options& o, Value v) { o.prime.iterations = parse_integer(v, 0, ~u64(0)); }},
      {takes::prime, "", "--dir", "DIR", "keep the checkpoints and results.txt in this folder",
       [](Options& o, Value v) { o.prime.folder = std::filesystem::absolute(v.empty() ? "." : v); }},
      {takes::prime, "", "--length", "WORDS",
       "start with a transform of at least this length (the shortest that is safe)",
       [](Options& o, Value v) { o.prime.length = parse_integer(v, 1, ~u32(0)); }},
      {takes::prime, "", "--inject-fault", "K", "flip one bit at iteration K, to see the checks catch it",
       [](Options& o, Value v) { o.prime.fault_at = parse_integer(v, 0, ~u64(0)); }},
  };
}

int run_prime(const Options& options) {
  refuse_options_of_searches(options);
  prime::PrimeTest test{.exponent = prime::parse_exponent(options.operands[0]),
                        .kind = options.prime.lucas_lehmer ? prime::TestKind::lucas_lehmer : prime::TestKind::prp,
                        .stop_at = options.prime.iterations,
                        .fault_at = options.prime.fault_at,
                        .length = options.prime.length,
                        .max_memory = options.max_memory,
                        .warn = warn};
  if (!options.quiet) test.note = tell;
  std::time_t finished_at = 0;
  test.on_verdict = [&](const prime::Verdict& verdict) {
    Json line;
    keep_prime_result(add_prime_result(line, test, verdict, std::time(&finished_at)), options);
  };
  prime::PrimeJob job(test);

  Options adjusted = options;
  if (options.devices.empty() && !prime::needs_transform(test.exponent)) adjusted.devices = "cpu";
  if (options.prime.folder) {
    std::error_code error;
    std::filesystem::create_directories(*options.prime.folder, error);
    if (error) throw Error("cannot make {}: {}", name_of(*options.prime.folder), error.message());
    adjusted.run.jobs_folder = options.prime.folder;
  }
  PrimePresenter presenter(job, options, finished_at);
  return run_long_command(job, adjusted, presenter);
}

}  // namespace quern::cli
