#include "guess/guess_job.h"

#include <algorithm>
#include <utility>

namespace quern::guess {
namespace {

// Of the model, the guesser and the ranking, which together decide what a position means.
constexpr int guess_order_version = 1;

}  // namespace

GuessJob::GuessJob(const std::shared_ptr<const targets::Targets>& targets, const StringList& names,
                   const StringList& dictionary, std::optional<Big> limit, u64 memory_budget)
    : GuessJob(targets, std::make_shared<ProductSpace>(), names, dictionary, std::move(limit), memory_budget) {}

// A guess that is a thousand times less likely than luck could never stand out from collisions.
GuessJob::GuessJob(const std::shared_ptr<const targets::Targets>& targets, std::shared_ptr<ProductSpace> products,
                   const StringList& names, const StringList& dictionary, std::optional<Big> limit, u64 memory_budget)
    : SweepOf(targets, products, true, {}, memory_budget),
      products_(std::move(products)),
      limit_(std::move(limit)),
      identity_(fmt::format("guess {} {} targets {} names {} words {} limit {} memory {}", guess_order_version,
                            expression().name(), targets->fingerprint(), names.fingerprint(), dictionary.fingerprint(),
                            limit_.value_or(-1).get_str(), memory_budget)),
      ranking_(*targets, names, dictionary, 0.01),
      guesser_(ranking_.model(), ranking_.min_luck() / 1000, memory_budget) {}

bool GuessJob::grow() {
  constexpr u64 first_round = 1 << 20;
  while (finished() >= size()) {
    rank_round();
    if (is_sure_of_all_ || limit_ == size()) return false;
    ranking_.learn();
    if (!guesser_.extend(*products_, std::max(first_round, size().get_ui()))) return false;
    ++rounds_;
  }
  return true;
}

// Hits arrive in an order that depends on the devices.
void GuessJob::rank_round() {
  std::vector<targets::FindHit> hits = std::exchange(unranked_[rounds_], {});
  std::ranges::sort(hits, {}, &targets::FindHit::candidate);
  for (targets::FindHit& hit : hits) ranking_.add(std::move(hit));
  ranking_.rank(std::min(finished(), size()).get_d());
  is_sure_of_all_ = true;
  for (u32 target = 0; target < targets().size(); ++target)
    is_sure_of_all_ &= !ranking_.of(target).empty() && ranking_.of(target)[0].chance >= sure_chance;
}

void GuessJob::conclude() { rank_round(); }

Bytes GuessJob::record_of(const GuessHit& hit) const { return to_little_endian({hit.round}) + hit_record(hit); }

GuessHit GuessJob::confirm(const Bytes& record) const {
  return {confirm_hit(targets(), record.substr(std::min<size_t>(4, record.size()))), from_little_endian(record)[0]};
}

runner::AnyHit GuessJob::judge(const search::Pass& pass, u32 salt, Bytes candidate, Bytes digest) const {
  const std::optional<u32> target = targets().find(pass.tags[salt], digest);
  if (!target) return {};
  return GuessHit{{std::move(candidate), std::move(digest), *target}, rounds_};
}

bool GuessJob::accept(const GuessHit& hit) {
  unranked_[hit.round].push_back(hit);
  mark_solved(hit.target);
  return true;
}

// Whichever there are more of are the rows.
search::EnumerationOrder GuessJob::order(const keyspace::Mask& mask) const {
  search::EnumerationOrder order{mask.positions, mask.positions.size() / 2,
                                 divide_up<size_t>(mask.positions.size(), 2)};
  std::ranges::stable_sort(order.positions, {}, &keyspace::Position::radix);
  return order;
}

}  // namespace quern::guess
