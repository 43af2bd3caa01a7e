#include "keyspace/ruled_space.h"

#include <algorithm>

#include "base/gcrypt.h"
#include "keyspace/rule_machine.h"

namespace quern::keyspace {
namespace {

// Part of the enumeration order. Rules are grouped by how long they can make a word, so that the few that make long
// ones do not put the others into a slower kernel.
constexpr std::array<size_t, 3> length_classes = {27, 55, longest_candidate};
constexpr size_t max_rules_in_a_group = 4096;

// Some words under some rules.
struct Segment {
  PatternSpace words;
  size_t first_rule, rules;
  Big first;
  mutable std::map<size_t, std::vector<std::shared_ptr<const RuleGroup>>> groups_by_length{};

  Big end() const { return first + words.size() * rules; }
};

// A range may start and end in the middle of a word's rules.
std::vector<Segment> segments_of(const AttackSpec& spec) {
  const size_t rules = spec.rules->size();
  const Interval range = spec.range.within(PatternSpace(spec.patterns).size() * rules);
  std::vector<Segment> segments;
  for (Big at = range.begin; at < range.end; at = range.begin + segments.back().end()) {
    Big word = at;
    const size_t first_rule = take_digit(word, rules), count = at_most(range.end - at, rules - first_rule);
    const Big words = count == rules ? Big((range.end - at) / rules) : 1;
    segments.push_back({PatternSpace(spec.patterns, {word, words}), first_rule, count, at - range.begin});
  }
  return segments;
}

class RuledSpace final : public Space {
 public:
  explicit RuledSpace(const AttackSpec& spec) : rules_(spec.rules), segments_(segments_of(spec)) {}

  Big size() const override { return segments_.empty() ? 0 : segments_.back().end(); }

  bool is_at_hand(const Big& index) const override {
    const Segment& segment = segment_at(index);
    return segment.words.is_at_hand((index - segment.first) / segment.rules);
  }

  PlacedMask mask_at(const Big& index) const override {
    const Segment& segment = segment_at(index);
    PlacedMask placed = segment.words.mask_at((index - segment.first) / segment.rules);
    placed.first = segment.first + placed.first * segment.rules;
    for (const auto& group : groups_for(segment, placed.mask.base.size())) {
      placed.mask.rules = group;
      if (index < placed.first + placed.mask.count * group->starts.size()) break;
      placed.first += placed.mask.count * group->starts.size();
    }
    placed.mask.count *= placed.mask.rules->starts.size();
    return placed;
  }

  std::optional<Listing> listing(const Big& index, u64 max_count) const override {
    const Segment& segment = segment_at(index);
    Big word = index - segment.first;
    const u64 rules = segment.rules, first = take_digit(word, rules);
    const std::optional<Listing> words = segment.words.listing(word, divide_up(first + max_count, rules));
    if (!words) return std::nullopt;
    const u64 count = std::min(max_count, words->count * rules - first);
    const auto visit_all = [=, set = rules_, first_rule = segment.first_rule](const Listing::Visit& visit) {
      u64 at = first;
      words->visit_all([&](std::string_view text) {
        for (const u64 end = std::min(first + count, (at / rules + 1) * rules); at < end; ++at)
          visit(set->apply(set->start(first_rule + at % rules), text));
      });
    };
    return Listing{count, std::max<size_t>(words->longest, longest_word), visit_all};
  }

  Bytes fingerprint() const override {
    Bytes description = "rules " + checksum(to_little_endian(*rules_->code()));
    for (const Segment& segment : segments_)
      description += fmt::format(" {} {} {}", segment.first_rule, segment.rules, segment.words.fingerprint());
    return checksum(description);
  }

 private:
  const Segment& segment_at(const Big& index) const {
    return *std::ranges::find_if(segments_, [&](const Segment& segment) { return index < segment.end(); });
  }

  const std::vector<std::shared_ptr<const RuleGroup>>& groups_for(const Segment& segment, size_t length) const {
    if (segment.groups_by_length.size() * segment.rules > 1 << 25) segment.groups_by_length.clear();
    auto& groups = segment.groups_by_length[length];
    if (!groups.empty()) return groups;
    std::array<std::shared_ptr<RuleGroup>, length_classes.size()> open;
    for (size_t rule = segment.first_rule; rule < segment.first_rule + segment.rules; ++rule) {
      const size_t longest = rules_->longest_result(rules_->start(rule), length);
      auto& group = open[size_t(std::ranges::lower_bound(length_classes, longest) - length_classes.begin())];
      if (!group || group->starts.size() == max_rules_in_a_group)
        groups.push_back(group = std::make_shared<RuleGroup>(RuleGroup{rules_, {}}));
      group->starts.push_back(rules_->start(rule));
      group->longest_result = std::max(group->longest_result, longest);
    }
    return groups;
  }

  std::shared_ptr<const RuleSet> rules_;
  std::vector<Segment> segments_;
};

}  // namespace

std::shared_ptr<Space> make_space(const AttackSpec& spec) {
  if (spec.rules) return std::make_shared<RuledSpace>(spec);
  return std::make_shared<PatternSpace>(spec.patterns, spec.range);
}

void list_candidates(const AttackSpec& spec, const std::function<void(std::string_view)>& visit) {
  if (!spec.rules) return PatternSpace(spec.patterns, spec.range).list(visit);
  for (const Segment& segment : segments_of(spec))
    segment.words.list([&](std::string_view word) {
      for (size_t i = 0; i < segment.rules; ++i)
        visit(spec.rules->apply(spec.rules->start(segment.first_rule + i), word));
    });
}

}  // namespace quern::keyspace
