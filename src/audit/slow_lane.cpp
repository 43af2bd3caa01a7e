// Each open account gets an equal share of the time, so a hash that costs a tenth gets ten times the guesses. Classes
// of about one cost are a *tier*, with one stream of guesses. The tier that is furthest behind gets the next unit of
// work.
#include <cmath>
#include <deque>

#include "audit/lane.h"
#include "slow/pair_search.h"

namespace quern::audit {
namespace {

// Some guesses for the salts of one class: each for all of them, or each for its own.
struct Block {
  size_t cost_class, tier;
  std::shared_ptr<const keyspace::ParcelSpace> guesses;
  std::shared_ptr<const Words> own_salts;
  std::function<bool(std::string_view)> needless;
  double chance;  // of the stream, at its first guess
  u64 salts, issued = 0, counted = 0;

  u64 pairs() const { return guesses->added() * salts; }
};

struct Tier {
  explicit Tier(Plan& plan) : stream(plan, 1 << 23, 3) {}

  GuessStream stream;
  std::vector<size_t> classes;
  std::deque<std::shared_ptr<Block>> blocks;  // that are not all issued
  size_t personal_done = 0, open_accounts = 0;
  u64 guesses = 0;                             // that have been made, for one account at most
  double seconds = 0, hashed = 0, issued = 0;  // pairs
  Bookmark bookmark;
  bool is_over = false;

  double seconds_an_account() const {
    return issued == 0 ? 0 : hashed == 0 ? 1e9 : seconds * issued / hashed / double(open_accounts);
  }
};

class SlowLane final : public Lane, public slow::PairSearch {
 public:
  SlowLane(LaneSetting setting, slow::CostClasses searched)
      : PairSearch(setting.targets, std::move(searched), {.max_memory = setting.max_memory, .note = setting.note}),
        setting_(std::move(setting)),
        places_(setting_.targets->groups(), {classes().size(), 0}),
        accounts_by_class_(classes().size() + 1),
        accounts_by_target_(setting_.targets->size()),
        general_guesses_(classes().size() + 1),
        wishes_(classes().size(), 16),
        personal_guesses_(setting_.targets->groups()) {
    for (size_t k = 0; k < classes().size(); ++k) {
      const slow::CostClass& own = *classes()[k];
      if (tiers_.empty() || own.seconds > 1.5 * classes()[tiers_.back().classes[0]]->seconds)
        tiers_.emplace_back(setting_.plan);
      tiers_.back().classes.push_back(k);
      tier_of_class_.push_back(tiers_.size() - 1);
      for (u32 salt = 0; salt < own.groups.size(); ++salt) places_[own.groups[salt]] = {k, salt};
    }
    for (const Account* account : setting_.accounts) {
      accounts_by_class_[class_of(account->target)].push_back(account);
      ++accounts_by_target_[account->target];
      if (is_searched(account->target)) ++tier_of(account->target).open_accounts;
    }
  }

  runner::Sweep& job() override { return *this; }
  bool is_searched(u32 target) const override { return class_of(target) < classes().size(); }
  double hashes() const override { return hashed.get_d(); }
  u64 guesses_of(size_t account) const override { return guesses_at(setting_.accounts[account]->target); }

  void drop(u32 target) override {
    if (!is_solved(target) && is_searched(target)) tier_of(target).open_accounts -= accounts_by_target_[target];
    PairSearch::accept({"", "", target});
  }

  std::vector<Bookmark> bookmarks() const override {
    std::vector<Bookmark> all;
    for (const Tier& tier : tiers_) all.push_back(tier.bookmark);
    return all;
  }

  void go_on_from(const std::vector<Bookmark>& bookmarks) override {
    for (size_t k = 0; k < tiers_.size() && bookmarks.size() == tiers_.size(); ++k) {
      Tier& tier = tiers_[k];
      tier.bookmark = bookmarks[k];
      tier.guesses = tier.bookmark.guesses;
      tier.stream.skip_to(tier.bookmark.chance);
      while (setting_.plan.personal().chance_at(tier.personal_done) > 2 * tier.bookmark.chance) ++tier.personal_done;
      for (const size_t own : tier.classes) general_guesses_[own] = tier.guesses;
    }
  }

