#include "mitm/table_plan.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/executor.h"
#include "mitm/step.h"

namespace quern::mitm {
namespace {

struct Move {
  u64 state, code;

  bool operator<(const Move& other) const { return std::pair(state, code) < std::pair(other.state, other.code); }
};

Layer layer_of(std::span<const keyspace::Position> positions, std::vector<Move> moves) {
  std::sort(moves.begin(), moves.end());
  Layer layer{{positions.begin(), positions.end()}, {}, {}, {}};
  layer.moves.reserve(moves.size());
  for (const Move& move : moves) {
    if (layer.states.empty() || layer.states.back() != move.state) {
      layer.states.push_back(move.state);
      layer.first_move.push_back(u32(layer.moves.size()));
    }
    layer.moves.push_back(move.code);
  }
  layer.first_move.push_back(u32(moves.size()));
  return layer;
}

double ways_of(std::span<const keyspace::Position> positions) {
  double ways = 1;
  for (const keyspace::Position& position : positions) ways *= position.radix();
  return ways;
}

// Moves the cut towards the start of the text, for as long as that saves more than it costs.
class TablePlanner {
 public:
  TablePlanner(const Sought& sought, const keyspace::Mask& mask, MaskGraph hash, double candidates, const Costs& costs)
      : sought_(sought),
        mask_(mask),
        positions_(mask.positions),
        hash_(std::move(hash)),
        steps_(last_steps(hash_)),
        candidates_(candidates),
        costs_(costs),
        cut_{.split = positions_.size(), .known = sought.bit_mask} {
    std::vector<Move> digests;
    for (const u64 digest : sought.digests) digests.push_back({digest, digests.size()});
    layers_.push_back(layer_of({}, std::move(digests)));
    std::mt19937_64 random(mask.base.size());
    for (Sample& sample : samples_) {
      sample.text = mask.base;
      for (const keyspace::Position& position : positions_) position.apply(random() % position.radix(), sample.text);
      sample.state = word_of_digest(sought.expression.reference(sample.text, sought.salt)) & sought.bit_mask;
    }
  }

  std::optional<MitmTable> plan() {
    const double by_brute_force = candidates_ * (costs_.candidate + costs_.match * share(states(), sought_.bit_mask));
    if (!move_to(cut_before(positions_.size()))) return std::nullopt;
    for (size_t split = cut_.split; split-- > 0 && states() != 0;) {
      const Cut next = cut_before(split);
      if (!hash_.spans[state_at(next)].ends_before(offset_of(split))) continue;
      const double tries = states() * ways_of(between(split, cut_.split)),
                   moves = std::ldexp(tries, cut_.checks - next.checks);
      // Where bits are lost, every path through the table may have to be tried.
      const double paths =
          std::ldexp(double(sought_.digests.size()) * ways_of(between(split, positions_.size())), -next.checks);
      const double size = std::max({moves, tries / 8, lost_bits(next) != 0 ? paths : 0}),
                   building = size * costs_.entry;
      if (size + double(moves_) > double(costs_.max_entries) || building > by_brute_force / 2 ||
          building + searching(next, moves) >= searching(cut_, states()) || !move_to(next))
        break;
    }
    if (costs_.setup + searching(cut_, states()) > by_brute_force / 2) return std::nullopt;
    return mitm_table();
  }

 private:
  struct Cut {
    size_t split;      // the positions from here on are in the table
    size_t steps = 0;  // that are undone
    u64 known;
    int checks = 0;  // that a digest and an ending must pass to get here
    std::vector<u64> nudges = {0};
    u64 nudged = 0;  // the bits that the keys leave out
  };

  // A candidate that is taken backwards beside the table, and must arrive at its own state.
  struct Sample {
    Bytes text;
    u64 state;
  };

