// The commands that look at saved jobs.
#include "cli/jobs.h"

#include <algorithm>
#include <set>

#include "base/gcrypt.h"
#include "base/text.h"
#include "cli/shell_words.h"
#include "cli/target_command.h"

namespace quern::cli {
namespace {

// It holds a link to each folder in which `prime` has been told to keep jobs.
Path links_folder() { return default_checkpoint_folder().parent_path() / "folders"; }

// The most recently saved comes last.
std::vector<SavedJob> jobs_everywhere() {
  std::error_code absent;
  std::set<Path> folders = {std::filesystem::canonical(default_checkpoint_folder(), absent)};
  for (const Path& link : std::filesystem::directory_iterator(links_folder(), absent))
    folders.insert(std::filesystem::canonical(link, absent));
  std::vector<SavedJob> jobs;
  for (const Path& folder : folders) std::ranges::move(saved_jobs(folder), std::back_inserter(jobs));
  std::ranges::stable_sort(jobs, {}, &SavedJob::saved_at);
  return jobs;
}

// A job may have a twin in another folder.
std::vector<SavedJob> jobs_with_id(const std::string& id) {
  std::vector<SavedJob> jobs = jobs_everywhere();
  std::erase_if(jobs, [&](const SavedJob& job) { return id.empty() || !job.id.starts_with(ascii_lower(id)); });
  if (jobs.empty() || std::ranges::count(jobs, jobs[0].id, &SavedJob::id) != std::ssize(jobs))
    throw Error("{} job's id starts with '{}'; `quern jobs` lists them", jobs.empty() ? "no" : "more than one",
                printable(id));
  return jobs;
}

Arguments arguments_of(const SavedJob& job) {
  const CommandEntry* entry = job.command.empty() ? nullptr : command_named(job.command[0]);
  if (entry == nullptr) throw Error("job {} was not started by a command", job.id);
  return split_arguments(job.command, entry->all_options());
}

int resume(const SavedJob& job, const Arguments& now) {
  if (job.problem) throw Error("job {} cannot be resumed: {}", job.id, *job.problem);
  const Arguments before = arguments_of(job);
  std::error_code ignored;  // the job may need nothing from its folder, and says so if it does
  std::filesystem::current_path(job.started_in, ignored);
  std::vector<std::string> words = {job.command[0]};
  for (const auto& option : before.given)
    if (option[0] != "--fresh" && option[0] != "--mpi" && !now.has(option[0]))
      words.insert(words.end(), option.begin(), option.end());
  for (const auto& option : now.given)
    if (option[0] != "--restore") words.insert(words.end(), option.begin(), option.end());
  if (!before.operands.empty()) words.emplace_back("--");
  words.insert(words.end(), before.operands.begin(), before.operands.end());
  return run_command(words, job.id);
}

class JobsCommand final : public Command {
  Options options() override {
    return Options{{"", "--forget", "ID",
                    "delete this job, with the texts that it has recovered; or all that are stopped",
                    store(forgotten_)}} +
           output_options();
  }

  void print_job(const SavedJob& job, std::string_view state) const {
    Json object = event("job").text("id", job.id).text("state", state);
    if (job.problem)
      return print(json_ ? object.text("problem", *job.problem).str()
                         : fmt::format("{}  {}: {}", job.id, state, *job.problem));
    const Progress& progress = job.progress;
    const std::string command = quote_for_a_shell(job.command);
    object.text("tested", progress.tested).text("space", progress.space).number("seconds", progress.seconds);
    print(json_
              ? object.text("folder", job.started_in.string()).text("command", command).str()
              : fmt::format("{}  {}  {:6.2f}%  {:>12}  {}", job.id, state,
                            progress.space == "0" ? 0 : 100 * progress.fraction, describe_seconds(progress.seconds),
                            job.command.empty() ? "(of a program, which resumes it)" : "quern " + printable(command)));
  }

  int forget() {
    const bool takes_all = *forgotten_ == "all";
    int exit_code = exit_ok;
    for (const SavedJob& job : takes_all ? jobs_everywhere() : jobs_with_id(*forgotten_)) {
      if (takes_all && job.is_running) {
        warn(fmt::format("job {} is running, and stays", job.id));
        exit_code = exit_no;
        continue;
      }
      forget_job(job);
      print_job(job, "forgotten");
    }
    std::error_code absent;
    if (takes_all) std::filesystem::remove(unwritten_results_file(), absent);
    return finished(exit_code);
  }

  int run() override {
    if (forgotten_) return forget();
    const std::vector<SavedJob> jobs = jobs_everywhere();
    for (const SavedJob& job : jobs)
      print_job(job, job.problem ? "unreadable" : job.is_running ? "running" : "stopped");
    if (jobs.empty()) note("no job has a checkpoint");
    return finished();
  }

  std::optional<std::string> forgotten_;
};

class ResumeCommand final : public LongCommand {
  Options options() override { return mpi_options() + work_options() + unlisted(seed_options() + shard_options()); }

  int run() override {
    if (!operands().empty()) return resume(jobs_with_id(operands()[0]).back(), arguments);
    std::vector<SavedJob> jobs = jobs_everywhere();
    std::erase_if(jobs, [](const SavedJob& job) { return job.is_running || job.problem || job.command.empty(); });
    if (jobs.empty()) throw Error("there is no stopped job to resume; `quern jobs` lists all");
    return resume(jobs.back(), arguments);
  }
};

}  // namespace

void remember_jobs_folder(const Path& folder) {
  try {
    make_private_folder(links_folder());
    std::filesystem::create_directory_symlink(folder, links_folder() / to_hex(checksum(folder.string())).substr(0, 12));
  } catch (const std::runtime_error&) {
    // It is there already; and the job itself needs no link.
  }
}

int restore_session(const Arguments& arguments) {
  const std::string session = arguments.last_value("--session");
  std::vector<SavedJob> jobs = saved_jobs(default_checkpoint_folder());
  std::erase_if(jobs, [&](const SavedJob& job) {
    return job.command.empty() || job.command[0] != "find" || arguments_of(job).last_value("--session") != session;
  });
  if (jobs.empty())
    throw Error("there is no saved search {}; `quern jobs` lists all",
                session.empty() ? "without a --session" : "with --session " + printable(session));
  return resume(jobs.back(), arguments);
}

const CommandEntry jobs_entry{"jobs",
                              "",
                              "List the jobs that have a checkpoint, or delete them.",
                              "quern near --phrase fig '?l?{12}' --time 1s\n"
                              "quern jobs\n"
                              "quern jobs --forget all",
                              0,
                              0,
                              make<JobsCommand>};

const CommandEntry resume_entry{"resume",
                                "[ID]",
                                "Go on with a job, by default the one saved last. Options replace the saved ones.",
                                "quern near --phrase fig '?l?{12}' --time 1s\n"
                                "quern resume --time 10s",
                                0,
                                1,
                                make<ResumeCommand>};

}  // namespace quern::cli
