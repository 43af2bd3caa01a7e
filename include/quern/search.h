// What all searches share, and the short forms of three. find.h, near.h and pow.h have their full forms.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "quern/hash.h"
#include "quern/run.h"

namespace quern::v1 {

// A result, which the host has computed again by code that shares nothing with the kernel.
struct Hit {
  std::string text{};      // any bytes
  std::string digest{};    // in lower-case hex
  std::size_t target = 0;  // from `find`: the index of the first target that says the same
  unsigned distance = 0;   // from `nearest`: the bits that differ

  // From `find`, `find_in_tables` and `guess`.
  std::string target_text{};          // as a line of targets would have it
  std::string line{};                 // as ResultFiles::outfile gets it
  std::optional<std::string> user{};  // if the targets have users
  std::vector<std::string> users{};   // all of them, where one hit stands for several: see TargetList::username
  std::size_t rank = 0;               // among its target's hits, from 1; or 0 if they are not ranked
  double chance = 0;                  // of being the true name, if it has a rank
  bool is_stored = false;             // in one of the ResultFiles

  // From a proof of work: its zero bits at the start, or at the end if only those were asked for.
  unsigned bits = 0;
};

// Candidates as hashcat's command line names them: see docs/find.md.
struct Attack {
  enum class Increment { none, from_the_left, from_the_right };

  // Masks, word lists, folders of lists and .hcmask files. "-" is standard input.
  std::vector<std::string> operands{};
  // An operand is a pattern even if it names a file, unless that is a .hcmask file. Word files are held in memory.
  bool only_patterns = false;
  std::optional<unsigned> mode{};                    // -a
  std::array<std::optional<std::string>, 8> sets{};  // -1 to -8: each is a set, or names a file that holds one
  std::string left_rule{}, right_rule{};             // -j and -k
  Increment increment = Increment::none;             // -i and -ii
  std::optional<std::uint64_t> increment_min{}, increment_max{};
  bool hex_sets = false, hex_words = false;
  bool decodes_words = true;  // those written as $HEX[...]
};

// Which candidates are tried, and where.
struct Search {
  // Such as "?l?{1,6}" or "?w?d?d". With none, each word of each word file is a candidate.
  std::vector<std::string> patterns{};
  // What ?1 to ?8 stand for.
  std::vector<std::string> sets{};
  // The n-th ?w of a pattern draws on the n-th file, or on the last. The largest is streamed, where it can be.
  std::vector<std::filesystem::path> word_files{};
  // hashcat's rules. Each candidate goes through each rule of the first file, then each of the second, and so on.
  std::vector<std::filesystem::path> rule_files{};
  // As --device takes them: "cpu", "cuda:1", "opencl", "all", or several with commas. Empty: every GPU, or else the
  // CPU.
  std::string devices{};
  // Report every hit, not just the first or the best. The short forms take this only in `find`.
  bool all = false;
  // Called for each hit as it comes, beginning with those of the checkpoint.
  std::function<void(const Hit&)> on_hit{};

  // In place of `patterns` and `sets`.
  std::optional<Attack> attack{};
  // Your own words, in place of a word file. It sets its argument and returns true, or returns false at the end. Such a
  // search is not saved, since its words cannot be read again.
  std::function<bool(std::string&)> next_word{};
  // Leave out the first `skip` candidates, and take at most `limit`. Both are in decimal, and may be empty.
  std::string skip{}, limit{};
  // Whether the outcome holds the hits too. A search with `all` may have billions.
  bool collects_hits = true;
  // For `find`: also try each candidate with up to so many typos, at most 3.
  std::size_t typos = 0;
};

// Lines of the input that could not be used. Warnings name them.
struct Skipped {
  std::uint64_t targets = 0, names = 0, words = 0, rules = 0, masks = 0;
  std::uint64_t files = 0;  // in a folder of lists; they are no lines, and no part of the total

  std::uint64_t total() const { return targets + names + words + rules + masks; }
};

// The end of a search.
struct SearchOutcome : Outcome {
  std::vector<Hit> hits{};  // in the order in which they came
  Skipped skipped{};
};

// One text, as a contest or puzzle would judge it.
struct Verdict {
  Hit hit{};
  std::optional<std::string> objection{};  // none if it is good
};

struct Count {
  std::string candidates{};  // in decimal
  Skipped skipped{};
};

// Counts a search's candidates, and gives each to `visit`, if there is one, in the public order.
Count list_candidates(const Search& search, const std::function<void(std::string_view)>& visit = {},
                      const RunOptions& options = {});

// Looks for texts with these digests. A target is hex, or "digest:salt", as a line of a hashcat file is.
// It ends as `found` once every target is solved. No potfile is read or written.
SearchOutcome find(const Hash& hash, const std::vector<std::string>& targets, const Search& search,
                   const RunOptions& options = {});

// Looks for the digest that differs from `target`, in hex, in the fewest bits. Each hit beats the one before.
SearchOutcome nearest(const Hash& hash, std::string_view target, const Search& search, const RunOptions& options = {});

// Looks for the lowest digest. Each hit beats the one before.
SearchOutcome lowest(const Hash& hash, const Search& search, const RunOptions& options = {});

}  // namespace quern::v1
