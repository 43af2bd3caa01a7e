// C's operations on words. Constants are folded at once, since the recorder needs to know when a loop ends.
#pragma once

#include "graph/word.h"
#include "source/syntax.h"

namespace quern::source {

Word converted(Word value, Type from, Type to);
// The condition is 0 or 1, of any width.
Word either(Word condition, Word if_set, Word if_zero);
// From `add` to `less`.
Word calculated(Expression::Kind kind, Word a, Word b, Type type);

}  // namespace quern::source
