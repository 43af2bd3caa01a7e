// The parser, whose parts call each other: a function is read when an expression first calls it. Each group of members
// has the file that its comment names.
#pragma once

#include <functional>
#include <map>

#include "lang/outline.h"
#include "lang/typing.h"

namespace quern::lang {

// One of these. One with neither had an error, which has been told.
struct Meaning {
  std::optional<TypedValue> value{};
  std::optional<Declared> type{};
};
using Scopes = std::vector<std::map<std::string_view, Meaning>>;

// The functions of one name, or a lambda with what it sees.
struct Callable {
  std::vector<const Declaration*> overloads;
  Scopes scopes{};
  std::vector<Declared> type_arguments{};
};

class Reader {
 public:
  // Without `has_wide_strings`, those of C# and Java stay UTF-8, which serves if no character is looked at.
  Reader(std::string name, std::string_view text, Language language, bool has_wide_strings);

  // entry.cpp
  Source whole(std::string_view wanted);
  bool sees_characters() const { return sees_characters_; }

 private:
  using Values = std::vector<TypedValue>;
  struct Parameter {
    std::string_view name;
    Declared type;
    size_t default_at = 0;
  };
  struct Signature {
    Declared result;
    std::vector<Parameter> parameters;
    Scopes scopes;  // with its type parameters
  };
  struct Instance {
    size_t number;
    Declared result;
  };
  // Where the parser is.
  struct Position {
    size_t next = 0;
    Scopes scopes = {{}};
    const Declaration* inside = nullptr;
    Words variables{};  // of the function that is being read, as are the rest
    Declared* result = nullptr;
    size_t returns = 0, loops = 0, breakable = 0;
    bool has_stand_in = false;  // in this statement, whose types then mean nothing
  };
  // Reads elsewhere while it lives.
  class Visit {
   public:
    Visit(Reader& reader, const Declaration& declaration, size_t next, Scopes scopes = {});
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { reader_.here_ = std::move(before_); }

   private:
    Reader& reader_;
    Position before_;
  };
  // Counts how deep the parser is.
  class Nested {
   public:
    explicit Nested(Reader& reader);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    size_t& depth_;
  };

  // reader.cpp
  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(here_.next + ahead, end_of_file())]; }
  size_t end_of_file() const { return is_in_library() ? tokens_.size() - 1 : library_begin_ - 1; }
  bool is_at(std::string_view words, size_t ahead = 0) const { return is_among(peek(ahead).text, words); }
  bool is_in_library() const { return here_.inside != nullptr && here_.inside->is_in_library; }
  Language language() const { return is_in_library() ? Language::cpp : language_; }
  bool skip(std::string_view words);
  void skip_bracket() { here_.next = after_bracket(tokens_, here_.next); }
  void expect(std::string_view text);
  std::string_view expect_name();
  [[noreturn]] void fail(std::string_view reason);  // at the next token; a TypeError is at the last
  Place last_place() const { return tokens_[here_.next - size_t(here_.next != 0)].place; }
  // Notes an error of the user's code, and says whether there was none.
  bool attempt(const std::function<void()>& reading);
  void note_error(Place place, const std::string& reason);
  // Stands for what had an error, so that the rest of the statement is still read.
  TypedValue stand_in();
  const Meaning* find_local(std::string_view name) const;
  std::vector<const Declaration*> declarations_of(std::string_view name, std::string_view scope = "") const;
  std::vector<const Declaration*> in_library(std::string_view name) const;
  void declare(std::string_view name, Meaning meaning);
  TypedValue new_variable(const Declared& type, bool is_global = false);
  u64 run_now(Statement statement);
  u64 constant(const TypedValue& value);
  const Meaning& meaning_of(const Declaration& declaration);

  // type_reader.cpp
  bool is_at_a_type(size_t ahead = 0);
  std::optional<Declared> type_called(std::string_view name);
  Declared string_type() const;
  Declared base_type();
  Declared generic_type(std::string_view name);
  Declared record_type();
  Declared with_stars(Declared type);
  Declared with_brackets(Declared type, std::optional<TypedValue>* count = nullptr);
  Declared whole_type() { return with_stars(base_type()); }

  // declaration_reader.cpp
  Statement declarators();
  Meaning declarator(const Declared& base, bool is_global, Statement& start, std::string_view& name);
  std::optional<TypedValue> first_value(Declared& type, const std::optional<TypedValue>& count);
  TypedValue constructed(const Declared& type, Values given);
  TypedValue in_braces(Declared& type);
  size_t gather_elements(const Declared& type, u64 offset, std::vector<std::pair<u64, TypedValue>>& all);
  TypedValue as_string(TypedValue value);
  TypedValue copied(TypedValue value, const Declared& to);
  TypedValue new_object(Object object, const Declared& type);

  // expression_reader.cpp
  TypedValue expression();
  TypedValue assignment();
  TypedValue changed(TypedValue place, std::string_view symbol, TypedValue value, bool gives_old = false);
  TypedValue operation(std::string_view symbol, TypedValue a, TypedValue b);
  TypedValue operations(size_t loosest);
  TypedValue prefixed();
  TypedValue postfixed(TypedValue value);
  TypedValue member_of(TypedValue value);
  TypedValue primary();
  TypedValue literal();
  TypedValue created();
  TypedValue named();
  std::optional<TypedValue> built_in(std::string_view name);
  void note_characters_of(const TypedValue& value);

  // call_reader.cpp
  Values arguments(std::string_view opening = "(");
  std::optional<TypedValue> lambda();
  Signature signature_of(const Declaration& function, const Callable& callable, const Values& given);
  Parameter parameter(const TypedValue* given);
  TypedValue call(const Callable& callable, Values given);
  TypedValue call_library(std::string_view name, Values given);
  Instance instance_of(const Declaration& function, Signature signature);

  // statement_reader.cpp
  Statement function_body();
  Statement statement();
  Statement plain_statement(Place place);
  Statement other_statement();
  Statement with_value(Statement::Kind kind, TypedValue value, Place place = {});
  Statement ended(Statement statement);
  Statement giving(std::optional<TypedValue> value);
  TypedValue bracketed();
  Statement scoped();
  Statement block(Statement all, bool has_labels);
  Statement with_body(Statement loop, Statement step, Statement first = {});
  Statement counted_loop(Place place);
  Statement loop_over_elements(Place place);

  // entry.cpp
  std::optional<Signature> as_entry(const Declaration& function);
  const Declaration& choose_entry(std::string_view wanted);
  bool mentions(const Declaration& function, std::string_view name, bool as_changed = false) const;
  void make_main(const Declaration& entry);
  void run_initialisers();
  void gather_tables();

  Source source_;
  Language language_;
  bool has_wide_strings_, sees_characters_ = false;
  std::deque<std::string> pasted_;
  std::vector<Token> tokens_;  // the user's, and then the library's
  size_t library_begin_;
  Outline outline_;
  std::multimap<std::string_view, const Declaration*> by_name_;

  Position here_;
  size_t depth_ = 0, tokens_read_ = 0;
  std::map<const Declaration*, Meaning> globals_;
  std::map<std::pair<const Declaration*, std::string>, Instance> instances_;
  std::vector<std::shared_ptr<const Callable>> callables_;  // their addresses are in the keys of instances
  std::map<std::pair<u32, u32>, std::string> errors_;       // by line and column
};

// An error at a place of its own. With no reason, it follows from one that has been told.
struct Mistake {
  Place place;
  std::string reason;
};

}  // namespace quern::lang
