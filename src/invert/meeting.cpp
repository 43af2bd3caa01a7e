#include "invert/meeting.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace quern {
namespace {

// Adds the digits of a number to a text, the last position's lowest. Doing so again takes them away.
void spell(std::span<const Position> positions, u64 number, Bytes& text) {
  for (size_t i = positions.size(); i-- > 0; number /= positions[i].radix())
    positions[i].apply(number % positions[i].radix(), text);
}

double ways_of(std::span<const Position> positions) {
  double ways = 1;
  for (const Position& position : positions) ways *= position.radix();
  return ways;
}

}  // namespace

// Moves the cut towards the start of the text, for as long as that saves more than it costs.
class MeetingPlanner {
 public:
  MeetingPlanner(const Sought& sought, const Box& box, BoxGraph hash, double candidates, const Costs& costs)
      : sought_(sought),
        box_(box),
        positions_(box.positions),
        hash_(std::move(hash)),
        steps_(last_steps(hash_)),
        candidates_(candidates),
        costs_(costs),
        cut_{.split = positions_.size(), .known = sought.mask} {
    for (const u64 digest : sought.digests) entries_.push_back({digest, entries_.size()});
    std::mt19937_64 random(box.base.size());
    for (Sample& sample : samples_) {
      sample.text = box.base;
      for (const Position& position : positions_) position.apply(random() % position.radix(), sample.text);
      sample.state = word_of_digest(sought.expression.reference(sample.text, sought.salt)) & sought.mask;
    }
  }

  std::optional<Meeting> plan() {
    const double by_brute_force =
        candidates_ * (costs_.candidate + costs_.match * share(double(entries_.size()), sought_.mask));
    if (!move_to(cut_before(positions_.size()))) return std::nullopt;
    for (size_t split = cut_.split; split-- > 0 && !entries_.empty();) {
      const Cut next = cut_before(split);
      if (!hash_.spans[state_at(next)].ends_before(offset_of(split))) continue;
      const double tries = double(entries_.size()) * ways_of(between(split, cut_.split));
      const double entries = std::ldexp(tries, -next.checks), building = std::max(entries, tries / 8) * costs_.entry;
      if (double(sought_.digests.size()) * ways_of(between(split, positions_.size())) > 0x1p55 ||
          entries > double(costs_.most_entries) || building > by_brute_force / 2 ||
          building + searching(next, entries) >= searching(cut_, double(entries_.size())) || !move_to(next))
        break;
    }
    if (costs_.setup + searching(cut_, double(entries_.size())) > by_brute_force / 2) return std::nullopt;
    return meeting();
  }

 private:
  using Entry = Meeting::Entry;

  struct Cut {
    size_t split;      // the positions from here on are in the table
    size_t steps = 0;  // that are undone
    u64 known;
    int checks = 0;  // since the cut before
    std::vector<u64> nudges = {0};
    u64 nudged = 0;  // the bits that the keys leave out
  };

  // A candidate that is taken backwards beside the table, and must arrive at its own state.
  struct Sample {
    Bytes text;
    u64 state;
  };

  static double share(double keys, u64 mask) { return std::min(1.0, std::ldexp(keys, -std::popcount(mask))); }
  std::span<const Position> between(size_t first, size_t end) const { return positions_.subspan(first, end - first); }
  size_t offset_of(size_t split) const {
    return split < positions_.size() ? positions_[split].offset : box_.base.size();
  }
  Id state_at(const Cut& cut) const { return cut.steps == 0 ? hash_.digest : steps_[cut.steps - 1].from; }
  bool nudges_add(const Cut& cut) const { return cut.nudged != 0 && steps_[cut.steps].factor; }
  u64 key_mask(const Cut& cut) const { return (nudges_add(cut) ? low_run(cut.known) : cut.known) & ~cut.nudged; }

