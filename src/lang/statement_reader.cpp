#include <set>

#include "lang/reader.h"

namespace quern::lang {
namespace {

using Action = Statement::Kind;

}  // namespace

Statement Reader::with_value(Action kind, TypedValue value, Place place) {
  return {kind, std::move(value.expression), {}, is_in_library() ? Place{0, 0} : place};
}

Statement Reader::ended(Statement statement) {
  expect(";");
  return statement;
}

Statement Reader::giving(std::optional<TypedValue> value) {
  ++here_.returns;
  Declared& result = *here_.result;
  if (result.kind == Declared::Kind::deduced && value) {
    result = value->declared.kind == Declared::Kind::array ? value->declared.element->wrapped(Declared::Kind::pointer)
                                                           : value->declared;
    result.is_reference = result.is_constant = false;
  }
  if (value && result.is_number() != value->declared.is_number() && result.kind == Declared::Kind::integer)
    throw TypeError("this should return a number");
  return with_value(Action::give, convert(value.value_or(number(0)), result));
}

Statement Reader::function_body() {
  if (!skip("=> ->") || is_at("{")) return statement();
  return giving(assignment());
}

// After a mistake it goes on with the next statement. What that one may have declared is excused.
Statement Reader::statement() {
  const Nested nested(*this);
  const size_t start = here_.next, loops = here_.loops, breakable = here_.breakable;
  Statement read;
  here_.has_stand_in = false;
  if (attempt([&] { read = plain_statement(peek().place); })) return read;
  std::tie(here_.loops, here_.breakable) = std::pair(loops, breakable);
  size_t end =
      next_among(tokens_, start, is_among(tokens_[start].text, "if else for foreach while switch {") ? "{ ;" : ";");
  for (size_t at = start; at < end; ++at)
    if (tokens_[at].kind == Token::Kind::word && is_among(tokens_[at + 1].text, "= ; , [ : in") &&
        find_local(tokens_[at].text) == nullptr && declarations_of(tokens_[at].text).empty() &&
        !type_named(tokens_[at].text, language()))
      here_.scopes.back()[tokens_[at].text] = {};
  here_.returns += size_t(tokens_[start].text == "return");
  if (tokens_[end].text == "{" && end >= here_.next && end != start) {
    here_.next = end;
    ++here_.loops, ++here_.breakable;
    if (tokens_[start].text == "switch")
      skip_bracket();
    else
      scoped();
    --here_.loops, --here_.breakable;
  } else {
    end = tokens_[end].text == "}" ? end : after_bracket(tokens_, end);
    here_.next = std::max(end, std::min(start + 1, end_of_file()));
  }
  if (skip("else")) scoped();
  return {};
}

Statement Reader::plain_statement(Place place) {
  if (skip(";")) return {};
  if (skip("{")) return block({}, false);
  if (skip("if")) {
    skip("constexpr");
    Statement branch = with_value(Action::branch, truth_of(bracketed()));
    branch.parts.push_back(scoped());
    branch.parts.push_back(skip("else") ? scoped() : Statement{});
    return branch;
  }
  if (skip("for foreach")) {
    expect("(");
    here_.scopes.emplace_back();
    const bool is_counted = tokens_[next_among(tokens_, here_.next, ";")].text == ";";
    Statement all = is_counted ? counted_loop(place) : loop_over_elements(place);
    here_.scopes.pop_back();
    return all;
  }
  if (skip("while")) return with_body(with_value(Action::loop, truth_of(bracketed()), place), {});
  if (skip("do")) {
    Statement loop = with_body(with_value(Action::loop_once, number(0), place), {});
    expect("while");
    loop.value = truth_of(bracketed()).expression;
    return ended(std::move(loop));
  }
  if (skip("switch")) {
    Statement select = with_value(Action::select, convert(bracketed(), {{64, true}}));
    expect("{");
    ++here_.breakable;
    select = block(std::move(select), true);
    --here_.breakable;
    return select;
  }
  if (const bool is_break = is_at("break"); skip("break continue")) {
    if ((is_break ? here_.breakable : here_.loops) == 0) throw TypeError("this is outside any loop");
    return ended({is_break ? Action::leave : Action::skip});
  }
  if (skip("return"))
    return ended(
        giving(is_at(";") ? std::nullopt : std::optional(is_at("{") ? in_braces(*here_.result) : expression())));
  return other_statement();
}

// Checks never fail here, and nothing is thrown or printed.
Statement Reader::other_statement() {
  const auto skip_to_end = [&] { here_.next = next_among(tokens_, here_.next, ";"); };
  const bool is_free = find_local(peek().text) == nullptr;
  if (is_at("throw")) return skip_to_end(), ended(giving(std::nullopt));
  if (is_free && is_at("assert static_assert Debug Contract ArgumentNullException printf Console delete"))
    return skip_to_end(), ended({});
  if (is_at("[") && is_at("[", 1)) return skip_bracket(), Statement{};
  if (is_at("{", 1) && skip("unchecked checked unsafe try")) {
    Statement inner = scoped();
    while (skip("catch"))
      for (const char* bracket : {"(", "{"})
        if (is_at(bracket)) skip_bracket();
    return inner;
  }
  if (language() == Language::csharp && skip("fixed")) {
    expect("(");
    here_.scopes.emplace_back();
    Statement all = declarators();
    sees_characters_ = true;
    expect(")");
    all.parts.push_back(statement());
    here_.scopes.pop_back();
    return all;
  }
  // C# falls through only like this.
  if (is_at("goto") && is_at("case", 1) && is_at(";", 3) && is_at("case", 4) && peek(2).text == peek(5).text)
    return here_.next += 4, Statement{};
  if (skip("typedef")) {
    const Declared type = whole_type();
    declare(expect_name(), {.type = type});
    return ended({});
  }
  if (skip("using")) {
    const std::string_view name = expect_name();
    skip("=") ? declare(name, {.type = whole_type()}) : skip_to_end();
    return ended({});
  }
  const bool is_declaration = is_at_a_type() ? !is_at("(", 1)
                                             : is_free && peek().kind == Token::Kind::word &&
                                                   peek(1).kind == Token::Kind::word && !is_at("goto else");
  return ended(is_declaration ? declarators() : with_value(Action::evaluate, expression()));
}

TypedValue Reader::bracketed() {
  expect("(");
  TypedValue value = expression();
  expect(")");
  return value;
}

Statement Reader::scoped() {
  here_.scopes.emplace_back();
  Statement inner = statement();
  here_.scopes.pop_back();
  return inner;
}

Statement Reader::block(Statement all, bool has_labels) {
  std::set<std::optional<u64>> labels;
  here_.scopes.emplace_back();
  while (!skip("}")) {
    if (peek().kind == Token::Kind::end) expect("}");
    if (!has_labels || !is_at("case default")) {
      all.parts.push_back(statement());
      continue;
    }
    Statement label{Action::label};
    if (!skip("default") && skip("case"))
      label.value = number(constant(convert(operations(1), {{64, true}})), {64, true}).expression;
    if (!labels.insert(label.value ? std::optional(label.value->value) : std::nullopt).second)
      throw TypeError("this label comes twice");
    expect(":");
    all.parts.push_back(std::move(label));
  }
  here_.scopes.pop_back();
  return all;
}

Statement Reader::with_body(Statement loop, Statement step, Statement first) {
  ++here_.loops, ++here_.breakable;
  loop.parts.push_back({Action::block, {}, {std::move(first)}});
  loop.parts[0].parts.push_back(scoped());
  loop.parts.push_back(std::move(step));
  --here_.loops, --here_.breakable;
  return loop;
}

Statement Reader::counted_loop(Place place) {
  Statement all;
  all.parts.push_back(ended(is_at(";")       ? Statement{}
                            : is_at_a_type() ? declarators()
                                             : with_value(Action::evaluate, expression())));
  Statement loop = ended(with_value(Action::loop, is_at(";") ? number(1) : truth_of(expression()), place));
  Statement step = is_at(")") ? Statement{} : with_value(Action::evaluate, expression());
  expect(")");
  all.parts.push_back(with_body(std::move(loop), std::move(step)));
  return all;
}

Statement Reader::loop_over_elements(Place place) {
  const Declared type = whole_type();
  const std::string_view name = expect_name();
  if (!skip("in")) expect(":");
  TypedValue elements = expression();
  expect(")");
  if (!elements.declared.has_elements()) throw TypeError("only the text or an array can be looped over like this");
  note_characters_of(elements);
  const TypedValue whole = new_variable(elements.declared), count = new_variable({size_type}),
                   index = new_variable({size_type});
  const TypedValue element = dereference(binary("+", whole, index));
  const TypedValue each = type.is_reference && !type.is_constant
                              ? element
                              : new_variable(type.kind == Declared::Kind::deduced ? element.declared : type);
  declare(name, {each});
  Statement all;
  for (const TypedValue& start :
       {assign(whole, std::move(elements)), assign(count, size_from(whole)), assign(index, number(0))})
    all.parts.push_back(with_value(Action::evaluate, start));
  all.parts.push_back(with_body(with_value(Action::loop, binary("<", index, count), place),
                                with_value(Action::evaluate, changed(index, "+", number(1))),
                                each.expression.kind == Expression::Kind::variable
                                    ? with_value(Action::evaluate, assign(each, element))
                                    : Statement{}));
  return all;
}

}  // namespace quern::lang
