#include "keyspace/held_lists.h"

#include <algorithm>

namespace quern::keyspace {

void hold_other_lists(std::vector<Pattern>& patterns, bool streams_a_pipe, HeldLists held) {
  const auto streamable_words = [&](const Element& element) {
    return element.list && element.list->is_streamed() && element.minimum == 1 && element.maximum == 1 &&
                   !streams_a_pipe
               ? element.radix()
               : 0;
  };
  for (Pattern& pattern : patterns) {
    if (pattern.empty()) continue;
    const Element* largest = &*std::ranges::max_element(pattern, {}, streamable_words);
    for (Element& element : pattern) {
      if (!element.list || (&element == largest && streamable_words(element) != 0)) continue;
      if (element.list->is_streamed() && !held.contains(element.list)) held[element.list] = hold(*element.list);
      if (held.contains(element.list)) element.list = held[element.list];
    }
  }
}

}  // namespace quern::keyspace
