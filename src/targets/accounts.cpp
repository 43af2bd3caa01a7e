#include "targets/accounts.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "targets/csv.h"
#include "targets/numerals.h"

namespace quern::targets {
namespace {

using Fields = std::vector<std::string_view>;
using Lack = TargetLine::Lack;

// A smaller hash's line with a colon has a name or a seed.
bool may_be_of_passwords(const hash::Expression& expression) {
  return expression.is_stored() || expression.digest_bytes() >= 16;
}

bool is_number_or_empty(std::string_view field) {
  return field.size() <= 10 && field.find_first_not_of("-0123456789") == std::string_view::npos;
}

bool is_windows_hash(std::string_view field) {
  return field.size() == 32 &&
         (is_all(ascii_lower(field), hex_digits) || field.starts_with("NO PASSWORD") || is_all(field, "*X"));
}

bool is_pwdump(const Fields& fields) {
  return fields.size() >= 4 && is_number_or_empty(fields[1]) && (is_windows_hash(fields[2]) || fields[2].empty()) &&
         is_windows_hash(fields[3]);
}

bool is_passwd(const Fields& fields) {
  return fields.size() >= 5 && is_number_or_empty(fields[2]) && is_number_or_empty(fields[3]);
}

TargetLine lacking(Lack lack, const char* problem) {
  return {.digest = {}, .mask = {}, .problem = problem, .lack = lack};
}

TargetLine from_pwdump(const Fields& fields, const hash::Expression& expression, const TargetSyntax& syntax) {
  const bool has_lm =
      from_hex(fields[2]) && !fields[2].empty() && ascii_lower(fields[2]) != "aad3b435b51404eeaad3b435b51404ee";
  if (!from_hex(fields[3]) && has_lm)
    return lacking(Lack::nothing, "it is only an LM hash, which quern does not search");
  if (!from_hex(fields[3]))
    return fields[3][0] == 'N' ? lacking(Lack::password, "it has no password") : lacking(Lack::access, "it is locked");
  TargetLine target = parse_target("$NT$" + std::string(fields[3]), expression, syntax);
  std::tie(target.account.spelling, target.has_lm_hash) = std::pair(fields[3], has_lm);
  return target;
}

}  // namespace

TargetLine parse_hash_field(std::string_view text, const hash::Expression& expression, const TargetSyntax& syntax) {
  TargetLine target = parse_target(text, expression, syntax);
  text = trim_spaces(text);
  if (target.problem.empty()) {
    if (target.account.spelling.empty()) target.account.spelling = printable(text);
    return target;
  }
  const std::string mark = ascii_lower(text).substr(ascii_lower(text).starts_with("{crypt}") ? 7 : 0);
  if (mark == "x") return lacking(Lack::shadow, "its hash is in the shadow file");
  if (text.empty()) return lacking(Lack::password, "it has no password");
  const bool is_cut_mysql = mark.size() > 16 && mark[0] == '*' && is_all(mark.substr(1), hex_digits);
  if (mark.starts_with('!') || (mark.starts_with('*') && !is_cut_mysql) || mark.starts_with("{sasl}") || mark == "np" ||
      mark == "up" || mark == "null" || mark == "\\n")
    return lacking(Lack::access, "it is locked");
  return target;
}

TargetLine parse_line(std::string_view line, const hash::Expression& expression, const TargetSyntax& syntax) {
  TargetLine plain = parse_target(line, expression, syntax);
  if (plain.problem.empty() || !may_be_of_passwords(expression)) return plain;
  const std::string text = unquoted(line);
  TargetSyntax bare = syntax;
  bare.username = false;
  const Fields fields = split(text, text.find(syntax.separator) != std::string::npos ? syntax.separator : ':');
  if (fields.size() == 1 && expression.is_stored() && !syntax.username) {
    const TargetLine marked = parse_hash_field(text, expression, bare);
    return marked.lack == Lack::access ? marked : plain;
  }
  // Some programs put a colon after each byte.
  const bool starts_with_a_digest = from_hex(fields[0]) && (fields[0].size() >= 32 || fields.size() >= 16);
  if (fields.size() == 1 || starts_with_a_digest) return plain;

  const bool is_of_the_system = is_pwdump(fields) || is_passwd(fields);
  TargetLine target = is_pwdump(fields)
                          ? from_pwdump(fields, expression, bare)
                          : parse_hash_field(std::string_view(text).substr(fields[0].size() + 1), expression, bare);
  const bool may_have_more_fields = is_passwd(fields) || (expression.is_stored() && fields.size() > 2);
  if (!is_pwdump(fields) && may_have_more_fields && (!target.problem.empty() || is_passwd(fields))) {
    TargetLine second = parse_hash_field(fields[1], expression, bare);
    if (second.problem.empty() || (is_of_the_system && !target.problem.empty())) target = std::move(second);
  }
  if (!target.problem.empty() && !is_of_the_system && (!expression.is_stored() || plain.account.spelling == text))
    return plain;
  if (is_of_the_system && target.lack == Lack::password && (text[0] == '+' || text[0] == '-'))
    target.lack = Lack::access;  // NIS has it
  target.account.user = from_printable(fields[0]);
  if (is_passwd(fields) && fields.size() >= 7 && !is_number_or_empty(fields[4]))  // the GECOS field
    target.account.full_name = split(fields[4], ',')[0];
  else if (fields.size() == 10 && is_passwd(fields))  // BSD's
    target.account.full_name = split(fields[7], ',')[0];
  target.is_of_the_system = is_passwd(fields);
  if (!target.problem.empty())
    target.problem = fmt::format("for {:.60}, {}", printable(*target.account.user), target.problem);
  return target;
}

bool is_system_line(std::string_view line) {
  const Fields fields = split(line, ':');
  return fields[0].find_first_of(",;\t\"") == std::string_view::npos &&
         (is_pwdump(fields) || (fields.size() >= 7 && is_passwd(fields)));
}

}  // namespace quern::targets