  Bytes identity() const override { return "audit"; }
  Big size() const override { return size_; }
  Big expected_candidates() const override { return std::min<u64>(setting_.max_guesses, u64(1) << 40); }
  void restore(const Bytes&) override {}
  bool goal_met() const override { return std::ranges::count(tiers_, 0, &Tier::open_accounts) == std::ssize(tiers_); }

  std::optional<runner::IntervalSet> own_progress() const override {
    runner::IntervalSet done;
    done.add({0, finished_});
    return done;
  }

  bool accept(const targets::FindHit& hit) override {
    if (is_solved(hit.target)) return false;
    drop(hit.target);
    setting_.on_found(hit.target, hit.candidate, tier_of(hit.target).guesses);
    return false;
  }

  void on_finished(const Big& positions) override {
    for (finished_ = positions.get_ui(); !units_.empty() && units_.front().end <= finished_; units_.pop_front()) {
      Block& block = *units_.front().block;
      Bookmark& bookmark = tiers_[block.tier].bookmark;
      if (block.chance < bookmark.chance) bookmark = {block.chance, general_guesses_[block.cost_class]};
      for (const u64 done = units_.front().end_in_block / block.salts; block.counted < done;) {
        if (block.own_salts)
          ++personal_guesses_[classes()[block.cost_class]->groups[(*block.own_salts)[block.counted++]]];
        else
          general_guesses_[block.cost_class] += done - std::exchange(block.counted, done);
      }
    }
  }

  void note_taken(size_t cost_class, const Big& end, u64 wanted) override {
    taken_ = std::max(taken_, end.get_ui());
    if (wanted != 0) wishes_[cost_class] = wanted;
  }

  void note_batch(const slow::CostClass& own, u64 pairs, double seconds) override {
    Tier& tier = tiers_[tier_of_class_[places_[own.groups[0]].first]];
    std::tie(tier.hashed, tier.seconds) = std::pair(tier.hashed + double(pairs), tier.seconds + seconds);
  }

  bool grow() override {
    for (size_t tries = 0; taken_ >= size_ && tries < 64; ++tries) {
      Tier* next = nullptr;
      for (Tier& tier : tiers_)
        if (tier.open_accounts != 0 && !tier.is_over &&
            (next == nullptr || tier.seconds_an_account() < next->seconds_an_account()))
          next = &tier;
      if (next == nullptr) return finished_ < size_;
      if (next->blocks.empty() && !next->stream.is_ready()) break;
      next->blocks.empty() ? add_blocks(*next) : issue(*next);
    }
    return true;
  }

  slow::PairStretch stretch_at(const Big& position) const override {
    const Unit& unit = *std::ranges::upper_bound(units_, position.get_ui(), {}, &Unit::end);
    const Block& block = *unit.block;
    const u64 pair = unit.end_in_block - (unit.end - position.get_ui()), first = pair / block.salts;
    const auto listings = [guesses = block.guesses, first](u64 count) {
      std::vector<keyspace::Listing> all;
      for (u64 at = first; at < first + count; at += all.back().count)
        all.push_back(guesses->listing(at, first + count - at).value());
      return all;
    };
    return {block.cost_class, u32(pair % block.salts), unit.end, listings, block.own_salts, first, block.needless};
  }

 private:
  struct Unit {
    std::shared_ptr<Block> block;
    u64 end_in_block, end;
  };

  size_t class_of(u32 target) const { return places_[setting_.targets->group_of(target)].first; }
  Tier& tier_of(u32 target) { return tiers_[tier_of_class_[class_of(target)]]; }
  u64 guesses_at(u32 target) const {
    return general_guesses_[class_of(target)] + personal_guesses_[setting_.targets->group_of(target)];
  }

