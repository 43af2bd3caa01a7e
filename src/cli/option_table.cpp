// Every option, once: for the parser, the help, the man page and shell completion.
#include "cli/option_table.h"

#include <algorithm>

#include "cli/values.h"
#include "keyspace/sentences.h"

namespace quern::cli {
namespace {

std::vector<Option> all_options() {
  std::vector<Option> options = {
      {takes::nearness, "", "--phrase", "TEXT", "get near the digest of this text",
       [](Options& o, Value v) { o.phrase = v; }},
      {takes::nearness, "", "--target", "HEX", "get near this digest", [](Options& o, Value v) { o.target = v; }},
      {takes::nearness, "", "--count", "N", "words in a sentence (12)",
       [](Options& o, Value v) { o.count = parse_integer(v, 1, keyspace::max_sentence_words); }},
      {takes::nearness, "", "--suffix", "N", "most characters in a sentence's suffix (5)",
       [](Options& o, Value v) { o.suffix = parse_integer(v, 0, keyspace::longest_suffix); }},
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
      {takes::pow, "", "--trailing-bits", "N", "goal: this many zero bits at the end",
       [](Options& o, Value v) { o.pow.trailing_bits = parse_integer(v, 0, 65536); }},
      {takes::pow, "", "--prefix", "HEX", "goal: these digits at the start; _ is any",
       [](Options& o, Value v) { o.pow.prefix = v; }},
      {takes::pow, "", "--ends", "HEX", "goal: these digits at the end", [](Options& o, Value v) { o.pow.ends = v; }},
      {takes::pow, "", "--first", "", "give the earliest answer in the public order",
       [](Options& o, Value) { o.pow.first = true; }},
      {takes::git, "-C", "--directory", "DIR", "the repository, or a folder in it (.)",
       [](Options& o, Value v) { o.git.folder /= v; }},
      {takes::git, "", "--ref", "NAME", "the branch whose commit gets the id (HEAD)",
       [](Options& o, Value v) { o.git.ref = v; }},
      {takes::git, "", "--dry-run", "", "print the id, and change nothing",
       [](Options& o, Value) { o.git.is_dry_run = true; }},
      {takes::all, "", "--all", "", "report every hit, not only the first or the best",
       [](Options& o, Value) { o.all = true; }},
      {takes::nearness, "", "--score", "ENTRY", "print one entry's distance; with --words, check its form",
       [](Options& o, Value v) { o.score = v; }},
      {takes::hash, "-m", "--hash", "HASH", "a name, hashcat's number, or an expression such as 'md5(x + salt)'",
       [](Options& o, Value v) { o.hash = v; }},
      {takes::hash | takes::table, "", "--hash-source", "FILE", "your own hash function, in a language like C",
       [](Options& o, Value v) { o.hash_source = v; }},
      {takes::hashing, "", "--identify", "FILE", "say which built-in hashes fit these pairs of a hash and a name",
       [](Options& o, Value v) { o.pairs = v; }},
      {takes::hashing, "", "--salt", "TEXT", "the salt, for a hash that has one",
       [](Options& o, Value v) { o.salt = v; }},
      {takes::spelling, "", "--hex-salt", "", "salts are in hex",
       [](Options& o, Value) { o.find.syntax.hex_salt = true; }},
      {takes::spelling, "", "--decimal", "", "digests are decimal numbers",
       [](Options& o, Value) { o.find.syntax.decimal = true; }},
      {takes::naming, "", "--known", "FILE", "names that are known; hits that look like them rank first",
       [](Options& o, Value v) { o.names.known.emplace_back(v); }},
      {takes::naming, "", "--chances", "", "end each line with the chance that its name is the true one",
       [](Options& o, Value) { o.names.shows_chances = true; }},
      {takes::naming, "", "--min-chance", "PERCENT",
       "print only hits that are this likely (50% for guess's plain lines)",
       [](Options& o, Value v) { o.names.min_chance = v == "0" || v == "0%" ? 0 : parse_share(v); }},
      {takes::guessing, "", "--words", "FILE", "more words that names may have, such as a dictionary",
       [](Options& o, Value v) { o.word_files.push_back(v); }},
      {takes::naming, "", "--digest-mask", "HEX", "compare only these bits of each digest",
       [](Options& o, Value v) { o.find.digest_mask = v; }},
      {takes::finding, "", "--brute-force", "", "hash every candidate, even where algebra could rule it out",
       [](Options& o, Value) { o.find.uses_mitm = false; }},
      {takes::patterns, "", "--words", "FILE", "the words for ?w, one a line; - is standard input",
       [](Options& o, Value v) { o.word_files.push_back(v); }},
      {takes::patterns, "", "--hex-charset", "", "read the sets -1 to -8 as hex",
       [](Options& o, Value) { o.attack.hex_charset = true; }},
      {takes::range, "-s", "--skip", "N", "leave out the first N candidates",
       [](Options& o, Value v) { o.range.skip = parse_count(v); }},
      {takes::range | takes::guessing, "-l", "--limit", "N", "take at most N candidates",
       [](Options& o, Value v) { o.range.limit = parse_count(v); }},
      {takes::devices, "", "--device", "LIST", "cpu, cuda[:N], opencl[:N], all, or several with commas",
       [](Options& o, Value v) { o.devices = v; }},
      {takes::pace, "", "--time", "TIME", "stop after this much searching: 90s, 10m, 2h, 1d",
       [](Options& o, Value v) { o.run.seconds = parse_seconds(v); }},
      {takes::pace, "", "--slice", "TIME", "length of a launch (50ms; 10ms under a display)",
       [](Options& o, Value v) { o.run.throttle.slice = parse_seconds(v); }},
      {takes::pace, "", "--duty", "PERCENT", "share of the time in which devices work (100%)",
       [](Options& o, Value v) { o.run.throttle.duty = parse_share(v); }},
      {takes::pace, "", "--max-temp", "C", "pause a device at this temperature, until it is 5 below",
       [](Options& o, Value v) { o.run.throttle.max_celsius = parse_celsius(v); }},
      {takes::job | takes::table_sort, "", "--max-memory", "SIZE",
       "budget for tables and buffers on each device, such as 8G",
       [](Options& o, Value v) { o.max_memory = parse_bytes(v); }},
      {takes::pace, "", "--profile", "", "at the end, show where the devices' time went",
       [](Options& o, Value) { o.profile = true; }},
      {takes::seed, "", "--seed", "N", "fix what is otherwise random, such as where a search starts",
       [](Options& o, Value v) { o.run.seed = parse_integer(v, 0, ~u64(0)); }},
      {takes::shard, "", "--shard", "I/N", "do the I-th of N disjoint parts, counted from 0",
       [](Options& o, Value v) { o.shard = parse_shard(v); }},
      {takes::mpi, "", "--mpi", "", "share the job among the ranks of mpirun or srun",
       [](Options& o, Value) { o.mpi = true; }},
      {takes::job | takes::table_sort, "", "--fresh", "", "start again, in place of what was saved",
       [](Options& o, Value) { o.run.fresh = true; }},
      {takes::job, "", "--checkpoint-every", "TIME", "the most work that a crash may lose (30s)",
       [](Options& o, Value v) { o.run.checkpoint_every = parse_seconds(v); }},
      {takes::job, "", "--status-every", "TIME", "time between status lines (10s, or live on a terminal)",
       [](Options& o, Value v) { o.status_every = parse_seconds(v); }},
      {takes::output, "", "--json", "", "print one JSON object a line", [](Options& o, Value) { o.json = true; }},
      {takes::output, "", "--quiet", "", "print only results, warnings and errors",
       [](Options& o, Value) { o.quiet = true; }},
      {0, "-h", "--help", "", "show the options and an example", [](Options& o, Value) { o.help = true; }},
  };
  for (size_t k = 8; k >= 1; --k)
    options.insert(std::ranges::find(options, "--hex-charset", &Option::name) - std::ptrdiff_t(8 - k),
                   {takes::patterns, fmt::format("-{}", k), fmt::format("--custom-charset{}", k), "SET",
                    k == 1 ? "the set ?1, or a file that holds it; likewise -2 to -8" : "",
                    [k](Options& o, Value v) { o.attack.sets[k - 1] = v; }});
  for (const std::vector<Option>& own : {table_options(), prime_options()})
    options.insert(options.begin(), own.begin(), own.end());
  const std::vector<Option> borrowed = hashcat_options();
  options.insert(std::ranges::find(options, "--skip", &Option::name), borrowed.begin(), borrowed.end());
  return options;
}

}  // namespace

std::string Option::usage() const {
  return fmt::format("{}{}{}{}{}", short_name, short_name.empty() ? "" : ", ", name, value_name.empty() ? "" : " ",
                     value_name);
}

std::vector<Option> options_in(unsigned groups) {
  std::vector<Option> options = all_options();
  std::erase_if(options, [&](const Option& option) { return option.groups != 0 && (option.groups & groups) == 0; });
  return options;
}

}  // namespace quern::cli
