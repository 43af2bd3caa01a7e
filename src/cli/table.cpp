#include "base/text.h"
#include "cli/shell_words.h"
#include "cli/target_command.h"

namespace quern::cli {
namespace {

Options charset_options(Path& file) {
  return {{"", "--charsets", "FILE", "your own charsets (charset.txt, beside the table or here)", store(file)}};
}

Options perfect_options(bool& perfect) { return {{"", "--perfect", "", "keep one chain for each end", set(perfect)}}; }

Json table_event(const TableInfo& table) {
  return event("table").text("path", table.path.string()).count("chains", table.chains);
}

Json plan_event(const TablePlan& plan) {
  return event("plan").number("bytes", plan.bytes).number("seconds", plan.seconds).number("success", plan.success);
}

Summary summarize_making(const TableOutcome& outcome) {
  return {.last_word = !outcome.table ? "the table is not finished; the same command goes on with it"
                                      : fmt::format("{} chains are kept, with a {:.3g}% chance of holding any one text",
                                                    outcome.table->chains, 100 * outcome.success),
          .is_search = false};
}

class MakeCommand final : public LongCommand {
  Options options() override {
    return Options{
               {"", "--dir", "DIR", "where the table goes (.)", store(request_.folder)},
               {"", "--success", "PERCENT", "after HASH CHARSET MIN MAX: only suggest tables that reach this chance",
                store(success_, parse_share)},
               {"", "--dry-run", "", "only print the size, the time and the chance of success", set(is_dry_run_)}} +
           perfect_options(request_.perfect) + charset_options(request_.charsets) + hash_.options() + mpi_options() +
           work_options() + unlisted(seed_options()) + refused(shard_options(), "give each machine a PART of its own");
  }

  // rtgen's, from CHARSET on.
  void read_operands(std::span<const std::string> given, bool has_own_hash) {
    const std::array fields = {std::pair("MIN", &request_.min_length), std::pair("MAX", &request_.max_length),
                               std::pair("INDEX", &request_.index),    std::pair("LENGTH", &request_.chain_length),
                               std::pair("CHAINS", &request_.chains),  std::pair("PART", &request_.part)};
    if (given.size() < 1 + (success_ ? 2 : fields.size()) || given.size() > 1 + fields.size())
      throw Error(
          "table make takes {}CHARSET MIN MAX INDEX LENGTH CHAINS PART; with --success 99%, it suggests the last four",
          has_own_hash ? "" : "HASH ");
    request_.charset = given[0];
    for (size_t k = 1; k < given.size(); ++k) {
      try {
        *fields[k - 1].second = parse_integer(given[k], 0, ~u64(0));
      } catch (const Error& error) {
        throw Error("{} {:.100}: {}", fields[k - 1].first, printable(given[k]), error.what());
      }
    }
  }

  int suggest(const TablePlan& plan, std::span<const std::string> up_to_max) {
    std::vector<Json> objects;
    for (const TablePlan::Table& table : plan.tables) {
      std::vector<std::string> words = {"quern", "table", "make"};
      words.insert(words.end(), up_to_max.begin(), up_to_max.end());
      for (const u64 number : {table.index, table.chain_length, table.chains, u64(0)})
        words.push_back(std::to_string(number));
      for (const std::vector<std::string>& option : arguments.given)
        if (option[0] != "--success" && option[0] != "--json" && option[0] != "--dry-run")
          words.insert(words.end(), option.begin(), option.end());
      Json& object = objects.emplace_back().integer("index", table.index).integer("length", table.chain_length);
      object.count("chains", table.chains).text("command", quote_for_a_shell(words));
      if (!json_) print(quote_for_a_shell(words));
    }
    if (json_) print(plan_event(plan).list("tables", objects));
    flush_results();
    note("in all, " + plan.describe());
    return finished();
  }

  int run() override {
    const std::optional<Hash> own = hash_.get();
    const size_t first = own ? 0 : 1;
    read_operands(std::span(operands()).subspan(first), own.has_value());
    const Hash hash = own ? *own : Hash(operands()[0]);
    request_.devices = devices_;
    if (success_ || is_dry_run_) {
      const TablePlan plan = plan_tables(hash, request_, success_, {.on_warning = warn, .mpi = run_.mpi});
      if (success_) return suggest(plan, std::span(operands()).first(first + 3));
      print(json_ ? plan_event(plan).str() : plan.describe());
      return finished();
    }
    request_.events = events<TableOutcome>(summarize_making, [this](const TableOutcome& outcome) {
      if (outcome.table) print(json_ ? table_event(*outcome.table).str() : outcome.table->path.string());
    });
    return run_long([&] { return make_table(hash, request_, run_).table ? exit_ok : exit_time; });
  }

