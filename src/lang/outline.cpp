#include "lang/outline.h"

#include <tuple>
#include <utility>

namespace quern::lang {
namespace {

class Scanner {
  using Kind = Declaration::Kind;

 public:
  Scanner(const std::vector<Token>& tokens, size_t begin, bool is_library, Outline& outline)
      : tokens_(tokens), at_(begin), is_library_(is_library), outline_(outline) {}

  void scan() {
    while (tokens_[at_].kind != Token::Kind::end) {
      if (is("}") && scopes_.size() > 1) scopes_.pop_back();
      if (is("[")) {
        at_ = after_bracket(tokens_, at_);
      } else if (is("@")) {
        at_ = is("(", 2) ? after_bracket(tokens_, at_ + 2) : at_ + (is_word(at_ + 1) ? 2 : 1);
      } else if (is("} ) ] ; :") || (is("public private protected") && is(":", 1))) {
        ++at_;
      } else if (is("template")) {
        template_head();
      } else {
        declaration();
        type_parameters_.clear();
      }
    }
  }

 private:
  const Token& token(size_t at) const { return tokens_[std::min(at, tokens_.size() - 1)]; }
  bool is(std::string_view words, size_t ahead = 0) const { return is_among(token(at_ + ahead).text, words); }
  bool is_word(size_t at) const { return token(at).kind == Token::Kind::word; }
  size_t next(size_t from, std::string_view symbols) const { return next_among(tokens_, from, symbols); }

  Declaration& declare(Kind kind, size_t name, size_t begin) {
    return outline_.declarations.emplace_back(Declaration{.kind = kind,
                                                          .name = token(name).text,
                                                          .scope = scopes_.back(),
                                                          .begin = begin,
                                                          .at = name,
                                                          .type_parameters = type_parameters_,
                                                          .is_in_library = is_library_});
  }

  void template_head() {
    for (++at_; tokens_[at_].kind != Token::Kind::end && !is("> >> ; {"); ++at_)
      if (is_word(at_) && is(", > =", 1)) type_parameters_.push_back(tokens_[at_].text);
    at_ += size_t(is("> >>"));
  }

  void declaration() {
    const size_t begin = at_, stop = next(begin, "( = => ; {");
    size_t keyword = begin;
    while (keyword < stop && !is_among(token(keyword).text, "class struct union enum namespace interface")) ++keyword;
    const std::string_view ending = token(stop).text;
    if (is("using") && is("=", 2)) declare(Kind::alias, begin + 1, begin + 3);
    if (is("using import package") || (is("namespace") && ending != "{")) {
      for (size_t i = begin; is("namespace") && i < stop; ++i) outline_.scopes.insert(token(i).text);
      at_ = next(begin + 1, ";");
    } else if (is("typedef")) {
      if (keyword < stop && ending == "{") type_with_body(keyword, stop);
      variables(Kind::alias, begin + 1, ending == "{" ? after_bracket(tokens_, stop) : begin + 1);
    } else if (ending == "{" && (keyword < stop || is("extern"))) {
      at_ = stop + 1;
      if (keyword < stop) type_with_body(keyword, stop);
      if (token(keyword).text == "enum") at_ = after_bracket(tokens_, stop);
      if (token(keyword).text != "enum") scopes_.push_back(keyword < stop ? token(keyword + 1).text : scopes_.back());
    } else if (ending == "{" && stop - begin <= 1) {
      Declaration& block = declare(Kind::initialiser, stop, begin);
      std::tie(block.body, block.end) = std::pair(stop, at_ = after_bracket(tokens_, stop));
    } else if (ending == "(") {
      function(begin, stop);
    } else {
      variables(Kind::variable, begin, begin);
    }
    at_ = std::max(at_, begin + 1);
  }

