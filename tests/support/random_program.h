#pragma once

#include "ir/graph.h"

namespace quern::test {

using namespace ir;

constexpr u32 random_inputs = 4, random_table_words = 64, random_state_words = 6, random_memory_words = 4;

// A program with every kind of node, at every width and stage, loops among them. It has either a score or state.
// Its memory, if it has any, follows the state's words.
Program random_program(u64 seed, size_t operations, bool with_state, bool with_memory = false);

// Mostly random, but often one of the values at which carries, signs and comparisons turn.
Words random_words(u64 seed, size_t count);

}  // namespace quern::test
