#include "cli/options.h"

#include <algorithm>

#include "cli/option_table.h"
#include "cli/values.h"
#include "hash/source_hash.h"
#include "space/sentences.h"
#include "support/lines.h"
#include "support/text.h"

namespace quern::cli {
namespace {

std::vector<Option> all_options() {
  using Value = const std::string&;
  std::vector<Option> options = {
      {takes::nearness, "", "--phrase", "TEXT", "get near the digest of this text",
       [](Options& o, Value v) { o.phrase = v; }},
      {takes::nearness, "", "--target", "HEX", "get near this digest", [](Options& o, Value v) { o.target = v; }},
      {takes::nearness, "", "--count", "N", "words in a sentence (12)",
       [](Options& o, Value v) { o.count = parse_integer(v, 1, most_sentence_words); }},
      {takes::nearness, "", "--suffix", "N", "most characters in a sentence's suffix (5)",
       [](Options& o, Value v) { o.suffix = parse_integer(v, 0, longest_suffix); }},
      {takes::nearness, "", "--within", "D", "stop at a candidate this many bits away, or fewer",
       [](Options& o, Value v) { o.within = parse_integer(v, 0, 65536); }},
      {takes::pow, "", "--shallenge", "USER", "the lowest SHA-256 of USER/nonce",
       [](Options& o, Value v) { o.pow.user = v; }},
      {takes::pow, "", "--hashcash", "RESOURCE", "mint a stamp, of 20 bits by default",
       [](Options& o, Value v) { o.pow.resource = v; }},
      {takes::pow, "", "--header", "HEX", "find the nonce of an 80-byte block header",
       [](Options& o, Value v) { o.pow.header = v; }},
      {takes::pow, "", "--check", "TEXT", "check an entry, stamp or header, or any text against a goal",
       [](Options& o, Value v) { o.pow.check = v; }},
      {takes::pow, "", "--bits", "N", "goal: this many zero bits at the start",
       [](Options& o, Value v) { o.pow.bits = parse_integer(v, 0, 65536); }},
      {takes::pow, "", "--trailing-bits", "N", "goal: this many at the end",
       [](Options& o, Value v) { o.pow.trailing_bits = parse_integer(v, 0, 65536); }},
      {takes::pow, "", "--prefix", "HEX", "goal: these digits at the start; _ is any",
       [](Options& o, Value v) { o.pow.prefix = v; }},
      {takes::pow, "", "--ends", "HEX", "goal: these at the end", [](Options& o, Value v) { o.pow.ends = v; }},
      {takes::pow, "", "--first", "", "give the earliest answer in the public order",
       [](Options& o, Value) { o.pow.first = true; }},
      {takes::git, "-C", "--directory", "DIR", "the repository, or a folder in it (.)",
       [](Options& o, Value v) { o.git.folder /= v; }},
      {takes::git, "", "--ref", "NAME", "the branch whose commit gets the id (HEAD)",
       [](Options& o, Value v) { o.git.ref = v; }},
      {takes::git, "", "--dry-run", "", "print the id, and change nothing",
       [](Options& o, Value) { o.git.is_dry_run = true; }},
      {takes::all, "", "--all", "", "report every candidate that meets the goal, and go on",
       [](Options& o, Value) { o.all = true; }},
      {takes::nearness, "", "--score", "ENTRY", "print one entry's distance; with --words, check its form",
       [](Options& o, Value v) { o.score = v; }},
      {takes::hash, "-m", "--hash", "HASH", "a name, hashcat's number, or an expression such as md5(x + salt)",
       [](Options& o, Value v) { o.hash = v; }},
      {takes::hash, "", "--hash-source", "FILE", "your own hash function, in a language like C",
       [](Options& o, Value v) { o.hash_source = v; }},
      {takes::hashing, "", "--identify", "FILE", "say which built-in hashes fit these pairs of a hash and a name",
       [](Options& o, Value v) { o.pairs = v; }},
      {takes::hashing, "", "--salt", "TEXT", "the salt, for a hash that has one",
       [](Options& o, Value v) { o.salt = v; }},
      {takes::spelling, "", "--hex-salt", "", "salts are in hex",
       [](Options& o, Value) { o.find.syntax.hex_salt = true; }},
      {takes::spelling, "", "--decimal", "", "digests are decimal numbers",
       [](Options& o, Value) { o.find.syntax.decimal = true; }},
      {takes::naming, "", "--known", "FILE", "a list of names: hits that look like them rank first",
       [](Options& o, Value v) { o.names.known.emplace_back(v); }},
      {takes::naming, "", "--chances", "", "end each line with the chance that its name is the true one",
       [](Options& o, Value) { o.names.shows_chances = true; }},
      {takes::naming, "", "--min-chance", "PERCENT",
       "print only hits that are this likely (50% for guess's plain lines)",
       [](Options& o, Value v) { o.names.least_chance = v == "0" || v == "0%" ? 0 : parse_share(v); }},
      {takes::guessing, "", "--words", "FILE", "more words that names may have, such as a dictionary",
       [](Options& o, Value v) { o.word_files.push_back(v); }},
      {takes::naming, "", "--digest-mask", "HEX", "compare only these bits",
       [](Options& o, Value v) { o.find.digest_mask = v; }},
      {takes::finding, "", "--brute-force", "", "hash every candidate, even where algebra could rule it out",
       [](Options& o, Value) { o.find.uses_algebra = false; }},
      {takes::patterns, "", "--words", "FILE", "a list with one word a line; - is standard input",
       [](Options& o, Value v) { o.word_files.push_back(v); }},
      {takes::patterns, "", "--hex-charset", "", "read those sets as hex",
       [](Options& o, Value) { o.hex_charset = true; }},
      {takes::range, "-s", "--skip", "N", "leave out the first N candidates",
       [](Options& o, Value v) { o.range.skip = parse_count(v); }},
      {takes::range, "-l", "--limit", "N", "take at most N candidates",
       [](Options& o, Value v) { o.range.limit = parse_count(v); }},
      {takes::devices, "", "--device", "LIST", "cpu, cuda[:N], opencl[:N], all, or several with commas",
       [](Options& o, Value v) { o.devices = v; }},
      {takes::pace, "", "--time", "TIME", "stop after this much searching: 90s, 10m, 2h, 1d",
       [](Options& o, Value v) { o.run.seconds = parse_seconds(v); }},
      {takes::pace, "", "--slice", "TIME", "length of a launch (50ms; 10ms under a display)",
       [](Options& o, Value v) { o.run.manners.slice = parse_seconds(v); }},
      {takes::pace, "", "--duty", "PERCENT", "share of the time in which devices work (100%)",
       [](Options& o, Value v) { o.run.manners.duty = parse_share(v); }},
      {takes::pace, "", "--max-temp", "C", "pause a device at this temperature, until it is 5 below",
       [](Options& o, Value v) { o.run.manners.max_celsius = parse_celsius(v); }},
      {takes::job, "", "--max-memory", "SIZE", "budget for tables and buffers on each device, such as 8G",
       [](Options& o, Value v) { o.max_memory = parse_bytes(v); }},
      {takes::pace, "", "--profile", "", "at the end, show where the devices' time went",
       [](Options& o, Value) { o.profile = true; }},
      {takes::job, "", "--seed", "N", "where a search with a free choice starts (random)",
       [](Options& o, Value v) { o.run.seed = parse_integer(v, 0, ~u64(0)); }},
      {takes::job, "", "--shard", "I/N", "do the I-th of N disjoint parts, counted from 0",
       [](Options& o, Value v) { o.shard = parse_shard(v); }},
      {takes::job, "", "--mpi", "", "share the job among the ranks of mpirun or srun",
       [](Options& o, Value) { o.mpi = true; }},
      {takes::job, "", "--fresh", "", "ignore a saved checkpoint", [](Options& o, Value) { o.run.fresh = true; }},
      {takes::job, "", "--checkpoint-every", "TIME", "the most work that a crash may lose (30s)",
       [](Options& o, Value v) { o.run.checkpoint_every = parse_seconds(v); }},
      {takes::job, "", "--status-every", "TIME", "time between status lines (10s, or live on a terminal)",
       [](Options& o, Value v) { o.status_every = parse_seconds(v); }},
      {0, "", "--json", "", "print one JSON object a line", [](Options& o, Value) { o.json = true; }},
      {0, "", "--quiet", "", "print only results, warnings and errors", [](Options& o, Value) { o.quiet = true; }},
      {0, "-h", "--help", "", "show this", [](Options& o, Value) { o.help = true; }},
  };
  for (size_t k = 8; k >= 1; --k)
    options.insert(std::ranges::find(options, "--hex-charset", &Option::name) - std::ptrdiff_t(8 - k),
                   {takes::patterns, fmt::format("-{}", k), fmt::format("--custom-charset{}", k), "SET",
                    k == 1 ? "the set ?1, or a file that holds it; likewise -2 to -8" : "",
                    [k](Options& o, Value v) { o.custom_sets[k - 1] = v; }});
  for (const std::vector<Option>& own : {table_options(), prime_options()})
    options.insert(options.begin(), own.begin(), own.end());
  const std::vector<Option> borrowed = hashcat_options();
  options.insert(std::ranges::find(options, "--skip", &Option::name), borrowed.begin(), borrowed.end());
  return options;
}

std::vector<Option> options_in(unsigned groups) {
  std::vector<Option> options = all_options();
  std::erase_if(options, [&](const Option& option) { return (option.group & ~groups) != 0; });
  return options;
}

// "--name=value" and "-nvalue" hold their own value.
std::pair<std::string, std::optional<std::string>> split_option(const std::string& argument) {
  const bool is_long = argument.starts_with("--");
  const size_t end = is_long ? argument.find('=') : 2;
  if (end >= argument.size()) return {argument, std::nullopt};
  return {argument.substr(0, end), argument.substr(is_long ? end + 1 : end)};
}

}  // namespace

Options parse_options(std::vector<std::string> arguments, unsigned groups) {
  const std::vector<Option> known = options_in(groups);
  Options options;
  options.as_typed = arguments;
  bool options_ended = false;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    // Or it would be taken for one of the sets -1 to -8.
    const bool is_negative_target = options.operands.empty() && argument.size() > 2 && parse_big(argument.substr(1)) &&
                                    std::ranges::count(arguments, "--decimal") != 0;
    if (options_ended || argument.size() < 2 || argument[0] != '-' || is_negative_target) {
      options.operands.push_back(argument);
      continue;
    }
    if (argument == "--") {
      options_ended = true;
      continue;
    }
    std::string name;
    std::optional<std::string> value;
    std::tie(name, value) = split_option(argument);
    const auto option =
        std::ranges::find_if(known, [&](const Option& one) { return name == one.name || name == one.short_name; });
    if (option == known.end() && (groups & takes::finding) != 0 && is_only_in_hashcat(name))
      throw Error("{} is a hashcat flag that quern does not support; leave it out, or see `quern find --help`",
                  printable(name));
    if (option == known.end())
      throw Error("{0} has no option {1}; see `quern {0} --help`, or put -- before text that starts with a hyphen",
                  arguments[0], printable(name));
    options.has_attack_options |= option->group == takes::attack;
    if (option->value_name.empty() && value && name == option->short_name) {  // as in -Ow3
      arguments[i--] = "-" + *value;
      value.reset();
    }
    if (option->value_name.empty() && value) throw Error("{} takes no value", name);
    if (!option->value_name.empty() && !value) {
      if (++i == arguments.size()) throw Error("{} needs a value: {} {}", name, name, option->value_name);
      value = arguments[i];
    }
    options.given.push_back({option->name});
    if (value) options.given.back().push_back(*value);
    try {
      option->set(options, value.value_or(""));
    } catch (const Error& error) {
      throw Error("{} {:.100}: {}", name, printable(value.value_or("")), error.what());
    }
  }
  return options;
}

std::optional<Expression> hash_of(const Options& options) {
  if (options.hash && options.hash_source) throw Error("give either -m or --hash-source");
  if (options.hash_source)
    return Expression(hash_from_source(name_of(*options.hash_source), read_text(*options.hash_source)));
  return options.hash ? std::optional(Expression(*options.hash)) : std::nullopt;
}

std::string describe_options(unsigned groups) {
  std::string text;
  for (const Option& option : options_in(groups)) {
    const std::string names = option.short_name + (option.short_name.empty() ? "" : ", ") + option.name;
    if (!option.help.empty())
      text += fmt::format("  {:<27}{}\n", fmt::format("{} {}", names, option.value_name), option.help);
  }
  return text;
}

}  // namespace quern::cli
