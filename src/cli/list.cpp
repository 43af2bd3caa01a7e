// `list` and `count`, which only look at candidates.
#include "base/text.h"
#include "cli/attack.h"
#include "cli/commands.h"
#include "cli/patterns.h"

namespace quern::cli {
namespace {

// With any of hashcat's attack options, the operands are read as `find` reads them.
keyspace::AttackSpec spec_of(const Options& options) {
  if (options.has_attack_options || options.find.lists || options.find.counts)
    return Attack(options, options.operands, false).spec();
  if (options.operands.empty()) throw Error("{0} needs more: quern {0} PATTERN...", options.as_typed[0]);
  return plain_patterns(options);
}

}  // namespace

int run_count(const Options& options) {
  const Big size = make_space(spec_of(options))->size();
  print(options.json ? event("count").count("space", size).str() : size.get_str());
  return finished(options);
}

int run_list(const Options& options) {
  list_candidates(spec_of(options), [&](std::string_view candidate) {
    print(options.json                 ? text_event("candidate", candidate, candidate).str()
          : results_go_to_a_terminal() ? printable(candidate)
                                       : as_list_line(candidate));
  });
  return finished(options);
}

}  // namespace quern::cli
