// The digest that differs from a target in the fewest bits, as `quern near` looks for it.
#pragma once

#include "quern/search.h"

namespace quern::v1 {

// Words of one word file, in any case and joined by spaces, and then perhaps a space and a suffix.
struct Sentences {
  std::size_t words = 12, longest_suffix = 5;
};

struct NearOutcome : SearchOutcome {
  std::optional<Hit> best{};
  std::uint64_t reported = 0;     // hits
  double seconds_to_improve = 0;  // to be expected
};

struct NearRequest {
  std::string target{};  // a digest, in hex
  Search search{};
  std::optional<Sentences> sentences{};  // in place of the search's patterns
  // Report only a hit this near, and end with it; or with Search::all, report every such hit.
  std::optional<unsigned> within{};
  Events<NearOutcome> events{};
};

NearOutcome nearest(const Hash& hash, const NearRequest& request, const RunOptions& options = {});

// One entry's distance, and whether it is within that of the request and is one of its sentences.
Verdict score_entry(const Hash& hash, const NearRequest& request, std::string_view entry);

}  // namespace quern::v1
