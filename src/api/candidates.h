// The candidates of a Search.
#pragma once

#include "api/public_run.h"
#include "keyspace/attack.h"

namespace quern::detail {

keyspace::Range range_of(const std::string& skip, const std::string& limit);
keyspace::AttackRequest request_of(const v1::Search& search, PublicRun& run);

// `is_saved` says whether the job over some candidates has a checkpoint. A run whose candidates cannot be read again
// is not saved.
std::unique_ptr<keyspace::Attack> open_candidates(keyspace::AttackRequest request, PublicRun& run,
                                                  const keyspace::IsSaved& is_saved = {});

void add_skipped(const keyspace::Attack& attack, v1::Skipped& skipped);

// For a search whose candidates come from elsewhere.
bool has_patterns(const v1::Search& search);
void refuse_pattern_options(const v1::Search& search);

// Where a search has a free choice of start, a range means something only from a fixed one.
void fix_start(const keyspace::Range& range, PublicRun& run);

// Hands a hit to the caller.
void report(v1::Hit&& hit, const v1::Search& search, v1::SearchOutcome& outcome, PublicRun& run);

}  // namespace quern::detail
