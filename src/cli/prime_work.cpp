#include <cmath>

#include "base/text.h"
#include "cli/prime_command.h"

namespace quern::cli {
namespace {

// Beyond any calendar's patience.
constexpr double seconds_of_a_millennium = 3.2e10;

std::time_t finish_of(const GimpsLineStatus& line) {
  return std::time(nullptr) + std::time_t(std::min(*line.seconds_left, seconds_of_a_millennium));
}

std::string describe_line(const GimpsLineStatus& line) {
  const std::string text = fmt::format("{}: {:.200}", line.file, printable(line.text));
  if (line.problem) return fmt::format("{:<42}{}  # {}", "cannot be done", text, *line.problem);
  if (line.awaited_file) return fmt::format("{:<42}{}", "waits for " + *line.awaited_file, text);
  return fmt::format("{:.16} {:>15} {:>6.2f}%{} {}", local_time(finish_of(line)), describe_seconds(*line.seconds_left),
                     100 * line.fraction, line.is_running ? '*' : ' ', text);
}

Json line_event(const GimpsLineStatus& line) {
  Json object = event("line").text("file", line.file).text("line", line.text);
  if (line.problem) return object.text("problem", *line.problem);
  object.integer("exponent", line.exponent);
  if (line.awaited_file) return object.text("waits_for", *line.awaited_file);
  object.flag("running", line.is_running).number("percent", 100 * line.fraction);
  return object.number("seconds_left", *line.seconds_left).text("finish", local_time(finish_of(line)));
}

class WorkCommand final : public PrimeCommand {
  Options options() override {
    return Options{{"", "--wait", "", "when the work files are empty, wait for more", set(request_.waits)},
                   {"", "--status", "", "only say when each line will be done", set(only_forecasts_)}} +
           proof_options() + signing_options() + shared_options() +
           refused(seed_options() + shard_options() + mpi_options(), "each line is the work of one device");
  }

  int forecast() {
    request_.settings = settings_;
    request_.settings.devices = devices_;
    run_.on_warning = warn;
    run_.on_note = [this](const std::string& text) { note(text); };
    const std::vector<GimpsLineStatus> lines = gimps_status(request_, run_);
    for (const GimpsLineStatus& line : lines) print(json_ ? line_event(line).str() : describe_line(line));
    if (lines.empty()) note("there is no more work in " + name_of(settings_.folder));
    return finished();
  }

  template <class Own>
  Events<Own> logged(Summary (*summarize)(const Own&)) {
    return {[=, this](const Own& outcome) { show_status(outcome, summarize(outcome)); },
            [=, this](const Own& outcome) { tell_end(outcome, summarize(outcome)); }};
  }

  int run() override {
    if (settings_.folder.empty()) settings_.folder = std::filesystem::current_path();
    if (only_forecasts_) return forecast();
    request_.settings = settings();
    is_alone_ = choose_devices(devices_).devices.size() == 1;
    request_.on_result = [this](const std::string& line) {
      print_result(line);
      flush_results();
    };
    request_.test_events = logged(summarize_test);
    request_.tf_events = logged(summarize_tf);
    request_.pm1_events = logged(summarize_pm1);
    request_.pm1_events.on_status = [this](const Pm1Outcome& outcome) {
      // The terminal belongs to the next line by then.
      if (json_ || !outcome.waits_for_gcd) show_status(outcome, summarize_pm1(outcome));
    };
    const TimesOfDay times;
    return run_long(
        [&] { return exit_code_of(end_.emplace(work_for_gimps(request_, run_), Summary{.is_search = false}).first); });
  }

  GimpsRequest request_;
  bool only_forecasts_ = false;
};

}  // namespace

const CommandEntry prime_work_entry{"prime work",
                                    "",
                                    "Do the lines of a GIMPS folder's worktodo.txt.",
                                    "mkdir gimps && echo 'PRP=N/A,1,2,9941,-1' > gimps/worktodo.txt\n"
                                    "quern prime work --dir gimps",
                                    0,
                                    0,
                                    make<WorkCommand>};

}  // namespace quern::cli
