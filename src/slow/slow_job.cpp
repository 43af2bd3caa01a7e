#include "slow/slow_job.h"

#include <fmt/format.h>

#include "search/enumeration_order.h"

namespace quern::slow {
namespace {

constexpr int pair_order_version = 3;

Words salts_by_class(const CostClasses& classes) {
  Words counts;
  for (const auto& one : classes) counts.push_back(u32(one->groups.size()));
  return counts;
}

SlowOptions in_short_stripes(SlowOptions options) {
  if (!options.has_first_order) options.shard.stripe = 4096;  // so that every shard starts with likely words
  return options;
}

}  // namespace

SlowJob::SlowJob(std::shared_ptr<const targets::Targets> targets, CostClasses classes,
                 std::shared_ptr<keyspace::Space> space, SlowOptions options)
    : PairSearch(std::move(targets), std::move(classes), in_short_stripes(std::move(options))),
      space_(std::move(space)),
      order_(salts_by_class(this->classes()), !this->options().has_first_order, candidates()) {}

Bytes SlowJob::identity() const {
  Words first_groups;
  for (const auto& one : classes()) first_groups.push_back(one->groups[0]);
  return fmt::format("find walk {} {} targets {} all {} space {} from 0 to {} shard {}/{}{}",
                     options().has_first_order ? search::order_version : pair_order_version,
                     targets_->expression().name(), targets_->fingerprint(), options().all, space_->fingerprint(),
                     space_->size().get_str(), options().shard.index, options().shard.count,
                     options().has_first_order ? "" : fmt::format(" classes {}", fmt::join(first_groups, " ")));
}

bool SlowJob::grow() {
  may_grow_ = !classes().empty() && space_->grow(finished_);
  order_.grow_to(candidates());
  return may_grow_;
}

void SlowJob::upgrade(runner::Checkpoint& saved) {
  if (saved.size == size()) return;
  for (runner::IntervalSet candidates = std::exchange(saved.done, {}); !candidates.empty();
       candidates.remove(candidates.first()))
    saved.done.add(order_.positions_of(candidates.first()));
  saved.size = size();
}

PairStretch SlowJob::stretch_at(const Big& position) const {
  const PairOrder::Place place = order_.at(position);
  return {place.cost_class, place.salt, place.end,
          [this, first = place.candidate](u64 count) { return listings(first, count); }};
}

std::vector<keyspace::Listing> SlowJob::listings(Big first, u64 count) const {
  constexpr u64 max_each = 1 << 14, max_bytes = 1 << 28;
  std::vector<keyspace::Listing> all;
  for (u64 bytes = 0; count != 0 && bytes < max_bytes;) {
    const Interval place = options().shard.locate(first, space_->size());
    const u64 wanted = at_most(place.size(), std::min(count, max_each));
    std::optional<keyspace::Listing> listing;
    if (!options().has_first_order) {
      listing = space_->listing(place.begin, wanted);
    } else if (space_->is_at_hand(place.begin)) {
      keyspace::PlacedMask placed = space_->mask_at(place.begin);
      placed.mask.positions = search::one_word_first(placed.mask, targets_->expression()).positions;
      listing = listing_of(placed, place.begin, wanted);
    }
    if (!listing) break;
    first += listing->count;
    count -= listing->count;
    bytes += listing->count * listing->longest;
    all.push_back(std::move(*listing));
  }
  return all;
}

}  // namespace quern::slow