  static double share(double keys, u64 bit_mask) { return std::min(1.0, std::ldexp(keys, -std::popcount(bit_mask))); }
  std::span<const keyspace::Position> between(size_t first, size_t end) const {
    return positions_.subspan(first, end - first);
  }
  size_t offset_of(size_t split) const {
    return split < positions_.size() ? positions_[split].offset : mask_.base.size();
  }
  ir::Id state_at(const Cut& cut) const { return cut.steps == 0 ? hash_.digest : steps_[cut.steps - 1].from; }
  bool nudges_add(const Cut& cut) const { return cut.nudged != 0 && steps_[cut.steps].factor; }
  u64 key_mask(const Cut& cut) const { return (nudges_add(cut) ? low_run(cut.known) : cut.known) & ~cut.nudged; }

  double states() const { return double(layers_.back().states.size()); }
  int lost_bits(const Cut& cut) const {
    return std::popcount(sought_.bit_mask) - std::popcount(cut.known) - cut.checks;
  }

  // True hits cost the same at every cut, and are left out.
  double searching(const Cut& cut, double states) const {
    if (states == 0) return 0;
    const double starts = candidates_ / ways_of(between(cut.split, positions_.size())) / double(cut.nudges.size());
    const double hits = candidates_ * share(double(sought_.digests.size()), sought_.bit_mask);
    const double matches = starts * share(states * (nudges_add(cut) ? 2 : 1), key_mask(cut));
    return starts * costs_.start + (matches + hits * (std::ldexp(1, lost_bits(cut)) - 1)) * costs_.match;
  }

  // Undoes all the steps that read only the endings, but keeps the state's last known bits.
  Cut cut_before(size_t split) const {
    Cut cut{.split = split, .steps = cut_.steps, .known = cut_.known, .checks = cut_.checks};
    for (; cut.steps < steps_.size() && steps_[cut.steps].reads.first >= offset_of(split); ++cut.steps) {
      const Undoing undoing(steps_[cut.steps], cut.known);
      if (undoing.known() == 0 && undoing.checks() == 0) break;
      cut.known = undoing.known();
      cut.checks += undoing.checks();
    }
    Cut nudged = cut;
    if (split != 0 && cut.steps < steps_.size()) find_nudges(nudged);
    return searching(nudged, 1 + states()) < searching(cut, 1 + states()) ? nudged : cut;
  }

  // If the step before the cut is the only one to read the position before it, and reads no other.
  void find_nudges(Cut& cut) const {
    const Step& step = steps_[cut.steps];
    const keyspace::Position& position = positions_[cut.split - 1];
    if (!hash_.spans[step.from].ends_before(position.offset) || step.reads.first < position.offset ||
        !step.reads.ends_before(position.end()) || position.radix() > 256)
      return;
    const unsigned spare_bits = 64u - hash_.graph[step.to].width;
    std::vector<u64> nudges;
    std::int64_t lowest = 0, highest = 0;
    u64 first = 0, flipped = 0;
    for (size_t digit = 0; digit < position.radix(); ++digit) {
      Bytes text = samples_[0].text;
      text.replace(position.offset, position.width, mask_.base, position.offset, position.width);
      position.apply(digit, text);
      const u64 offset = step.offset(text);
      if (digit == 0) first = offset;
      const std::int64_t difference = std::int64_t((offset - first) << spare_bits) >> spare_bits;
      std::tie(lowest, highest) = std::pair(std::min(lowest, difference), std::max(highest, difference));
      flipped |= offset ^ first;
      nudges.push_back(step.factor ? u64(difference) : offset ^ first);
    }
    const u64 nudged = step.factor ? ir::ones(unsigned(std::bit_width((u64(highest) - u64(lowest)) | 1))) : flipped;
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

    const std::span<const keyspace::Position> added = between(next.split, cut_.split);
    const std::vector<u64>& after = layers_.back().states;
    std::vector<Move> moves;
    Bytes text = mask_.base;
    spell(between(0, next.split), 0, text);
    spell(between(cut_.split, positions_.size()), 0, text);
    for (u64 way = 0, ways = u64(ways_of(added)); way < ways; ++way) {
      stop_if_cancelled();
      spell(added, way, text);
      read(text);
      spell(added, way, text);
      for (size_t i = 0; i < after.size(); ++i)
        if (const auto state = undo(after[i])) moves.push_back({*state, way * after.size() + i});
      work_ += after.size();
      if (moves_ + moves.size() > costs_.max_entries) return false;
    }

    const Formula forwards = hash_.formula(state_at(next));
    for (Sample& sample : samples_) {
      read(sample.text);
      const std::optional<u64> state = undo(sample.state);
      sample.state = forwards(sample.text) & next.known;
      require(state == sample.state, "undoing a hash's steps did not lead back to its state");
    }
    cut_ = next;
    moves_ += moves.size();
    layers_.push_back(layer_of(added, std::move(moves)));
    return true;
  }

