// The kernel of a keyspace: index to text, hash and reduction, in a loop. Lengths, characters and divisors are
// constants in it. A table's index and its chains' length are data.
#pragma once

#include "device/device.h"
#include "table/keyspace.h"

namespace quern {

// Where a launch's rows get their legs.
enum class Legs {
  counted,  // all alike, but that row r starts r indices after the first
  listed,   // from a table
};

// Its state is an index. Each launch takes its rows further along their legs, and none beyond the end.
Program chain_program(const Keyspace& keyspace, Legs legs);
constexpr u32 chain_state_words = 2;

Words leg_table(std::span<const Leg> legs);

// What all launches of that program need. Listed legs go into table 0.
Launch chain_launch(const Keyspace& keyspace);
// For `steps` steps after the first `taken`.
Words chain_inputs(Leg first, u32 taken, u32 steps);

// A rough figure, from the size of the program.
double expected_steps_a_second(const Keyspace& keyspace, const DeviceInfo& device);

}  // namespace quern
