#include "targets/problem.h"

#include "base/text.h"
#include "targets/name_list.h"

namespace quern::targets {
namespace {

class ProblemReader {
 public:
  ProblemReader(const ProblemRequest& request, const TargetSyntax& syntax, const Warn& to_warn)
      : hash_(request.hash),
        only_whole_(request.only_whole),
        warn(to_warn),
        targets_(std::make_shared<Targets>(hash_, syntax)) {}

  void read_targets(const Path& operand, bool has_names) {
    if (has_names && !hash_.needs_salt())
      read_rows(operand, true);
    else
      take_good_lines(operand, warn, [&](std::string_view line) {
        ++skipped_;
        add_target(line);
        --skipped_;
      });
    if (targets_->size() == 0)
      throw Error("{} has no target for {}{}", name_of(operand), hash_.name(),
                  names_.size() != 0 ? "; a target is a row with no name" : "");
  }

  // Some rows are checked, since a wrong choice of hash would otherwise look like bad luck.
  void read_rows(const Path& path, bool has_targets) {
    size_t named = 0, checked = 0, wrong = 0;
    for_each_row(path, hash_.salt_use() == hash::Expression::SaltUse::seed, warn, [&](const NameRow& row) {
      if (row.name.empty() && has_targets) targets_->add(row.number);
      if (row.name.empty()) return;
      if (row.number.empty() && has_targets) return targets_->add(row.name);
      if (row.name.size() > longest_name) throw BadLine("a name may have {} bytes", longest_name);
      names_.add(row.name);
      if (row.number.empty() || hash_.needs_salt() || (++named > 64 && named % 256 != 0)) return;
      ++checked;
      wrong += size_t(!fits(row));
    });
    if (2 * wrong > checked)
      warn(fmt::format("most names in {} do not give their hashes with {}; see `quern hash --identify`", name_of(path),
                       hash_.name()));
  }

  Problem problem(bool has_names) { return {targets_, std::move(names_), has_names, skipped_}; }

  void add_target(std::string_view text) {
    if (only_whole_) {
      const TargetLine line = parse_target(text, hash_, targets_->syntax());
      const bool is_seeded = line.salt.bytes.find_first_not_of('\0') != Bytes::npos;
      if (line.problem.empty() && (!is_whole(line.mask) || is_seeded))
        throw BadLine("a table needs a whole digest, with no seed");
    }
    targets_->add(text);
  }

 private:
  bool fits(const NameRow& row) const {
    for (const bool decimal : {false, true}) {
      const TargetLine target = parse_target(row.number, hash_, {.decimal = decimal, .mask = targets_->syntax().mask});
      if (!target.problem.empty()) continue;
      Bytes digest = hash_.reference(row.name, target.salt);
      std::ranges::transform(digest, target.mask, digest.begin(), std::bit_and<char>());
      if (digest == target.digest) return true;
    }
    return false;
  }

  const hash::Expression& hash_;
  bool only_whole_;
  const Warn& warn;
  size_t skipped_ = 0;
  std::shared_ptr<Targets> targets_;
  StringList names_;
};

}  // namespace

Problem read_problem(const ProblemRequest& request, const Warn& warn) {
  TargetSyntax syntax = request.syntax;
  if (request.digest_mask) syntax.mask = parse_digest(*request.digest_mask, hash::Expression(request.hash.outer()));
  ProblemReader reader(request, syntax, warn);
  for (const std::string& line : request.lines) reader.add_target(line);
  for (const Path& path : request.files) reader.read_targets(path, request.has_names);
  for (const Path& path : request.known) reader.read_rows(path, false);
  return reader.problem(request.has_names);
}

void for_each_target_line(const Path& path, const Problem& problem,
                          const std::function<void(std::string_view, std::optional<u32>)>& visit) {
  for_each_line_of(path, [&](std::string_view line, size_t) { visit(line, problem.targets->number_of(line)); });
}

}  // namespace quern::targets
