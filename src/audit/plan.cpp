#include "audit/plan.h"

#include "base/text.h"

namespace quern::audit {

using keyspace::FrameSet;

Plan::Plan(const std::vector<Account>& accounts, const StringList& terms, size_t min_length, int this_year)
    : options_{.level_ratio = 1.6, .keeps_characters = true, .min_length = min_length},
      accounts_(accounts.size()),
      stock_(std::make_shared<Stock>(accounts, terms, options_, this_year)),
      personal_(stock_->small_affixes.ranked(), stock_->capital_affixes.ranked(), min_length) {
  for (u64 kind = 0; FrameSet * parts : {&stock_->small_affixes, &stock_->capital_affixes, &stock_->words}) {
    for (const keyspace::Likely& part : parts->ranked().first(std::min<size_t>(parts->size(), 5000)))
      usual_chances_[mixed(key_of(part.frame(), false), kind)] = std::bit_cast<u32>(part.chance);
    ++kind;
  }
}

const Background<std::vector<Product>>& Plan::stage(size_t number) {
  return stages_.try_emplace(number, [stock = stock_, number] { return stock->make_stage(number); }).first->second;
}

// Each time that it has been seen twice as often, unless it was about as likely already.
void Plan::learn_part(FrameSet& news, Frame part, u64 kind) {
  const u64 key = mixed(key_of(part, false), kind);
  const u32 times = ++times_seen_[key];
  const double chance = (times - 0.7) / double(accounts_ + 10);
  if (std::has_single_bit(times) && chance > 3 * std::bit_cast<float>(usual_chances_.at(key))) news.add(part, chance);
}

void Plan::learn(std::string_view password, bool is_personal) {
  new_passwords_.add({password}, is_personal ? 0.1 / double(accounts_) : 1);
  const auto [core, affixes] = dissect(password);
  if (core.empty()) return;
  const bool has_capitals = core != ascii_lower(core);
  learn_part(new_affixes_[size_t(has_capitals)], affixes, u64(has_capitals));
  if (is_personal) return;
  learn_part(new_cores_, {core}, 2);
  for (const Bytes& other : {ascii_lower(core), without_swaps(core), capitalised(without_swaps(core))})
    if (other != core && times_seen_[mixed(key_of(other), 3)]++ == 0 && new_cores_.size() != 0)
      new_cores_.add({other}, 0.1 / double(accounts_ + 10));
}

const std::vector<Product>& Plan::lessons() {
  const auto take = [&](FrameSet& news) { return stock_->shelve(std::exchange(news, FrameSet())); };
  if (new_passwords_.size() != 0) lessons_.push_back({take(new_passwords_), stock_->nothing, 1});
  if (new_cores_.size() != 0) {
    const keyspace::SharedShelf cores = take(new_cores_);
    lessons_.insert(lessons_.end(), {{stock_->small_frames, cores, 0.25}, {stock_->capital_frames, cores, 0.25}});
  }
  for (const bool has_capitals : {false, true})
    if (FrameSet& news = new_affixes_[size_t(has_capitals)]; news.size() != 0)
      lessons_.push_back({take(news), has_capitals ? stock_->capital_words : stock_->small_words, 0.4});
  return lessons_;
}

}  // namespace quern::audit
