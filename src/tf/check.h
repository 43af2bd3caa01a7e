// What is asked of a file of witnesses, once each of them has been found true.
#pragma once

#include "tf/witness_file.h"

namespace quern::tf {

// An honest run has so few witnesses this seldom.
constexpr double chance_of_false_rejection = 1e-6;

// Why these are too few, if they are. Shards of one range count together.
std::optional<std::string> objection_to_count(std::span<const WitnessFile* const> files, double min_chance);

// The classes to do again, in order. Work that was skipped leaves classes without a witness, so two in three are drawn
// from those. Without a count, a range that takes a moment is done whole.
std::vector<u32> classes_to_redo(const WitnessFile& file, std::optional<u32> count, u64 seed);

// The range that these parts of one make up, if they leave no gap in it.
std::optional<Range> whole_of(std::span<const WitnessFile* const> parts);

}  // namespace quern::tf
