#pragma once

#include <vector>

#include "base/types.h"

namespace quern::mersenne {

// The primes above `after` and up to `last`, in order, sieved a segment at a time.
class PrimeStream {
 public:
  PrimeStream(u64 after, u64 last);

  bool empty() const { return found_.empty(); }
  u64 front() const { return found_.back(); }
  void pop();

 private:
  void refill();

  u64 next_, last_;
  std::vector<u64> divisors_, found_;  // the second from the largest
};

}  // namespace quern::mersenne
