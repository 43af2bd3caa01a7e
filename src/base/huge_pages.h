#pragma once

#include <sys/mman.h>

#include "base/types.h"

namespace quern {

// For a string or vector that is read at random, which small pages would make slow once it is large.
template <class Container>
void reserve_in_huge_pages(Container& container, size_t size) {
  constexpr size_t huge_page = 2 << 20;
  container.reserve(size);
  char* const first = reinterpret_cast<char*>(container.data());
  const size_t bytes = size * sizeof container[0], skew = (0 - reinterpret_cast<std::uintptr_t>(first)) % huge_page;
  if (bytes >= 4 * huge_page) madvise(first + skew, (bytes - skew) / huge_page * huge_page, MADV_HUGEPAGE);
}

inline Words zeros_in_huge_pages(size_t size) {
  Words words;
  reserve_in_huge_pages(words, size);
  words.resize(size);
  return words;
}

}  // namespace quern
