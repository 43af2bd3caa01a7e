// `list` and `count`, which only look at candidates.
#include "cli/list.h"

#include <algorithm>

#include "base/text.h"
#include "cli/search_options.h"
#include "cli/status_text.h"

namespace quern::cli {
namespace {

template <bool Counts>
class ListCommand final : public Command {
  Options options() override {
    return pattern_options(search_) + attack_options(search_) + range_options(search_.skip, search_.limit) +
           output_options();
  }

  // With any of hashcat's attack options, the operands are read as `find` reads them.
  int run() override {
    Attack& attack = *search_.attack;
    attack.operands = operands();
    attack.only_patterns =
        std::ranges::none_of(attack_options(search_), [&](const Option& one) { return arguments.has(one.name); });
    if (attack.only_patterns && operands().empty())
      throw Error("{0} needs more: quern {0} PATTERN...", arguments.as_typed[0]);
    return show_candidates(search_, Counts, json_, quiet_);
  }

  Search search_;
};

}  // namespace

int show_candidates(const Search& search, bool counts, bool json, bool quiet) {
  RunOptions options{.on_warning = warn};
  if (!quiet) options.on_note = tell;
  const std::function<void(std::string_view)> print_one = [&](std::string_view candidate) {
    print(json ? text_event("candidate", candidate, candidate).str() : as_list_line(candidate));
  };
  const Count count = list_candidates(search, counts ? nullptr : print_one, options);
  if (counts) print(json ? event("count").text("space", count.candidates).str() : count.candidates);
  Json done = done_event("finished");
  if (json) print(add_skipped(done, count.skipped));
  return exit_ok;
}

const CommandEntry count_entry{"count",
                               "PATTERN...",
                               "Print the exact number of candidates.",
                               "quern count -1 '?l?u?d_' '?1?{1,50}'",
                               0,
                               any_number,
                               make<ListCommand<true>>};

const CommandEntry list_entry{"list",
                              "PATTERN...",
                              "Print the candidates in the public order.",
                              "quern list 'fig?d?{0,2}' --limit 20",
                              0,
                              any_number,
                              make<ListCommand<false>>};

}  // namespace quern::cli
