// The kernel of a keyspace: index to text, hash and reduction, in a loop. Lengths, characters and divisors are
// constants in it. A table's index and its chains' length are data.
#pragma once

#include "device/launch.h"
#include "rainbow/keyspace.h"

namespace quern::rainbow {

// Where a launch's rows get their segments.
enum class Segments {
  counted,  // all alike, but that row r starts r indices after the first
  listed,   // from a table
};

// In a large keyspace the first estimate of a remainder is seldom too great, so a step leaves it for the next to mend.
bool reduces_late(const Keyspace& keyspace);

// Its state is an index. Each launch takes its rows further along their segments, and none beyond the end.
ir::Program chain_program(const Keyspace& keyspace, Segments segments);
constexpr u32 chain_state_words = 2;

Words segment_table(std::span<const ChainSegment> segments);

// What all launches of that program need. Listed segments go into table 0.
device::Launch chain_launch(const Keyspace& keyspace);
// For `steps` steps after the first `taken`.
Words chain_inputs(ChainSegment first, u32 taken, u32 steps);

// A rough figure, from the size of the program.
double expected_steps_a_second(const Keyspace& keyspace, const gpu::DeviceInfo& device);

}  // namespace quern::rainbow
