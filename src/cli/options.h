// The command line, parsed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/prime_options.h"
#include "cli/table_options.h"
#include "keyspace/attack_request.h"
#include "runner/runner.h"
#include "runner/shard.h"
#include "targets/target_line.h"

namespace quern::cli {

// A command takes whole groups of options.
namespace takes {
constexpr unsigned output = 1 << 0, hash = 1 << 1, patterns = 1 << 2, range = 1 << 3, all = 1 << 4;
constexpr unsigned devices = 1 << 5, pace = 1 << 6, job = 1 << 7, seed = 1 << 8, shard = 1 << 9, mpi = 1 << 10;
constexpr unsigned attack = 1 << 11, finding = 1 << 12, results = 1 << 13, spelling = 1 << 14, naming = 1 << 15;
constexpr unsigned guessing = 1 << 16, nearness = 1 << 17, hashing = 1 << 18, pow = 1 << 19, git = 1 << 20;
constexpr unsigned table = 1 << 21, table_make = 1 << 22, table_check = 1 << 23, table_sort = 1 << 24;
constexpr unsigned prime_number = 1 << 25, prime_work = 1 << 26, prime_verify = 1 << 27;
constexpr unsigned prime = prime_number | prime_work | prime_verify;
constexpr unsigned long_work = devices | pace | job;
constexpr unsigned divisible_work = long_work | range | shard | mpi;
}  // namespace takes

struct FindOptions {
  targets::TargetSyntax syntax;
  std::optional<std::string> digest_mask;
  std::optional<Path> potfile, outfile;
  std::vector<u64> fields = {1, 2};  // of a result, by hashcat's numbers
  bool uses_potfile = true, removes = false, uses_mitm = true;
  bool show = false, left = false, lists = false, counts = false, restores = false;  // each instead of a search
  std::string session;
};

struct NameOptions {
  std::vector<Path> known;
  std::optional<double> min_chance;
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
  keyspace::Range range;
  keyspace::AttackRequest attack;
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
  runner::RunOptions run;
  std::optional<double> status_every;
  std::optional<runner::Shard> shard;
  u64 max_memory = ~u64(0);
  bool saves = true, reads_keys = true, mpi = false, profile = false;
  std::string resumed_id;  // the job that the options must lead to
};

// `arguments` starts with the command's name. An option's value follows it, or an equals sign; `--` ends options.
Options parse_options(std::vector<std::string> arguments, unsigned groups);

// That of -m or --hash-source, if either is given.
std::optional<hash::Expression> hash_of(const Options& options);

// Likewise, or else `fallback`, for a command that has no salts.
hash::Expression unsalted_hash_of(const Options& options, const hash::Expression& fallback);

// Where a search has a free choice of start, a range means something only from a fixed one.
Options with_fixed_start(Options options);

}  // namespace quern::cli
