// How every command reads patterns and their sets.
#pragma once

#include "cli/options.h"
#include "keyspace/ruled_space.h"

namespace quern::cli {

keyspace::Alphabets custom_sets(const Options& options);

bool is_mask_file(const std::string& operand);
// The operand itself, or the lines of the file of masks that it names.
std::vector<keyspace::Pattern> patterns_of(const std::string& operand, bool is_file,
                                           const keyspace::Alphabets& alphabets, bool hex);

void require_every_list_used(const Options& options, const keyspace::Alphabets& alphabets,
                             const std::vector<keyspace::Pattern>& patterns);

// The operands as patterns or .hcmask files, with the sets, word lists and range of the options. Unlike in an Attack,
// the lists are held in memory as they are, so no word is skipped for its length and any candidate is at hand.
keyspace::AttackSpec plain_patterns(const Options& options);

}  // namespace quern::cli
