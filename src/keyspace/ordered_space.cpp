#include "keyspace/ordered_space.h"

namespace quern::keyspace {
namespace {

class StripedSpace final : public OrderedSpace {
 public:
  StripedSpace(std::vector<Pattern> patterns, const Range& range)
      : patterns_(std::move(patterns)), skip_(range.skip), whole_(patterns_, range) {}

  Big size() const override { return whole_.size(); }
  Bytes fingerprint() const override { return "stripes of " + whole_.fingerprint(); }
  Big rank_of(std::string_view candidate) const override { return whole_.first_index_of(candidate); }
  Big horizon_of(const Big& rank) const override { return stripe_at(rank).end; }

  PlacedMask mask_at(const Big& index) const override {
    if (!stripe_ || !place_.contains(index)) {
      place_ = stripe_at(index);
      stripe_.emplace(patterns_, Range{skip_ + place_.begin, place_.size()});
    }
    PlacedMask placed = stripe_->mask_at(index - place_.begin);
    placed.first += place_.begin;
    return placed;
  }

 private:
  // Part of the enumeration order. Short stripes double, since each costs some launches.
  Interval stripe_at(const Big& index) const {
    const size_t bits = mpz_sizeinbase(index.get_mpz_t(), 2), width = bits <= 10   ? 10
                                                                      : bits <= 24 ? bits - 1
                                                                                   : bits - 4;
    const Big begin = index >> width << width;
    return {begin, std::min(Big(begin + (Big(1) << width)), size())};
  }

  std::vector<Pattern> patterns_;
  Big skip_;
  PatternSpace whole_;
  mutable std::optional<PatternSpace> stripe_;
  mutable Interval place_;
};

}  // namespace

std::shared_ptr<OrderedSpace> in_stripes(std::vector<Pattern> patterns, const Range& range) {
  return std::make_shared<StripedSpace>(std::move(patterns), range);
}

}  // namespace quern::keyspace
