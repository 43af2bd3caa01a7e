#include "targets/target_line.h"

#include <algorithm>

#include "base/big.h"
#include "base/error.h"
#include "base/text.h"

namespace quern::targets {
namespace {

using SaltUse = hash::Expression::SaltUse;
constexpr size_t npos = std::string_view::npos;

// Potfiles hold millions of lines for other hashes, so a problem is returned and not thrown.
class Parser {
 public:
  Parser(const hash::Expression& expression, const TargetSyntax& syntax) : expression_(expression), syntax_(syntax) {}

  TargetLine parse(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (syntax_.username) {
      const size_t colon = line.find(':');
      if (colon == npos) return fail("with --username, a line starts with a user and a colon");
      target_.user = line.substr(0, colon);
      line.remove_prefix(std::min(line.find_first_not_of(" \t", colon + 1), line.size()));
    }
    if (line.starts_with("$2")) return fail("it looks like bcrypt, which is not supported");
    if (expression_.salt_use() == SaltUse::pbkdf2)
      pbkdf2(trim_spaces(line));
    else
      digest_and_salt(expression_.salt_use() == SaltUse::text ? line : without_file_name(line));
    if (!target_.problem.empty()) return std::move(target_);

    if (target_.salt.bytes.size() > hash::longest_salt)
      return fail("its salt has {} bytes, and the limit is {}", target_.salt.bytes.size(), hash::longest_salt);
    for (size_t i = 0; i < target_.mask.size(); ++i) {
      if (i < syntax_.mask.size()) target_.mask[i] &= syntax_.mask[i];
      target_.digest[i] &= target_.mask[i];
    }
    return std::move(target_);
  }

 private:
  template <class... Args>
  TargetLine fail(fmt::format_string<Args...> format, Args&&... args) {
    if (target_.problem.empty()) target_.problem = fmt::format(format, std::forward<Args>(args)...);
    return target_;
  }

  // "digest  name", "digest,name", "\digest  escaped name" or "MD5 (name) = digest".
  static std::string_view without_file_name(std::string_view line) {
    line = trim_spaces(line);
    const std::string_view first = line.substr(0, line.find_first_of(" \t,"));
    const size_t equals = line.rfind("= ");
    const bool is_tagged = first.find('(') != npos || line.substr(first.size()).starts_with(" (");
    if (is_tagged && equals != npos) return line.substr(equals + 2);
    return first.substr(first.starts_with('\\') ? 1 : 0);
  }

  void digest_and_salt(std::string_view line) {
    const size_t colon = line.find(':');
    const std::string_view digits = trim_spaces(line.substr(0, colon)),
                           salt = colon == npos ? "" : line.substr(colon + 1);
    syntax_.decimal ? decimal(digits) : hex(digits);
    if (syntax_.decimal || !syntax_.mask.empty() || digits.find('_') != npos) target_.label = line;

    const SaltUse use = expression_.salt_use();
    if (use == SaltUse::none && colon != npos)
      fail("'{:.60}' has a colon, but {} takes no salt; choose a salted hash with -m, or give --username",
           printable(line), expression_.name());
    if (use == SaltUse::text && colon == npos)
      fail("{} needs a salt, after the digest and a colon", expression_.name());
    const std::optional<Bytes> bytes =
        use == SaltUse::seed || syntax_.hex_salt ? from_hex(trim_spaces(salt)) : Bytes(salt);
    if (use == SaltUse::seed && colon != npos && (!bytes || bytes->size() != 4))
      fail("the seed after the colon should be 8 hex digits");
    if (!bytes) fail("with --hex-salt, the salt should be pairs of hex digits");
    target_.salt.bytes = bytes.value_or("");
    if (use == SaltUse::seed) std::ranges::reverse(target_.salt.bytes);
  }

