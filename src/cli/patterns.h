#pragma once

#include "cli/options.h"
#include "space/ruled_space.h"

namespace quern::cli {

Alphabets custom_sets(const Options& options);

bool is_mask_file(const std::string& operand);
std::vector<Pattern> read_mask_file(const Path& path, const Alphabets& alphabets, bool hex);

void require_every_list_used(const Options& options, const Alphabets& alphabets, const std::vector<Pattern>& patterns);

// The operands as patterns or .hcmask files, with the sets, word lists and range of the options.
Recipe plain_patterns(const Options& options);

int print_count(const Options& options, const Recipe& recipe);
int print_candidates(const Options& options, const Recipe& recipe);

}  // namespace quern::cli
