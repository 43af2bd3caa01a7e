#include "cli/attack.h"

#include <algorithm>

#include "cli/long_command.h"
#include "cli/output.h"
#include "runner/job_store.h"

namespace quern::cli {
namespace {

// What two commands must share to be one search, wherever their files lie.
auto outline_of(const Options& options) {
  std::vector<Path> names = options.attack.rule_files;
  for (const auto& list : {options.operands, options.word_files}) names.insert(names.end(), list.begin(), list.end());
  for (Path& name : names) name = name.filename();
  const keyspace::AttackRequest& attack = options.attack;
  return std::tuple(options.as_typed[0], names, attack.increment, attack.left_rule, attack.right_rule,
                    attack.decodes_words);
}

bool may_have_a_checkpoint(const Options& options) {
  if (!options.resumed_id.empty()) return true;
  if (!options.saves || options.run.fresh) return false;
  try {
    return std::ranges::any_of(runner::saved_jobs(jobs_folder()), [&](const runner::SavedJob& job) {
      const auto* saved = job.checkpoint ? &job.checkpoint->invocation.arguments : nullptr;
      return saved != nullptr && !saved->empty() && saved->front() == options.as_typed[0] &&
             outline_of(parse_options(*saved, ~0u)) == outline_of(options);
    });
  } catch (const Error&) {  // the run itself says what is wrong with its folder
    return true;
  }
}

}  // namespace

keyspace::AttackRequest attack_request(const Options& options, std::vector<std::string> operands, bool may_pipe) {
  keyspace::AttackRequest request = options.attack;
  request.operands = std::move(operands);
  request.word_files = options.word_files;
  request.range = options.range;
  request.may_pipe = may_pipe;
  return request;
}

keyspace::AttackRequest plain_request(const Options& options) {
  keyspace::AttackRequest request = attack_request(options, options.operands, false);
  request.is_plain = true;
  return request;
}

void refuse_sets(const Options& options) {
  if (options.attack.hex_charset || options.attack.sets != decltype(options.attack.sets)())
    throw Error("the sets -1 to -8 and --hex-charset are for patterns, and there is none");
}

std::unique_ptr<keyspace::Attack> attack_for(keyspace::AttackRequest request, const Options& options,
                                             const keyspace::IsSaved& is_saved) {
  return open_attack(std::move(request), warn, options.quiet ? Warn() : Warn(tell),
                     is_saved && may_have_a_checkpoint(options) ? is_saved : nullptr);
}

Json& add_skipped(Json& object, const keyspace::SkipCounts& skipped, u64 other_lines) {
  return object.integer("skipped", skipped.lines() + other_lines)
      .integer("skipped_words", skipped.words)
      .integer("skipped_rules", skipped.rules)
      .integer("skipped_masks", skipped.masks)
      .integer("skipped_files", skipped.files);
}

}  // namespace quern::cli
