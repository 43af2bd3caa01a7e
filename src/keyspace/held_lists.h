// A pattern can stream only one word list. Its others must be in memory.
#pragma once

#include <map>

#include "keyspace/pattern.h"

namespace quern::keyspace {

// Each list that has been read into memory, and its copy there.
using HeldLists = std::map<std::shared_ptr<WordList>, std::shared_ptr<WordList>>;

// Leaves each pattern its largest list that is not repeated, unless it streams a pipe.
void hold_other_lists(std::vector<Pattern>& patterns, bool streams_a_pipe = false, HeldLists held = {});

}  // namespace quern::keyspace
