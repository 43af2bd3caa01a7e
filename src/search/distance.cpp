#include "search/distance.h"

#include <cmath>

namespace quern {

u32 distance(std::string_view digest, std::string_view target) {
  int bits = 0;
  for (size_t i = 0; i < digest.size(); ++i) bits += std::popcount(u8(digest[i] ^ target[i]));
  return u32(bits);
}

Word distance_to_inputs(std::span<const Word> digest) {
  Word sum = digest[0].like(0);
  for (size_t i = 0; i < digest.size(); ++i) sum = sum + popcount(digest[i] ^ input(sum.graph(), i));
  return sum;
}

double chance_within(size_t bits, size_t most) {
  double exactly = std::ldexp(1, -int(bits)), sum = 0;
  for (size_t k = 0; k <= std::min(most, bits); ++k) {
    sum += exactly;
    exactly *= double(bits - k) / double(k + 1);
  }
  return sum;
}

}  // namespace quern
