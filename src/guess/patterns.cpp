#include "guess/patterns.h"

#include "base/count_table.h"
#include "base/text.h"
#include "keyspace/pattern.h"
#include "keyspace/splice.h"

namespace quern::guess {
namespace {

constexpr size_t max_templates = 1 << 17, max_gaps = 4;

using Templates = std::vector<Patterns::Template>;

Templates with_one_more(const Templates& before, const keyspace::Element& element, bool is_gap,
                        const std::string& text) {
  const size_t ways = is_gap ? 1 : element.radix();
  if (before.size() * ways > max_templates)
    throw Error("the sets of '{:.200}' make over {} ways; narrow them, or write ?w", printable(text), max_templates);
  Templates after;
  for (const Patterns::Template& one : before) {
    for (size_t k = 0; k < ways; ++k) {
      std::vector<Bytes>& texts = after.emplace_back(one).texts;
      is_gap ? texts.emplace_back() : texts.back().append((*element.choices)[k]);
      after.back().share /= double(ways);
      if (texts.size() > max_gaps + 1 || texts.back().size() > keyspace::longest_frame / 2)
        throw Error("'{:.200}' is too long: a pattern may have {} ?w, with {} bytes between them", printable(text),
                    max_gaps, keyspace::longest_frame / 2);
    }
  }
  return after;
}

Templates templates_of(const std::string& text, double share) {
  const auto gap = std::make_shared<StringList>();
  gap->add("?");
  Templates all = {{{""}, share}};
  for (const keyspace::Element& element : keyspace::parse_pattern(text, {.word_lists = {keyspace::Element{gap}}})) {
    Templates longer = std::exchange(all, {});
    for (size_t count = 0; count <= element.maximum; ++count) {
      if (count != 0) longer = with_one_more(longer, element, element.choices == gap, text);
      if (count >= element.minimum) all.insert(all.end(), longer.begin(), longer.end());
    }
    for (Patterns::Template& one : all) one.share /= double(element.maximum - element.minimum + 1);
  }
  std::erase_if(all, [](const Patterns::Template& one) { return one.texts.size() == 1; });
  if (all.empty())
    throw Error("'{:.200}' has no ?w for guess to fill; write '{:.200}?w', or give it to `quern find`", printable(text),
                printable(text));
  return all;
}

}  // namespace

Patterns::Patterns(const std::vector<std::string>& patterns, bool ignores_case) : ignores_case_(ignores_case) {
  for (const std::string& pattern : patterns) {
    for (Template& one : templates_of(pattern, 1.0 / double(patterns.size()))) {
      by_start_[one.texts[0].size()].emplace(key_of(one.texts[0], ignores_case), templates_.size());
      templates_.push_back(std::move(one));
    }
    if (templates_.size() > 2 * max_templates) throw Error("the patterns make over {} ways in all", 2 * max_templates);
  }
}

std::vector<Patterns::Match> Patterns::matches_of(std::string_view name) const {
  const auto folded = [&](std::string_view text) { return ignores_case_ ? ascii_lower(text) : Bytes(text); };
  std::vector<Match> matches;
  for (const auto& [length, numbers] : by_start_) {
    for (auto [one, end] = numbers.equal_range(key_of(name.substr(0, length), ignores_case_)); one != end; ++one) {
      const auto& [texts, share] = templates_[one->second];
      const Bytes whole = folded(name);
      Match match{share, {}};
      for (size_t k = 1, at = length; k < texts.size() && at < name.size(); ++k) {
        const size_t earliest = k + 1 < texts.size() ? 0 : name.size() - std::min(name.size(), texts[k].size());
        const size_t found = whole.find(folded(texts[k]), std::max(earliest, at + 1));
        if (found == Bytes::npos) break;
        match.gaps.emplace_back(at, found);
        at = found + texts[k].size();
      }
      if (match.gaps.size() + 1 == texts.size()) matches.push_back(std::move(match));
    }
  }
  return matches;
}

}  // namespace quern::guess
