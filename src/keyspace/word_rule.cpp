#include "keyspace/word_rule.h"

#include <algorithm>

#include "keyspace/rule_machine.h"

namespace quern::keyspace {
namespace {

Words closed_code(const RuleStep& step) {
  Words code = machine_code(step);
  code.push_back(0);
  return code;
}

bool has_x_at(const RuleStep& step, std::string_view word, size_t at) {
  if (at >= word.size()) return false;
  return step.has_class ? is_in_class(u8(word[at]), u8(step.x[0])) : word.substr(at).starts_with(step.x);
}

// Sets `found` to the place of the last that it needs.
bool has_x_times(const RuleStep& step, std::string_view word, size_t times, u32& found) {
  for (u32 at = 0; at < word.size() && times != 0; ++at)
    if (has_x_at(step, word, at) && --times == 0) found = at;
  return times == 0;
}

bool insert_memory(Bytes& word, size_t at, std::string_view part) {
  if (part.empty() || at > word.size() || word.size() + part.size() > longest_word) return false;
  word.insert(at, part);
  return true;
}

// Returns false to reject the word.
bool take_on_host(const RuleStep& step, Bytes& word, Bytes& memory, u32& found) {
  const auto [n, m, place] = step.positions;
  switch (step.name) {
    case '<': return word.size() <= n;
    case '>': return word.size() >= n;
    case '_': return word.size() == n;
    case '!': return !has_x_times(step, word, 1, found);
    case '/': return has_x_times(step, word, 1, found);
    case '%': return has_x_times(step, word, n, found);
    case '(': return has_x_at(step, word, 0);
    case ')': return has_x_at(step, word, word.size() - step.x.size());
    case '=': return has_x_at(step, word, n);
    case 'Q': return word != memory;
    case '4': return insert_memory(word, word.size(), memory);
    case '6': return insert_memory(word, 0, memory);
    case 'X': return n + m <= memory.size() && insert_memory(word, place, std::string_view(memory).substr(n, m));
    default: memory = word; return true;
  }
}

}  // namespace

WordRule::WordRule(std::string_view text, Edition edition) {
  for (const RuleStep& step : parse_steps(text, true, edition)) {
    steps_.emplace_back(step, std::ranges::count(step.positions, found_position) == 0 ? closed_code(step) : Words());
    std::ranges::copy(machine_code(step), std::back_inserter(identity_));
    remembers_ |= std::string_view("Q46X").find(step.name) != std::string_view::npos;
  }
}

bool WordRule::apply(Bytes& word) const {
  Bytes memory = remembers_ ? word : Bytes();
  u32 found = 0;
  const auto take = [&](const RuleStep& step, const Words& code) {
    if (is_only_for_host(step.name)) return take_on_host(step, word, memory, found);
    word = apply_code(code.data(), std::move(word));
    return true;
  };
  return std::ranges::all_of(steps_, [&](const auto& one) {
    if (!one.second.empty()) return take(one.first, one.second);
    RuleStep settled = one.first;
    std::ranges::replace(settled.positions, found_position, found);
    return take(settled, closed_code(settled));
  });
}

}  // namespace quern::keyspace
