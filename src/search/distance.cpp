#include "search/distance.h"

#include <cmath>

namespace quern::search {
namespace {

class Nearer final : public Goal {
 public:
  Nearer(const hash::Hash& hash, Bytes target, u32 bound, bool improving)
      : hash_(hash), target_(std::move(target)), bound_(bound), improving_(improving) {}

  std::string kernel_key() const override { return "distance"; }

  void record(ir::Program& program, const hash::Digest& digest) const override {
    ir::Value sum = constant(program.graph, 0);
    for (size_t i = 0; const ir::Value half : digest.halves()) sum = sum + popcount(half ^ input(program.graph, i++));
    program.score = sum.id();
  }

  void aim(device::Launch& launch) const override {
    launch.inputs = hash_.to_halves(target_);
    launch.bound = bound_;
    launch.improving = improving_;
  }

  // A few bits from the digest. A short digest has others as near, so all of them are reported.
  std::shared_ptr<const Goal> met_by(const Bytes& digest, std::mt19937_64& random) const override {
    Bytes target = digest;
    const auto bound = u32(2 + random() % 8);
    for (u32 flip = 1; flip < bound; ++flip) target[random() % target.size()] ^= char(1 << random() % 8);
    return nearer_than(hash_, target, bound, improving_ && digest.size() >= 16);
  }

  std::optional<u32> score_of(const Bytes& digest) const override { return distance(digest, target_); }

 private:
  const hash::Hash& hash_;
  Bytes target_;
  u32 bound_;
  bool improving_;
};

}  // namespace

u32 distance(std::string_view digest, std::string_view target) {
  int bits = 0;
  for (size_t i = 0; i < digest.size(); ++i) bits += std::popcount(u8(digest[i] ^ target[i]));
  return u32(bits);
}

std::shared_ptr<const Goal> nearer_than(const hash::Hash& hash, Bytes target, u32 bound, bool improving) {
  return std::make_shared<Nearer>(hash, std::move(target), bound, improving);
}

double chance_within(size_t bits, size_t maximum) {
  double exactly = std::ldexp(1, -int(bits)), sum = 0;
  for (size_t k = 0; k <= std::min(maximum, bits); ++k) {
    sum += exactly;
    exactly *= double(bits - k) / double(k + 1);
  }
  return sum;
}

}  // namespace quern::search