  void type_with_body(size_t keyword, size_t open) {
    const size_t name = keyword + (is_among(token(keyword + 1).text, "class struct") ? 2 : 1);
    for (size_t i = name; i < open && (i == name || token(keyword).text == "namespace"); ++i)
      outline_.scopes.insert(token(i).text);
    if (is_word(name) && is_among(token(keyword).text, "struct union enum")) declare(Kind::record, name, keyword);
    if (token(keyword).text != "enum") return;
    for (size_t member = open + 1; is_word(member);) {
      declare(Kind::enumerator, member, member).is_later = member != open + 1;
      member = next(member, ",");
      if (token(member++).text != ",") break;
    }
  }

  void function(size_t begin, size_t open) {
    const size_t name = open - size_t(open != begin);
    if (token(name).text == "operator" && token(open + 1).text == ")") open += 2;
    const size_t closed = after_bracket(tokens_, std::min(open, tokens_.size() - 1));
    size_t body = next(closed, "{ ; =>"), parameters = open + 1;
    // Before C89, the parameters' types followed the bracket.
    if (token(body).text == ";" && is_among(token(open + 2).text, ", )") && is_word(open + 1) && body > closed + 1 &&
        is_among(token(body - 1).text, token(open + 1).text))
      std::tie(parameters, body) = std::pair(closed, next(closed, "{"));
    // A macro from another file may stand alone, with no semicolon.
    if (name == begin && token(name).text != scopes_.back() && token(closed).text != "{") return void(at_ = closed);
    at_ = token(body).text == "{" ? after_bracket(tokens_, body) : next(body, ";");
    if (!is_word(name) || !is_among(token(body).text, "{ =>")) return;
    const bool constructs = token(name).text == scopes_.back() && (name == 0 || token(name - 1).text != "~");
    Declaration& made = declare(constructs ? Kind::initialiser : Kind::function, name, begin);
    std::tie(made.parameters, made.body, made.end) = std::tuple(parameters, body, at_);
  }

  // A name is the last word before a value or a comma, outside any brackets.
  void variables(Kind kind, size_t begin, size_t from) {
    for (bool is_later = false;; is_later = true) {
      size_t name = 0, at = from;
      for (int angles = 0;
           token(at).kind != Token::Kind::end && !is_among(token(at).text, angles > 0 ? "; {" : "= => ; , { } )");) {
        angles += token(at).text == "<" ? 1 : token(at).text == ">" ? -1 : token(at).text == ">>" ? -2 : 0;
        if (is_word(at) && angles <= 0) name = at;
        at = is_among(token(at).text, "[ (") ? after_bracket(tokens_, at) : at + 1;
      }
      // A comma may also be one between the types of a value, as in `= new Map<int, string>()`.
      if (name != 0 && (!is_later || is_among(token(name + 1).text, "= , ; [ {"))) {
        Declaration& made = declare(kind, name, begin);
        std::tie(made.is_later, made.at) = std::pair(is_later, is_later ? from : name);
      }
      // A property of C# ends with its braces, unless it has a value.
      if (token(at).text == "{" && !is_among(token(at_ = after_bracket(tokens_, at)).text, "= , ;")) return;
      at_ = next(at, ", ;");
      if (!is(",")) return;
      from = at_ + 1;
    }
  }

  const std::vector<Token>& tokens_;
  size_t at_;
  bool is_library_;
  Outline& outline_;
  std::vector<std::string_view> scopes_ = {""}, type_parameters_;
};

int depth_change(const Token& token) {
  if (token.kind != Token::Kind::symbol || token.text.size() != 1) return 0;
  const char c = token.text[0];
  return c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
}

}  // namespace

size_t after_bracket(const std::vector<Token>& tokens, size_t open) {
  for (int depth = 0; tokens[open].kind != Token::Kind::end;)
    if ((depth += depth_change(tokens[open++])) <= 0) break;
  return open;
}

size_t next_among(const std::vector<Token>& tokens, size_t at, std::string_view symbols) {
  at = std::min(at, tokens.size() - 1);
  while (tokens[at].kind != Token::Kind::end && depth_change(tokens[at]) >= 0 && !is_among(tokens[at].text, symbols))
    at = after_bracket(tokens, at);
  return at;
}

void Outline::add(const std::vector<Token>& tokens, size_t begin, bool is_library) {
  Scanner(tokens, begin, is_library, *this).scan();
}

}  // namespace quern::lang
