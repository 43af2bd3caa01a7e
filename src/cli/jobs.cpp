// The commands that look at saved jobs.
#include <algorithm>
#include <set>

#include "base/gcrypt.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/long_command.h"
#include "cli/shell_words.h"
#include "runner/job_store.h"

namespace quern::cli {
namespace {

// It holds a link to each folder in which `prime` has been told to keep jobs.
Path links_folder() { return jobs_folder().parent_path() / "folders"; }

// The most recently saved comes last.
std::vector<runner::SavedJob> jobs_everywhere() {
  std::error_code absent;
  std::set<Path> folders = {std::filesystem::canonical(jobs_folder(), absent)};
  for (const Path& link : std::filesystem::directory_iterator(links_folder(), absent))
    folders.insert(std::filesystem::canonical(link, absent));
  std::vector<runner::SavedJob> jobs;
  for (const Path& folder : folders) std::ranges::move(runner::saved_jobs(folder), std::back_inserter(jobs));
  std::ranges::stable_sort(jobs, {}, &runner::SavedJob::saved_at);
  return jobs;
}

std::string_view state_of(const runner::SavedJob& job) {
  return !job.checkpoint ? "unreadable" : job.running ? "running" : "stopped";
}

Json job_event(const runner::SavedJob& job) {
  Json object = event("job").text("id", job.id).text("state", state_of(job));
  if (!job.checkpoint) return object.text("problem", job.problem);
  const runner::Checkpoint& saved = *job.checkpoint;
  return object.count("tested", saved.done.size())
      .count("space", saved.size)
      .number("seconds", saved.seconds)
      .text("folder", saved.invocation.folder)
      .text("command", quote_for_a_shell(saved.invocation.arguments));
}

std::string job_line(const runner::SavedJob& job) {
  if (!job.checkpoint) return fmt::format("{}  {}: {}", job.id, state_of(job), job.problem);
  const runner::Checkpoint& saved = *job.checkpoint;
  const double percent = 100 * mpq_class(saved.done.size(), std::max(saved.size, Big(1))).get_d();
  return fmt::format("{}  {}  {:6.2f}%  {:>12}  quern {}", job.id, state_of(job), percent,
                     describe_seconds(saved.seconds), printable(quote_for_a_shell(saved.invocation.arguments)));
}

runner::SavedJob find_job(const std::optional<std::string>& id) {
  std::vector<runner::SavedJob> jobs = jobs_everywhere();
  std::erase_if(jobs, [&](const runner::SavedJob& job) {
    return id ? !job.id.starts_with(ascii_lower(*id)) : job.running || !job.checkpoint;
  });
  if (!id && jobs.empty()) throw Error("there is no stopped job to resume; `quern jobs` lists all");
  const auto is_another = [&](const runner::SavedJob& job) {
    return job.id != jobs[0].id;
  };  // not its twin in another folder
  if (id && (jobs.empty() || std::ranges::any_of(jobs, is_another)))
    throw Error("{} job's id starts with '{}'; `quern jobs` lists them", jobs.empty() ? "no" : "more than one",
                printable(*id));
  return jobs.back();
}

}  // namespace

void remember_jobs_folder(const Path& folder) {
  std::error_code ignored;  // the job itself needs no link
  std::filesystem::create_directories(links_folder(), ignored);
  std::filesystem::create_directory_symlink(folder, links_folder() / runner::job_id(checksum(folder.string())),
                                            ignored);
}

int run_jobs(const Options& options) {
  const std::vector<runner::SavedJob> jobs = jobs_everywhere();
  for (const runner::SavedJob& job : jobs) print(options.json ? job_event(job).str() : job_line(job));
  if (jobs.empty() && !options.quiet) tell("no job has a checkpoint");
  return finished(options);
}

int run_resume(const Options& options) {
  const runner::SavedJob job = find_job(options.operands.empty() ? std::nullopt : std::optional(options.operands[0]));
  if (!job.checkpoint) throw Error("job {} cannot be resumed: {}", job.id, job.problem);
  const runner::Invocation& saved = job.checkpoint->invocation;
  if (saved.arguments.empty()) throw Error("job {} was not started by a command", job.id);
  std::error_code ignored;  // the job may need nothing from its folder, and says so if it does
  std::filesystem::current_path(saved.folder, ignored);

  const Options before = parse_options(saved.arguments, ~0u);
  std::vector<std::string> arguments = {saved.arguments[0]};
  const auto is_replaced = [&](const std::vector<std::string>& option) {
    return option[0] == "--fresh" || option[0] == "--mpi" ||
           std::ranges::any_of(options.given, [&](const auto& now) { return now[0] == option[0]; });
  };
  for (const auto& option : before.given)
    if (!is_replaced(option)) arguments.insert(arguments.end(), option.begin(), option.end());
  for (const auto& option : options.given) arguments.insert(arguments.end(), option.begin(), option.end());
  if (!before.operands.empty()) arguments.emplace_back("--");
  arguments.insert(arguments.end(), before.operands.begin(), before.operands.end());
  // A work file decides for itself which of its lines comes next.
  const bool is_work = saved.arguments[0] == "prime" && before.operands == std::vector<std::string>{"work"};
  return run_command(arguments, is_work ? "" : job.id);
}

int restore_session(const Options& options) {
  Options resuming = options;
  resuming.operands.clear();
  std::erase_if(resuming.given, [](const auto& option) { return option[0] == "--restore"; });
  for (const runner::SavedJob& job : runner::saved_jobs(jobs_folder())) {
    const std::vector<std::string> saved =
        job.checkpoint ? job.checkpoint->invocation.arguments : std::vector<std::string>();
    if (!saved.empty() && saved[0] == "find" && parse_options(saved, ~0u).find.session == options.find.session)
      resuming.operands = {job.id};
  }
  if (resuming.operands.empty())
    throw Error(
        "there is no saved search {}; `quern jobs` lists all",
        options.find.session.empty() ? "without a --session" : "with --session " + printable(options.find.session));
  return run_resume(resuming);
}

}  // namespace quern::cli
