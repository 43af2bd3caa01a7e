#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "cli/long_command.h"
#include "cli/search_options.h"

namespace quern::cli {
namespace {

using AccountVerdict = AuditedAccount::Verdict;

Summary summarize_audit(const AuditOutcome& outcome) {
  Summary summary;
  summary.goal = fmt::format("{} of {} weak or empty", outcome.weak, outcome.total);
  summary.last_word = fmt::format("{} of {} accounts {} a weak or empty password", outcome.weak, outcome.total,
                                  outcome.weak == 1 ? "has" : "have");
  summary.keys.integer("accounts", outcome.total).integer("weak", outcome.weak);
  summary.is_search = false;
  return summary;
}

std::vector<std::string> flags_of(const AuditedAccount& one) {
  std::vector<std::string> flags;
  for (const auto& [is_set, name] :
       {std::pair(one.is_obsolete, "obsolete"), {one.has_low_cost, "low-cost"}, {one.has_lm_hash, "lm-hash"}})
    if (is_set) flags.emplace_back(name);
  return flags;
}

Json account_event(const AuditedAccount& one) {
  Json object =
      event("account").text("user", one.user).text("scheme", one.scheme).text("verdict", verdict_name(one.verdict));
  object.integer("guesses", one.guesses)
      .texts("shared_with", one.shared_with)
      .integer("shared", one.shared)
      .texts("flags", flags_of(one));
  if (!one.kind.empty()) object.text(one.verdict == AccountVerdict::weak ? "kind" : "reason", one.kind);
  return one.password ? object.text("password", *one.password).text("hex", to_hex(*one.password)) : object;
}

std::string remarks_on(const AuditedAccount& one) {
  std::vector<std::string> remarks;
  if (!one.kind.empty()) remarks.push_back(one.kind);
  if (one.verdict == AccountVerdict::not_found)
    remarks.push_back(fmt::format("withstood {} guesses", fmt::group_digits(one.guesses)));
  if (one.shared != 0)
    remarks.push_back("shared with " + printable(one.shared_with[0]) +
                      (one.shared > 1 ? fmt::format(" and {} more", one.shared - 1) : ""));
  std::ranges::copy(flags_of(one), std::back_inserter(remarks));
  if (one.password && !one.password->empty()) remarks.push_back("password " + printable(*one.password));
  return fmt::format("{}", fmt::join(remarks, "; "));
}

// The worst come last, where they stay on the screen.
void print_accounts(const std::vector<AuditedAccount>& accounts) {
  size_t users = 4, schemes = 6;
  std::vector<const AuditedAccount*> order;
  for (const AuditedAccount& one : accounts) {
    order.push_back(&one);
    std::tie(users, schemes) =
        std::pair(std::clamp<size_t>(printable(one.user).size(), users, 32), std::max(schemes, one.scheme.size()));
  }
  std::ranges::stable_sort(order, {}, [](const AuditedAccount* one) {
    return std::array{4, 3, 1, 0, 2}[size_t(one->verdict)];
  });
  for (const AuditedAccount* one : order)
    print(trim_spaces(fmt::format("{:11}  {:{}}  {:{}}  {}", verdict_name(one->verdict), printable(one->user), users,
                                  one->scheme, schemes, remarks_on(*one))));
}

class AuditCommand final : public LongCommand {
  Options options() override {
    return Options{{"-m", "--hash", "HASH", "for hashes that do not name their scheme, such as ntlm", store(hash_)},
                   {"", "--words", "FILE", "the organisation's own terms, one a line", add_to(request_.word_files)},
                   {"", "--min-length", "N", "the shortest password that the system allows",
                    store(request_.min_length, integer_in<u64>(0, 64))},
                   {"", "--report", "FILE", "write the report as a page of HTML too", store(request_.report)},
                   {"", "--show-passwords", "", "put the weak passwords into the output, the report and the checkpoint",
                    set(request_.shows_passwords)},
                   {"-l", "--limit", "N", "make at most N guesses for each account", store(limit_, parse_count)},
                   {"", "--username", "", "", set(request_.accounts.username)}} +
           Options{spelling_options(request_.accounts)[0]} + work_options();
  }

  int run() override {
    if (hash_) request_.hash = Hash(*hash_);
    if (!limit_.empty()) request_.max_guesses = at_most(Big(limit_), ~u64(0));
    request_.accounts.files.assign(operands().begin(), operands().end());
    // It may be a hash, which an error must not repeat.
    if (!std::ranges::all_of(operands(), names_a_file) && operands()[0].find_first_of("$:{") != std::string::npos)
      throw Error("audit takes files of accounts, and there is no such file");
    request_.devices = devices_;
    reads_keys_ = std::ranges::count(operands(), "-") == 0;
    request_.events = events<AuditOutcome>(summarize_audit, [this](const AuditOutcome& outcome) {
      if (!json_) return print_accounts(outcome.accounts);
      for (const AuditedAccount& one : outcome.accounts) print(account_event(one));
    });
    return run_long([&] { return audit_accounts(request_, run_).weak != 0 ? exit_no : exit_ok; });
  }

  std::optional<std::string> hash_;
  std::string limit_;
  AuditRequest request_;
};

}  // namespace

const CommandEntry audit_entry{"audit",
                               "FILE... [--time TIME] [--report FILE]",
                               "Report which of your own accounts have weak passwords, without showing any.",
                               "echo \"ann:$(quern hash -m md5crypt Ann2024)\" > shadow\n"
                               "quern audit shadow --time 10m --report audit.html || echo some are weak",
                               1,
                               any_number,
                               make<AuditCommand>};

}  // namespace quern::cli
