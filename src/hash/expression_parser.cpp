#include "hash/expression_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include <map>
#include "base/big.h"
#include "base/error.h"
#include "base/text.h"
#include "hash/crc.h"
#include "hash/references.h"

namespace quern::hash {
namespace {

using Term = Expression::Term;
using Kind = Term::Kind;

constexpr std::string_view crc_example =
    "crc(x, width=16, poly=0x1021, init=0xffff, refin=false, refout=false, xorout=0)";

bool is_digest(const Term& term) { return term.kind == Kind::hash || term.kind == Kind::hmac; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Term whole() {
    Term root = text_.find('(') == std::string_view::npos ? sliced(lone_hash()) : joined(0, false);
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
    const auto* end = std::ranges::find_if_not(
        rest_, [](char c) { return std::isalnum(u8(c)) != 0 || c == '-' || c == '_' || c == '/'; });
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
    if (name == "crc") throw Error("crc needs its parameters, as in {}", crc_example);
    std::vector<std::string_view> known;
    for (const Hash* one : built_in_hashes()) known.push_back(one->name);
    throw Error("unknown hash '{:.60}'; choose from {}, or put hmac- or pbkdf2- before one", printable(name),
                fmt::join(known, ", "));
  }

  Term lone_hash() {
    const std::string_view spelled = rest_.substr(0, rest_.find('['));
    rest_.remove_prefix(spelled.size());
    std::string name = ascii_lower(trim_spaces(spelled));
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

  u64 number(size_t bytes, std::string_view what) {
    const std::string digits = word();
    const size_t prefix = digits.starts_with("0x") ? 2 : 0;
    u64 value = 0;
    const auto [end, error] =
        std::from_chars(digits.data() + prefix, digits.data() + digits.size(), value, prefix != 0 ? 16 : 10);
    if (error != std::errc() || end != digits.data() + digits.size() || (bytes == 4 && value > ~0u))
      fail(fmt::format("{} is a number of {} bits", what, 8 * bytes));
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
    return sliced(std::move(term));
  }

  // As in Python, but of a digest's bytes.
  Term sliced(Term term) {
    if (!skip('[')) return term;
    if (!is_digest(term)) fail("only a hash can be cut, as in sha256(x)[:4]");
    const size_t size = term.hash->digest_bytes;
    const auto bound = [&](size_t otherwise, char after) {
      if (skip(after)) return otherwise;
      const bool is_from_end = skip('-');
      const size_t bytes = number(4, "a slice's bound");
      if (bytes > size) fail(fmt::format("a slice counts bytes, and this digest has {}", size));
      expect(after);
      return is_from_end ? size - bytes : bytes;
    };
    const size_t begin = bound(0, ':'), end = bound(size, ']');
    if (begin >= end) fail("this slice is empty");
    return {.kind = Kind::hash, .parts = {{Kind::raw, {std::move(term)}}}, .hash = &slice_of(begin, end)};
  }

  // As catalogues print them, with or without commas.
  const Hash& crc_parameters() {
    std::map<std::string, u64> given;
    while (skip(','), !trim_spaces(rest_).empty() && !trim_spaces(rest_).starts_with(')')) {
      const std::string name = word();
      if (std::ranges::count(split("width poly init refin refout xorout check residue name", ' '), name) == 0 ||
          !skip('='))
        fail(fmt::format("a CRC is written as in {}", crc_example));
      const std::string truth = name.starts_with("ref") ? word() : "";
      if (name.starts_with("ref") && truth != "true" && truth != "false") fail(name + " is true or false");
      given[name] = name == "name" ? quoted().size() : truth.empty() ? number(8, name) : u64(truth == "true");
    }
    if (!given.contains("width") || !given.contains("poly"))
      fail(fmt::format("a CRC needs its width and its poly, as in {}", crc_example));
    given.try_emplace("refout", given["refin"]);
    const Hash& crc = crc_of(
        {given["width"], given["poly"], given["init"], given["refin"] != 0, given["refout"] != 0, given["xorout"]});
    if (const std::string check = to_hex(crc.reference("123456789", 0));
        given.contains("check") && Big(check, 16) != given["check"])
      fail(fmt::format("these parameters give the check 0x{}", check));
    return crc;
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
    if (name == "crc") return {.kind = Kind::hash, .parts = {joined(depth, false)}, .hash = &crc_parameters()};
    Term term = hash_called(name);
    term.parts.push_back(joined(depth, term.hash->reads_utf16));
    if (term.kind == Kind::hmac) {
      expect(',');
      term.parts.push_back(joined(depth, false));
    }
    if ((term.hash->is_seeded || term.hash->default_start) && skip(','))
      term.seed = number(term.hash->seed_bytes, term.hash->is_seeded ? "a seed" : "a start");
    return term;
  }

  std::string_view text_, rest_;
  size_t terms_ = 0;
  bool uses_candidate_ = false;
};

}  // namespace

Term parse_expression(std::string_view text) { return Parser(text).whole(); }

}  // namespace quern::hash
