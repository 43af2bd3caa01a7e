// Where `find` puts its results: standard output, the file of -o, and the potfile.
#pragma once

#include "base/clock.h"
#include "base/line_file.h"
#include "cli/options.h"
#include "cli/output.h"
#include "targets/find_hit.h"

namespace quern::cli {

struct Standing {
  size_t index;  // among its target's hits
  double chance;
};

Json hit_event(const targets::Targets& targets, const targets::FindHit& hit, std::optional<Standing> standing);

// That of --potfile-path or the usual one, unless it is disabled.
std::optional<Path> chosen_potfile(const Options& options);
void tell_what_the_potfile_solves(const std::vector<targets::FindHit>& known, const targets::Targets& targets,
                                  const Options& options);

class FindOutput {
 public:
  // `known` is what the potfile already holds.
  FindOutput(const Options& options, const targets::Targets& targets, std::optional<Path> potfile,
             const std::vector<targets::FindHit>& known);

  // `user` is for --show and --left with --username.
  void add_hit(const targets::FindHit& hit, std::optional<std::string_view> user = {},
               std::optional<Standing> standing = {});
  void add_unsolved(u32 target, std::optional<std::string_view> user);
  // Files are written only now.
  void flush();

 private:
  std::string line_of(const targets::FindHit& hit) const;
  void add_to_outfile(const std::string& line);

  const Options& options_;
  const targets::Targets& targets_;
  std::optional<Path> potfile_;
  std::vector<bool> is_in_potfile_;
  std::optional<LineFile> outfile_;
  StringSet in_outfile_;  // before this run, so that a job that goes on repeats nothing
  Bytes for_potfile_, for_outfile_;
  std::vector<std::string> for_reader_;
  double start_ = Clock().now();
};

}  // namespace quern::cli
