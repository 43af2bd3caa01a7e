#include "cli/target_command.h"

namespace quern::cli {
namespace {

Summary summarize_guessing(const GuessOutcome& outcome) {
  Summary summary = summarize_solving(outcome);
  summary.goal = fmt::format("{} of {} likely named", outcome.solved, outcome.targets);
  summary.last_word =
      fmt::format("{}; of all first answers, about {:.0f} should be true", summary.goal, outcome.expected_true);
  return summary;
}

class GuessCommand final : public LongCommand {
  Options options() override {
    const Options range = range_options(skip_, request_.limit);
    return hash_.options() + all_options(request_.all) + spelling_options(request_.targets) +
           naming_options(request_.targets, request_.known, min_chance_, request_.line_has_chance) +
           Options{{"", "--words", "FILE", "more words that names may have, such as a dictionary",
                    add_to(request_.word_files)},
                   {"-o", "--outfile", "FILE", "add the answers to this file too",
                    [&](Value value) { request_.outfile = value == "-" || value == "/dev/stdout" ? "" : value; }},
                   range[1]} +
           work_options() + unlisted(seed_options() + Options{range[0]}) +
           refused(shard_options() + mpi_options(), in_order);
  }

  int run() override {
    if (!skip_.empty() && skip_ != "0") throw Error("--skip does not apply to `guess`; {}", in_order);
    const Hash hash = hash_.require("guess -m md5 TARGETS ...");
    request_.devices = devices_;
    request_.patterns.assign(operands().begin() + 1, operands().end());
    request_.all |= json_;
    request_.min_chance = min_chance_.value_or(request_.all ? 0 : 0.5);
    request_.on_hit = [this](const Hit& hit) { print(json_ ? hit_event(hit).str() : hit.line); };
    request_.events = events(summarize_guessing);
    return run_long([&] {
      GuessOutcome outcome;
      with_targets(operands()[0], request_.targets, [&] { outcome = guess_names(hash, request_, run_); });
      const bool has_run_out = outcome.ending == Ending::finished && outcome.solved < outcome.targets;
      return has_run_out || outcome.skipped.targets != 0 ? exit_no : exit_ok;
    });
  }

  static constexpr std::string_view in_order = "each guess depends on what was found before it";

  HashChoice hash_;
  GuessRequest request_;
  std::string skip_;
  std::optional<double> min_chance_;
};

}  // namespace

const CommandEntry guess_entry{"guess",
                               "-m HASH TARGETS [PATTERN]... [--known FILE]",
                               "Recover names from small hashes, by learning from known names.",
                               "printf '%s\\n' door_open door_close gate_open > known.txt\n"
                               "quern guess -m joaat \"$(quern hash -m joaat gate_close)\" --known known.txt",
                               1,
                               any_number,
                               make<GuessCommand>};

}  // namespace quern::cli
