#include "cli/find_output.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <ctime>
#include <utility>

#include "base/signals.h"
#include "base/text.h"
#include "cli/output.h"
#include "targets/potfile.h"

namespace quern::cli {
namespace {

std::string with_user(std::optional<std::string_view> user, const std::string& line) {
  return user ? fmt::format("{}:{}", *user, line) : line;
}

}  // namespace

Json hit_event(const targets::Targets& targets, const targets::FindHit& hit, std::optional<Standing> standing) {
  Json object = text_event("hit", hit.candidate, hit.candidate);
  object.text("digest", to_hex(hit.digest)).text("target", targets.spell(hit.target));
  return standing ? object.integer("rank", standing->index + 1).number("chance", standing->chance) : object;
}

std::optional<Path> chosen_potfile(const Options& options) {
  return options.find.uses_potfile ? std::optional(options.find.potfile.value_or(targets::default_potfile()))
                                   : std::nullopt;
}

void tell_what_the_potfile_solves(const std::vector<targets::FindHit>& known, const targets::Targets& targets,
                                  const Options& options) {
  if (!known.empty() && !options.quiet)
    tell(fmt::format("the potfile solves {} of {} targets", known.size(), targets.size()));
}

FindOutput::FindOutput(const Options& options, const targets::Targets& targets, std::optional<Path> potfile,
                       const std::vector<targets::FindHit>& known)
    : options_(options), targets_(targets), potfile_(std::move(potfile)), is_in_potfile_(targets.size()) {
  for (const targets::FindHit& hit : known) is_in_potfile_[hit.target] = true;
  const std::optional<Path>& path = options.find.outfile;
  if (!path || *path == "-" || *path == "/dev/stdout") return;
  if (outfile_.emplace(*path, owner_only, StopSignals::came).is_regular())
    for_each_line_of(*path, [&](std::string_view line, size_t) { in_outfile_.add(line); });
}

std::string FindOutput::line_of(const targets::FindHit& hit) const {
  std::vector<std::string> fields;
  for (const u64 field : options_.find.fields)
    fields.push_back(field == 1   ? targets_.spell(hit.target, hit.digest)
                     : field == 2 ? as_potfile_text(hit.candidate)
                     : field == 3
                         ? to_hex(hit.candidate)
                         : std::to_string(field == 5 ? std::time(nullptr) : std::time_t(Clock().now() - start_)));
  return fmt::format("{}", fmt::join(fields, ":"));
}

void FindOutput::add_to_outfile(const std::string& line) {
  if (outfile_ && !in_outfile_.find(line)) for_outfile_ += line + '\n';
}

void FindOutput::add_hit(const targets::FindHit& hit, std::optional<std::string_view> user,
                         std::optional<Standing> standing) {
  if (potfile_ && !is_in_potfile_[hit.target]) for_potfile_ += potfile_line(targets_, hit) + '\n';
  is_in_potfile_[hit.target] = true;
  std::string line = with_user(user, line_of(hit));
  if (standing && options_.names.shows_chances) line += fmt::format(":{:.4f}", standing->chance);
  add_to_outfile(line);
  if (options_.json) {
    Json object = hit_event(targets_, hit, standing);
    line = (user ? object.text("user", *user) : object).str();
  }
  for_reader_.push_back(std::move(line));
  if (for_reader_.size() == 65536) flush();
}

void FindOutput::add_unsolved(u32 target, std::optional<std::string_view> user) {
  const std::string line = with_user(user, targets_.spell(target));
  add_to_outfile(line);
  Json object = event("unsolved").text("target", targets_.spell(target));
  for_reader_.push_back(options_.json ? (user ? object.text("user", *user) : object).str() : line);
  if (for_reader_.size() == 65536) flush();
}

// Each place gets the results even if another fails.
void FindOutput::flush() {
  try {
    if (potfile_ && !for_potfile_.empty()) targets::append_to_potfile(*potfile_, std::exchange(for_potfile_, {}));
  } catch (const Error& error) {
    warn(fmt::format("results will not go to the potfile: {}", error.what()));
    potfile_.reset();
  }
  std::exception_ptr failure;
  try {
    if (outfile_ && !for_outfile_.empty()) outfile_->append(std::exchange(for_outfile_, {}));
  } catch (const Error&) {
    failure = std::current_exception();
  }
  for (const std::string& line : std::exchange(for_reader_, {})) print(line);
  flush_results();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace quern::cli
