#include "hash/expression_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/big.h"
#include "base/error.h"
#include "base/text.h"
#include "hash/references.h"
#include "hash/source_hash.h"

namespace quern::hash {
namespace {

using Term = Expression::Term;
using Kind = Term::Kind;

bool is_digest(const Term& term) { return term.kind == Kind::hash || term.kind == Kind::hmac; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Term whole() {
    Term root = text_.find('(') == std::string_view::npos ? lone_hash() : joined(0, false);
    if (!trim_spaces(rest_).empty()) fail("it should end here");
    if (!is_digest(root)) fail("all of it should be inside one hash, as in md5(x + salt)");
    if (!uses_candidate_) fail("it never uses x, the candidate");
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view reason) const {
    throw Error("in the hash '{:.200}', at column {}: {}", printable(text_), text_.size() - rest_.size() + 1, reason);
  }

  bool skip(char wanted) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char wanted) {
    if (!skip(wanted)) fail(fmt::format("expected {}", wanted));
  }

  std::string word() {
    skip(' ');
    const auto* end =
        std::ranges::find_if_not(rest_, [](char c) { return std::isalnum(u8(c)) != 0 || c == '-' || c == '_'; });
    const std::string_view found(rest_.begin(), end);
    rest_.remove_prefix(found.size());
    return ascii_lower(found);
  }

  // "md5" or "hmac-md5", without its parts.
  static Term hash_called(std::string_view name) {
    std::string_view inner = name;
    const auto drop = [&](std::string_view prefix) {
      if (!inner.starts_with(prefix)) return false;
      inner.remove_prefix(std::min(inner.find_first_not_of("-_", prefix.size()), inner.size()));
      return true;
    };
    const bool pbkdf2 = drop("pbkdf2"), hmac = drop("hmac");
    const Hash* hash = hash_named(inner);
    if (hash != nullptr && (pbkdf2 || hmac) && !has_hmac(*hash))
      throw Error("HMAC is not supported for {}", hash->name);
    if (hash != nullptr && pbkdf2)
      throw Error("PBKDF2 stands alone, as in -m pbkdf2-sha256; a rule can fold case, as in -j l");
    if (hash != nullptr) return {.kind = hmac ? Kind::hmac : Kind::hash, .hash = hash};
    if (parse_big(name))
      throw Error(
          "hashcat's mode {:.20} is not supported; if it is made of plain hashes, write it as in md5(sha1(x) + salt)",
          name);
    std::vector<std::string_view> known;
    for (const auto list : {all_hashes, name_hashes})
      for (const Hash& one : list()) known.push_back(one.name);
    throw Error("unknown hash '{:.60}'; choose from {}, or put hmac- or pbkdf2- before one", printable(name),
                fmt::join(known, ", "));
  }

  Term lone_hash() {
    std::string name = ascii_lower(trim_spaces(std::exchange(rest_, {})));
    Term text{Kind::candidate};
    if (name.ends_with("-lower") || name.ends_with("-upper")) {
      text = {name.ends_with("-lower") ? Kind::lower : Kind::upper, {text}};
      name.resize(name.rfind('-'));
    }
    Term root = hash_called(name);
    root.parts.push_back(text);
    if (root.kind != Kind::hash) root.parts.push_back({Kind::salt});
    uses_candidate_ = true;
    return root;
  }

  Term joined(size_t depth, bool wide) {
    Term all{Kind::join};
    do all.parts.push_back(single(depth, wide));
    while (skip('+'));
    return all.parts.size() == 1 ? std::move(all.parts[0]) : std::move(all);
  }

  Bytes quoted() {
    const char quote = skip('"') ? '"' : skip('\'') ? '\'' : '\0';
    if (quote == '\0') fail("expected x, salt, a quoted string or a function");
    Bytes bytes;
    for (; !rest_.starts_with(quote); rest_.remove_prefix(1)) {
      if (rest_.size() < 2) fail("a string is not closed");
      if (rest_[0] == '\\') {
        rest_.remove_prefix(1);
        if (rest_[0] != '\\' && rest_[0] != '"' && rest_[0] != '\'')
          fail("a backslash escapes only quotes and itself; write other bytes as hex(\"0a\")");
      }
      bytes += rest_[0];
    }
    rest_.remove_prefix(1);
    return bytes;
  }

  Term literal(Bytes bytes) const {
    if (bytes.size() > longest_literal) fail(fmt::format("a string may have at most {} bytes", longest_literal));
    return {.kind = Kind::literal, .literal = std::move(bytes)};
  }

  u64 seed(size_t bytes) {
    const std::string digits = word();
    const size_t prefix = digits.starts_with("0x") ? 2 : 0;
    u64 value = 0;
    const auto [end, error] =
        std::from_chars(digits.data() + prefix, digits.data() + digits.size(), value, prefix != 0 ? 16 : 10);
    if (error != std::errc() || end != digits.data() + digits.size() || (bytes == 4 && value > ~0u))
      fail(fmt::format("a seed is a number of {} bits", 8 * bytes));
    return value;
  }

  Term single(size_t depth, bool wide) {
    if (depth > deepest_expression || ++terms_ > max_terms)
      fail(fmt::format("an expression may nest {} deep and have {} terms", deepest_expression, max_terms));
    const std::string name = word();
    if (name.empty()) return literal(quoted());
    if (name == "salt") return {Kind::salt};
    if (name == "x") {
      uses_candidate_ = true;
      return {Kind::candidate};
    }
    if (!skip('(')) fail(fmt::format("'{:.60}' is not x or salt; put quotes around text", name));
    Term term = call(name, depth + 1, wide);
    expect(')');
    return term;
  }

  Term call(const std::string& name, size_t depth, bool wide) {
    if (name == "hex") {
      const auto bytes = from_hex(quoted());
      if (!bytes) fail("hex takes pairs of hex digits, in quotes");
      return literal(*bytes);
    }
    if (name == "lower" || name == "upper") return {name == "lower" ? Kind::lower : Kind::upper, {joined(depth, wide)}};
    if (name == "utf16le") {
      if (wide) fail("this text is converted to UTF-16 twice");
      return {Kind::utf16, {joined(depth, true)}};
    }
    if (name == "raw") {
      if (wide) fail("a raw digest is not text, so it has no UTF-16");
      Term raw{Kind::raw, {joined(depth, false)}};
      if (!is_digest(raw.parts[0])) fail("raw takes a hash");
      return raw;
    }
    Term term = hash_called(name);
    term.parts.push_back(joined(depth, term.hash->reads_utf16));
    if (term.kind == Kind::hmac) {
      expect(',');
      term.parts.push_back(joined(depth, false));
    }
    if (term.hash->is_seeded && skip(',')) term.seed = seed(term.hash->seed_bytes);
    return term;
  }

  std::string_view text_, rest_;
  size_t terms_ = 0;
  bool uses_candidate_ = false;
};

}  // namespace

Term parse_expression(std::string_view text) { return Parser(text).whole(); }

}  // namespace quern::hash
