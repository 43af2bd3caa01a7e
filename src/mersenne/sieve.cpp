#include "mersenne/sieve.h"

#include <algorithm>
#include <cmath>

namespace quern::mersenne {

PrimeStream::PrimeStream(u64 after, u64 last) : next_(std::max<u64>(after + 1, 2)), last_(last) {
  if (last >= 4)
    for (PrimeStream small(1, u64(std::sqrt(double(last)))); !small.empty(); small.pop())
      divisors_.push_back(small.front());
  refill();
}

void PrimeStream::pop() {
  found_.pop_back();
  refill();
}

void PrimeStream::refill() {
  while (found_.empty() && next_ <= last_) {
    const u64 size = std::min<u64>(last_ - next_ + 1, 1 << 18);
    std::vector<u8> is_composite(size);
    for (const u64 divisor : divisors_)
      for (u64 at = std::max(divisor * divisor, round_up(next_, divisor)) - next_; at < size; at += divisor)
        is_composite[at] = 1;
    for (u64 at = size; at-- != 0;)
      if (is_composite[at] == 0) found_.push_back(next_ + at);
    next_ += size;
  }
}

}  // namespace quern::mersenne
