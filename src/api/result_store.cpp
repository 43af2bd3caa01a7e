#include "api/result_store.h"

#include <algorithm>
#include <cmath>
#include <ctime>

#include <fmt/format.h>
#include "base/text.h"
#include "targets/name_list.h"
#include "targets/potfile.h"

namespace quern::detail {
namespace {

using Field = v1::ResultFiles::Field;

bool has_field(const v1::ResultFiles& files, Field field) { return std::ranges::count(files.fields, field) != 0; }

// A line without its times, which differ when a hit comes again after a crash. Only the target may hold separators,
// so the fields before it are counted from the left, and those after it from the right.
std::string timeless(std::string_view line, const v1::ResultFiles& files, char separator) {
  if (!has_field(files, Field::unix_time) && !has_field(files, Field::seconds)) return std::string(line);
  std::vector<std::string_view> cells = split(line, separator);
  if (cells.size() < files.fields.size()) return std::string(line);
  for (size_t k = 0, extra = 0; k < files.fields.size(); ++k) {
    if (files.fields[k] == Field::target) extra = cells.size() - files.fields.size();
    if (files.fields[k] == Field::unix_time || files.fields[k] == Field::seconds) cells[k + extra] = "";
  }
  return fmt::format("{}", fmt::join(cells, "\n"));
}

}  // namespace

targets::ProblemRequest request_of(const hash::Expression& hash, const v1::TargetList& list) {
  if (list.lines.empty() && list.files.empty()) throw Error("a search needs at least one target");
  return {.hash = hash,
          .syntax = {list.username, list.hex_salt, list.decimal, {}, list.separator},
          .digest_mask = list.digest_mask.empty() ? std::nullopt : std::optional(list.digest_mask),
          .lines = list.lines,
          .files = list.files};
}

targets::Problem read_problem(const targets::ProblemRequest& request, PublicRun& run, v1::FindOutcome& outcome) {
  targets::Problem problem = targets::read_problem(request, run.warn());
  if (!std::ranges::all_of(request.files, is_file_on_disk) || !std::ranges::all_of(request.known, is_file_on_disk))
    run.settings.jobs_folder.reset();
  outcome.targets = problem.targets->size();
  std::tie(outcome.accounts, outcome.locked, outcome.without_password) =
      std::tuple(problem.accounts, problem.locked, problem.without_password);
  if (problem.locked + problem.without_password != 0)
    run.note()(fmt::format("accounts: {} with a hash, {} locked, {} with no password", problem.accounts, problem.locked,
                           problem.without_password));
  outcome.skipped.targets = problem.skipped_targets;
  outcome.skipped.names = problem.skipped_names;
  return problem;
}

void add_known_names(targets::Problem& problem, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (name.size() > targets::longest_name) throw Error("a name may have {} bytes", targets::longest_name);
    problem.names.add(name);
  }
}

v1::Hit describe_hit(const targets::Targets& targets, const targets::FindHit& found, const Bytes& spelling,
                     v1::Hit old) {
  v1::Hit hit{std::move(old.text.assign(found.candidate)), std::move(old.digest), found.target};
  assign_hex(hit.digest, found.digest);
  hit.target_text = spelling.empty() ? targets.spell(found.target) : spelling;
  (hit.line = std::move(old.line)).clear();
  return hit;
}

ResultStore::ResultStore(const v1::ResultFiles& files, const targets::Targets& targets,
                         const std::optional<Big>& candidates, PublicRun& run, OnHit on_hit)
    : files_(files),
      targets_(targets),
      run_(run),
      on_hit_(std::move(on_hit)),
      has_potfile_(!files.potfile.empty()),
      is_in_potfile_(targets.size()),
      is_in_outfile_(targets.size()) {
  if (candidates) judge_luck(*candidates);
  if (has_potfile_) known_ = read_potfile(files.potfile, targets);
  std::erase_if(known_, [&](const targets::FindHit& hit) { return may_be_luck(hit.target); });
  for (const targets::FindHit& hit : known_) is_in_potfile_[hit.target] = true;
  if (!files.outfile.empty() && run.is_leader()) open_outfile();
}

void ResultStore::judge_luck(const Big& candidates) {
  const auto tries = double(at_most(candidates, ~u64(0)));  // no search gets through more, whatever its space
  if (targets_.min_bits() > 40 && tries * targets_.chance_of_a_hit() < 0.001) return;
  std::map<size_t, double> counts;
  for (u32 target = 0; target < targets_.size(); ++target) ++counts[targets_.bits(target)];
  max_lucky_bits_ = targets_.min_bits();
  for (const auto& [bits, count] : counts)
    if (bits <= 40 || std::ldexp(tries * count, -int(bits)) >= 0.001) max_lucky_bits_ = bits;
  const bool are_all = max_lucky_bits_ == counts.rbegin()->first;
  const double hits = tries * targets_.chance_of_a_hit();
  std::string message = fmt::format("with only {} bits to match, expect hits by chance{}", targets_.min_bits(),
                                    hits >= 1 ? fmt::format(" (about {:.2g})", hits) : "");
  if (has_potfile_) message += "; the potfile is not used";
  if (has_potfile_ && !are_all) message += fmt::format(" for targets of up to {} bits", max_lucky_bits_);
  if (has_potfile_ || hits >= 0.001) run_.on_warning(message);
  has_potfile_ &= !are_all;
}

