#include "cli/problem.h"

#include "base/text.h"
#include "cli/output.h"
#include "guess/name_model.h"
#include "targets/name_list.h"

namespace quern::cli {
namespace {

class ProblemReader {
 public:
  ProblemReader(const hash::Expression& hash, const targets::TargetSyntax& syntax, bool only_whole = false)
      : hash_(hash), only_whole_(only_whole), targets_(std::make_shared<targets::Targets>(hash, syntax)) {}

  void read_targets(const std::string& operand, bool has_names) {
    if (!names_a_file(operand)) return read_target(operand);
    if (has_names && !hash_.needs_salt())
      read_rows(operand, true);
    else
      take_good_lines(operand, warn, [&](std::string_view line) { add_target(line); });
    if (targets_->size() == 0)
      throw Error("{} has no target for {}{}", name_of(operand), hash_.name(),
                  names_.size() != 0 ? "; a target is a row with no name" : "");
  }

  // Some rows are checked, since a wrong choice of hash would otherwise look like bad luck.
  void read_rows(const Path& path, bool has_targets) {
    size_t named = 0, checked = 0, wrong = 0;
    targets::for_each_row(path, hash_.salt_use() == hash::Expression::SaltUse::seed, warn,
                          [&](const targets::NameRow& row) {
                            if (row.name.empty() && has_targets) targets_->add(row.number);
                            if (row.name.empty()) return;
                            if (row.number.empty() && has_targets) return targets_->add(row.name);
                            if (row.name.size() > guess::longest_name)
                              throw BadLine("a name may have {} bytes", guess::longest_name);
                            names_.add(row.name);
                            if (row.number.empty() || hash_.needs_salt() || (++named > 64 && named % 256 != 0)) return;
                            ++checked;
                            wrong += size_t(!fits(row));
                          });
    if (2 * wrong > checked)
      warn(fmt::format("most names in {} do not give their hashes with {}; see `quern hash --identify`", name_of(path),
                       hash_.name()));
  }

  Problem problem() { return {targets_, std::move(names_)}; }

 private:
  void add_target(std::string_view text) {
    if (only_whole_) {
      const targets::TargetLine line = parse_target(text, hash_, targets_->syntax());
      const bool is_seeded = line.salt.bytes.find_first_not_of('\0') != Bytes::npos;
      if (line.problem.empty() && (!targets::is_whole(line.mask) || is_seeded))
        throw BadLine("a table needs a whole digest, with no seed");
    }
    targets_->add(text);
  }

  void read_target(const std::string& text) {
    try {
      add_target(text);
    } catch (const BadLine& error) {
      throw Error("there is no file '{:.130}', and it is no target either: {}", printable(text), error.what());
    }
  }

  bool fits(const targets::NameRow& row) const {
    for (const bool decimal : {false, true}) {
      const targets::TargetLine target =
          targets::parse_target(row.number, hash_, {.decimal = decimal, .mask = targets_->syntax().mask});
      if (!target.problem.empty()) continue;
      Bytes digest = hash_.reference(row.name, target.salt);
      std::ranges::transform(digest, target.mask, digest.begin(), std::bit_and<char>());
      if (digest == target.digest) return true;
    }
    return false;
  }

  const hash::Expression& hash_;
  bool only_whole_;
  std::shared_ptr<targets::Targets> targets_;
  StringList names_;
};

}  // namespace

bool names_a_file(const std::string& operand) {
  std::error_code ignored;
  return operand == "-" || std::filesystem::exists(operand, ignored);
}

bool names_a_pipe(const std::string& operand) {
  std::error_code ignored;
  return operand == "-" || (names_a_file(operand) && !std::filesystem::is_regular_file(operand, ignored));
}

std::shared_ptr<const targets::Targets> read_whole_targets(const Options& options, const hash::Expression& hash) {
  ProblemReader reader(hash, options.find.syntax, true);
  reader.read_targets(options.operands[0], false);
  return reader.problem().targets;
}

Problem read_problem(const Options& options, bool has_names) {
  const std::optional<hash::Expression> hash = hash_of(options);
  if (!hash) throw Error("choose a hash with -m, as in: quern {} -m md5 TARGETS ...", options.as_typed[0]);
  targets::TargetSyntax syntax = options.find.syntax;
  if (const auto& mask = options.find.digest_mask)
    syntax.mask = targets::parse_digest(*mask, hash::Expression(hash->outer()));
  ProblemReader reader(*hash, syntax);
  reader.read_targets(options.operands[0], has_names);
  for (const Path& path : options.names.known) reader.read_rows(path, false);
  Problem problem = reader.problem();
  if (has_names && problem.names.size() == 0)
    throw Error("{}; give a list of names with --known", options.names.known.empty()
                                                             ? "there are no names to learn from"
                                                             : name_of(options.names.known[0]) + " has no names");
  return problem;
}

}  // namespace quern::cli
