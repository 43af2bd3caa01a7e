// What someone may have typed who meant some texts: those texts, then each with one typo, then with two, and so on. A
// typo is a wrong, missing, extra or swapped character, Shift held wrongly, or Caps Lock.
#pragma once

#include "keyspace/mask.h"

namespace quern::keyspace {

constexpr size_t max_typos = 3, max_meant = 1 << 20, longest_meant = 200;

// No text comes twice, unless there are too many to hold: then the last typo is made as the search goes.
std::shared_ptr<Space> with_typos(const StringList& meant, size_t typos);

}  // namespace quern::keyspace