  HashChoice hash_;
  TableRequest request_;
  std::optional<double> success_;
  bool is_dry_run_ = false;
};

class LookupCommand final : public TargetCommand {
  Options options() override {
    return charset_options(request_.tables.charsets) + hash_.options() +
           result_options(request_.targets, request_.results) + work_options() + unlisted(seed_options()) +
           refused(shard_options() + mpi_options(), "give each machine some of the targets or tables");
  }

  int run() override {
    request_.tables.paths.assign(operands().begin() + 1, operands().end());
    request_.tables.hash = hash_.get();
    request_.devices = devices_;
    request_.on_hit = prepare_results(request_.results);
    request_.events = events(summarize_solving);
    return run_solving([&] {
      FindOutcome outcome;
      with_targets(operands()[0], request_.targets, [&] { outcome = find_in_tables(request_, run_); });
      if (outcome.solved == outcome.targets && outcome.skipped.targets == 0) return exit_ok;
      return outcome.ending == Ending::time ? exit_time : exit_no;
    });
  }

  HashChoice hash_;
  LookupRequest request_;
};

class CheckCommand final : public LongCommand {
  Options options() override {
    return Options{{"", "--sample", "N", "chains to compute again (those of about a second)",
                    store(samples_, integer_in<u64>(0))}} +
           charset_options(charsets_) + hash_.source_options() + seed_options() + output_options();
  }

  int run() override {
    bool are_good = true;
    const auto print_check = [&](const TableCheck& check) {
      are_good &= !check.problem;
      Json object = table_event(check).flag("valid", !check.problem).count("recomputed", check.recomputed);
      if (json_)
        print(check.problem ? object.text("reason", *check.problem) : object.flag("perfect", check.is_perfect));
      else
        print(check.problem.value_or(fmt::format("{}: good: {} chains, sorted{}, {} computed again",
                                                 name_of(check.path), check.chains,
                                                 check.is_perfect ? " and perfect" : "", check.recomputed)));
      flush_results();
    };
    check_tables({{operands().begin(), operands().end()}, hash_.get(), charsets_}, print_check, samples_, run_);
    if (json_) print(done_event("finished").flag("valid", are_good));
    return are_good ? exit_ok : exit_no;
  }

  HashChoice hash_;
  Path charsets_;
  std::optional<u64> samples_;
};

class SortCommand final : public LongCommand {
  Options options() override {
    return perfect_options(perfect_) + charset_options(charsets_) + hash_.source_options() + memory_options() +
           output_options() + unlisted(seed_options());
  }

  int run() override {
    const auto print_table = [this](const TableInfo& table) {
      print(json_ ? table_event(table).str() : table.path.string());
      flush_results();
    };
    run_.stop_on_signals = true;
    const TableFiles tables{{operands().begin(), operands().end()}, hash_.get(), charsets_};
    if (sort_tables(tables, print_table, perfect_, run_) == Ending::finished) return finished();
    if (json_) print(done_event("interrupted"));
    return exit_interrupted;
  }

  HashChoice hash_;
  Path charsets_;
  bool perfect_ = false;
};

constexpr std::string_view lookup_example =
    "quern table make md5 loweralpha 1 3 0 100 5000 0 --dir tables\n"
    "quern table find 04d8b0d72264ac23a02fdafcc5fb364e tables";

}  // namespace

const CommandEntry table_entry{"table",
                               "(make | find | check | sort)",
                               "Make, search and check rainbow tables, in RainbowCrack's format.",
                               lookup_example,
                               1,
                               any_number,
                               nullptr};

const CommandEntry table_make_entry{"table make",
                                    "HASH CHARSET MIN MAX INDEX LENGTH CHAINS PART",
                                    "Make a rainbow table, from rtgen's arguments.",
                                    "quern table make md5 loweralpha 1 4 --success 99%\n"
                                    "quern table make md5 loweralpha 1 4 0 200 10000 0",
                                    3,
                                    any_number,
                                    make<MakeCommand>};

const CommandEntry table_find_entry{
    "table find", "TARGETS (FILE | DIR)...", "Look digests up in rainbow tables.", lookup_example, 2,
    any_number,   make<LookupCommand>};

const CommandEntry table_check_entry{"table check",
                                     "(FILE | DIR)...",
                                     "Check that tables are whole, sorted and right.",
                                     "quern table make md5 numeric 1 4 0 30 600 0 --dir tables\n"
                                     "quern table check tables",
                                     1,
                                     any_number,
                                     make<CheckCommand>};

const CommandEntry table_sort_entry{"table sort",
                                    "(FILE | DIR)...",
                                    "Sort other tools' tables, or make a table perfect.",
                                    "quern table make md5 numeric 1 4 0 30 600 0 --dir tables\n"
                                    "quern table sort --perfect tables",
                                    1,
                                    any_number,
                                    make<SortCommand>};

}  // namespace quern::cli
