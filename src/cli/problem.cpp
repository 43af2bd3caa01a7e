#include "cli/problem.h"

#include "base/text.h"
#include "cli/output.h"
#include "targets/potfile.h"

namespace quern::cli {
namespace {

targets::Problem read_operand(const std::string& operand, targets::ProblemRequest request) {
  if (names_a_file(operand))
    request.files = {operand};
  else
    request.lines = {operand};
  try {
    return targets::read_problem(request, warn);
  } catch (const BadLine& error) {
    throw Error("there is no file '{:.130}', and it is no target either: {}", printable(operand), error.what());
  }
}

}  // namespace

bool names_a_file(const std::string& operand) {
  std::error_code ignored;
  return operand == "-" || std::filesystem::exists(operand, ignored);
}

bool names_a_pipe(const std::string& operand) {
  std::error_code ignored;
  return operand == "-" || (names_a_file(operand) && !std::filesystem::is_regular_file(operand, ignored));
}

targets::Problem read_whole_targets(const Options& options, const hash::Expression& hash) {
  return read_operand(options.operands[0], {.hash = hash, .syntax = options.find.syntax, .only_whole = true});
}

targets::Problem read_problem(const Options& options, bool has_names) {
  const std::optional<hash::Expression> hash = hash_of(options);
  if (!hash) throw Error("choose a hash with -m, as in: quern {} -m md5 TARGETS ...", options.as_typed[0]);
  targets::Problem problem =
      read_operand(options.operands[0], {.hash = *hash,
                                         .syntax = options.find.syntax,
                                         .digest_mask = options.find.digest_mask,
                                         .known = {options.names.known.begin(), options.names.known.end()},
                                         .has_names = has_names});
  if (has_names && problem.names.size() == 0)
    throw Error("{}; give a list of names with --known", options.names.known.empty()
                                                             ? "there are no names to learn from"
                                                             : name_of(options.names.known[0]) + " has no names");
  return problem;
}

std::vector<targets::FindHit> hits_in_potfile(const std::optional<Path>& potfile, const targets::Targets& targets) {
  return potfile ? read_potfile(*potfile, targets) : std::vector<targets::FindHit>();
}

}  // namespace quern::cli
