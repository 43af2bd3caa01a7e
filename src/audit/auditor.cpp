#include "audit/auditor.h"

#include <sstream>

#include "audit/weakness.h"
#include "base/gcrypt.h"
#include "base/text.h"
#include "slow/pair_search.h"

namespace quern::audit {

Auditor::Auditor(Accounts accounts, Options options, const std::vector<std::shared_ptr<device::Device>>& devices,
                 int this_year)
    : accounts_(std::move(accounts)),
      options_(std::move(options)),
      plan_(accounts_.all, options_.terms, options_.min_length, this_year),
      sets_(accounts_.sets.size()),
      numbers_in_lane_(accounts_.all.size()),
      findings_(accounts_.all.size()) {
  for (u32 number = 0; number < sets_.size(); ++number) {
    Set& set = sets_[number];
    const std::shared_ptr<const targets::Targets>& targets = accounts_.sets[number];
    const auto on_found = [this, number](u32 target, const Bytes& password, u64 guesses) {
      take(number, target, password, guesses);
    };
    LaneSetting setting{targets, {}, plan_, options_.max_guesses, options_.max_memory, on_found, options_.note};
    set.accounts_by_target.resize(targets->size());
    for (u32 i = 0; i < accounts_.all.size(); ++i) {
      const Account& account = accounts_.all[i];
      if (account.state != Account::State::hashed || account.set != number) continue;
      numbers_in_lane_[i] = u32(setting.accounts.size());
      setting.accounts.push_back(&account);
      set.accounts_by_target[account.target].push_back(i);
    }
    // The warnings of a search would name the hashes.
    set.lane =
        !targets->expression().is_stored()
            ? make_fast_lane(std::move(setting))
            : make_slow_lane(std::move(setting), searchable_classes(slow::cost_classes_of(targets), devices,
                                                                    options_.max_memory, [](const std::string&) {}));
    for (u32 target = 0; target < targets->size(); ++target) {
      set.open += set.lane->is_searched(target) ? set.accounts_by_target[target].size() : 0;
      for (const u32 i : set.lane->is_searched(target) ? Words() : set.accounts_by_target[target])
        std::tie(accounts_.all[i].state, accounts_.all[i].remark) =
            std::pair(Account::State::unsupported, "one guess would take too long, or too much memory");
    }
  }
}

u64 Auditor::guesses_of(size_t account) const {
  const Account& one = accounts_.all[account];
  if (one.state != Account::State::hashed) return 0;
  return findings_[account] ? findings_[account]->guesses : sets_[one.set].lane->guesses_of(numbers_in_lane_[account]);
}

std::vector<Lane*> Auditor::lanes() const {
  std::vector<Lane*> all;
  for (const bool is_slow : {false, true})
    for (size_t set = 0; set < sets_.size(); ++set)
      if (accounts_.sets[set]->expression().is_stored() == is_slow) all.push_back(sets_[set].lane.get());
  return all;
}

size_t Auditor::open_accounts(const Lane* lane) const {
  return std::ranges::find(sets_, lane, [](const Set& set) { return set.lane.get(); })->open;
}

void Auditor::take(u32 set, u32 target, const Bytes& password, u64 guesses) {
  const size_t known = passwords_.list().size();
  const u32 number = passwords_.add(password);
  u64 rounded = 100;
  while (rounded < guesses) rounded *= 10;
  bool is_personal = true;
  for (const u32 i : sets_[set].accounts_by_target[target]) {
    is_personal &= is_made_of_name(password, accounts_.all[i]);
    findings_[i] = {password.empty() ? "" : kind_of(password, accounts_.all[i], plan_.stock()),
                    password.empty() ? 1 : rounded, earlier_passwords_ + number,
                    options_.keeps_passwords ? std::optional(password) : std::nullopt};
    --sets_[set].open, ++found_;
  }
  if (number == known && !password.empty()) plan_.learn(password, is_personal);
}

void Auditor::conclude() {
  const StringList passwords = passwords_.list();
  for (Lane* lane : sets_.size() > 1 ? lanes() : std::vector<Lane*>()) lane->try_at_last(passwords);
}

Bytes Auditor::identity() const {
  StringList all;
  for (const auto& set : accounts_.sets) all.add(set->expression().name() + set->fingerprint());
  for (const Account& one : accounts_.all)
    all.add(fmt::format("{} {} {} {}", one.set, one.target, to_hex(one.user), one.full_name));
  return checksum(fmt::format("audit 1 accounts {} words {} length {} limit {} shows {}", all.fingerprint(),
                              options_.terms.fingerprint(), options_.min_length, options_.max_guesses,
                              options_.keeps_passwords));
}

Bytes Auditor::state() const {
  Bytes lines = "audit 1\n";
  for (size_t set = 0; set < sets_.size(); ++set)
    for (const Bookmark& one : sets_[set].lane->bookmarks())
      lines += fmt::format("mark {} {:.17g} {}\n", set, one.chance, one.guesses);
  for (size_t i = 0; i < findings_.size(); ++i)
    if (const std::optional<Finding>& one = findings_[i])
      lines += fmt::format("weak {} {} {} ={} ={}\n", i, one->guesses, one->password, to_hex(one->text.value_or("")),
                           one->kind);
  return lines;
}

void Auditor::restore(std::string_view state) {
  std::istringstream lines{Bytes(state)};
  std::string word;
  if (!std::getline(lines, word) || word != "audit 1")
    throw Error("the checkpoint is from a newer version; upgrade quern, or start again with --fresh");
  std::vector<std::vector<Bookmark>> bookmarks(sets_.size());
  for (size_t number = 0; lines >> word >> number;) {
    if (word == "mark") {
      Bookmark& one = bookmarks.at(number).emplace_back();
      lines >> one.chance >> one.guesses;
      continue;
    }
    Finding& one = findings_.at(number).emplace();
    std::getline((lines >> one.guesses >> one.password >> word).ignore(2), one.kind);
    if (options_.keeps_passwords) one.text = from_hex(word.substr(1));
    earlier_passwords_ = std::max(earlier_passwords_, one.password + 1);
    const Account& account = accounts_.all[number];
    sets_.at(account.set).lane->drop(account.target);
    sets_[account.set].open -= size_t(account.state == Account::State::hashed);
    ++found_;
  }
  for (size_t set = 0; set < sets_.size(); ++set) sets_[set].lane->go_on_from(bookmarks[set]);
}

}  // namespace quern::audit
