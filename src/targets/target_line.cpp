#include "targets/target_line.h"

#include <algorithm>
#include <clocale>
#include <cwctype>

#include "base/big.h"
#include "base/error.h"
#include "base/text.h"
#include "schemes/catalog.h"
#include "targets/csv.h"
#include "targets/digest_text.h"
#include "targets/numerals.h"
#include "targets/stored_form.h"

namespace quern::targets {
namespace {

using SaltUse = hash::Expression::SaltUse;
constexpr size_t npos = std::string_view::npos;

// ASCII letters stay, since the hash lowers them itself, and checkpoints know their targets by these bytes.
Bytes lower_beyond_ascii(std::string_view text) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) throw Error("to put '{:.60}' in lower case, install the locale C.UTF-8", printable(text));
  Bytes lower;
  for (size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = std::max<size_t>(1, utf8_length(text));
    const u32 unit = from_little_endian(to_utf16le(text.substr(0, length)))[0];
    const u32 small = unit < 0x80 || length == 4 ? unit : towlower_l(unit, unicode);
    if (small == unit)
      lower += text.substr(0, length);
    else if (small < 0x80 || length == 1)
      lower += char(small);
    else if (small < 0x800)
      lower.append({char(0xc0 | small >> 6), char(0x80 | (small & 63))});
    else
      lower.append({char(0xe0 | small >> 12), char(0x80 | (small >> 6 & 63)), char(0x80 | (small & 63))});
  }
  return lower;
}

// Potfiles hold millions of lines for other hashes, so a problem is returned and not thrown.
class Parser {
 public:
  Parser(const hash::Expression& expression, const TargetSyntax& syntax) : expression_(expression), syntax_(syntax) {}

