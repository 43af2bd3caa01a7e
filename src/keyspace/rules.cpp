#include "keyspace/rules.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "keyspace/rule_machine.h"

namespace quern::keyspace {
namespace {

constexpr std::string_view rejections = "<>_!/()=%";

constexpr u32 function(char name, u32 first = 0, u32 second = 0) { return u8(name) | first << 8 | second << 16; }

// N is a position, and X a byte.
std::optional<std::string_view> arguments_of(char name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kinds = {{{":lucCtrdf{}[]qkKE", ""},
                                                                                   {"TpD'zZLR+-.,yY<>_", "N"},
                                                                                   {"$^@e!/()", "X"},
                                                                                   {"xO*", "NN"},
                                                                                   {"io3=%", "NX"},
                                                                                   {"s", "XX"}}};
  for (const auto& [names, arguments] : kinds)
    if (names.find(name) != std::string_view::npos) return arguments;
  return std::nullopt;
}

u32 take_argument(std::string_view& rest, char kind, char name) {
  if (rest.empty()) throw BadLine("the rule ends before the arguments of {}", name);
  const auto escaped = rest.size() >= 4 && rest.starts_with("\\x") ? from_hex(rest.substr(2, 2)) : std::nullopt;
  const char byte = escaped ? escaped->front() : rest[0];
  rest.remove_prefix(escaped ? 4 : 1);
  if (kind == 'X') return u8(byte);
  const size_t position = std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ").find(byte);
  if (position == std::string_view::npos)
    throw BadLine("{} needs a position, 0-9 or A-Z, and has '{}'", name, printable({&byte, 1}));
  return u32(position);
}

// The machine has fewer functions than the language.
Words in_machine_terms(char name, u32 n, u32 m) {
  switch (name) {
    case ':': return {};
    case 'c': return {function('l'), function('T')};
    case 'C': return {function('u'), function('T')};
    case 'E': return {function('e', ' ')};
    case 'd': return {function('p', 1)};
    case '^': return {function('i', 0, n)};
    case '[':
    case 'D': return {function('O', n, 1)};
    case 'k': return {function('*', 0, 1)};
    default: return {function(name, n, m)};
  }
}

bool rejects(u32 code, std::string_view word) {
  const u32 n = code >> 8 & 255;
  const char byte = char(n), second = char(code >> 16);
  switch (char(code)) {
    case '<': return word.size() > n;
    case '>': return word.size() < n;
    case '_': return word.size() != n;
    case '!': return word.find(byte) != std::string_view::npos;
    case '/': return word.find(byte) == std::string_view::npos;
    case '(': return !word.starts_with(byte);
    case ')': return !word.ends_with(byte);
    case '=': return n >= word.size() || word[n] != second;
    default: return std::ranges::count(word, second) < n;
  }
}

Bytes applied(const u32* rule, Bytes word) {
  const auto length = u32(word.size());
  word.resize(std::max<size_t>(length, longest_word));
  word.resize(apply_rule(rule, reinterpret_cast<u8*>(word.data()), length));
  return word;
}

}  // namespace

Words parse_rule(std::string_view text, bool may_reject) {
  Words rule;
  for (size_t functions = 0; !text.empty();) {
    const char name = text[0];
    text.remove_prefix(1);
    if (name == ' ' || (name == '\t' && trim_spaces(text).empty())) continue;
    const auto kinds = arguments_of(name);
    if (!kinds) throw BadLine("'{}' is not a rule function", printable({&name, 1}));
    if (!may_reject && rejections.find(name) != std::string_view::npos)
      throw BadLine("{} rejects words, which only -j and -k can do", name);
    if (++functions > max_rule_functions) throw BadLine("a rule may have {} functions", max_rule_functions);
    std::array<u32, 2> arguments{};
    for (size_t i = 0; i < kinds->size(); ++i) arguments[i] = take_argument(text, (*kinds)[i], name);
    std::ranges::copy(in_machine_terms(name, arguments[0], arguments[1]), std::back_inserter(rule));
  }
  return rule;
}

bool apply_rule_or_reject(const Words& rule, Bytes& word) {
  for (const u32 code : rule) {
    if (rejections.find(char(code)) == std::string_view::npos)
      word = applied(std::array{code, 0u}.data(), std::move(word));
    else if (rejects(code, word))
      return false;
  }
  return true;
}

RuleSet::RuleSet(const std::vector<Words>& rules) {
  for (const Words& rule : rules) {
    starts_.push_back(u32(code_->size()));
    code_->insert(code_->end(), rule.begin(), rule.end());
    code_->push_back(0);
  }
}

RuleSet::RuleSet(const std::vector<Path>& files, const Warn& warn) : RuleSet(std::vector<Words>(1)) {
  for (const Path& file : files) {
    std::vector<Words> rules;
    take_good_lines(file, warn, [&](std::string_view line) { rules.push_back(parse_rule(line)); });
    if (rules.empty()) throw Error("{} has no rule that can be used", name_of(file));
    if (size() * rules.size() > max_rules || (code_->size() + size() * 2 * max_rule_functions) * rules.size() > ~u32(0))
      throw Error("with {}, there are {} rules, and the limit is {}", name_of(file), size() * rules.size(), max_rules);
    const Words earlier = std::exchange(*code_, {});
    for (const u32 start : std::exchange(starts_, {})) {
      for (const Words& rule : rules) {
        starts_.push_back(u32(code_->size()));
        for (u32 at = start; earlier[at] != 0; ++at) code_->push_back(earlier[at]);
        code_->insert(code_->end(), rule.begin(), rule.end());
        code_->push_back(0);
      }
    }
  }
}

Bytes RuleSet::apply(u32 start, std::string_view word) const { return applied(&(*code_)[start], Bytes(word)); }

size_t RuleSet::longest_result(u32 start, size_t length) const {
  for (const u32* code = &(*code_)[start]; *code != 0; ++code)
    length = std::max(length, std::min<size_t>(longest_word, length + growth_of(*code, u32(length))));
  return length;
}

}  // namespace quern::keyspace
