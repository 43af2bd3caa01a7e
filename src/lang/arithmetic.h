// C's operations on words. Constants are folded at once, since the recorder needs to know when a loop ends.
#pragma once

#include "ir/value.h"
#include "lang/syntax.h"

namespace quern::lang {

using ir::Value;

Value converted(Value value, Type from, Type to);
// The condition is 0 or 1, of any width.
Value either(Value condition, Value if_set, Value if_zero);
// From `add` to `less`.
Value calculated(Expression::Kind kind, Value a, Value b, Type type);

}  // namespace quern::lang
