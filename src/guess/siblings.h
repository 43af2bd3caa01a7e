// Hits that share a rare trait vouch for each other: chance seldom gives two targets names with one new word.
//
// Either some family of the missing names has the trait, or none has. If one does, each of its members needs only the
// rest of its name to be likely. But in most small hashes, a false head that collides with the true one does so with
// any tail. So siblings show that a head reaches the right state, and only its own chance says whether it is the right
// text.
#pragma once

#include "guess/name_model.h"

namespace quern::guess {

struct Sibling {
  const Trait* trait;
  u32 target;
  u32 hit;  // a number of the caller's
};

// All are in the unit of likelihoods.
struct Support {
  std::vector<double> for_hits;
  std::vector<double> for_untried;  // by target: for a name that collides with a hit as all its siblings do
};

struct Suspect {
  double evidence;  // the likelihood of its digest, without siblings
  double luck;      // that of an untried name giving it
};

// With a linear hash, texts of one length collide in any frame.
Support support_of(std::vector<Sibling> siblings, size_t hits, std::span<const Suspect> targets, bool is_linear);

// The chance that a name belongs to one given family.
inline double share_of_a_family(size_t targets) { return std::min(0.3, 2.0 / double(targets)); }

}  // namespace quern::guess
