#include "cli/long_command.h"

#include <utility>

#include "base/signals.h"
#include "base/text.h"

namespace quern::cli {
namespace {

// The library lets go of them when its run is over, but a second signal must not cut the last words short.
void keep_catching_signals() { [[maybe_unused]] static const StopSignals* const until_the_end = new StopSignals; }

std::string_view name_of_ending(Ending ending, const Summary& summary) {
  return std::array{summary.is_search ? "exhausted" : "finished", "found", "time", "interrupted",
                    "error"}[size_t(ending)];
}

}  // namespace

Options LongCommand::device_options() {
  return common({{"", "--device", "LIST", "cpu, cuda[:N], opencl[:N], all, or several with commas", store(devices_)}});
}

Options LongCommand::pace_options() {
  return common({
      {"", "--time", "TIME", "stop after this much searching: 90s, 10m, 2h, 1d", store(run_.seconds, parse_seconds)},
      {"", "--slice", "TIME", "length of a launch (50ms; 10ms under a display)",
       store(run_.slice_seconds, parse_seconds)},
      {"", "--duty", "PERCENT", "share of the time in which devices work (100%)", store(run_.duty, parse_share)},
      {"", "--max-temp", "C", "pause a device at this temperature, until it is 5 below",
       store(run_.max_celsius, parse_celsius)},
      {"", "--profile", "", "at the end, show where the devices' time went", set(profiles_)},
  });
}

Options LongCommand::memory_options() {
  return common({{"", "--max-memory", "SIZE", "budget for tables and buffers on each device, such as 8G",
                  store(run_.max_memory, parse_bytes)},
                 {"", "--fresh", "", "start again, in place of what was saved", set(run_.fresh)}});
}

Options LongCommand::seed_options() {
  return common({{"", "--seed", "N", "fix what is otherwise random, such as where a search starts",
                  store(run_.seed, integer_in<u64>(0))}});
}

Options LongCommand::shard_options() {
  return common(
      {{"", "--shard", "I/N", "do the I-th of N disjoint parts, counted from 0", store(run_.shard, parse_shard)}});
}

Options LongCommand::mpi_options() {
  return common({{"", "--mpi", "", "share the job among the ranks of mpirun or srun", set(run_.mpi)}});
}

Options LongCommand::work_options() {
  return device_options() + pace_options() + memory_options() +
         common({{"", "--checkpoint-every", "TIME", "the most work that a crash may lose (30s)",
                  store(run_.checkpoint_seconds, parse_seconds)},
                 {"", "--status-every", "TIME", "time between status lines (10s, or live on a terminal)",
                  store(status_every_, parse_seconds)}}) +
         output_options();
}

void LongCommand::prepare_run() {
  if (saves_ && run_.checkpoint_folder.empty()) run_.checkpoint_folder = default_checkpoint_folder();
  run_.needs_checkpoints = false;
  run_.command = arguments.as_typed;
  run_.job_id = resumed_id;
  run_.progress_seconds = status_every_.value_or(is_live() ? 0.5 : 10);
  run_.stop_on_signals = true;
  run_.on_warning = warn;
  run_.on_note = [this](const std::string& text) { note(text); };
  run_.control = [this] { return control(); };
}

Control LongCommand::control() {
  const bool has_keys = reads_keys_ && is_alone_ && !run_.mpi;
  if (!std::exchange(has_begun_, true)) {
    keep_catching_signals();
    if (has_keys && is_live() && Keyboard::is_available()) tell("keys: s status, p pause, r resume, q quit");
  }
  flush_results();
  const Control key = has_keys ? keyboard_.next_key() : Control::none;
  status_was_asked_for_ = key == Control::report;
  return key;
}

void LongCommand::show_status(const Outcome& outcome, const Summary& summary) {
  const bool is_asked = std::exchange(status_was_asked_for_, false);
  const std::string line = summary.status.empty() ? describe_status(outcome.progress, summary.goal) : summary.status;
  if (json_ && (!quiet_ || status_every_ || is_asked))
    print(status_event(outcome.progress).members_of(summary.keys.str()));
  else if (is_live() && !is_asked)
    show_live_line(line);
  else if (!quiet_ || is_asked)
    tell(line);
}

void LongCommand::tell_end(const Outcome& outcome, const Summary& summary) {
  const Progress& progress = outcome.progress;
  if (profiles_) tell_profiles(outcome);
  if (outcome.ending == Ending::failed || progress.space == "0") return;
  note(fmt::format(
      "{} after {}: {}", outcome.ending == Ending::time ? "stopped" : name_of_ending(outcome.ending, summary),
      describe_seconds(progress.seconds),
      !summary.totals.empty() ? summary.totals
                              : fmt::format("{} tested, at {}H/s", progress.tested, with_si_prefix(progress.rate))));
  if (!summary.last_word.empty()) note(summary.last_word);
}

int LongCommand::run_long(const std::function<int()>& work) {
  const auto last_event = [&](Ending ending) {
    Json done = done_event(name_of_ending(ending, end_->second));
    return add_totals(done, end_->first.progress).members_of(end_->second.keys.str());
  };
  prepare_run();
  int exit_code = exit_interrupted;
  try {
    exit_code = work();
  } catch (const OutputClosed&) {
    if (!end_) throw;
    end_->first.ending = Ending::stopped;
  } catch (const v1::Error& error) {
    if (!end_) throw;
    if (profiles_) tell_profiles(end_->first);
    throw FailedRun(error, last_event(Ending::failed));
  }
  if (!end_) return exit_ok;  // another rank has the results
  tell_end(end_->first, end_->second);
  if (end_->first.ending == Ending::stopped) exit_code = exit_interrupted;
  try {
    if (json_) print(last_event(end_->first.ending));
    flush_results();
  } catch (const OutputClosed&) {
    exit_code = exit_interrupted;
  }
  return exit_code;
}

int LongCommand::report_check(const std::string& line, const std::optional<std::string>& objection) const {
  print(line);
  Json done = done_event("finished");
  add_totals(done, {.tested = "1", .space = "1"}).flag("valid", !objection);
  if (json_) print(objection ? done.text("reason", *objection) : done);
  flush_results();
  if (objection) tell(*objection);
  return objection ? exit_no : exit_ok;
}

}  // namespace quern::cli
