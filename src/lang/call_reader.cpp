#include <algorithm>

#include "lang/reader.h"

namespace quern::lang {
namespace {

using Sort = Declared::Kind;

constexpr size_t no_match = 1000;

// How badly an argument suits a parameter.
size_t distance(const TypedValue& value, const Declared& to) {
  const Declared& from = value.declared;
  if (from.is_number() && to.is_number()) {
    if (from.type == to.type) return 0;
    const bool fits = value.is_constant()
                          ? value.expression.value <= to.type.mask() / 2
                          : from.type.bits < to.type.bits && (to.type.is_signed || !from.type.is_signed);
    return (fits ? 2 : 12) + size_t(to.type.bits / 32) + size_t(!to.type.is_signed) +
           4 * size_t(to.type.bits < from.type.bits);
  }
  if (from.is_number() && to.has_elements()) return value.is_constant() && value.expression.value == 0 ? 20 : no_match;
  if (!from.has_elements() || !to.has_elements()) return from.kind == to.kind ? 0 : no_match;
  const bool is_any = to.element->kind == Sort::nothing || from.element->kind == Sort::nothing;
  const size_t for_elements = is_any ? 6
                              : from.element->bytes() != to.element->bytes()
                                  ? 30
                                  : 3 * size_t(from.element->type != to.element->type);
  return for_elements + size_t(from.kind != to.kind) + 4 * size_t(from.is_string != to.is_string);
}

}  // namespace

Reader::Values Reader::arguments(std::string_view opening) {
  const std::string_view closing = opening == "(" ? ")" : "}";
  Values given;
  for (expect(opening); !skip(closing);) {
    if (!given.empty()) expect(",");
    if (language() == Language::csharp) skip("ref out in");
    given.push_back(assignment());
  }
  return given;
}

// It sees the variables around it as they are when it is called.
std::optional<TypedValue> Reader::lambda() {
  size_t parameters = here_.next, body = 0;
  if (language() == Language::cpp) {
    if (!is_at("[")) return std::nullopt;
    parameters = after_bracket(tokens_, here_.next);
    body = next_among(tokens_, parameters, "{");
    parameters += size_t(tokens_[parameters].text == "(");
  } else {
    body = after_bracket(tokens_, here_.next);
    if (!is_among(tokens_[body].text, language() == Language::java ? "->" : "=>")) return std::nullopt;
    parameters += size_t(is_at("("));
  }
  const size_t open = body + size_t(tokens_[body].text != "{" && tokens_[body].kind != Token::Kind::end);
  const size_t end = tokens_[open].text == "{" ? after_bracket(tokens_, open) : next_among(tokens_, open, ", ;");
  const Declaration& function = outline_.declarations.emplace_back(
      Declaration{Declaration::Kind::function, "", here_.inside != nullptr ? here_.inside->scope : "", here_.next,
                  here_.next, parameters, body, end});
  here_.next = end;
  const auto callable = std::make_shared<Callable>(Callable{{&function}, here_.scopes});
  return TypedValue{number(0).expression, {.kind = Sort::function, .callable = callables_.emplace_back(callable)}};
}

// A type parameter, or auto, takes the type of the argument.
Reader::Parameter Reader::parameter(const TypedValue* given) {
  Parameter made{"", {{}, Sort::deduced}};
  size_t ahead = 0;
  while (is_at("const this", ahead)) ++ahead;
  const std::string_view word = peek(ahead).text;
  const bool is_unbound = std::ranges::count(here_.inside->type_parameters, word) != 0 && find_local(word) == nullptr;
  if (is_unbound && given == nullptr) fail("this type is not known");
  if (is_unbound) {
    const bool is_element = is_at("*", ahead + 1) || is_at("[", ahead + 2);
    if (is_element && !given->declared.has_elements()) throw TypeError("this needs a string or an array");
    const Declared& own = given->declared;
    declare(word, {.type = is_element                ? *own.element
                           : own.kind == Sort::array ? own.element->wrapped(Sort::pointer)
                                                     : own});
  }
  if (!here_.inside->name.empty() || !is_at(", ) => ->", 1)) made.type = whole_type();
  if (peek().kind == Token::Kind::word) made.name = expect_name();
  made.type = with_brackets(made.type);
  if (made.type.kind == Sort::deduced && given != nullptr) {
    const bool is_reference = made.type.is_reference && !(is_in_library() && given->declared.is_number());
    made.type = given->declared;
    made.type.is_reference = is_reference && (!is_in_library() || made.type.kind != Sort::pointer);
  }
  if (made.type.kind == Sort::array) made.type = made.type.element->wrapped(Sort::pointer);
  if (made.type.is_constant && made.type.is_number()) made.type.is_reference = false;
  if (skip("=")) made.default_at = std::exchange(here_.next, next_among(tokens_, here_.next, ","));
  return made;
}

Reader::Signature Reader::signature_of(const Declaration& function, const Callable& callable, const Values& given) {
  const Nested nested(*this);
  const Visit visit(*this, function, function.parameters, callable.scopes);
  for (size_t k = 0; k < std::min(callable.type_arguments.size(), function.type_parameters.size()); ++k)
    declare(function.type_parameters[k], {.type = callable.type_arguments[k]});
  Signature made{{{}, function.kind == Declaration::Kind::function ? Sort::deduced : Sort::nothing}, {}, {}};
  if (is_at("void") && is_at(")", 1)) ++here_.next;
  for (; function.parameters != 0 && !is_at(") { => ->"); skip(", ;")) {
    const size_t number = made.parameters.size();
    made.parameters.push_back(parameter(number < given.size() ? &given[number] : nullptr));
    if (!is_at(", ; ) { => ->")) expect(")");
  }
  if (const size_t arrow = next_among(tokens_, here_.next + 1, "-> {");
      arrow < function.body && language() == Language::cpp) {
    here_.next = arrow + 1;
    made.result = whole_type();
  } else if (!function.name.empty() && made.result.kind == Sort::deduced) {
    // Words from other files, such as macros for linkage, are passed over.
    for (here_.next = function.begin; here_.next + 1 < function.at && peek().kind != Token::Kind::symbol;
         ++here_.next) {
      size_t ahead = 0;
      while (here_.next + ahead + 1 < function.at && is_at("static inline const constexpr extern", ahead)) ++ahead;
      if (is_at_a_type(ahead) || is_at("::", ahead + 1)) break;
      if (here_.next + ahead + 1 < function.at) here_.next += ahead;
    }
    made.result = here_.next == function.at ? Declared{} : whole_type();
  }
  made.result.is_reference = false;
  made.scopes = here_.scopes;
  return made;
}

TypedValue Reader::call_library(std::string_view name, Values given) {
  for (size_t i = 1; i < given.size() && given[0].declared.is_string && name != "filled"; ++i)
    given[i] = as_string(given[i]);
  return call({in_library(name)}, std::move(given));
}

TypedValue Reader::call(const Callable& callable, Values given) {
  const Declaration* chosen = nullptr;
  std::optional<Signature> best;
  size_t least = no_match;
  for (const Declaration* function : callable.overloads) {
    std::optional<Signature> signature;
    try {
      if (function->kind == Declaration::Kind::function || callable.overloads.size() == 1)
        signature = signature_of(*function, callable, given);
    } catch (const Mistake&) {
      if (callable.overloads.size() == 1) throw;
    } catch (const TypeError&) {
      if (callable.overloads.size() == 1) throw;
    }
    if (!signature || signature->parameters.size() < given.size()) continue;
    size_t sum = function->type_parameters.size();
    for (size_t i = 0; i < signature->parameters.size(); ++i) {
      const Parameter& wanted = signature->parameters[i];
      sum += i < given.size() ? distance(given[i], wanted.type) : wanted.default_at != 0 ? 1 : no_match;
    }
    if (sum < least) std::tie(least, chosen, best) = std::tuple(sum, function, std::move(signature));
  }
  if (!best) throw TypeError("these arguments do not suit {:.40}", callable.overloads[0]->name);

  for (size_t i = 0; i < best->parameters.size(); ++i) {
    const Declared& type = best->parameters[i].type;
    if (i == given.size()) {
      const Visit visit(*this, *chosen, best->parameters[i].default_at, best->scopes);
      given.push_back(assignment());
      here_.variables.clear();
    }
    const bool is_by_address = type.is_reference &&
                               (type.is_number() || type.kind == Sort::pointer || language() == Language::csharp) &&
                               !chosen->is_in_library;
    if (type.is_reference && type.is_number() && given[i].declared.type != type.type)
      throw TypeError("a reference needs a variable of its own type");
    given[i] = is_by_address || (type.is_reference && type.is_number())
                   ? pointer_to(given[i])
                   : convert(chosen->is_in_library ? given[i] : copied(given[i], type), type);
  }
  const Instance instance = instance_of(*chosen, std::move(*best));
  return make(Expression::Kind::call, instance.result, std::move(given), instance.number);
}

Reader::Instance Reader::instance_of(const Declaration& function, Signature signature) {
  std::string key = signature.result.key();
  for (const Parameter& one : signature.parameters) key += one.type.key();
  for (const auto& [name, meaning] : signature.scopes.back()) key += meaning.type.value_or(Declared{}).key();
  const auto [place, is_new] =
      instances_.try_emplace({&function, key}, Instance{source_.functions.size(), signature.result});
  Instance& instance = place->second;
  if (!is_new && instance.result.kind == Sort::deduced) throw TypeError("give {:.40} a type", function.name);
  if (!is_new) return instance;
  source_.functions.push_back({instance.result.held()});

  const Nested nested(*this);
  const Visit visit(*this, function, function.body, std::move(signature.scopes));
  here_.result = &instance.result;
  for (const auto& [name, type, default_at] : signature.parameters) {
    const bool is_by_address =
        type.is_reference &&
        (type.is_number() || (!is_in_library() && (type.kind == Sort::pointer || language() == Language::csharp)));
    const TypedValue variable = new_variable(is_by_address ? type.wrapped(Sort::pointer) : type);
    if (!name.empty()) here_.scopes.back()[name] = {is_by_address ? dereference(variable) : variable};
  }
  const Place start = tokens_[function.at].place;
  const size_t errors = errors_.size();
  Statement body;
  attempt([&] {
    body = function_body();
    if (instance.result.kind == Sort::deduced) instance.result = {{8, false}, Sort::nothing};
    if (here_.returns == 0 && instance.result.kind != Sort::nothing && errors_.size() == errors)
      throw Mistake{start, "this function never returns a value"};
  });
  if (instance.result.kind == Sort::deduced) instance.result = {};
  source_.functions[instance.number] = {instance.result.held(), std::move(here_.variables), std::move(body),
                                        function.is_in_library ? Place{0, 0} : start, std::string(function.name)};
  return instance;
}

}  // namespace quern::lang
