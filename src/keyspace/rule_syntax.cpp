#include "keyspace/rule_syntax.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "keyspace/rule_machine.h"

namespace quern::keyspace {
namespace {

bool is_among(char name, std::string_view names) { return names.find(name) != std::string_view::npos; }

constexpr u32 function(char name, u32 first = 0, u32 second = 0) { return u8(name) | first << 8 | second << 16; }

// N is a position, and X a character.
std::optional<std::string_view> arguments_of(char name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kinds = {{{":lucCtrdf{}[]qkKEhHSM46Q", ""},
                                                                                   {"TpD'zZLR+-.,yY<>_", "N"},
                                                                                   {"$^@e!/()", "X"},
                                                                                   {"xO*", "NN"},
                                                                                   {"io3=%Bv", "NX"},
                                                                                   {"s", "XX"},
                                                                                   {"X", "NNN"}}};
  for (const auto& [names, arguments] : kinds)
    if (is_among(name, names)) return arguments;
  return std::nullopt;
}

class StepReader {
 public:
  StepReader(std::string_view text, bool is_for_host, Edition edition, bool takes_utf8)
      : rest_(text), is_for_host_(is_for_host), edition_(edition), takes_utf8_(takes_utf8) {}

  std::vector<RuleStep> all() {
    std::vector<RuleStep> steps;
    while (!rest_.empty()) {
      const char name = rest_[0];
      rest_.remove_prefix(1);
      if (name == ' ' || (name == '\t' && trim_spaces(rest_).empty())) continue;
      if (steps.size() == max_rule_functions) throw BadLine("a rule may have {} functions", max_rule_functions);
      steps.push_back(step(name));
    }
    return steps;
  }

 private:
  RuleStep step(char first) {
    RuleStep step{first, first == '~'};
    if (step.has_class && !is_among(step.name = character('~')[0], "s@e!/()=%"))
      throw BadLine("~ must be followed by one of s @ e ! / ( ) = %");
    const auto kinds = arguments_of(step.name);
    if (!kinds || (edition_ == Edition::first && is_among(first, "~hHSBvM46QX")))
      throw BadLine("'{}' is not a rule function", printable({&first, 1}));
    if (!is_for_host_ && is_only_for_host(step.name))
      throw BadLine("{} rejects words or uses the memory, which only -j and -k can do", step.name);
    for (size_t positions = 0; const char kind : *kinds) {
      if (kind == 'N')
        step.positions[positions++] = position(step.name);
      else if (!step.x.empty())
        step.y = character(step.name);
      else
        step.x = step.has_class ? class_letter(step.name) : character(step.name);
    }
    if (step.name == 'B' && step.x.size() != 1) throw BadLine("B adds a single byte");
    step.has_class &= step.x != "?";
    has_found_ |= is_among(step.name, "/%");
    return step;
  }

  Bytes character(char name) {
    if (rest_.empty()) throw BadLine("the rule ends before the arguments of {}", name);
    const auto escaped = rest_.size() >= 4 && rest_.starts_with("\\x") ? from_hex(rest_.substr(2, 2)) : std::nullopt;
    Bytes taken = escaped.value_or(Bytes(rest_.substr(0, takes_utf8_ ? std::max<size_t>(1, utf8_length(rest_)) : 1)));
    rest_.remove_prefix(escaped ? 4 : taken.size());
    return taken;
  }

  Bytes class_letter(char name) {
    if (character(name) == "?")
      if (Bytes letter = character(name); is_among(letter[0], "ludhHs?")) return letter;
    throw BadLine("~{} needs a class: ?l ?u ?d ?h ?H ?s, or ?? for a question mark", name);
  }

  u32 position(char name) {
    const Bytes digit = character(name);
    if (digit == "p" && has_found_) return found_position;
    const size_t position = std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ").find(digit);
    if (position == std::string_view::npos)
      throw BadLine("{} needs a position, 0-9 or A-Z{}, and has '{}'", name, is_for_host_ ? ", or p after / or %" : "",
                    printable(digit));
    return u32(position);
  }

  std::string_view rest_;
  bool is_for_host_;
  Edition edition_;
  bool takes_utf8_, has_found_ = false;
};

Words long_function(char name, u32 position, const Bytes& x, const Bytes& y, bool has_class = false) {
  Words code = {function('~', position, u32((has_class ? 0 : x.size()) | y.size() << 4)) | u32(name) << 24};
  for (size_t i = 0; i < std::max(x.size(), y.size()); ++i)
    code.push_back(function('~', i < x.size() ? u8(x[i]) : 0, i < y.size() ? u8(y[i]) : 0));
  return code;
}

}  // namespace

bool is_only_for_host(char name) { return is_among(name, "<>_!/()=%M46QX"); }

// hashcat takes each byte by itself. That reading stays for a rule that makes no sense as UTF-8.
std::vector<RuleStep> parse_steps(std::string_view text, bool is_for_host, Edition edition) {
  try {
    return StepReader(text, is_for_host, edition, edition == Edition::current).all();
  } catch (const BadLine&) {
    if (is_ascii(text)) throw;
    return StepReader(text, is_for_host, edition, false).all();
  }
}

// The machine has fewer functions than the language.
Words machine_code(const RuleStep& step) {
  const auto& [name, has_class, positions, x, y] = step;
  const u32 n = positions[0];
  switch (name) {
    case ':': return {};
    case 'c': return {function('l'), function('T')};
    case 'C': return {function('u'), function('T')};
    case 'E': return {function('e', ' ')};
    case 'd': return {function('p', 1)};
    case '[':
    case 'D': return {function('O', n, 1)};
    case 'k': return {function('*', 0, 1)};
    default: break;
  }
  if (is_among(name, "$^io")) {
    Words code;
    for (u32 i = 0; i < x.size(); ++i)
      code.push_back(name == '$' ? function('$', u8(x[i]))
                                 : function(name == 'o' && i == 0 ? 'o' : 'i', std::min(n + i, 255u), u8(x[i])));
    return code;
  }
  if (is_among(name, "hHSBv")) return long_function(name, n, "", x);
  if (has_class || x.size() > 1 || y.size() > 1) return long_function(name == '@' ? 's' : name, n, x, y, has_class);
  if (x.empty()) return {function(name, n, positions[1]) | positions[2] << 24};
  return {is_among(name, "3=%") ? function(name, n, u8(x[0])) : function(name, u8(x[0]), u8(y[0]))};
}

Words parse_rule(std::string_view text, Edition edition) {
  Words rule;
  for (const RuleStep& step : parse_steps(text, false, edition))
    std::ranges::copy(machine_code(step), std::back_inserter(rule));
  return rule;
}

Bytes apply_code(const u32* code, Bytes word) {
  const auto length = u32(word.size());
  word.resize(std::max<size_t>(length, longest_word));
  word.resize(apply_rule(code, reinterpret_cast<u8*>(word.data()), length));
  return word;
}

}  // namespace quern::keyspace
