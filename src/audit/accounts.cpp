#include "audit/accounts.h"

#include <map>

#include "base/text.h"
#include "hash/scheme.h"
#include "targets/list_reader.h"

namespace quern::audit {
namespace {

using Lack = targets::TargetLine::Lack;

// The least that OWASP advises. For the crypt family, which it does not name, the systems' own defaults.
bool is_too_cheap(const hash::Salt& salt) {
  const std::string& name = salt.scheme->name;
  const hash::Costs& costs = salt.costs;
  if (name.starts_with("argon2")) return u64(costs[0]) * costs[1] < 7168 * 5;
  if (name == "scrypt") return (u64(costs[1]) * costs[2] << costs[0]) < u64(8 * 10) << 13;
  if (name == "yescrypt") return costs[0] < salt.scheme->usual[0];
  if (name.starts_with("pbkdf2"))
    return costs[0] < (name.ends_with("512") ? 210'000 : name.ends_with("256") ? 600'000 : 1'300'000);
  if (name.find("bcrypt") != std::string::npos || name == "wordpress") return costs[0] < 10;
  return name.ends_with("crypt") && costs[0] < salt.scheme->usual[0];
}

bool is_made_of_md5(const std::string& name) {
  return name.find("md5") != std::string::npos || name == "apr1" || name == "phpass";
}

// A line that nobody could read may have anything in its first field.
bool may_be_a_hash(std::string_view field) {
  return field.size() > 100 || field.find_first_of("${*") == 0 || (field.size() >= 16 && from_hex(field));
}

std::string without_user(const std::string& problem, const Bytes& user) {
  const std::string start = fmt::format("for {:.60}, ", printable(user));
  return problem.substr(problem.starts_with(start) ? start.size() : 0);
}

class AccountReader {
 public:
  AccountReader(const targets::ProblemRequest& request, const Warn& warn) : request_(request), warn_(warn) {}

  Accounts read() {
    for (const Path& path : request_.files) {
      size_t line = 1;
      const auto place = [&](size_t number) {
        return fmt::format("{}line {}", request_.files.size() > 1 ? name_of(path) + ", " : "", number);
      };
      targets::for_each_row(
          path, {targets::Holds::targets, &request_.hash, request_.syntax, [](auto, auto) { return false; }},
          [&](const std::string& text) {
            warn_(text.substr(0, text.find(": '")) +
                  (text.find(": '") != std::string::npos ? " is taken for a header" : ""));
          },
          [&](const targets::Row& row) {
            add(parse_row(row, request_.hash, request_.syntax), place(row.line != 0 ? row.line : line));
          },
          [&](size_t lines) { line += lines; });
    }
    const auto is_understood = [](const Account& one) {
      return one.state != Account::State::unsupported || !one.scheme.empty();
    };
    if (shadowed_ != 0 && sets_.empty())
      throw Error("{} has no hashes: they are in the shadow file, so give that too", name_of(request_.files[0]));
    if (sets_.empty() && !std::ranges::all_of(accounts_.all, is_understood))
      throw Error("{} has no hash that can be read: {}", name_of(request_.files[0]),
                  std::ranges::find_if_not(accounts_.all, is_understood)->remark);
    if (accounts_.all.empty()) throw Error("{} has no accounts", name_of(request_.files[0]));
    for (Account& account : accounts_.all)
      if (const auto named = full_names_.find(account.user); named != full_names_.end())
        account.full_name = named->second;
    return std::move(accounts_);
  }

 private:
  void add(targets::TargetLine line, const std::string& place) {
    const std::optional<Bytes> user = line.account.user;
    const bool is_unread = !line.problem.empty() && line.lack == Lack::nothing;
    const bool has_user = user && !user->empty() && !(is_unread && may_be_a_hash(*user));
    Account account{.user = has_user ? *user : place, .has_user = has_user, .has_lm_hash = line.has_lm_hash};
    if (has_user && !line.account.full_name.empty()) full_names_[*user] = line.account.full_name;
    if (line.lack == Lack::shadow) return void(++shadowed_);
    if (line.lack != Lack::nothing)
      account.state = line.lack == Lack::password ? Account::State::empty : Account::State::locked;
    else if (is_unread)
      describe_unread(account, user ? without_user(line.problem, *user) : line.problem);
    else
      add_hash(account, std::move(line));
    const std::string key = fmt::format("{} {} {} {}", int(account.state), account.set, account.target, account.user);
    if (const size_t before = seen_.list().size(); seen_.add(key) == before)
      accounts_.all.push_back(std::move(account));
  }

  void describe_unread(Account& account, const std::string& problem) const {
    account.state = Account::State::unsupported;
    for (const auto& [sign, scheme] :
         {std::pair("DES", "descrypt"), {"LM hash", "lm"}, {"stored as it is", "plain text"}})
      if (problem.find(sign) != std::string::npos)
        std::tie(account.scheme, account.is_obsolete) = std::pair(scheme, true);
    account.has_lm_hash |= account.scheme == "lm";
    const bool is_safe = (request_.hash.is_stored() || account.is_obsolete) && problem.find('\'') == std::string::npos;
    account.remark = is_safe                     ? problem
                     : request_.hash.is_stored() ? "it is no hash that quern knows"
                                                 : "it is no hash of " + request_.hash.name();
  }

  void add_hash(Account& account, targets::TargetLine line) {
    const hash::Scheme* const scheme = line.salt.scheme;
    const bool is_slow = scheme != nullptr && !scheme->unsalted;
    const hash::Expression& hash = scheme == nullptr || is_slow ? request_.hash
                                   : line.salt.bytes.empty()    ? *scheme->unsalted
                                                                : scheme->salted.value();
    account.scheme = scheme != nullptr ? scheme->name : hash.name();
    account.is_obsolete = !is_slow || is_made_of_md5(scheme->name);
    account.has_low_cost = !account.is_obsolete && is_too_cheap(line.salt);
    if (!is_slow) line.salt = {line.salt.bytes};
    const auto [place, is_new] = sets_.try_emplace(hash.name(), accounts_.sets.size(), nullptr);
    auto& [number, set] = place->second;
    if (is_new) accounts_.sets.push_back(set = std::make_shared<targets::Targets>(hash, request_.syntax));
    std::tie(account.set, account.target) = std::pair(number, set->add({line.digest, line.mask, line.salt, {{}, "-"}}));
  }

  const targets::ProblemRequest& request_;
  const Warn& warn_;
  Accounts accounts_;
  std::map<std::string, std::pair<u32, std::shared_ptr<targets::Targets>>> sets_;
  std::map<Bytes, Bytes> full_names_;  // by user
  StringSet seen_;
  size_t shadowed_ = 0;
};

}  // namespace

Accounts read_accounts(const targets::ProblemRequest& request, const Warn& warn) {
  return AccountReader(request, warn).read();
}

}  // namespace quern::audit
