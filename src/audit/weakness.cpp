#include "audit/weakness.h"

#include "base/text.h"

namespace quern::audit {
namespace {

using Source = Stock::Source;

bool is_digit(char c) { return u8(c - '0') < 10; }

std::string and_affixes(Frame affixes) {
  const std::string all = Bytes(affixes.head).append(affixes.tail);
  std::string digits;
  std::ranges::copy_if(all, std::back_inserter(digits), is_digit);
  const bool is_year = digits.size() == 4 && (digits.starts_with("19") || digits.starts_with("20"));
  const std::string number = is_year ? "a year" : "a number";
  return all.empty()                   ? ""
         : digits.empty()              ? " and a symbol"
         : digits.size() == all.size() ? " and " + number
                                       : ", " + number + " and a symbol";
}

std::optional<std::string> kind_of_core(std::string_view core, const Stock& stock) {
  const std::array readings = {ascii_lower(core), without_swaps(core), without_swaps(core, 'l')};
  for (const Bytes& word : readings) {
    const Source source = stock.source_of(word);
    if (source == Source::none || word.size() < 2) continue;
    return (source == Source::term   ? "one of the organisation's words"
            : source == Source::walk ? "a keyboard walk"
                                     : "a word") +
           std::string(word != readings[0] ? " with letters swapped" : "");
  }
  const std::string_view lower = readings[0];
  for (size_t cut = 2; cut + 3 <= lower.size(); ++cut)
    if ((cut == 2 || stock.source_of(lower.substr(0, cut)) != Source::none) &&
        stock.source_of(lower.substr(cut + size_t(std::isalpha(u8(lower[cut])) == 0))) != Source::none)
      return "two words";
  return std::nullopt;
}

}  // namespace

bool is_made_of_name(std::string_view password, const Account& account) {
  const std::string lower = ascii_lower(password), core = without_swaps(dissect(password).core);
  return std::ranges::any_of(name_forms_of(account), [&](const Bytes& form) {
    return !form.empty() && (core == without_swaps(form) ||
                             (form.size() >= 3 && lower.find(form) != Bytes::npos && 2 * form.size() >= core.size()));
  });
}

std::string kind_of(std::string_view password, const Account& account, const Stock& stock) {
  if (is_made_of_name(password, account)) return "made from the account's own name";
  const Source source = stock.source_of(ascii_lower(password));
  if (source == Source::common) return "a common password";
  if (source == Source::walk) return "a keyboard walk";
  const auto [core, affixes] = dissect(password);
  if (core.empty()) return std::ranges::all_of(password, is_digit) ? "a number or a date" : "a few symbols";
  // A look-alike may stand at either end of the word too.
  for (size_t more = 0; more < 4; ++more) {
    const size_t before = std::min(more / 2, affixes.head.size()), after = std::min(more % 2, affixes.tail.size());
    if (const auto kind =
            kind_of_core(password.substr(affixes.head.size() - before, before + core.size() + after), stock))
      return *kind + and_affixes({affixes.head.substr(before), affixes.tail.substr(after)});
  }
  return password.size() <= 8 ? "a short text" : "a few letters" + and_affixes(affixes);
}

}  // namespace quern::audit
