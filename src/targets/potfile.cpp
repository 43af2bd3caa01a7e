#include "targets/potfile.h"

#include "base/text.h"

namespace quern::targets {

std::string potfile_line(const Targets& targets, const FindHit& hit) {
  return targets.spell_for_potfile(hit.target, hit.digest) + ':' + as_potfile_text(hit.candidate);
}

std::vector<FindHit> read_potfile(const Path& path, const Targets& targets) {
  std::vector<FindHit> hits;
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return hits;
  std::vector<bool> solved(targets.size());
  const hash::Expression& hash = targets.expression();
  const auto try_split = [&](std::string_view start, std::string_view text, bool decimal) {
    const TargetLine line = parse_target(start, hash, {.hex_salt = targets.syntax().hex_salt, .decimal = decimal});
    if (!line.problem.empty()) return;
    for (const u32 target : targets.find_all(line)) {
      if (solved[target]) continue;
      const u32 group = targets.group_of(target);
      FindHit hit{from_printable(text), {}, target};
      hit.digest = hash.reference(hit.candidate, targets.salt(group));
      solved[target] = targets.find(group, hit.digest) == target;
      if (solved[target]) hits.push_back(std::move(hit));
    }
  };
  // A salt may hold colons, and so may a text that an older tool wrote.
  const size_t longest_start = hash.needs_salt() ? 3 * hash::longest_salt : 256;
  for_each_line_of(path, [&](std::string_view line, size_t) {
    // A crash may have left zeros, and more may have been added behind them.
    line.remove_prefix(std::min(line.find_first_not_of('\0'), line.size()));
    const size_t first = line.find(':');
    // The first release wrote the targets of --decimal as they were given.
    const bool may_be_decimal = line.find_first_not_of("-0123456789") == first;
    for (size_t colon = first; colon < longest_start; colon = line.find(':', colon + 1)) {
      try_split(line.substr(0, colon), line.substr(colon + 1), false);
      if (may_be_decimal) try_split(line.substr(0, colon), line.substr(colon + 1), true);
    }
  });
  return hits;
}

}  // namespace quern::targets
