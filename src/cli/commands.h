#pragma once

#include "cli/options.h"
#include "cli/output.h"

namespace quern::cli {

// hashcat's.
constexpr int exit_ok = 0, exit_no = 1, exit_interrupted = 2, exit_time = 4, exit_error = 255;

// A run that ended in an error, with the totals for its `done` event.
struct FailedRun : Error {
  FailedRun(const std::string& reason, Json totals) : Error("{}", reason), done(std::move(totals)) {}

  Json done;
};

int run_near(const Options& options);
int run_find(const Options& options);
int run_guess(const Options& options);
int run_pow(const Options& options);
int run_git(const Options& options);
int run_hash(const Options& options);
int run_count(const Options& options);
int run_list(const Options& options);
int run_jobs(const Options& options);
int run_resume(const Options& options);
int run_queue(const Options& options);
int run_devices(const Options& options);
int run_selftest(const Options& options);
int run_bench(const Options& options);
int run_manual(const Options& options);
int run_completion(const Options& options);

// That of -m, or else each built-in one that has a header of its own.
std::vector<hash::Expression> chosen_hashes(const Options& options);

// So that `jobs` and `resume` look there too.
void remember_jobs_folder(const Path& folder);

// `find --restore`.
int restore_session(const Options& options);

// `arguments` starts with the command's name.
int run_command(const std::vector<std::string>& arguments, const std::string& resumed_id = "");

// Runs a command, reports its error if it has one, and ends the process.
[[noreturn]] void run_and_exit(const std::vector<std::string>& arguments,
                               const std::function<void(const std::string& error)>& on_error = {});

// Joined on first use, and left when the process ends.
runner::Network& network();

// Prints one entry's line, and says whether the entry passed.
int report_check(const std::string& line, const std::optional<std::string>& objection, const Options& options);

// Ends the output of a command that searches nothing.
int finished(const Options& options, int exit_code = exit_ok);

}  // namespace quern::cli