void ResultStore::open_outfile() {
  if (const auto obstacle = why_not_appendable(files_.outfile)) throw Error("{}", *obstacle);
  if (!outfile_.emplace(files_.outfile, owner_only, run_.is_stopped()).is_regular()) return;
  for_each_line_of(files_.outfile, [&](std::string_view line, size_t) {
    earlier_lines_.add(timeless(line, files_, targets_.syntax().separator));
  });
}

void ResultStore::tell_of_known() const {
  if (!known_.empty()) run_.note()(fmt::format("the potfile solves {} of {} targets", known_.size(), targets_.size()));
}

v1::Hit ResultStore::describe(const targets::FindHit& found, const targets::Account& account, v1::Hit old) const {
  v1::Hit hit = describe_hit(targets_, found, account.spelling, std::move(old));
  if (account.user) hit.user = spell_user(*account.user, targets_.syntax());
  const char separator = targets_.syntax().separator;
  for (const Field& field : files_.fields) {
    if (&field != files_.fields.data()) hit.line += separator;
    switch (field) {
      case Field::target:
        if (hit.user) hit.line += *hit.user + separator;
        hit.line += account.spelling.empty() ? targets_.spell(found.target, found.digest) : account.spelling;
        break;
      case Field::text:
        hit.line += !files_.encodes_texts                     ? as_list_line(hit.text)
                    : hit.text.find(separator) != Bytes::npos ? "$HEX[" + to_hex(hit.text) + "]"
                                                              : printable(hit.text);
        break;
      case Field::hex: hit.line += to_hex(hit.text); break;
      case Field::unix_time: hit.line += std::to_string(std::time(nullptr)); break;
      case Field::seconds: hit.line += std::to_string(u64(Clock().now() - start_)); break;
    }
  }
  return hit;
}

void ResultStore::add(const targets::FindHit& found) {
  const std::vector<targets::Account> accounts = targets_.accounts_of(found.target);
  const auto is_named = [&](const targets::Account& one) {
    return one.user && !one.spelling.empty() && !targets_.syntax().username;
  };
  if (std::ranges::any_of(accounts, is_named)) {
    for (const targets::Account& account : accounts) add(found, describe(found, account));
    return;
  }
  last_ = describe(found, {{}, accounts.empty() ? "" : accounts[0].spelling}, std::move(last_));
  for (const targets::Account& account : accounts)
    if (account.user) last_.users.push_back(spell_user(*account.user, targets_.syntax()));
  if (!last_.users.empty()) last_.user = last_.users[0];
  add(found, std::move(last_));
}

void ResultStore::add(const targets::FindHit& found, v1::Hit&& hit) {
  if (has_potfile_ && !is_in_potfile_[found.target] && !may_be_luck(found.target))
    for_potfile_.try_emplace(found.target, potfile_line(targets_, found));
  add_unsolved(std::move(hit));
}

void ResultStore::add_unsolved(v1::Hit&& target) {
  if (!outfile_ && for_potfile_.empty() && pending_.empty()) {
    target.is_stored = has_text_of(u32(target.target));
    return on_hit_(std::move(target));
  }
  if (outfile_ && !earlier_lines_.find(timeless(target.line, files_, targets_.syntax().separator)))
    for_outfile_.append(target.line) += '\n';
  pending_.push_back(std::move(target));
  if (pending_.size() == 65536) flush();
}

void ResultStore::write_potfile() {
  Bytes lines;
  for (const v1::Hit& hit : pending_)
    if (Bytes& line = for_potfile_[u32(hit.target)]; !line.empty()) lines.append(std::exchange(line, {})) += '\n';
  if (const auto obstacle = why_not_appendable(files_.potfile)) throw Error("{}", *obstacle);
  if (files_.potfile.has_parent_path()) make_private_folder(files_.potfile.parent_path());
  LineFile potfile(files_.potfile, owner_only, run_.is_stopped());
  potfile.append(lines);
  for (const auto& [target, line] : for_potfile_)
    if (potfile.is_regular() && !may_be_luck(target)) is_in_potfile_[target] = true;
}

void ResultStore::flush() {
  try {
    if (!for_potfile_.empty()) write_potfile();
  } catch (const Error& error) {
    run_.on_warning(fmt::format("results will not go to the potfile: {}", error.what()));
    has_potfile_ = false;
  }
  for_potfile_.clear();
  const bool is_written = for_outfile_.empty() || run_.call([&] { outfile_->append(std::exchange(for_outfile_, {})); });
  const bool has_texts = is_written && outfile_ && outfile_->is_regular() &&
                         (has_field(files_, Field::text) || has_field(files_, Field::hex));
  for (v1::Hit& hit : std::exchange(pending_, {})) {
    if (has_texts) is_in_outfile_[hit.target] = true;
    hit.is_stored = has_text_of(u32(hit.target));
    on_hit_(std::move(hit));
  }
}

}  // namespace quern::detail

namespace quern::v1 {

std::filesystem::path default_potfile() { return xdg_folder("XDG_DATA_HOME", ".local/share") / "quern.potfile"; }

}  // namespace quern::v1
