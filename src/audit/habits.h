// The ways in which people change a word into a password.
#pragma once

#include "keyspace/frame_set.h"

namespace quern::audit {

using keyspace::Frame;

// A password's core goes from its first letter to its last, and its affixes are the frame around that.
struct Dissected {
  std::string_view core;
  Frame affixes;
};
Dissected dissect(std::string_view password);

Bytes capitalised(std::string_view word);
Bytes in_capitals(std::string_view word);
// With look-alikes for letters, as in p@ssw0rd. Their chances add up to at most 1.
void for_each_swap(std::string_view word, const std::function<void(std::string_view swapped, double chance)>& visit);
// In lower case, with letters for their look-alikes. A 1 may stand for either of two.
Bytes without_swaps(std::string_view word, char for_one = 'i');

// Each adds up to about 1.
keyspace::FrameSet usual_affixes(bool for_capitals, int this_year);
keyspace::FrameSet keyboard_walks();
keyspace::FrameSet dates(int this_year);

}  // namespace quern::audit
