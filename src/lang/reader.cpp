#include "lang/reader.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "lang/evaluator.h"
#include "lang/library.h"
#include "lang/parser.h"
#include "lang/preprocessor.h"

namespace quern::lang {

Reader::Reader(std::string name, std::string_view text, Language language, bool has_wide_strings)
    : source_{std::move(name)},
      language_(language),
      has_wide_strings_(has_wide_strings),
      tokens_(preprocess(tokens_of(text, language), source_, pasted_)),
      library_begin_(tokens_.size()) {
  static const auto& library = *new std::vector<Token>(tokens_of(library_source(), Language::cpp));
  outline_.add(tokens_, 0, false);
  tokens_.insert(tokens_.end(), library.begin(), library.end());
  outline_.add(tokens_, library_begin_, true);
  for (const Declaration& one : outline_.declarations) by_name_.emplace(one.name, &one);
}

Reader::Visit::Visit(Reader& reader, const Declaration& declaration, size_t next, Scopes scopes) : reader_(reader) {
  scopes.emplace_back();
  before_ = std::exchange(reader.here_, {next, std::move(scopes), &declaration});
}

Reader::Nested::Nested(Reader& reader) : depth_(reader.depth_) {
  if (depth_ == deepest_nesting)
    reader.source_.fail(reader.peek().place, fmt::format("this is nested more than {} deep", deepest_nesting));
  if (++reader.tokens_read_ > 4 * largest_source)
    reader.source_.fail(reader.peek().place, "the templates make this too large");
  ++depth_;
}

bool Reader::skip(std::string_view words) {
  if (!is_at(words) || peek().kind == Token::Kind::end) return false;
  ++here_.next;
  return true;
}

void Reader::fail(std::string_view reason) {
  if (is_in_library()) throw TypeError("{}", reason);
  throw Mistake{peek().place, peek().kind == Token::Kind::bad ? objection_to(peek()) : std::string(reason)};
}

void Reader::expect(std::string_view text) {
  if (!skip(text)) fail(fmt::format("expected {} before {:.40}", text, printable(peek().text)));
}

std::string_view Reader::expect_name() {
  if (is_at("goto float double")) fail(fmt::format("quern has no {}", peek().text));
  if (peek().kind != Token::Kind::word ||
      is_at("if else for while do switch case default break continue return typedef struct signed unsigned int"))
    fail(fmt::format("expected a name or a value before {:.40}", printable(peek().text)));
  return tokens_[here_.next++].text;
}

// What goes wrong in the library is the caller's mistake.
bool Reader::attempt(const std::function<void()>& reading) {
  if (is_in_library()) return reading(), true;
  const size_t scopes = here_.scopes.size();
  try {
    reading();
    return true;
  } catch (const TypeError& error) {
    if (!here_.has_stand_in) note_error(last_place(), error.what());
  } catch (const Mistake& mistake) {
    note_error(mistake.place, mistake.reason);
  }
  here_.scopes.resize(scopes);
  return false;
}

void Reader::note_error(Place place, const std::string& reason) {
  constexpr size_t max_errors = 20;
  if (!reason.empty() && errors_.size() < max_errors)
    errors_.try_emplace({place.line, place.column}, source_.at(place, reason));
}

TypedValue Reader::stand_in() {
  here_.has_stand_in = true;
  return new_variable({});
}

const Meaning* Reader::find_local(std::string_view name) const {
  for (auto scope = here_.scopes.rbegin(); scope != here_.scopes.rend(); ++scope)
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  return nullptr;
}

// Those of the class that is named or being read, or else all.
std::vector<const Declaration*> Reader::declarations_of(std::string_view name, std::string_view scope) const {
  std::vector<const Declaration*> all, near;
  if (scope.empty() && here_.inside != nullptr) scope = here_.inside->scope;
  for (auto [one, end] = by_name_.equal_range(name); one != end; ++one) {
    if (one->second->is_in_library != is_in_library() || one->second->kind == Declaration::Kind::initialiser) continue;
    all.push_back(one->second);
    if (one->second->scope == scope) near.push_back(one->second);
  }
  return near.empty() ? all : near;
}

std::vector<const Declaration*> Reader::in_library(std::string_view name) const {
  std::vector<const Declaration*> all;
  for (auto [one, end] = by_name_.equal_range(name_in_library(name)); one != end; ++one)
    if (one->second->is_in_library) all.push_back(one->second);
  return all;
}

void Reader::declare(std::string_view name, Meaning meaning) {
  if (!here_.scopes.back().emplace(name, std::move(meaning)).second) throw TypeError("{:.40} is declared twice", name);
}

TypedValue Reader::new_variable(const Declared& type, bool is_global) {
  const size_t number = source_.variables.size();
  source_.variables.push_back(type.held());
  source_.memory.variables.push_back(0);
  if (!is_global) here_.variables.push_back(u32(number));
  return convert(make(Expression::Kind::variable, type, {}, number), type);
}

// With the memory that the initialisers have made so far. After an error there may be gaps in what it calls.
u64 Reader::run_now(Statement statement) {
  if (!errors_.empty()) return 1;
  const Function function{address_type, {}, std::move(statement), last_place()};
  return evaluate(source_, function, "", 0, &source_.memory);
}

u64 Reader::constant(const TypedValue& value) {
  if (value.is_constant()) return value.expression.value;
  const std::function<bool(const Expression&)> is_local = [&](const Expression& part) {
    return (part.kind == Expression::Kind::variable && std::ranges::count(here_.variables, part.value) != 0) ||
           std::ranges::any_of(part.parts, is_local);
  };
  if (is_local(value.expression)) throw TypeError("this must be a constant");
  return run_now({Statement::Kind::give, value.expression});
}

// Of a type, a constant or a global variable, which is read and given its value when it is first needed.
const Meaning& Reader::meaning_of(const Declaration& declaration) {
  const auto [place, is_new] = globals_.try_emplace(&declaration);
  Meaning& meaning = place->second;
  if (!is_new) return meaning;
  const Nested nested(*this);
  const Visit visit(*this, declaration, declaration.begin);
  attempt([&] {
    if (declaration.kind == Declaration::Kind::enumerator) {
      const auto before =
          std::ranges::find(outline_.declarations, &declaration, [](const Declaration& one) { return &one; }) - 1;
      ++here_.next;
      meaning.value = skip("=")              ? number(constant(convert(assignment(), {{64, true}})), {64, true})
                      : declaration.is_later ? binary("+", meaning_of(*before).value.value_or(number(0)), number(1))
                                             : number(0);
      const u64 value = meaning.value->expression.value;
      if (meaning.value->declared.type.bits == 64 && value + (1u << 31) < u64(3) << 31)
        meaning.value = number(value, {32, value >> 31 != 1});
      return;
    }
    const Declared base = base_type();
    if (declaration.is_later) here_.next = declaration.at;
    if (declaration.kind != Declaration::Kind::variable) {
      Declared type = with_stars(base);
      if (declaration.kind == Declaration::Kind::alias && declaration.at > declaration.begin)
        expect_name(), type = with_brackets(type);
      meaning.type = type;
      return;
    }
    Statement start;
    std::string_view name;
    Meaning made = declarator(base, true, start, name);
    run_now(std::move(start));
    meaning = std::move(made);
  });
  return meaning;
}

Source parse(std::string name, std::string_view text, std::string_view wanted) {
  if (text.size() > largest_source) throw Error("{} is larger than the limit of 1 MiB", name);
  const Language language = language_of(name, text);
  try {
    Reader reader(name, text, language, false);
    Source source = reader.whole(wanted);
    return language != Language::cpp && reader.sees_characters() ? Reader(name, text, language, true).whole(wanted)
                                                                 : source;
  } catch (const Error&) {
    const std::optional<std::string> other = other_language_of(name, text);
    if (!other) throw;
    if (other == "Python")
      throw Error("{}: this looks like Python; quern's Python package runs it as it is, by quern.Hash.from_function",
                  name);
    throw Error(
        "{}: this looks like {}, and quern reads C, C++, C# and Java. `quern hash --identify` says from some known "
        "names "
        "whether the hash is built in. If not, write it in C, as in: u32 hash(bytes text) {{ u32 h = 5381; for (u8 c : "
        "text) h = h * 33 + c; return h; }}",
        name, *other);
  }
}

}  // namespace quern::lang
