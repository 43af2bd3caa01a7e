// `list` and `count`, which only look at candidates.
#include "base/text.h"
#include "cli/attack.h"
#include "cli/commands.h"

namespace quern::cli {
namespace {

// With any of hashcat's attack options, the operands are read as `find` reads them.
std::unique_ptr<keyspace::Attack> attack_to_show(const Options& options) {
  if (options.has_attack_options || options.find.lists || options.find.counts)
    return attack_for(attack_request(options, options.operands, false), options);
  if (options.operands.empty()) throw Error("{0} needs more: quern {0} PATTERN...", options.as_typed[0]);
  return attack_for(plain_request(options), options);
}

int finished_with(const keyspace::Attack& attack, const Options& options) {
  Json done = event("done").text("status", "finished");
  if (options.json) print(add_skipped(done, attack.skipped()).str());
  return exit_ok;
}

}  // namespace

int run_count(const Options& options) {
  const auto attack = attack_to_show(options);
  const Big size = attack->space()->size();
  print(options.json ? event("count").count("space", size).str() : size.get_str());
  return finished_with(*attack, options);
}

int run_list(const Options& options) {
  const auto attack = attack_to_show(options);
  list_candidates(attack->spec(), [&](std::string_view candidate) {
    print(options.json ? text_event("candidate", candidate, candidate).str() : as_list_line(candidate));
  });
  return finished_with(*attack, options);
}

}  // namespace quern::cli
