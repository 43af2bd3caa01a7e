// A device makes and hashes the plan's guesses. Those from an account's own name concern one salt each, and are few, so
// the host hashes them.
#include <deque>

#include "audit/lane.h"
#include "base/clock.h"
#include "base/in_parallel.h"
#include "search/target_search.h"

namespace quern::audit {
namespace {

struct PlacedHit : targets::FindHit {
  u64 position = 0;
};

class FastLane final : public Lane, public runner::SweepOf<PlacedHit, search::TargetSearch> {
 public:
  FastLane(LaneSetting setting, std::shared_ptr<keyspace::ParcelSpace> parcels)
      : SweepOf(setting.targets, parcels, false, {}, setting.max_memory),
        setting_(std::move(setting)),
        parcels_(std::move(parcels)),
        stream_(setting_.plan, 1 << 20, 300),
        personal_guesses_(setting_.accounts.size()) {}

  runner::Sweep& job() override { return *this; }
  void drop(u32 target) override { mark_solved(target); }
  u64 guesses_of(size_t account) const override { return earlier_ + finished().get_ui() + personal_guesses_[account]; }
  double hashes() const override { return hashed_in_turns_; }
  std::vector<Bookmark> bookmarks() const override { return {bookmark_}; }

  void go_on_from(const std::vector<Bookmark>& bookmarks) override {
    bookmark_ = bookmarks.at(0);
    earlier_ = bookmark_.guesses;
    stream_.skip_to(bookmark_.chance);
  }

  void prepare(const std::function<bool()>& is_stopped) override {
    constexpr size_t max_hashes = 8'000'000, at_once = 2048;
    const PersonalGuesses& personal = setting_.plan.personal();
    const size_t each =
        std::min<u64>(std::max<size_t>(max_hashes / setting_.accounts.size(), 30), setting_.max_guesses / 8);
    for (; prepared_ < setting_.accounts.size() && !is_stopped(); prepared_ += at_once)
      try_on_host(prepared_, at_once,
                  [&](const Account& account, const auto& visit) { personal.for_each(account, 0, each, visit); });
    most_personal_ = std::ranges::max(personal_guesses_);
  }

  void try_at_last(const StringList& passwords) override {
    constexpr size_t max_hashes = 4'000'000;
    try_on_host(0, setting_.accounts.size(), [&](const Account&, const auto& visit) {
      for (size_t i = passwords.size() - std::min(passwords.size(), max_hashes / setting_.accounts.size());
           i < passwords.size(); ++i)
        visit(passwords[i]);
    });
  }

  Bytes identity() const override { return "audit"; }
  Big size() const override { return std::min(parcels_->added(), room()); }
  bool goal_met() const override { return solved() == targets().size(); }
  bool narrows_with_hits() const override { return true; }
  void restore(const Bytes&) override {}
  search::EnumerationOrder order(const keyspace::Mask&) const override { return {}; }
  Bytes record_of(const PlacedHit&) const override { throw std::logic_error("an audit keeps no hits"); }
  PlacedHit confirm(const Bytes&) const override { throw std::logic_error("an audit keeps no hits"); }

  std::optional<runner::IntervalSet> own_progress() const override {
    runner::IntervalSet done;
    done.add({0, finished()});
    return done;
  }

  // Four blocks of a quarter of a second keep the device busy, and what is learnt waits no longer than that.
  bool grow() override {
    for (; !blocks_.empty() && blocks_.front().end <= finished(); blocks_.pop_front()) {
      const Block& block = blocks_.front();
      if (block.chance < bookmark_.chance) bookmark_ = {block.chance, earlier_ + block.begin};
      const double now = Clock().now();
      if (block.end - block.begin > block_size_ / 2)
        block_size_ = now - block.made_at < 1 ? (now - block.made_at < 0.25 ? 3 * block_size_ : block_size_ * 3 / 2)
                                              : block_size_ * 3 / 4 + 1;
    }
    parcels_->forget_before(finished());
    hashed_in_turns_ = hashed().get_d();
    if (parcels_->added() < room() && !stream_.is_ready()) return true;
    const double chance = blocks_.size() < 4 && parcels_->added() < room() ? stream_.chance() : 0;
    if (chance == 0) return finished() < size();
    const u64 begin = parcels_->added();
    parcels_->add(stream_.take(std::min(block_size_, room() - begin), block_size_ >> 9));
    blocks_.push_back({begin, parcels_->added(), chance, Clock().now()});
    return true;
  }

  runner::AnyHit judge(const search::Pass& pass, u32 salt, Bytes candidate, Bytes digest,
                       const Big& position) const override {
    const std::optional<u32> target = targets().find(pass.tags[salt], digest);
    if (!target) return {};
    const auto block = std::ranges::upper_bound(blocks_, position.get_ui(), {}, &Block::end);
    return PlacedHit{{std::move(candidate), std::move(digest), *target}, block->end};
  }

  bool accept(const PlacedHit& hit) override {
    if (mark_solved(hit.target)) setting_.on_found(hit.target, hit.candidate, earlier_ + hit.position);
    return false;
  }

 private:
  struct Block {
    u64 begin, end;
    double chance, made_at;
  };

  u64 room() const { return setting_.max_guesses - std::min(setting_.max_guesses, earlier_ + most_personal_); }

  template <class ForEachGuess>
  void try_on_host(size_t first, size_t count, const ForEachGuess& for_each_guess) {
    std::vector<std::optional<Bytes>> found(std::min(count, setting_.accounts.size() - first));
    in_parallel(found.size(), [&](size_t i) {
      const Account& account = *setting_.accounts[first + i];
      const u32 group = targets().group_of(account.target);
      const hash::Salt salt = targets().salt(group);
      if (is_solved(account.target)) return;
      for_each_guess(account, [&](std::string_view guess) {
        if (found[i]) return;
        ++personal_guesses_[first + i];
        if (targets().find(group, expression().reference(guess, salt)) == account.target) found[i] = guess;
      });
    });
    for (size_t i = 0; i < found.size(); ++i)
      if (const u32 target = setting_.accounts[first + i]->target; found[i] && mark_solved(target))
        setting_.on_found(target, found[i].value_or(""), guesses_of(first + i));
  }

  LaneSetting setting_;
  std::shared_ptr<keyspace::ParcelSpace> parcels_;
  GuessStream stream_;
  std::deque<Block> blocks_;  // that are not finished
  u64 block_size_ = 16, earlier_ = 0, most_personal_ = 0;
  Bookmark bookmark_;
  size_t prepared_ = 0;
  std::vector<u64> personal_guesses_;
  double hashed_in_turns_ = 0;
};

}  // namespace

std::unique_ptr<Lane> make_fast_lane(LaneSetting setting) {
  return std::make_unique<FastLane>(std::move(setting), std::make_shared<keyspace::ParcelSpace>());
}

}  // namespace quern::audit