  // With nothing in the table no start can do, and one stands for them all.
  MitmTable mitm_table() {
    const bool is_hopeless = states() == 0;
    if (is_hopeless) cut_ = {.split = 0, .known = 1};
    MitmTable mitm_table{.state = hash_.formula(is_hopeless ? hash_.graph.constant(0) : state_at(cut_)),
                         .key_mask = key_mask(cut_),
                         .keys = keys(),
                         .starts = {mask_.base},
                         .nudges = cut_.nudges,
                         .nudges_add = nudges_add(cut_),
                         .known = cut_.known,
                         .layers = {std::make_move_iterator(layers_.rbegin()), std::make_move_iterator(layers_.rend())},
                         .is_exact = lost_bits(cut_) == 0,
                         .work = work_};
    size_t starts = cut_.split;
    if (cut_.nudges.size() > 1) mitm_table.nudging = positions_[--starts];
    for (const keyspace::Position& position : between(0, starts))
      mitm_table.starts.add(position.offset, position.width, position.choices);
    spell(between(starts, positions_.size()), 0, mitm_table.starts.base);
    mitm_table.endings = mask_.count / mitm_table.starts.count;
    return mitm_table;
  }

  // Nudges that add span less than the bits left out, so the two at the ends give all the keys that any does.
  std::vector<u64> keys() const {
    const auto [lowest, highest] = std::ranges::minmax(cut_.nudges, {}, [](u64 one) { return std::int64_t(one); });
    const u64 bit_mask = key_mask(cut_);
    std::vector<u64> keys;
    for (const u64 nudge : nudges_add(cut_) ? std::vector{lowest, highest} : std::vector<u64>{0})
      for (const u64 state : layers_.back().states)
        if (const u64 key = (state - nudge) & bit_mask; keys.empty() || keys.back() != key) keys.push_back(key);
    if (!std::ranges::is_sorted(keys)) std::ranges::stable_sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return keys;
  }

  const Sought& sought_;
  const keyspace::Mask& mask_;
  std::span<const keyspace::Position> positions_;
  MaskGraph hash_;
  std::vector<Step> steps_;
  double candidates_;
  Costs costs_;

  Cut cut_;
  std::vector<Layer> layers_;  // from the digests backwards
  size_t moves_ = 0;
  std::array<Sample, 16> samples_;
  u64 work_ = 0;
};

}  // namespace

std::optional<MitmTable> plan_table(const Sought& sought, const keyspace::Mask& mask, double candidates,
                                    const Costs& costs) {
  const auto overlaps = [](const keyspace::Position& one, const keyspace::Position& next) {
    return one.end() > next.offset;
  };
  if (mask.rules || std::ranges::adjacent_find(mask.positions, overlaps) != mask.positions.end()) return std::nullopt;
  std::optional<MaskGraph> hash = graph_for_mask(sought.expression, sought.salt, mask);
  return hash ? TablePlanner(sought, mask, std::move(*hash), candidates, costs).plan() : std::nullopt;
}

}  // namespace quern::mitm
