#include "lang/preprocessor.h"

#include <algorithm>
#include <map>
#include <span>

#include "lang/evaluator.h"
#include "lang/typing.h"

namespace quern::lang {
namespace {

using Tokens = std::vector<Token>;
using Rest = std::span<const Token>;

constexpr std::string_view predefined = R"(
#define __cplusplus 202002L
#define __x86_64__ 1
#define __LP64__ 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ 1234
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER 1234
#define __attribute__(...)
#define __declspec(...)
#define alignas(...)
#define __builtin_expect(value, likely) (value)
)";

bool skip(Rest& rest, std::string_view text) {
  if (rest.empty() || rest[0].text != text) return false;
  rest = rest.subspan(1);
  return true;
}

class Preprocessor {
 public:
  Preprocessor(const Source& source, std::deque<std::string>& pasted) : source_(source), pasted_(pasted) {}

  Tokens run(const Tokens& tokens) {
    Tokens out;
    const auto is_directive = [](const Token& token) { return token.starts_line && token.text == "#"; };
    for (auto next = tokens.begin(), last = tokens.end() - 1; next != last;) {
      const auto first = next;
      next = is_directive(*first) ? std::find_if(first + 1, last, [](const Token& one) { return one.starts_line; })
                                  : std::find_if(first, last, is_directive);
      place_ = first->place;
      if (is_directive(*first) && next - first > 1) directive(first[1].text, {first + 2, next});
      if (!is_directive(*first) && is_active()) expand({first, next}, out);
    }
    if (!conditions_.empty()) source_.fail(tokens.back().place, "an #if of the preprocessor has no #endif");
    out.push_back(tokens.back());
    return out;
  }

 private:
  struct Macro {
    std::optional<std::vector<std::string_view>> parameters;
    Tokens body;
    bool is_open = false;
  };
  enum class Branch : u8 { taken, awaited, passed };

  bool is_active() const { return conditions_.empty() || conditions_.back() == Branch::taken; }

  void directive(std::string_view kind, Rest rest) {
    const auto holds = [&] {
      return kind == "else" ||
             (kind.ends_with("def") ? (!rest.empty() && macros_.contains(rest[0].text)) == (kind == "ifdef")
                                    : is_true(rest));
    };
    if (is_among(kind, "if ifdef ifndef")) {
      conditions_.push_back(!is_active() ? Branch::passed : holds() ? Branch::taken : Branch::awaited);
    } else if (is_among(kind, "elif else endif")) {
      if (conditions_.empty()) source_.fail(place_, "this has no #if");
      Branch& branch = conditions_.back();
      if (kind == "endif") return conditions_.pop_back();
      branch = branch != Branch::awaited ? Branch::passed : holds() ? Branch::taken : Branch::awaited;
    } else if (is_active() && !rest.empty() && is_among(kind, "define undef")) {
      macros_.erase(rest[0].text);
      if (kind == "define") define(macros_[rest[0].text], rest.subspan(1));
    }
  }

  static void define(Macro& macro, Rest rest) {
    if (!rest.empty() && !rest[0].follows_space && skip(rest, "("))
      for (macro.parameters.emplace(); !rest.empty() && !skip(rest, ")"); rest = rest.subspan(1))
        if (rest[0].text != ",") macro.parameters->push_back(rest[0].text == "..." ? "__VA_ARGS__" : rest[0].text);
    macro.body.assign(rest.begin(), rest.end());
  }

  void add(Tokens& out, const Token& token) {
    if (++count_ > 4 * largest_source || out.size() >= largest_source)
      source_.fail(place_, "the macros make this too large");
    out.push_back(token);
  }

  std::vector<Rest> arguments_of(const Macro& macro, Rest& rest) const {
    const std::vector<std::string_view>& parameters = macro.parameters.value();
    std::vector<Rest> given;
    for (size_t at = 0, depth = 0;; ++at) {
      if (at == rest.size()) source_.fail(place_, "this macro's arguments are not closed");
      const bool takes_rest = given.size() < parameters.size() && parameters[given.size()] == "__VA_ARGS__";
      const std::string_view text = rest[at].text;
      if (depth == 0 && (text == ")" || (text == "," && !takes_rest))) {
        given.push_back(rest.first(at));
        rest = rest.subspan(std::exchange(at, ~size_t(0)) + 1);
        if (text == ")") break;
      } else if (is_among(text, "( )")) {
        text == "(" ? ++depth : --depth;
      }
    }
    if (given.size() > std::max<size_t>(parameters.size(), 1))
      source_.fail(place_, "this macro has too many arguments");
    given.resize(parameters.size());
    return given;
  }

