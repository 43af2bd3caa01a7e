// The command line, parsed.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "run/runner.h"
#include "run/shard.h"
#include "space/pattern_space.h"

namespace quern::cli {

// A command takes whole groups of options.
namespace takes {
constexpr unsigned hash = 1, patterns = 2, range = 4, nearness = 8, devices = 16, pace = 32, job = 64;
constexpr unsigned long_work = range | devices | pace | job;
}  // namespace takes

struct Options {
  std::vector<std::string> as_typed;            // with the command's name
  std::vector<std::vector<std::string>> given;  // each option's long name, and its value if it has one
  std::vector<std::string> operands;
  bool help = false, json = false, quiet = false;

  std::optional<std::string> hash;

  std::vector<std::string> word_files;
  std::array<std::optional<std::string>, 8> custom_sets;
  bool hex_charset = false;
  Range range;

  std::optional<std::string> phrase, target, score;
  std::optional<u64> count, suffix, within;
  bool all = false;

  std::string devices;
  RunOptions run;
  std::optional<double> status_every;
  std::optional<Shard> shard;
  u64 max_memory = ~u64(0);
  bool mpi = false, profile = false;
  std::string resumed_id;  // the job that the options must lead to
};

// `arguments` starts with the command's name. An option's value follows it, or an equals sign; `--` ends options.
Options parse_options(const std::vector<std::string>& arguments, unsigned groups);

std::string describe_options(unsigned groups);

}  // namespace quern::cli