  double searching(const Cut& cut, double entries) const {
    if (entries == 0) return 0;
    const double starts = candidates_ / ways_of(between(cut.split, positions_.size())) / double(cut.nudges.size());
    return starts * (costs_.start + costs_.match * share(entries * (nudges_add(cut) ? 2 : 1), key_mask(cut)));
  }

  // Undoes all the steps that read only the endings, but keeps the state's last known bits.
  Cut cut_before(size_t split) const {
    Cut cut{.split = split, .steps = cut_.steps, .known = cut_.known};
    for (; cut.steps < steps_.size() && steps_[cut.steps].reads.first >= offset_of(split); ++cut.steps) {
      const Undoing undoing(steps_[cut.steps], cut.known);
      if (undoing.known() == 0 && undoing.checks() == 0) break;
      cut.known = undoing.known();
      cut.checks += undoing.checks();
    }
    Cut nudged = cut;
    if (split != 0 && cut.steps < steps_.size()) find_nudges(nudged);
    return searching(nudged, 1 + double(entries_.size())) < searching(cut, 1 + double(entries_.size())) ? nudged : cut;
  }

  // If the step before the cut is the only one to read the position before it, and reads no other.
  void find_nudges(Cut& cut) const {
    const Step& step = steps_[cut.steps];
    const Position& position = positions_[cut.split - 1];
    if (!hash_.spans[step.from].ends_before(position.offset) || step.reads.first < position.offset ||
        !step.reads.ends_before(position.end()) || position.radix() > 256)
      return;
    const unsigned spare_bits = 64u - hash_.graph[step.to].width;
    std::vector<u64> nudges;
    std::int64_t lowest = 0, highest = 0;
    u64 first = 0, flipped = 0;
    for (size_t digit = 0; digit < position.radix(); ++digit) {
      Bytes text = samples_[0].text;
      text.replace(position.offset, position.width, box_.base, position.offset, position.width);
      position.apply(digit, text);
      const u64 offset = step.offset(text);
      if (digit == 0) first = offset;
      const std::int64_t difference = std::int64_t((offset - first) << spare_bits) >> spare_bits;
      std::tie(lowest, highest) = std::pair(std::min(lowest, difference), std::max(highest, difference));
      flipped |= offset ^ first;
      nudges.push_back(step.factor ? u64(difference) : offset ^ first);
    }
    const u64 nudged = step.factor ? ones(unsigned(std::bit_width((u64(highest) - u64(lowest)) | 1))) : flipped;
    if (std::popcount(nudged) <= 10) std::tie(cut.nudges, cut.nudged) = std::pair(nudges, nudged);
  }

  // False if the table outgrows its memory after all.
  bool move_to(const Cut& next) {
    std::vector<Undoing> undoings;
    for (size_t i = cut_.steps; i < next.steps; ++i)
      undoings.emplace_back(steps_[i], undoings.empty() ? cut_.known : undoings.back().known());
    std::vector<u64> offsets(undoings.size());
    const auto read = [&](const Bytes& text) {
      for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = steps_[cut_.steps + i].offset(text);
    };
    const auto undo = [&](std::optional<u64> state) {
      for (size_t i = 0; i < offsets.size() && state; ++i) state = undoings[i](*state, offsets[i]);
      return state;
    };

    const std::span<const Position> added = between(next.split, cut_.split);
    u64 stride = sought_.digests.size(), ways = 1;
    for (const Position& position : between(cut_.split, positions_.size())) stride *= position.radix();
    for (const Position& position : added) ways *= position.radix();
    std::vector<Entry> entries;
    Bytes text = box_.base;
    spell(between(0, next.split), 0, text);
    spell(between(cut_.split, positions_.size()), 0, text);
    for (u64 way = 0; way < ways; ++way) {
      spell(added, way, text);
      read(text);
      spell(added, way, text);
      for (const Entry& entry : entries_)
        if (const auto state = undo(entry.state)) entries.push_back({*state, way * stride + entry.code});
      work_ += entries_.size();
      if (entries.size() > costs_.most_entries) return false;
    }

    const Formula forwards = hash_.formula(state_at(next));
    for (Sample& sample : samples_) {
      read(sample.text);
      const std::optional<u64> state = undo(sample.state);
      sample.state = forwards(sample.text) & next.known;
      require(state == sample.state, "undoing a hash's steps did not lead back to its state");
    }
    std::tie(cut_, entries_) = std::pair(next, std::move(entries));
    return true;
  }

