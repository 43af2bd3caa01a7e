// The command line, parsed.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cli/prime_options.h"
#include "cli/table_options.h"
#include "run/runner.h"
#include "run/shard.h"
#include "search/target_line.h"
#include "space/pattern_space.h"

namespace quern::cli {

// A command takes whole groups of options.
namespace takes {
constexpr unsigned hash = 1, patterns = 2, range = 4, nearness = 8, devices = 16, pace = 32, job = 64;
constexpr unsigned all = 128, attack = 256, finding = 512, spelling = 1024, hashing = 2048, pow = 4096, git = 8192;
constexpr unsigned table = 16384, prime = 32768, naming = 65536, guessing = 131072;
constexpr unsigned long_work = range | devices | pace | job;
}  // namespace takes

struct AttackOptions {
  std::optional<u64> mode;
  std::vector<Path> rule_files;
  Words left_rule, right_rule;
  bool increments = false, hex_words = false;
  std::optional<u64> increment_min, increment_max;
};

struct FindOptions {
  TargetSyntax syntax;
  std::optional<std::string> digest_mask;
  std::optional<Path> potfile, outfile;
  std::vector<u64> fields = {1, 2};  // of a result, by hashcat's numbers
  bool uses_potfile = true, removes = false, uses_algebra = true;
  bool show = false, left = false, lists = false, counts = false, restores = false;  // each instead of a search
  std::string session;
};

struct NameOptions {
  std::vector<Path> known;
  std::optional<double> least_chance;
  bool shows_chances = false;
};

struct PowOptions {
  std::optional<std::string> user, resource, header, check;
  std::optional<u64> bits, trailing_bits;
  std::optional<std::string> prefix, ends;
  bool first = false;
};

struct GitOptions {
  Path folder = ".";
  std::string ref = "HEAD";
  bool is_dry_run = false;
};

struct Options {
  std::vector<std::string> as_typed;            // with the command's name
  std::vector<std::vector<std::string>> given;  // each option's long name, and its value if it has one
  std::vector<std::string> operands;
  bool help = false, json = false, quiet = false;

  std::optional<std::string> hash, hash_source, salt;
  std::optional<Path> pairs;  // to identify a hash by

  std::vector<std::string> word_files;
  std::array<std::optional<std::string>, 8> custom_sets;
  bool hex_charset = false;
  Range range;
  AttackOptions attack;
  bool has_attack_options = false;
  FindOptions find;
  NameOptions names;
  PowOptions pow;
  GitOptions git;
  TableOptions table;
  PrimeOptions prime;

  std::optional<std::string> phrase, target, score;
  std::optional<u64> count, suffix, within;
  bool all = false;

  std::string devices;
  RunOptions run;
  std::optional<double> status_every;
  std::optional<Shard> shard;
  u64 max_memory = ~u64(0);
  bool saves = true, reads_keys = true, mpi = false, profile = false;
  std::string resumed_id;  // the job that the options must lead to
};

// `arguments` starts with the command's name. An option's value follows it, or an equals sign; `--` ends options.
Options parse_options(std::vector<std::string> arguments, unsigned groups);

// That of -m or --hash-source, if either is given.
std::optional<Expression> hash_of(const Options& options);

std::string describe_options(unsigned groups);

}  // namespace quern::cli