  // As many guesses as fill the device, but at first few, so that every class has those before any has more.
  void add_blocks(Tier& tier) {
    u64 count = 1;
    for (const size_t own : tier.classes)
      count = std::max<u64>(count, wishes_[own] / std::max<size_t>(open_salts(own)->size(), 1));
    count =
        std::min({count, 32 * tier.guesses + 16, setting_.max_guesses - std::min(setting_.max_guesses, tier.guesses)});
    const PersonalGuesses& personal = setting_.plan.personal();
    const double chance = tier.stream.chance();
    tier.is_over = count == 0 || (chance == 0 && tier.personal_done == personal.size());
    if (tier.is_over) return;
    const size_t first = tier.personal_done, number = tier_of_class_[tier.classes[0]];
    if (personal.chance_at(first) > chance) {
      while (tier.personal_done < first + count && personal.chance_at(tier.personal_done) > chance / 8)
        ++tier.personal_done;
      u64 most = 0;
      for (const size_t own : tier.classes) most = std::max(most, add_personal_block(tier, own, first, chance));
      tier.guesses += most;
      return;
    }
    const auto guesses = std::make_shared<keyspace::ParcelSpace>();
    const auto needless = tier.stream.needless();
    guesses->add(tier.stream.take(count, count / 64));
    tier.guesses += guesses->added();
    for (const size_t own : tier.classes)
      tier.blocks.push_back(std::make_shared<Block>(
          Block{own, number, guesses, nullptr, needless, chance, classes()[own]->groups.size()}));
  }

  // Gives the most that an account gets.
  u64 add_personal_block(Tier& tier, size_t own, size_t first, double chance) {
    StringList texts;
    const auto salts = std::make_shared<Words>();
    u64 most = 0;
    for (const Account* account : accounts_by_class_[own]) {
      if (is_solved(account->target)) continue;
      const size_t before = texts.size();
      setting_.plan.personal().for_each(*account, first, tier.personal_done, [&](std::string_view guess) {
        if (!tier.stream.has_had(guess)) texts.add(guess);
      });
      salts->resize(texts.size(), places_[setting_.targets->group_of(account->target)].second);
      most = std::max(most, texts.size() - before);
    }
    if (most == 0) return 0;
    const auto guesses = std::make_shared<keyspace::ParcelSpace>();
    guesses->add({{keyspace::splice_of(texts)}});
    tier.blocks.push_back(std::make_shared<Block>(Block{own, tier_of_class_[own], guesses, salts, {}, chance, 1}));
    return most;
  }

  void issue(Tier& tier) {
    const std::shared_ptr<Block> block = tier.blocks.front();
    const u64 open = block->own_salts ? 1 : open_salts(block->cost_class)->size(), wish = wishes_[block->cost_class];
    const u64 wanted = wish * block->salts / std::max<u64>(open, 1);
    const u64 left = block->pairs() - block->issued, pairs = open == 0 || left < 3 * wanted / 2 ? left : wanted;
    block->issued += pairs;
    tier.issued += double(pairs) * double(open) / double(block->salts);
    if (pairs != 0) units_.push_back({block, block->issued, size_ += pairs});
    if (pairs == left) tier.blocks.pop_front();
  }

  LaneSetting setting_;
  std::vector<std::pair<size_t, u32>> places_;  // by group: a class, and a salt of it
  std::vector<std::vector<const Account*>> accounts_by_class_;
  Words accounts_by_target_;
  std::deque<Tier> tiers_;
  std::vector<size_t> tier_of_class_;
  std::vector<u64> general_guesses_, wishes_, personal_guesses_;  // by class, by class and by group
  std::deque<Unit> units_;                                        // that are not finished
  u64 size_ = 0, taken_ = 0, finished_ = 0;
};

}  // namespace

std::unique_ptr<Lane> make_slow_lane(LaneSetting setting, slow::CostClasses classes) {
  return std::make_unique<SlowLane>(std::move(setting), std::move(classes));
}

}  // namespace quern::audit