  // With nothing in the table no start can do, and one stands for them all.
  Meeting meeting() {
    if (entries_.empty()) cut_ = {.split = 0, .known = 1};
    const Id state = entries_.empty() ? hash_.graph.constant(0) : state_at(cut_);
    Meeting meeting(hash_.formula(state));
    const size_t starts = cut_.split - (cut_.nudges.size() > 1 ? 1 : 0);
    meeting.starts_.base = box_.base;
    for (const Position& position : between(0, starts))
      meeting.starts_.add(position.offset, position.width, position.choices);
    meeting.ending_positions_.assign(positions_.begin() + std::ptrdiff_t(starts), positions_.end());
    spell(meeting.ending_positions_, 0, meeting.starts_.base);
    meeting.endings_ = box_.count / meeting.starts_.count;
    meeting.known_ = cut_.known;
    meeting.key_mask_ = key_mask(cut_);
    meeting.digests_ = sought_.digests.size();
    meeting.nudges_ = cut_.nudges;
    meeting.nudges_add_ = nudges_add(cut_);
    meeting.work_ = work_;

    // A sum of nudges spans less than the bits left out, so the two ends have all the keys that any nudge has.
    const auto [lowest, highest] = std::ranges::minmax(cut_.nudges, {}, [](u64 one) { return std::int64_t(one); });
    std::ranges::sort(entries_, {}, &Entry::state);
    std::vector<u64>& keys = meeting.keys_;
    for (const u64 nudge : meeting.nudges_add_ ? std::vector{lowest, highest} : std::vector<u64>{0})
      for (const Entry& entry : entries_)
        if (const u64 key = (entry.state - nudge) & meeting.key_mask_; keys.empty() || keys.back() != key)
          keys.push_back(key);
    if (!std::ranges::is_sorted(keys)) std::ranges::stable_sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    meeting.entries_ = std::move(entries_);
    return meeting;
  }

  const Sought& sought_;
  const Box& box_;
  std::span<const Position> positions_;
  BoxGraph hash_;
  std::vector<Step> steps_;
  double candidates_;
  Costs costs_;

  Cut cut_;
  std::vector<Entry> entries_;
  std::array<Sample, 16> samples_;
  u64 work_ = 0;
};

std::optional<Meeting> Meeting::plan(const Sought& sought, const Box& box, double candidates, const Costs& costs) {
  const auto overlaps = [](const Position& one, const Position& next) { return one.end() > next.offset; };
  if (box.rules || std::ranges::adjacent_find(box.positions, overlaps) != box.positions.end()) return std::nullopt;
  std::optional<BoxGraph> hash = graph_for_box(sought.expression, sought.salt, box);
  return hash ? MeetingPlanner(sought, box, std::move(*hash), candidates, costs).plan() : std::nullopt;
}

Bytes Meeting::candidate(Bytes start, u64 ending) const {
  spell(ending_positions_, 0, start);
  spell(ending_positions_, ending, start);
  return start;
}

void Meeting::for_each_ending(u64 state, const std::function<void(size_t, u64)>& visit) const {
  const u64 stride = at_most(endings_, ~u64(0)) / nudges_.size();
  for (size_t digit = 0; digit < nudges_.size(); ++digit) {
    const u64 nudged = (nudges_add_ ? state + nudges_[digit] : state ^ nudges_[digit]) & known_;
    for (const Entry& entry : std::ranges::equal_range(entries_, nudged, {}, &Entry::state))
      visit(entry.code % digests_, digit * stride + entry.code / digests_);
  }
}

}  // namespace quern
