// How every command reads patterns and their sets.
#pragma once

#include "cli/options.h"
#include "space/ruled_space.h"

namespace quern::cli {

Alphabets custom_sets(const Options& options);

bool is_mask_file(const std::string& operand);
// The operand itself, or the lines of the file of masks that it names.
std::vector<Pattern> patterns_of(const std::string& operand, bool is_file, const Alphabets& alphabets, bool hex);

void require_every_list_used(const Options& options, const Alphabets& alphabets, const std::vector<Pattern>& patterns);

// The operands as patterns or .hcmask files, with the sets, word lists and range of the options. Unlike in an Attack,
// the lists are held in memory as they are, so no word is skipped for its length and any candidate is at hand.
Recipe plain_patterns(const Options& options);

}  // namespace quern::cli
