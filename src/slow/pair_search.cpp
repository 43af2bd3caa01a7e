#include "slow/pair_search.h"

#include <fmt/format.h>

#include "base/clock.h"
#include "base/text.h"
#include "schemes/catalog.h"

namespace quern::slow {
namespace {

std::string names_of(const CostClass& own) {
  const targets::Targets& all = *own.targets;
  u32 target = 0;
  while (all.group_of(target) != own.groups[0]) ++target;
  const std::vector<targets::Account> accounts = all.accounts_of(target);
  return fmt::format("{}{:.200}{}", !accounts.empty() && accounts[0].user ? printable(*accounts[0].user) + ':' : "",
                     all.spell(target),
                     own.groups.size() > 1 ? fmt::format(", like {} more,", own.groups.size() - 1) : "");
}

}  // namespace

PairSearch::PairSearch(std::shared_ptr<const targets::Targets> targets, CostClasses classes, SlowOptions options)
    : targets_(std::move(targets)),
      classes_(std::move(classes)),
      options_(std::move(options)),
      is_solved_(targets_->size()),
      open_in_group_(targets_->groups()),
      class_of_group_(targets_->groups()),
      open_salts_(classes_.size() + 1) {
  for (u32 target = 0; target < targets_->size(); ++target) ++open_in_group_[targets_->group_of(target)];
  for (u32 k = 0; k < classes_.size(); ++k)
    for (const u32 group : classes_[k]->groups) class_of_group_[group] = k;
}

std::unique_ptr<runner::Worker> PairSearch::open(const std::shared_ptr<device::Device>& device) {
  return make_slow_worker(*this, device);
}

// It was confirmed when it was found, and the log has a checksum. Computing thousands again could take an hour.
targets::FindHit PairSearch::confirm(const Bytes& record) const {
  const u32 target = record.size() >= 4 ? from_little_endian(record.substr(0, 4))[0] : ~0u;
  if (target >= targets_->size() || !targets::is_whole(targets_->mask(targets_->group_of(target))))
    return confirm_hit(*targets_, record);
  return {record.substr(4), Bytes(targets_->digest(target)), target};
}

bool PairSearch::accept(const targets::FindHit& hit) {
  if (is_solved_[hit.target]) return options_.all;
  is_solved_[hit.target] = true;
  ++solved_;
  const u32 group = targets_->group_of(hit.target);
  if (!options_.all && --open_in_group_[group] == 0) open_salts_[class_of_group_[group]].reset();
  return true;
}

std::shared_ptr<const Words> PairSearch::open_salts(size_t cost_class) {
  if (open_salts_[cost_class]) return open_salts_[cost_class];
  Words open;
  for (u32 salt = 0; salt < classes_[cost_class]->groups.size(); ++salt)
    if (open_in_group_[classes_[cost_class]->groups[salt]] != 0) open.push_back(salt);
  return open_salts_[cost_class] = std::make_shared<Words>(std::move(open));
}

void PairSearch::note_room(u64 bytes) { room_seen_at_[bytes] = Clock().now(); }

bool PairSearch::has_room_for(u64 bytes) const {
  return std::any_of(room_seen_at_.lower_bound(bytes), room_seen_at_.end(),
                     [&](const auto& one) { return Clock().now() - one.second < 5; });
}

void PairSearch::note_done(const Big& positions, u64 pairs) {
  hashed += pairs;
  positions_of_run_ += positions.get_d();
  pairs_of_run_ += double(pairs);
}

void PairSearch::note_once(const std::string& topic, const std::string& text) {
  if (topics_.insert(topic).second) options_.note(text);
}

CostClasses searchable_classes(const CostClasses& all, const std::vector<std::shared_ptr<device::Device>>& devices,
                               u64 max_memory, const Warn& warn) {
  constexpr size_t max_warnings = 20;
  constexpr u64 surely_fits = 1 << 16;  // asking a card would wait for its driver to start
  const auto is_large = [](const auto& one) { return one->scratch_bytes > surely_fits; };
  u64 room = devices.empty() ? ~u64(0) : surely_fits;
  if (std::ranges::any_of(all, is_large))
    for (const auto& device : devices)
      room = std::max(room, std::min(usable_bytes(*device, max_memory), bytes_for_references()));
  CostClasses kept;
  for (size_t left_out = 0; const auto& one : all) {
    if (one->scratch_bytes <= room && one->seconds <= schemes::max_seconds_a_guess)
      kept.push_back(one);
    else if (++left_out > max_warnings)
      continue;
    else if (one->scratch_bytes > room)
      warn(
          fmt::format("{} is not searched: it needs {} of memory, and there is {} to spare, on a device and on the "
                      "host that confirms hits",
                      names_of(*one), describe_bytes(double(one->scratch_bytes)), describe_bytes(double(room))));
    else
      warn(fmt::format("{} is not searched: one guess would take about {}, and the limit is {}", names_of(*one),
                       describe_seconds(one->seconds), describe_seconds(schemes::max_seconds_a_guess)));
  }
  if (all.size() - kept.size() > max_warnings)
    warn(fmt::format("targets of {} more costs are not searched", all.size() - kept.size() - max_warnings));
  return kept;
}

}  // namespace quern::slow
