// The candidates that a command line asks for.
#pragma once

#include "base/json.h"
#include "cli/options.h"
#include "keyspace/attack.h"

namespace quern::cli {

// With the operands read as `find` reads them.
keyspace::AttackRequest attack_request(const Options& options, std::vector<std::string> operands, bool may_pipe);
// With all the operands as patterns or .hcmask files.
keyspace::AttackRequest plain_request(const Options& options);
// For a search that has no pattern.
void refuse_sets(const Options& options);

std::unique_ptr<keyspace::Attack> attack_for(keyspace::AttackRequest request, const Options& options,
                                             const keyspace::IsSaved& is_saved = {});

// `skipped` is the total of lines, with those of other files.
Json& add_skipped(Json& object, const keyspace::SkipCounts& skipped, u64 other_lines = 0);

}  // namespace quern::cli
