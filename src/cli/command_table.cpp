#include "cli/command_table.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/prime.h"
#include "cli/table.h"

namespace quern::cli {
namespace {

template <int (*Run)(const Options&)>
int after_the_action(const Options& options) {
  Options rest = options;
  rest.operands.erase(rest.operands.begin());
  return Run(rest);
}

int run_listed_prime(const Options& options) {
  if (options.prime.folder)
    remember_jobs_folder(*options.prime.folder);
  else if (options.operands[0] == "work")
    remember_jobs_folder(std::filesystem::current_path());
  return run_prime(options);
}

constexpr size_t any_number = ~size_t(0);
constexpr unsigned of_clusters = takes::shard | takes::mpi;
constexpr std::string_view one_chain = "a prime test is one fixed chain of squarings, on one device";

constexpr auto command_entries = std::to_array<CommandEntry>({
    {"find", "-m HASH TARGETS [PATTERN | LIST]...", "Recover texts from their digests, with hashcat's files and flags.",
     "quern find -m md5 04d8b0d72264ac23a02fdafcc5fb364e '?l?{1,6}'", 0, any_number, run_find,
     takes::finding | takes::results | takes::naming | takes::attack | takes::spelling | takes::all | takes::hash |
         takes::patterns | takes::divisible_work,
     takes::seed},
    {"guess", "-m HASH TARGETS [--known FILE]", "Recover names from small hashes, by learning from known names.",
     "printf '%s\\n' door_open door_close gate_open > known.txt\n"
     "quern guess -m joaat \"$(quern hash -m joaat gate_close)\" --known known.txt",
     1, 1, run_guess, takes::guessing | takes::naming | takes::spelling | takes::all | takes::hash | takes::long_work,
     takes::seed | takes::range, of_clusters, "each guess depends on what was found before it"},
    {"near", "(--phrase TEXT | --target HEX) (--words FILE | PATTERN...)",
     "Find the digest that is the fewest bits from a target (SHA-1 by default).",
     "quern near --phrase 'grind exceeding small' '?l?{1,9}' --time 10s", 0, any_number, run_near,
     takes::nearness | takes::all | takes::hash | takes::patterns | takes::divisible_work | takes::seed},
    {"pow", "(PATTERN... | --shallenge USER | --hashcash RESOURCE | --header HEX | --check TEXT)",
     "Do a proof of work, or find the lowest digest (SHA-256 by default).", "quern pow 'fig?d?{0,9}' --bits 20 --first",
     0, any_number, run_pow,
     takes::pow | takes::all | takes::hash | takes::patterns | takes::divisible_work | takes::seed},
    {"git", "PREFIX", "Give a commit an id with this prefix, and change nothing that a person sees.",
     "quern git c0ffee --dry-run", 1, 1, run_git, takes::git | takes::divisible_work | takes::seed},

    {"table", "(make | find | check | sort)", "Make, search and check rainbow tables, in RainbowCrack's format.",
     "quern table make md5 loweralpha 1 3 0 100 5000 0 --dir tables\n"
     "quern table find 04d8b0d72264ac23a02fdafcc5fb364e tables",
     1, any_number, nullptr},
    {"table make", "HASH CHARSET MIN MAX INDEX LENGTH CHAINS PART", "Make a rainbow table, from rtgen's arguments.",
     "quern table make md5 loweralpha 1 4 --success 99%\n"
     "quern table make md5 loweralpha 1 4 0 200 10000 0",
     3, any_number, after_the_action<make_table>,
     takes::table | takes::table_make | takes::hash | takes::long_work | takes::mpi, takes::seed, takes::shard,
     "give each machine a PART of its own"},
    {"table find", "TARGETS (FILE | DIR)...", "Look digests up in rainbow tables.",
     "quern table make md5 loweralpha 1 3 0 100 5000 0 --dir tables\n"
     "quern table find 04d8b0d72264ac23a02fdafcc5fb364e tables",
     2, any_number, after_the_action<find_in_tables>, takes::table | takes::results | takes::hash | takes::long_work,
     takes::seed, of_clusters, "give each machine some of the targets or tables"},
    {"table check", "(FILE | DIR)...", "Check that tables are whole, sorted and right.",
     "quern table make md5 numeric 1 4 0 30 600 0 --dir tables\n"
     "quern table check tables",
     1, any_number, after_the_action<check_tables>, takes::table | takes::table_check | takes::seed},
    {"table sort", "(FILE | DIR)...", "Sort other tools' tables, or make a table perfect.",
     "quern table make md5 numeric 1 4 0 30 600 0 --dir tables\n"
     "quern table sort --perfect tables",
     1, any_number, after_the_action<sort_tables>, takes::table | takes::table_sort, takes::seed},

    {"prime", "P", "Test or factor the Mersenne number 2^P-1.", "quern prime 9941", 1, 1, run_listed_prime,
     takes::prime_number | takes::long_work, 0, of_clusters | takes::seed, one_chain},
    {"prime work", "", "Do the lines of a GIMPS folder's worktodo.txt.",
     "mkdir gimps && echo 'PRP=N/A,1,2,9941,-1' > gimps/worktodo.txt\n"
     "quern prime work --dir gimps",
     0, 0, run_listed_prime, takes::prime_work | takes::long_work, 0, of_clusters | takes::seed, one_chain},
    {"prime verify", "FILE", "Check the proof of a probable-prime test.",
     "quern prime 9941 --proof 3 --dir here\n"
     "quern prime verify here/proof/9941-3.proof",
     0, 1, run_listed_prime, takes::prime_verify | takes::long_work, 0, of_clusters | takes::seed, one_chain},

    {"hash", "(-m HASH TEXT... | --identify FILE)", "Print the digest of each text, or say which hash a list uses.",
     "quern hash -m md5 fig", 0, any_number, run_hash, takes::hash | takes::hashing | takes::spelling},
    {"count", "PATTERN...", "Print the exact number of candidates.", "quern count -1 '?l?u?d_' '?1?{1,50}'", 0,
     any_number, run_count, takes::patterns | takes::attack | takes::range},
    {"list", "PATTERN...", "Print the candidates in the public order.", "quern list 'fig?d?{0,2}' --limit 20", 0,
     any_number, run_list, takes::patterns | takes::attack | takes::range},
    {"jobs", "", "List the jobs that have a checkpoint.",
     "quern near --phrase fig '?l?{12}' --time 1s\n"
     "quern jobs",
     0, 0, run_jobs},
    {"resume", "[ID]", "Go on with a job, by default the one saved last. Options replace the saved ones.",
     "quern near --phrase fig '?l?{12}' --time 1s\n"
     "quern resume --time 10s",
     0, 1, run_resume, takes::long_work | takes::mpi, takes::seed | takes::shard},
    {"queue", "FILE", "Run a file of commands, one a line, removing each as it finishes.",
     "printf '%s\\n' 'prime 9689' 'prime 9941' > tonight.txt\n"
     "quern queue tonight.txt",
     1, 1, run_queue},
    {"devices", "", "List the devices, and say why any kind is absent.", "quern devices", 0, 0, run_devices},
    {"selftest", "", "Check the hashes against their references, on every GPU and the CPU.", "quern selftest -m sha256",
     0, 0, run_selftest, takes::hash | takes::devices},
    {"bench", "[PART]...", "Measure each kind of work on each device, beside its ceiling where that is known.",
     "quern bench find near -m sha1 --time 1s", 0, any_number, run_bench, takes::hash | takes::devices | takes::pace},
    {"manual", "", "Print the man page, in roff.", "quern manual > quern.1", 0, 0, run_manual, 0, 0, takes::output},
    {"completion", "(bash | zsh | fish)", "Print a script that completes quern's arguments in a shell.",
     "source <(quern completion bash)", 1, 1, run_completion, 0, 0, takes::output},
});

// Those whose name is this and one more word.
std::vector<const CommandEntry*> entries_after(const std::string& start) {
  std::vector<const CommandEntry*> entries;
  for (const CommandEntry& entry : command_entries)
    if (entry.name == start + std::string(entry.last_word())) entries.push_back(&entry);
  return entries;
}

const CommandEntry* entry_among(const std::vector<const CommandEntry*>& entries, std::string_view word) {
  const auto found = std::ranges::find(entries, word, &CommandEntry::last_word);
  return found == entries.end() ? nullptr : *found;
}

}  // namespace

unsigned CommandEntry::known() const {
  unsigned all = listed() | ignored | refused;
  for (const CommandEntry* one : actions()) all |= one->known();
  return all;
}

std::vector<const CommandEntry*> CommandEntry::actions() const { return entries_after(std::string(name) + ' '); }
const CommandEntry* CommandEntry::action(std::string_view word) const { return entry_among(actions(), word); }

std::span<const CommandEntry> all_commands() { return command_entries; }
std::vector<const CommandEntry*> main_commands() { return entries_after(""); }
const CommandEntry* command_named(std::string_view word) { return entry_among(main_commands(), word); }

}  // namespace quern::cli
