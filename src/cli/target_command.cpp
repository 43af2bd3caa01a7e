#include "cli/target_command.h"

#include <algorithm>
#include <ctime>

#include "base/line_file.h"
#include "base/text.h"

namespace quern::cli {
namespace {

using Field = ResultFiles::Field;

std::vector<Field> parse_fields(Value value) {
  std::vector<Field> fields;
  for (const u64 number : parse_numbers(value, 6)) {
    if (number == 4) throw Error("quern lacks hashcat's field 4, the position of a hit");
    fields.push_back(Field(number));
  }
  return fields;
}

char parse_separator(Value value) {
  if (value.size() != 1 || value[0] == '\n' || value[0] == '\r' || std::isalnum(u8(value[0])) != 0)
    throw Error("expected one character, which is no letter, digit or line break");
  return value[0];
}

}  // namespace

Path unwritten_results_file() { return default_checkpoint_folder().parent_path() / "unwritten"; }

Summary summarize_solving(const FindOutcome& outcome) {
  Summary summary;
  summary.goal = summary.last_word = fmt::format("{} of {} solved", outcome.solved, outcome.targets);
  add_skipped(summary.keys.integer("targets", outcome.targets).integer("solved", outcome.solved), outcome.skipped);
  if (outcome.accounts + outcome.locked + outcome.without_password != 0)
    summary.keys.integer("accounts", outcome.accounts)
        .integer("locked", outcome.locked)
        .integer("without_password", outcome.without_password);
  if (outcome.ruled_out != 0) summary.keys.integer("ruled_out", outcome.ruled_out);
  if (!outcome.hashed) return summary;
  summary.keys.text("hashed", *outcome.hashed);
  if (const Big hashed(*outcome.hashed); 2 * hashed < Big(outcome.progress.tested))
    summary.goal = fmt::format("{} hashed, {}", trim_spaces(with_si_prefix(hashed.get_d())), summary.goal);
  return summary;
}

Json hit_event(const Hit& hit, const ResultFiles& results) {
  const auto has = [&](Field field) { return std::ranges::count(results.fields, field) != 0; };
  Json object = event("hit");
  if (has(Field::text)) object.text("text", hit.text);
  if (has(Field::text) || has(Field::hex)) object.text("hex", to_hex(hit.text));
  if (has(Field::target)) object.text("digest", hit.digest).text("target", hit.target_text);
  if (has(Field::unix_time)) object.integer("time", u64(std::time(nullptr)));
  if (hit.rank != 0) object.integer("rank", hit.rank).number("chance", hit.chance);
  std::vector<Json> users;
  for (const std::string& user : hit.users) users.push_back(Json().text("user", user));
  if (users.size() > 1) object.list("users", users);
  return hit.user ? object.text("user", *hit.user) : object;
}

Options TargetCommand::result_options(TargetList& targets, ResultFiles& results) {
  return {
      {"", "--username", "", "each target starts with a user and a colon", set(targets.username)},
      {"-p", "--separator", "CHAR", "between the fields of targets and results (:)",
       store(targets.separator, parse_separator)},
      {"", "--potfile-path", "FILE", "the potfile, where solved targets are kept", store(results.potfile)},
      {"", "--potfile-disable", "", "neither read nor write the potfile", set(uses_potfile_, false)},
      {"-o", "--outfile", "FILE", "add the results to this file too",
       [&](Value value) { results.outfile = value == "-" || value == "/dev/stdout" ? "" : value; }},
      {"", "--outfile-format", "LIST", "1 target, 2 text, 3 text in hex, 5 Unix time, 6 seconds (1,2)",
       store(results.fields, parse_fields)},
      {"", "--outfile-autohex-disable", "", "write texts as they are, not as $HEX[...]",
       set(results.encodes_texts, false)},
  };
}

std::function<void(const Hit&)> TargetCommand::prepare_results(ResultFiles& results) {
  if (!uses_potfile_ || results.potfile.empty()) results.potfile = uses_potfile_ ? default_potfile() : "";
  return [&](const Hit& hit) {
    has_hits_ = true;
    if (!hit.is_stored && unstored_.size() < (64 << 20)) unstored_.append(hit.line) += '\n';
    json_ ? print(hit_event(hit, results)) : print(hit.line);
  };
}

int TargetCommand::run_solving(const std::function<int()>& work) {
  try {
    const int exit_code = run_long(work);
    tell_of_unstored();
    return exit_code;
  } catch (const FailedRun&) {
    tell_of_unstored();
    throw;
  }
}

void TargetCommand::tell_of_unstored() const {
  if (!end_ || !has_hits_) return;
  const Outcome& outcome = end_->first;
  if (outcome.ending == Ending::found || outcome.ending == Ending::finished) return;
  if (!outcome.checkpoint.empty() && !uses_potfile_)
    warn(fmt::format("the recovered texts are saved with the job, in {}; `quern jobs --forget {}` deletes them",
                     name_of(outcome.checkpoint), outcome.checkpoint.filename().string()));
  if (!outcome.checkpoint.empty() || unstored_.empty() || !saves_ || !results_were_lost()) return;
  make_private_folder(unwritten_results_file().parent_path());
  LineFile(unwritten_results_file(), owner_only, [] { return false; }).append(unstored_);
  warn(fmt::format("this search cannot be resumed, so its results are in {}; `quern jobs --forget all` deletes them",
                   name_of(unwritten_results_file())));
}

}  // namespace quern::cli
