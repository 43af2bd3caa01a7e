#include "guess/guess_job.h"

#include <algorithm>
#include <utility>

#include "keyspace/built_in_words.h"

namespace quern::guess {
namespace {

// Of the model, the guesser and the ranking, which together decide what a position means.
constexpr int guess_order_version = 2;
constexpr u64 all_so_far = ~u64(0);

Bytes identity_of(const targets::Targets& targets, const Knowledge& knowledge, const std::optional<Big>& limit,
                  u64 memory_budget) {
  Bytes identity = fmt::format("guess 1 {} targets {} names {} words {} limit {} memory {}",
                               targets.expression().name(), targets.fingerprint(), knowledge.names.fingerprint(),
                               knowledge.words.fingerprint(), limit.value_or(-1).get_str(), memory_budget);
  for (const std::string& pattern : knowledge.patterns) identity += " pattern " + to_hex(pattern);
  return identity;
}

}  // namespace

GuessJob::Planner::Planner(const targets::Targets& targets, Knowledge knowledge, u64 memory_budget)
    : ranking(targets, std::move(knowledge), 0.01), guesser(ranking, targets.expression(), memory_budget) {}

// Hits arrive in an order that depends on the devices.
std::vector<Answer> GuessJob::Planner::rank(std::vector<targets::FindHit> hits, u64 tried) {
  const auto content = [](const targets::FindHit& hit) { return std::tie(hit.candidate, hit.target); };
  std::ranges::sort(hits, {}, content);
  hits.erase(
      std::unique(hits.begin(), hits.end(), [&](const auto& a, const auto& b) { return content(a) == content(b); }),
      hits.end());
  for (targets::FindHit& hit : hits) ranking.add(std::move(hit));
  ranking.rank(double(tried));
  std::vector<Answer> answers(ranking.targets());
  for (u32 target = 0; target < answers.size(); ++target)
    if (const auto& entries = ranking.of(target); !entries.empty())
      answers[target] = {entries[0].hit, entries[0].chance};
  return answers;
}

GuessJob::GuessJob(const std::shared_ptr<const targets::Targets>& targets, Knowledge knowledge,
                   std::optional<Big> limit, u64 memory_budget)
    : GuessJob(targets, std::make_shared<keyspace::ParcelSpace>(), std::move(knowledge), std::move(limit),
               memory_budget) {}

GuessJob::GuessJob(const std::shared_ptr<const targets::Targets>& targets,
                   std::shared_ptr<keyspace::ParcelSpace> parcels, Knowledge knowledge, std::optional<Big> limit,
                   u64 memory_budget)
    : SweepOf(targets, parcels, true, {}, memory_budget),
      parcels_(std::move(parcels)),
      limit_(std::move(limit)),
      identity_(identity_of(*targets, knowledge, limit_, memory_budget)),
      order_(fmt::format("order-{}-{:x}", guess_order_version, keyspace::built_in_words().fingerprint)),
      planner_(std::make_shared<Planner>(*targets, std::move(knowledge), memory_budget)),
      answers_(targets->size()) {}

// Positions in another order say nothing here, but its hits are as good as ever.
void GuessJob::upgrade(runner::Checkpoint& saved) {
  if (saved.state.starts_with(order_ + ' ')) {
    carried_ = parse_big(saved.state.substr(order_.size() + 1)).value_or(0).get_ui();
    parcels_->promise(saved.done.end().get_ui());
    saved.size = size();
    return;
  }
  if (!saved.done.empty())
    note("this job was begun with another order of guesses: its hits are kept, and guessing starts again");
  std::tie(saved.done, saved.size, carried_) = std::tuple(runner::IntervalSet(), 0, all_so_far);
}

bool GuessJob::grow() {
  carried_ = std::min(carried_, accepted_);
  if (plan_ && plan_->is_ready()) {
    const std::shared_ptr<Plan> plan = std::exchange(plan_, std::nullopt)->get();
    parcels_->add(std::move(plan->round));
    ends_.push_back(parcels_->added());
    take_answers(std::move(plan->answers));
    if (ends_.back() == ends_.end()[-3]) {
      if (parcels_->added() < parcels_->size()) throw Error("the guesses differ from the saved ones; give --fresh");
      return false;
    }
  }
  parcels_->forget_before(finished());
  const auto round = u32(ends_.size() - 2);
  const Big end = std::min(Big(ends_[round]), size());
  if (plan_ || is_sure_of_all_ || finished() < end) return true;
  plan_.emplace([planner = planner_, hits = std::move(unranked_[round]), tried = end.get_ui(),
                 goes_on = !limit_ || parcels_->added() < *limit_]() mutable {
    const auto plan = std::make_shared<Plan>(Plan{planner->rank(std::move(hits), tried), {}});
    const auto is_sure = [](const Answer& one) { return one.chance >= sure_chance; };
    if (goes_on && !std::ranges::all_of(plan->answers, is_sure))
      plan->round = planner->guesser.next_round(planner->ranking.learn() != 0);
    return plan;
  });
  unranked_.erase(round);
  return true;
}

void GuessJob::take_answers(std::vector<Answer> answers) {
  answers_ = std::move(answers);
  is_sure_of_all_ = std::ranges::all_of(answers_, [](const Answer& one) { return one.chance >= sure_chance; });
  on_answers();
}

const Ranking& GuessJob::conclude() {
  if (plan_) std::exchange(plan_, std::nullopt)->get();
  std::vector<targets::FindHit> hits;
  for (auto& [round, own] : std::exchange(unranked_, {})) std::ranges::move(own, std::back_inserter(hits));
  answers_ = planner_->rank(std::move(hits), std::min(finished(), size()).get_ui());
  return planner_->ranking;
}

Bytes GuessJob::record_of(const GuessHit& hit) const { return to_little_endian({hit.round}) + hit_record(hit); }

GuessHit GuessJob::confirm(const Bytes& record) const {
  return {confirm_hit(targets(), record.substr(std::min<size_t>(4, record.size()))), from_little_endian(record)[0]};
}

runner::AnyHit GuessJob::judge(const search::Pass& pass, u32 salt, Bytes candidate, Bytes digest,
                               const Big& position) const {
  const std::optional<u32> target = targets().find(pass.tags[salt], digest);
  if (!target) return {};
  return GuessHit{{std::move(candidate), std::move(digest), *target},
                  u32(std::ranges::upper_bound(ends_, position.get_ui()) - ends_.begin())};
}

bool GuessJob::accept(const GuessHit& hit) {
  unranked_[accepted_++ < carried_ ? 0 : hit.round].push_back(hit);
  mark_solved(hit.target);
  return true;
}

}  // namespace quern::guess
