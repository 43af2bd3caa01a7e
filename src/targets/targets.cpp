#include "targets/targets.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/gcrypt.h"
#include "base/text.h"
#include "hash/scheme.h"

namespace quern::targets {
namespace {

Bytes key_of(u32 number, std::string_view bytes) { return to_little_endian({number}).append(bytes); }

}  // namespace

u32 Targets::number_in(std::string_view key) {
  return u32(u8(key[0])) | u32(u8(key[1])) << 8 | u32(u8(key[2])) << 16 | u32(u8(key[3])) << 24;
}

// Checkpoints know their targets by these bytes, so a scheme with one cost adds nothing where it is the only one.
Bytes Targets::key_of_kind(const TargetLine& line) const {
  const hash::Costs& costs = line.salt.costs;
  Bytes key = key_of(costs[0], line.mask);
  if (costs != hash::Costs{costs[0]}) key += to_little_endian({costs.begin() + 1, costs.end()});
  return line.salt.scheme != expression_.scheme() ? key + line.salt.scheme->name : key;
}

u32 Targets::add(const TargetLine& parsed) {
  if (!parsed.problem.empty()) throw BadLine("{}", parsed.problem);
  const size_t kinds = kinds_.list().size();
  const u32 kind = kinds_.add(key_of_kind(parsed));
  if (kind == kinds) models_.push_back({parsed.mask, parsed.salt.scheme, parsed.salt.costs, parsed.salt.key_bytes});
  if (kind == kinds && !is_whole(parsed.mask)) partial_kinds_.push_back(kind);
  const u32 new_group = groups(), group = groups_.add(key_of(kind, parsed.salt.bytes));
  if (expression_.mode().lowers_salt && group == new_group && ascii_lower(parsed.salt.bytes) != parsed.salt.bytes)
    groups_by_lower_key_.emplace(key_of(kind, ascii_lower(parsed.salt.bytes)), group);
  const u32 target = targets_.add(key_of(group, parsed.digest));
  if (target == labels_.size())
    labels_.add(!expression_.is_stored() || parsed.label != parsed.account.spelling ? parsed.label : "");
  const Account& account = parsed.account;
  if (!account.user && account.spelling.empty()) return target;
  if (accounts_.add(key_of(target, account.spelling + (account.user ? '\n' + *account.user : ""))) <
      account_before_.size())
    return target;
  last_account_.resize(size());
  account_before_.push_back(std::exchange(last_account_[target], u32(account_before_.size() + 1)));
  return target;
}

Bytes Targets::fingerprint() const {
  return checksum(kinds_.list().fingerprint() + groups_.list().fingerprint() + targets_.list().fingerprint());
}

hash::Salt Targets::salt(u32 group) const {
  const hash::Salt& model = models_[kind_of(group)];
  return {Bytes(groups_.list()[group].substr(4)), model.scheme, model.costs, model.key_bytes};
}

std::optional<u32> Targets::find(u32 group, std::string_view digest) const {
  const std::string_view bits = mask(group);
  if (digest.size() != bits.size()) return std::nullopt;
  Bytes key = key_of(group, digest);
  for (size_t i = 0; i < bits.size(); ++i) key[4 + i] &= bits[i];
  return targets_.find(key);
}

std::optional<u32> Targets::number_of(std::string_view line) const {
  const TargetLine parsed = parse_line(line, expression_, syntax_);
  const auto kind = parsed.problem.empty() ? kinds_.find(key_of_kind(parsed)) : std::nullopt;
  const auto group = kind ? groups_.find(key_of(*kind, parsed.salt.bytes)) : std::nullopt;
  return group ? find(*group, parsed.digest) : std::nullopt;
}

Words Targets::find_all(const TargetLine& whole) const {
  Words kinds = partial_kinds_, found;
  if (const auto kind = kinds_.find(key_of_kind(whole)); kind && is_whole(whole.mask)) kinds.push_back(*kind);
  const auto look_in = [&](u32 group) {
    if (const auto target = find(group, whole.digest)) found.push_back(*target);
  };
  for (const u32 kind : kinds) {
    const Bytes key = key_of(kind, expression_.mode().lowers_salt ? ascii_lower(whole.salt.bytes) : whole.salt.bytes);
    if (const auto group = groups_.find(key)) look_in(*group);
    for (auto [at, end] = groups_by_lower_key_.equal_range(key); at != end; ++at) look_in(at->second);
  }
  return found;
}

std::string Targets::spell(u32 target, std::string_view met_by) const {
  if (expression_.is_stored())
    return labels_[target].empty() ? accounts_of(target).at(0).spelling : std::string(labels_[target]);
  const bool as_given = (syntax_.decimal || met_by.empty()) && !labels_[target].empty();
  return spell_digits(as_given ? std::string(labels_[target]) : to_hex(met_by.empty() ? digest(target) : met_by),
                      salt(group_of(target)), expression_, syntax_, printable);
}

std::string Targets::spell_for_potfile(u32 target, std::string_view met_by) const {
  if (expression_.is_stored()) return spell(target);
  return spell_digits(to_hex(met_by), salt(group_of(target)), expression_, {.hex_salt = syntax_.hex_salt},
                      as_list_line);
}

Account Targets::account_at(u32 number) const {
  const std::string_view text = accounts_.list()[number].substr(4);
  const size_t end = text.find('\n');
  return {end != std::string_view::npos ? std::optional(Bytes(text.substr(end + 1))) : std::nullopt,
          std::string(text.substr(0, end))};
}

std::vector<Account> Targets::accounts_of(u32 target) const {
  std::vector<Account> all;
  for (u32 next = target < last_account_.size() ? last_account_[target] : 0; next != 0;
       next = account_before_[next - 1])
    all.push_back(account_at(next - 1));
  std::ranges::reverse(all);
  return all;
}

void Targets::for_each_account(const std::function<void(u32, const Account&)>& visit) const {
  for (u32 number = 0; number < accounts_.list().size(); ++number)
    visit(number_in(accounts_.list()[number]), account_at(number));
  for (u32 target = 0; target < size(); ++target)
    if (target >= last_account_.size() || last_account_[target] == 0) visit(target, {});
}

std::optional<Targets> Targets::with_plain_hash() const {
  const hash::Scheme* const scheme = models_.size() == 1 ? models_[0].scheme : nullptr;
  if (scheme == nullptr || !scheme->unsalted) return std::nullopt;
  Targets plain(groups() > 1 || !salt(0).bytes.empty() ? scheme->salted.value() : *scheme->unsalted, syntax_);
  for_each_account([&](u32 target, const Account& account) {
    plain.add({Bytes(digest(target)), Bytes(mask(0)), {salt(group_of(target)).bytes}, account});
  });
  return plain;
}

size_t Targets::bits_of(u32 group) const {
  size_t bits = 0;
  for (const char byte : mask(group)) bits += size_t(std::popcount(u8(byte)));
  return bits;
}

size_t Targets::min_bits() const {
  size_t minimum = ~size_t(0);
  for (u32 group = 0; group < groups(); ++group) minimum = std::min(minimum, bits_of(group));
  return minimum;
}

double Targets::chance_of_a_hit() const {
  Words sizes(groups());
  for (u32 target = 0; target < size(); ++target) ++sizes[group_of(target)];
  double chance = 0;
  for (u32 group = 0; group < groups(); ++group) chance += std::ldexp(sizes[group], -int(bits_of(group)));
  return chance;
}

}  // namespace quern::targets
