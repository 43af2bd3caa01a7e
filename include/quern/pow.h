// Proofs of work and vanity commits, as `quern pow` and `quern git` do them.
// One that the CPU would finish before a GPU has started runs on the CPU and is not saved, unless devices are named.
#pragma once

#include "quern/search.h"

namespace quern::v1 {

struct PowOutcome : SearchOutcome {
  bool has_goal = false;
  std::optional<Hit> best{};    // an answer, or without a goal the lowest digest so far
  double expected_seconds = 0;  // until the next hit
};

struct PowRequest {
  std::optional<Hash> hash{};  // SHA-256 by default, or the puzzle's own
  Search search{};
  // At most one of these puzzles, in place of the search's candidates.
  std::optional<std::string> shallenge_user{}, hashcash_resource{};
  std::optional<std::string> header{};  // of a block: 80 bytes, in hex

  // Goals, which add up. Without any, each lower digest is a hit. In hex, _ is any digit.
  std::optional<unsigned> bits{}, trailing_bits{};
  std::optional<std::string> prefix{}, ends{};
  bool first = false;  // the earliest answer in the public order

  Events<PowOutcome> events{};
};

PowOutcome proof_of_work(const PowRequest& request, const RunOptions& options = {});

struct PowVerdict : Verdict {
  bool is_header = false;  // then the hit's text is its 80 bytes
};

// Knows a block header in hex, a hashcash stamp and a SHAllenge entry by their form.
PowVerdict check_proof_of_work(const PowRequest& request, std::string_view text);

// Its one hit has the commit as its text, and the new id as its digest.
struct CommitOutcome : PowOutcome {
  std::string previous_id{};
};

struct CommitRequest {
  std::string prefix{};  // hex digits, where _ is any
  std::filesystem::path repository = ".";
  std::string ref = "HEAD";
  bool dry_run = false;                    // change nothing
  std::string devices{}, skip{}, limit{};  // as in a Search
  Events<CommitOutcome> events{};
};

// Gives a commit an id with a prefix, through the git program.
CommitOutcome vanity_commit(const CommitRequest& request, const RunOptions& options = {});

}  // namespace quern::v1