  void hex(std::string_view text) {
    const size_t wanted = 2 * expression_.digest_bytes();
    const std::string_view digits = text.substr(text.starts_with("0x") || text.starts_with("0X") ? 2 : 0);
    const auto is_digit = [](char c) { return c == '_' || std::isxdigit(u8(c)) != 0; };
    if (!std::ranges::all_of(digits, is_digit)) {
      const bool is_negative = text.starts_with('-') && parse_big(text.substr(1));
      fail("'{:.130}' is not a digest: it should be {} hex digits{}", printable(text), wanted,
           is_negative ? ", unless --decimal is given" : "");
    } else if (digits.size() != wanted) {
      fail("'{:.130}' has {} hex digits, but {} has {}; check the digest, or choose its hash with -m", printable(text),
           digits.size(), expression_.name(), wanted);
    } else {
      target_.digest = target_.mask = Bytes(wanted / 2, '\0');
      for (size_t i = 0; i < wanted; ++i) {
        const unsigned shift = i % 2 == 0 ? 4 : 0, digit = u8(digits[i]);
        target_.digest[i / 2] |= char((digit % 16 + (digit > '9' ? 9 : 0)) % 16 << shift);
        if (digit != '_') target_.mask[i / 2] |= char(15 << shift);
      }
    }
  }

  void decimal(std::string_view text) {
    const size_t bytes = expression_.digest_bytes();
    const Big modulus = Big(1) << (8 * bytes);
    const bool is_negative = text.starts_with('-');
    const std::optional<Big> size = parse_big(text.substr(is_negative ? 1 : 0));
    if (!size || *size > (is_negative ? Big(modulus / 2) : Big(modulus - 1))) {
      fail("'{:.130}' is not a decimal number of {} bits", printable(text), 8 * bytes);
      return;
    }
    Big number = is_negative ? modulus - *size : *size;
    target_.digest = target_.mask = Bytes(bytes, '\xff');
    for (size_t i = bytes; i-- > 0;) target_.digest[i] = char(take_digit(number, 256));
  }

  void pbkdf2(std::string_view line) {
    const std::vector<std::string_view> fields = split(line, ':');
    const std::string_view name = expression_.outer().name;
    if (fields.size() != 4 || hash::hash_named(fields[0]) != &expression_.outer()) {
      fail("'{:.60}' should be {}:ITERATIONS:SALT:KEY, with the last two in base64", printable(line), name);
      return;
    }
    const std::optional<Big> iterations = parse_big(fields[1]);
    const std::optional<Bytes> salt = from_base64(fields[2]), key = from_base64(fields[3]);
    if (!iterations || *iterations == 0 || !iterations->fits_uint_p())
      fail("its iterations should be from 1 to {}", ~0u);
    if (!salt || !key) fail("its {} is not base64", salt ? "key" : "salt");
    target_.digest = key.value_or("");
    if (target_.digest.empty() || target_.digest.size() > longest_key)
      fail("its key should have from 1 to {} bytes", longest_key);
    target_.mask = Bytes(target_.digest.size(), '\xff');
    target_.salt = {salt.value_or(""), u32(iterations.value_or(0).get_ui()), u32(target_.digest.size())};
    target_.label = line;
  }

  const hash::Expression& expression_;
  const TargetSyntax& syntax_;
  TargetLine target_;
};

}  // namespace

TargetLine parse_target(std::string_view line, const hash::Expression& expression, const TargetSyntax& syntax) {
  return Parser(expression, syntax).parse(line);
}

std::string spell_target(std::string_view digest, const hash::Salt& salt, const hash::Expression& expression,
                         const TargetSyntax& syntax) {
  if (expression.salt_use() == SaltUse::text)
    return to_hex(digest) + ':' + (syntax.hex_salt ? to_hex(salt.bytes) : salt.bytes);
  return to_hex(digest) + (salt.bytes.empty() ? "" : ':' + to_hex(Bytes(salt.bytes.rbegin(), salt.bytes.rend())));
}

Bytes parse_digest(std::string_view text, const hash::Expression& expression) {
  const TargetLine target = parse_target(text, expression, {});
  if (!target.problem.empty()) throw Error("{}", target.problem);
  if (!target.label.empty() || !target.salt.bytes.empty())
    throw Error("'{:.130}' is not a digest: it should be {} hex digits", printable(text),
                2 * expression.digest_bytes());
  return target.digest;
}

}  // namespace quern::targets