  Tokens substituted(const Macro& macro, const std::vector<Rest>& given, Place place) {
    Tokens out;
    const std::vector<std::string_view> parameters = macro.parameters.value_or(std::vector<std::string_view>());
    for (size_t i = 0; i < macro.body.size(); ++i) {
      if (macro.body[i].text == "##") continue;
      const bool joins = i != 0 && macro.body[i - 1].text == "##",
                 is_joined = i + 1 < macro.body.size() && macro.body[i + 1].text == "##";
      const size_t start = out.size(),
                   parameter = size_t(std::ranges::find(parameters, macro.body[i].text) - parameters.begin());
      if (parameter < given.size() && !joins && !is_joined)
        expand(given[parameter], out);
      else
        for (const Token& token : parameter < given.size() ? given[parameter] : Rest(&macro.body[i], 1))
          add(out, token);
      if (!joins || start == 0 || start == out.size()) continue;
      const std::string& text = pasted_.emplace_back(std::string(out[start - 1].text).append(out[start].text));
      count_ += text.size();
      out[start - 1] = tokens_of(text, Language::cpp)[0];
      out.erase(out.begin() + std::ptrdiff_t(start));
    }
    for (Token& token : out) token.place = place;
    return out;
  }

  void expand(Rest rest, Tokens& out) {
    if (++depth_ > deepest_nesting / 2) source_.fail(place_, "these macros are nested too deep");
    for (size_t start = out.size(); !rest.empty();) {
      add(out, rest[0]);
      rest = rest.subspan(1);
      // A macro may end in the name of another, whose arguments follow.
      for (bool is_fresh = true; out.size() > start; is_fresh = false) {
        const auto found = macros_.find(out.back().text);
        if (found == macros_.end() || found->second.is_open ||
            (found->second.parameters ? !skip(rest, "(") : !is_fresh))
          break;
        Macro& macro = found->second;
        const Place place = place_ = out.back().place;
        out.pop_back();
        const Tokens body =
            substituted(macro, macro.parameters ? arguments_of(macro, rest) : std::vector<Rest>(), place);
        macro.is_open = true;
        expand(body, out);
        macro.is_open = false;
      }
    }
    --depth_;
  }

  bool is_true(Rest rest) {
    Tokens plain, expanded;
    while (!rest.empty()) {
      plain.push_back(rest[0]);
      rest = rest.subspan(1);
      if (plain.back().text != "defined") continue;
      const bool has_bracket = skip(rest, "(");
      plain.back() = {.kind = Token::Kind::number,
                      .text = "",
                      .place = place_,
                      .value = u64(!rest.empty() && macros_.contains(rest[0].text))};
      rest = rest.subspan(std::min<size_t>(rest.size(), has_bracket ? 2 : 1));
    }
    expand(plain, expanded);
    if (expanded.size() > deepest_nesting / 2) source_.fail(place_, "this condition is too long");
    rest = expanded;
    return evaluate(source_, {{}, {}, {Statement::Kind::give, truth_of(condition(rest, 1)).expression}, place_}, "",
                    0) != 0;
  }

  // A word that is no macro is 0, with any arguments.
  static TypedValue condition(Rest& rest, size_t loosest) {
    TypedValue left = number(0);
    if (skip(rest, "!")) {
      left = binary("==", condition(rest, 99), number(0));
    } else if (skip(rest, "(")) {
      left = condition(rest, 1);
      skip(rest, ")");
    } else if (!rest.empty() && precedence_of(rest[0].text) == 0) {
      left = number(rest[0].value, {64, true});
      rest = rest.subspan(1);
      if (skip(rest, "("))
        while (!rest.empty() && !skip(rest, ")")) rest = rest.subspan(1);
    }
    while (!rest.empty() && precedence_of(rest[0].text) >= loosest) {
      const std::string_view symbol = std::exchange(rest, rest.subspan(1))[0].text;
      left = binary(symbol, std::move(left), condition(rest, precedence_of(symbol) + 1));
    }
    return left;
  }

  const Source& source_;
  std::deque<std::string>& pasted_;
  std::map<std::string_view, Macro> macros_;
  std::vector<Branch> conditions_;
  Place place_;
  size_t count_ = 0, depth_ = 0;
};

}  // namespace

Tokens preprocess(const Tokens& tokens, const Source& source, std::deque<std::string>& pasted) {
  Preprocessor preprocessor(source, pasted);
  preprocessor.run(tokens_of(predefined, Language::cpp));
  return preprocessor.run(tokens);
}

}  // namespace quern::lang
