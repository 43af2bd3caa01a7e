// The half of the parser that reads types and expressions, and knows what names mean.
#pragma once

#include <map>

#include "lang/lexer.h"
#include "lang/typing.h"

namespace quern::lang {

class ExpressionReader {
 protected:
  struct Callable {
    size_t number;
    Declared result;
    std::vector<Declared> parameters;
    size_t depth;
  };
  // One of these.
  struct Meaning {
    std::optional<TypedValue> value{};  // a variable or a constant
    std::optional<size_t> table{};
    std::optional<Callable> function{};
    std::optional<Declared> type{};
  };
  // Counts how deep the parser is.
  class Nested {
   public:
    explicit Nested(ExpressionReader& reader);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    size_t& depth_;
  };

  ExpressionReader(std::string name, std::string_view text)
      : source_{std::move(name)}, tokens_(tokens_of(text, source_)) {}

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  bool skip(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect_name();
  [[noreturn]] void fail(std::string_view reason) const { source_.fail(peek().place, reason); }
  // Of the last token that was read.
  Place last_place() const { return tokens_[next_ - (next_ != 0 ? 1 : 0)].place; }
  std::string_view last_text() const { return tokens_[next_ - 1].text; }

  const Meaning* find(std::string_view name) const;
  void declare(std::string_view name, Meaning meaning);
  TypedValue new_variable(const Declared& type);

  bool is_at_a_type(size_t ahead = 0) const;
  // Without its stars. Nothing for `auto`.
  std::optional<Declared> base_type();
  Declared with_stars(Declared type);
  Declared whole_type();

  TypedValue expression();
  TypedValue assignment();
  TypedValue read(TypedValue pointer);
  u64 constant(const Declared& type);

  Source source_;
  std::vector<std::map<std::string_view, Meaning>> scopes_ = {{}};
  std::vector<Type> variables_;  // of the function that is being read
  size_t depth_ = 0;

 private:
  TypedValue operations(size_t loosest);
  TypedValue prefixed();
  TypedValue postfixed(TypedValue value);
  TypedValue primary();
  TypedValue named(std::string_view name);
  std::vector<TypedValue> arguments(size_t count);

  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace quern::lang
