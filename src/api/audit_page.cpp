// An audit's report as one page, with no script and nothing from elsewhere.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "api/boundary.h"
#include "base/text.h"

namespace quern::detail {
namespace {

using Account = v1::AuditedAccount;
using Bars = std::vector<std::pair<std::string, size_t>>;

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Password audit</title><style>
:root { color-scheme: light dark; --bad: #c62828; --plain: #546e7a; --line: #8884; }
@media (prefers-color-scheme: dark) { :root { --bad: #ef7070; --plain: #90a4ae; } }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.15rem; margin: 1.8rem 0 .4rem; } .lead { font-size: 1.3rem; margin: 0; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); gap: 0 2rem; }
svg { width: 100%; font-size: 14px; } svg text { fill: currentColor; } rect { fill: var(--plain); } rect.bad { fill: var(--bad); }
.wide { overflow-x: auto; } table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--line); }
bdi { white-space: pre-wrap; overflow-wrap: anywhere; } .number { text-align: right; white-space: nowrap; }
td.verdict { white-space: nowrap; } .empty, .weak, .warning { color: var(--bad); font-weight: 600; }
</style></head><body><h1>Password audit</h1>
)";

std::string as_html(std::string_view bytes) {
  std::string html;
  for (const char c : printable(bytes))
    html +=
        std::string_view("&<>\"'").find(c) != std::string_view::npos ? fmt::format("&#{};", int(c)) : std::string(1, c);
  return html;
}

// A name from right to left must not turn its neighbours around.
std::string as_name(std::string_view bytes) { return "<bdi>" + as_html(bytes) + "</bdi>"; }

std::string with_commas(u64 number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string chart(std::string_view title, const Bars& bars, size_t bad_ones) {
  if (bars.empty()) return "";
  const size_t most = std::max<size_t>(1, std::ranges::max(bars, {}, &Bars::value_type::second).second);
  std::string svg =
      fmt::format(R"(<section><h2>{0}</h2><svg role="img" aria-label="{0}" height="{1}">)", title, 42 * bars.size());
  for (size_t i = 0; i < bars.size(); ++i)
    svg += fmt::format(R"(<text y="{}">{}: {}</text><rect class="{}" y="{}" height="14" rx="2" width="{:.2f}%"/>)",
                       42 * i + 15, as_html(bars[i].first), with_commas(bars[i].second), i < bad_ones ? "bad" : "",
                       42 * i + 21, 100.0 * double(bars[i].second) / double(most));
  return svg + "</svg></section>\n";
}

std::string charts(const std::vector<Account>& accounts) {
  constexpr size_t max_kinds = 7;
  Bars verdicts;
  for (u8 k = 0; k <= u8(Account::Verdict::unsupported); ++k)
    verdicts.emplace_back(verdict_name(Account::Verdict(k)),
                          std::ranges::count(accounts, Account::Verdict(k), &Account::verdict));
  std::map<std::string, size_t> by_kind;
  for (const Account& one : accounts)
    if (one.verdict == Account::Verdict::weak) ++by_kind[one.kind];
  Bars kinds(by_kind.begin(), by_kind.end());
  std::ranges::stable_sort(kinds, std::greater(), &Bars::value_type::second);
  for (; kinds.size() > max_kinds; kinds.pop_back())
    kinds.end()[-2] = {"other kinds", kinds.end()[-2].second + kinds.back().second};
  return "<div class=\"charts\">" + chart("Accounts by verdict", verdicts, 2) +
         chart("Weak passwords by kind", kinds, kinds.size()) + "</div>\n";
}

std::string advice(const std::vector<Account>& accounts) {
  std::string items;
  const auto add = [&](std::string_view text, const auto& applies) {
    if (const auto count = std::ranges::count_if(accounts, applies); count != 0)
      items +=
          fmt::format("<li><b>{} {}</b> {}</li>\n", with_commas(u64(count)), count == 1 ? "account" : "accounts", text);
  };
  add("with an empty or weak password: have it changed.",
      [](const Account& one) { return one.verdict <= Account::Verdict::weak; });
  add("with a password that another has too: give each its own.", [](const Account& one) { return one.shared != 0; });
  add("with an LM hash, which gives any password away within hours: stop storing those, and change the password.",
      &Account::has_lm_hash);
  add("with an obsolete scheme: where the system allows it, move to yescrypt, Argon2 or bcrypt.",
      &Account::is_obsolete);
  add("with a low cost: raise it. A hash changes when its password is next set.", &Account::has_low_cost);
  add("that could not be tested.", [](const Account& one) { return one.verdict == Account::Verdict::unsupported; });
  return items.empty() ? "" : "<h2>What to do</h2><ul>\n" + items + "</ul>\n";
}

std::string row_of(const Account& one) {
  constexpr size_t max_named = 5;
  std::vector<std::string> notes, names;
  for (size_t i = 0; i < std::min(one.shared_with.size(), max_named); ++i) names.push_back(as_name(one.shared_with[i]));
  if (one.shared > names.size()) names.push_back(fmt::format("{} more", with_commas(one.shared - names.size())));
  if (!one.kind.empty()) notes.push_back(as_html(one.kind));
  if (one.password && !one.password->empty()) notes.push_back("password: <code>" + as_name(*one.password) + "</code>");
  const bool was_tried = one.verdict == Account::Verdict::weak || one.verdict == Account::Verdict::not_found;
  return fmt::format(
      R"(<tr><td>{}</td><td class="verdict {}">{}</td><td>{}</td><td class="number">{}{}</td><td>{}{}{}{}</td><td>{}</td></tr>)"
      "\n",
      as_name(one.user), verdict_name(one.verdict), verdict_name(one.verdict), fmt::join(notes, "; "),
      !was_tried                              ? ""
      : one.verdict == Account::Verdict::weak ? "fell within "
                                              : "withstood ",
      was_tried ? with_commas(one.guesses) : "", as_html(one.scheme), one.is_obsolete ? ", obsolete" : "",
      one.has_low_cost ? ", low cost" : "", one.has_lm_hash ? ", with an LM hash" : "", fmt::join(names, ", "));
}

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

std::string audit_page(const AuditOutcome& outcome) {
  std::vector<const AuditedAccount*> order;
  for (const AuditedAccount& one : outcome.accounts) order.push_back(&one);
  std::ranges::stable_sort(order, {}, [](const AuditedAccount* one) { return std::pair(one->verdict, one->guesses); });
  std::string page(detail::page_start);
  page += fmt::format(
      "<p class=\"lead\">{} of {} accounts {} a weak or empty password.</p>\n<p>quern {} searched for {}{}. A password "
      "that was not found "
      "has only withstood so many guesses: more time, or what someone knows of its owner, may still find it.</p>\n",
      detail::with_commas(outcome.weak), detail::with_commas(outcome.total), outcome.weak == 1 ? "has" : "have",
      version(), describe_seconds(outcome.progress.seconds),
      outcome.ending >= Ending::stopped ? ", and <span class=\"warning\">was stopped early</span>" : "");
  if (std::ranges::any_of(outcome.accounts, [](const AuditedAccount& one) { return one.password.has_value(); }))
    page += "<p class=\"warning\">This page shows passwords.</p>\n";
  page += detail::charts(outcome.accounts) + detail::advice(outcome.accounts) +
          "<h2>Accounts</h2><div class=\"wide\"><table><thead><tr><th>User</th><th>Verdict</th><th>Why</th><th "
          "class=\"number\">Guesses</th>"
          "<th>Scheme</th><th>Shared with</th></tr></thead><tbody>\n";
  for (const AuditedAccount* one : order) page += detail::row_of(*one);
  return page + "</tbody></table></div></body></html>\n";
}

}  // namespace quern::v1