  TargetLine parse(std::string_view line) {
    const auto skip = [&](size_t bytes) {
      line.remove_prefix(std::min(line.find_first_not_of(" \t", bytes), line.size()));
      if (line.starts_with('"') || line.starts_with("=\""))
        if (std::string cell = split_cells(line, csv_separators).cells[0]; !line.starts_with(cell))
          line = cell_ = std::move(cell);
    };
    skip(0);
    if (syntax_.username) {
      const size_t end = line.find(syntax_.separator);
      if (end == npos) return fail("with --username, a line starts with a user and '{}'", separator());
      target_.account.user = from_printable(line.substr(0, end));
      skip(end + 1);
    }
    const std::string_view form = expression_.mode().form;
    if (!expression_.is_stored()) form.empty() ? digest_and_salt(line) : stored(trim_spaces(line), form);
    if (expression_.is_stored() || (!target_.problem.empty() && line.find_first_of("${*") < 16))
      of_a_scheme(trim_spaces(line));
    if (!target_.problem.empty()) return std::move(target_);

    if (target_.salt.bytes.size() > hash::longest_salt)
      return fail("its salt has {} bytes, and the limit is {}", target_.salt.bytes.size(), hash::longest_salt);
    if (expression_.mode().lowers_salt && expression_.widens_salt() && !is_ascii(target_.salt.bytes))
      target_.salt.bytes = lower_beyond_ascii(target_.salt.bytes);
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

  std::string separator() const { return printable({&syntax_.separator, 1}); }

  void stored(std::string_view line, std::string_view form) {
    const std::optional<StoredFields> fields = parse_stored(line, form, expression_.digest_bytes());
    if (!fields || (!fields->salt.empty() && !expression_.needs_salt())) {
      fail("'{:.60}' is not in this mode's form, which is like {}", printable(line),
           spell_stored({std::string(2 * expression_.digest_bytes(), '0'), expression_.needs_salt() ? "salt" : ""},
                        form));
      return;
    }
    hex(fields->digits);
    target_.salt.bytes = has_text_salt(form) ? from_printable(fields->salt) : fields->salt;
  }

  void digest_and_salt(std::string_view line) {
    const SaltUse use = expression_.salt_use();
    const auto [digits, salt] =
        find_digest(line, expression_.outer(), syntax_.separator, use == SaltUse::text, syntax_.decimal);
    if (rounded_length(digits) != 0)
      fail("a spreadsheet has rounded a digest to {:.40}; get it again, and import its column as text", digits);
    syntax_.decimal ? decimal(digits) : hex(digits);

    if (use == SaltUse::none && salt)
      fail("'{:.60}' has a '{}', but {} takes no salt; choose a salted hash with -m, or give --username",
           printable(line), separator(), expression_.name());
    if (use == SaltUse::text && !salt)
      fail("{} needs a salt, after the digest and '{}' or in a column headed salt", expression_.name(), separator());
    if (!salt) return;
    const std::optional<Bytes> bytes =
        use == SaltUse::seed || syntax_.hex_salt ? from_hex(trim_spaces(*salt)) : from_printable(*salt);
    const size_t seed_bytes = expression_.outer().seed_bytes;
    if (use == SaltUse::seed && (!bytes || (bytes->size() != 4 && bytes->size() != seed_bytes)))
      fail("the seed after the digest should be {} hex digits", seed_bytes == 8 ? "8 or 16" : "8");
    if (!bytes) fail("with --hex-salt, the salt should be pairs of hex digits");
    target_.salt.bytes = bytes.value_or("");
    if (use == SaltUse::seed) std::ranges::reverse(target_.salt.bytes);
  }

  void hex(std::string_view text) {
    const size_t wanted = 2 * expression_.digest_bytes();
    std::string_view digits = text.substr(has_hex_prefix(text) ? 2 : 0);
    const bool is_partial = digits.find('_') != npos;
    if (is_partial || !syntax_.mask.empty()) target_.label = text;
    // A small hash is a number, which may have more or fewer zeros. But one of 32 bits is hardly meant for 64.
    const bool is_number =
        wanted <= 16 && has_hex_prefix(text) && !is_partial && digits.size() > (wanted == 16 ? 8 : 0);
    while (is_number && digits.size() > wanted && digits[0] == '0') digits.remove_prefix(1);
    int strays = 0;  // without a branch, which random digits would mispredict
    for (const char c : digits) strays |= int(u8(c - '0') > 9) & int(u8((c | 32) - 'a') > 5) & int(c != '_');
    const auto may_be_decimal = [&] { return is_all(text.substr(text.starts_with('-') ? 1 : 0), decimal_digits); };
    if (strays != 0) {
      fail("'{:.130}' is not a digest: it should be {} hex digits{}", printable(text), wanted,
           may_be_decimal() ? ", unless --decimal is given" : "");
    } else if (digits.size() > wanted || (digits.size() < wanted && !is_number)) {
      fail("'{:.130}' has {} hex digits, but {} has {}; check the digest, {}or choose its hash with -m",
           printable(text), digits.size(), expression_.name(), wanted, may_be_decimal() ? "give --decimal, " : "");
    } else {
      target_.digest.assign(wanted / 2, '\0');
      target_.mask.assign(wanted / 2, '\xff');
      for (size_t i = wanted - digits.size(); const char digit : digits) {
        const unsigned shift = i % 2 == 0 ? 4 : 0;
        target_.digest[i / 2] |= char((u8(digit) % 16 + (digit > '9' ? 9 : 0)) % 16 << shift);
        if (digit == '_') target_.mask[i / 2] &= char(0xf0 >> shift);
        ++i;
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
    target_.label = text;
    target_.digest = target_.mask = Bytes(bytes, '\xff');
    for (size_t i = bytes; i-- > 0;) target_.digest[i] = char(take_digit(number, 256));
  }

  // A fast hash takes the stored forms of itself.
  void of_a_scheme(std::string_view line) {
    schemes::Recognised found = schemes::recognise(line, expression_.scheme());
    const hash::Scheme* const scheme = found.stored.salt.scheme;
    if (!expression_.is_stored() && (scheme == nullptr || !found.problem.empty())) return;
    target_ = {found.stored.digest, Bytes(found.stored.digest.size(), '\xff'), found.stored.salt, target_.account};
    if (scheme != nullptr) target_.account.spelling = line;
    const auto is_ours = [&](const std::optional<hash::Expression>& one) {
      return one && one->name() == expression_.name();
    };
    if (!found.problem.empty())
      fail("{}", found.problem);
    else if (expression_.is_stored()
                 ? expression_.scheme() != nullptr && expression_.scheme() != scheme
                 : !is_ours(scheme->salted) && !(target_.salt.bytes.empty() && is_ours(scheme->unsalted)))
      fail("it is {}, not {}; without -m, each hash is taken for what it is", scheme->name, expression_.name());
    else if (printable(line) != line)
      fail("it has a control character");
    if (expression_.is_stored())
      target_.label = found.text;
    else
      target_.salt = {target_.salt.bytes};
  }

  const hash::Expression& expression_;
  const TargetSyntax& syntax_;
  TargetLine target_;
  std::string cell_;  // the line without its quotes
};

}  // namespace

TargetLine parse_target(std::string_view line, const hash::Expression& expression, const TargetSyntax& syntax) {
  return Parser(expression, syntax).parse(line);
}

bool takes_bare_digests(const hash::Expression& expression, const TargetSyntax& syntax) {
  return !expression.needs_salt() && expression.mode().form.empty() && !syntax.username && !syntax.decimal &&
         syntax.mask.empty() && hex_digits.find(syntax.separator) == npos;
}

std::string spell_digits(std::string digits, const hash::Salt& salt, const hash::Expression& expression,
                         const TargetSyntax& syntax, std::string (*quote)(std::string_view)) {
  const hash::Mode& mode = expression.mode();
  const Bytes bytes = mode.lowers_salt ? ascii_lower(salt.bytes) : salt.bytes;
  if (!mode.form.empty())
    return spell_stored({std::move(digits), has_text_salt(mode.form) ? quote(bytes) : bytes}, mode.form);
  if (expression.salt_use() == SaltUse::text)
    return digits + syntax.separator + (syntax.hex_salt ? to_hex(bytes) : quote(bytes));
  if (!bytes.empty()) digits += syntax.separator + to_hex(Bytes(bytes.rbegin(), bytes.rend()));
  return digits;
}

std::string spell_target(std::string_view digest, const hash::Salt& salt, const hash::Expression& expression,
                         const TargetSyntax& syntax) {
  return spell_digits(to_hex(digest), salt, expression, syntax, printable);
}

std::string spell_user(std::string_view user, const TargetSyntax& syntax) {
  const bool is_misread = user.find(syntax.separator) != npos || user.starts_with(' ') || user.starts_with('"') ||
                          user.starts_with("=\"") || (user.starts_with('#') && user.find(' ') == 1);
  return is_misread ? "$HEX[" + to_hex(user) + "]" : printable(user);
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
