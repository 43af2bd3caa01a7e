// Recovering texts from their digests, as `quern find` does.
#pragma once

#include "quern/search.h"

namespace quern::v1 {

struct TargetList {
  // Each is a target, such as "digest", "digest:salt" or a stored password hash. A bad one is an Error.
  std::vector<std::string> lines{};
  // Files of such lines, CSV, or files of accounts. "-" is standard input. A bad line is skipped, counted, and named in
  // a warning.
  std::vector<std::filesystem::path> files{};
  bool decimal = false;   // digests are decimal numbers
  bool hex_salt = false;  // salts are in hex
  // Each line starts with a user's name, and a target gives one hit, as in hashcat. Without this, the users of account
  // files are found all the same, and each gets a hit of its own.
  bool username = false;
  char separator = ':';       // between the fields of targets, and of results
  std::string digest_mask{};  // in hex: compare only these bits
};

// Where hits are stored. A file is created for its owner alone, and gets no line twice.
struct ResultFiles {
  // hashcat's numbers for the fields of a line.
  enum class Field { target = 1, text = 2, hex = 3, unix_time = 5, seconds = 6 };

  // Its targets are hits without a search, and new hits are added, unless they may well be luck. Empty for none.
  std::filesystem::path potfile{};
  std::filesystem::path outfile{};
  std::vector<Field> fields{Field::target, Field::text};  // of the outfile, and of Hit::line
  bool encodes_texts = true;                              // as $HEX[...]; without it, only one with a line break is
};

// The command's potfile.
std::filesystem::path default_potfile();

struct FindOutcome : SearchOutcome {
  std::size_t targets = 0, solved = 0;
  // With meet in the middle, how many states were computed; for slow hashes, how many hashes. In decimal.
  std::optional<std::string> hashed{};
  std::size_t accounts = 0;                      // that have a user and a hash
  std::size_t locked = 0, without_password = 0;  // more of them, which have no hash
  std::uint64_t ruled_out = 0;  // guesses that their scheme cannot hold, such as those with a zero byte
};

struct FindRequest {
  TargetList targets{};
  Search search{};
  ResultFiles results{};

  // Hash every candidate, even where meet in the middle could rule it out.
  bool brute_force = false;
  // At the end, put the recovered texts through the rules too, until that gives no more.
  bool loopback = false;
  // When the search is over, take out of their files the targets whose texts are stored in a file.
  bool removes = false;
  // Search::on_hit stores each hit in a file too, which counts for `removes` unless the hit may well be luck.
  bool on_hit_stores = false;

  // Files of names that are known. With them, hits come at the end, and each target's likeliest first.
  std::vector<std::filesystem::path> known{};
  double min_chance = 0;
  bool line_has_chance = false;

  Events<FindOutcome> events{};
  std::vector<std::string> known_names{};  // like those of `known`
};

// Hit::target is an index into TargetList::lines or, with files, the target's place among the different ones.
FindOutcome find(const Hash& hash, const FindRequest& request, const RunOptions& options = {});

// Gives Search::on_hit each target that the potfile solves or, with `unsolved`, each that it does not, with no text.
FindOutcome show_potfile(const Hash& hash, const FindRequest& request, bool unsolved = false,
                         const RunOptions& options = {});

}  // namespace quern::v1
