// The goals of a search for known digests. Both only sift, and let through about one false positive in 2^32 or fewer.
#pragma once

#include <functional>

#include "search/goal.h"

namespace quern::search {

// One whole digest. Its kernel undoes the hash's last steps instead of doing them.
std::shared_ptr<const Goal> equal_to(const hash::Hash& hash, Bytes digest);

// Any number of digests, in the bits of a mask. Each has no other bits. Several threads may ask for them at once.
using DigestAt = std::function<std::string_view(size_t)>;
std::shared_ptr<const Goal> one_of(const hash::Hash& hash, size_t count, const DigestAt& digest_at,
                                   std::string_view mask);

}  // namespace quern::search
