#include <algorithm>

#include "base/lines.h"
#include "cli/hashcat_options.h"
#include "cli/jobs.h"
#include "cli/list.h"
#include "cli/target_command.h"

namespace quern::cli {
namespace {

class FindCommand final : public TargetCommand {
  Options options() override {
    Search& search = request_.search;
    return hash_.options() + all_options(search.all) + spelling_options(request_.targets) + pattern_options(search) +
           attack_options(search) + result_options(request_.targets, request_.results) + own_options() +
           naming_options(request_.targets, request_.known, min_chance_, request_.line_has_chance) +
           range_options(search.skip, search.limit) + shard_options() + mpi_options() + work_options() +
           unlisted(seed_options()) + hashcat_device_options(devices_, run_) + hashcat_options_without_effect();
  }

  Options own_options() {
    return {
        {"", "--show", "", "print the targets that the potfile solves", set(shows_solved_)},
        {"", "--left", "", "print the targets that the potfile does not solve", set(shows_unsolved_)},
        {"", "--remove", "", "at the end, take out of their file the targets whose texts a file keeps",
         set(request_.removes)},
        {"", "--loopback", "", "at the end, put the recovered texts through the rules too", set(request_.loopback)},
        {"", "--brute-force", "", "hash every candidate, even where meet in the middle could rule it out",
         set(request_.brute_force)},
        {"", "--stdout", "", "only print the candidates", set(lists_)},
        {"", "--keyspace", "", "only print the number of candidates", set(counts_)},
        {"", "--session", "NAME", "name this search, for --restore", store(session_)},
        {"", "--restore", "", "go on with the search of --session", set(restores_)},
        {"", "--restore-disable", "", "", set(saves_, false)},
        {"", "--keep-guessing", "", "", set(request_.search.all)},
        {"", "--status-timer", "SECONDS", "", store(status_every_, parse_seconds)},
        {"", "--status-json", "", "", set(has_hashcat_status_)},
    };
  }

  int run() override {
    Search& search = request_.search;
    if (restores_) return restore_session(arguments);
    if (lists_ || counts_) {
      search.attack->operands = operands();
      return show_candidates(search, !lists_, json_, quiet_);
    }
    if (operands().empty()) throw Error("find needs more: quern find [-m HASH] TARGETS [PATTERN | LIST]...");
    const Hash hash = hash_.get().value_or(Hash("auto"));
    search.attack->operands.assign(operands().begin() + 1, operands().end());
    search.devices = devices_;
    search.collects_hits = false;
    search.on_hit = prepare_results(request_.results);
    request_.min_chance = min_chance_.value_or(0);
    request_.on_hit_stores = results_go_to_a_file();
    int exit_code = exit_ok;
    with_targets(operands()[0], request_.targets,
                 [&] { exit_code = shows_solved_ || shows_unsolved_ ? show(hash) : solve(hash); });
    return exit_code;
  }

  int show(const Hash& hash) {
    if (shows_solved_ && shows_unsolved_) throw Error("give either --show or --left");
    if (shows_unsolved_ && json_)
      request_.search.on_hit = [](const Hit& target) {
        Json object = event("unsolved").text("target", target.target_text);
        print(target.user ? object.text("user", *target.user) : object);
      };
    const FindOutcome outcome = show_potfile(hash, request_, shows_unsolved_, {.on_warning = warn});
    Json done = done_event("finished");
    if (json_) print(add_skipped(done, outcome.skipped));
    return exit_ok;
  }

  void look_at_standard_input() {
    const Search& search = request_.search;
    const bool has_no_source = search.attack->operands.empty() && search.word_files.empty();
    const bool has_words = has_no_source || std::ranges::count(search.attack->operands, "-") != 0 ||
                           std::ranges::count(search.word_files, "-") != 0;
    if (has_words && operands()[0] == "-") throw Error("standard input cannot give both the targets and the words");
    if (has_no_source && Keyboard::is_available())
      warn("no pattern or list is given, so words are read as you type them, until Ctrl-D");
    reads_keys_ =
        !has_words && std::ranges::none_of(operands(), [](const Path& one) { return one.parent_path() == "/dev"; });
  }

  int solve(const Hash& hash) {
    if (min_chance_ && request_.known.empty())
      throw Error("chances come from names that are known; give a list of them with --known");
    look_at_standard_input();
    request_.events = events<FindOutcome>(summarize_solving, [this](const FindOutcome& outcome) {
      if (has_hashcat_status_ && !json_) print(hashcat_status(outcome, session_, true));
    });
    if (has_hashcat_status_ && !json_)
      request_.events.on_status = [this](const FindOutcome& outcome) {
        print(hashcat_status(outcome, session_, false));
      };
    return run_solving([&] {
      const FindOutcome outcome = find(hash, request_, run_);
      if (end_) end_->first.ending = outcome.ending;  // the loopback may have solved the rest
      if (outcome.solved == outcome.targets) return outcome.skipped.targets == 0 ? exit_ok : exit_no;
      if (outcome.ending != Ending::time) return exit_no;
      return request_.search.all && outcome.solved != 0 ? exit_ok : exit_time;
    });
  }

  HashChoice hash_;
  FindRequest request_;
  std::optional<double> min_chance_;
  std::string session_;
  bool has_hashcat_status_ = false;
  bool shows_solved_ = false, shows_unsolved_ = false, lists_ = false, counts_ = false, restores_ = false;
};

}  // namespace

const CommandEntry find_entry{
    "find",
    "[-m HASH] TARGETS [PATTERN | LIST]...",
    "Recover passwords and other texts from their hashes, in account files or hashcat's lists.",
    "quern find -m md5 04d8b0d72264ac23a02fdafcc5fb364e '?l?{1,6}'",
    0,
    any_number,
    make<FindCommand>};

}  // namespace quern::cli
