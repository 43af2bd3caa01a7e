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

// Checkpoints know their targets by these bytes, so a scheme with one cost adds nothing where it is the only one.
Bytes Targets::key_of_kind(const TargetLine& line) const {
  const hash::Costs& costs = line.salt.costs;
  Bytes key = line.mask;
  if (costs != hash::Costs{costs[0]}) key += to_little_endian({costs.begin() + 1, costs.end()});
  return line.salt.scheme != expression_.scheme() ? key + line.salt.scheme->name : key;
}

u32 Targets::add_group(const TargetLine& line) {
  const u32 kind = kinds_.add(key_of_kind(line), line.salt.costs[0]);
  if (kind == models_.size()) {
    models_.push_back({line.mask, line.salt.scheme, line.salt.costs, line.salt.key_bytes});
    kind_bits_.push_back(0);
    for (const char byte : line.mask) kind_bits_.back() += u32(std::popcount(u8(byte)));
    if (!is_whole(line.mask)) partial_kinds_.push_back(kind);
  }
  const u32 group = groups_.add(line.salt.bytes, kind);
  if (group == group_sizes_.size()) {
    group_sizes_.push_back(0);
    if (expression_.mode().lowers_salt && ascii_lower(line.salt.bytes) != line.salt.bytes)
      groups_by_lower_key_.emplace(key_of(kind, ascii_lower(line.salt.bytes)), group);
  }
  fingerprint_.clear();
  return group;
}

void Targets::add_bare(std::string_view digests, size_t expected) {
  const size_t width = expression_.digest_bytes();
  const u32 group = add_group({"", Bytes(width, '\xff')});
  if (expected != 0) targets_.reserve(expected, width);
  targets_.add_each(digests, width, group);
  for (; labels_.size() < size(); ++group_sizes_[group]) labels_.add("");
}

u32 Targets::add(const TargetLine& parsed) {
  if (!parsed.problem.empty()) throw BadLine("{}", parsed.problem);
  const u32 group = add_group(parsed), target = targets_.add(parsed.digest, group);
  if (target == labels_.size()) {
    ++group_sizes_[group];
    labels_.add(!expression_.is_stored() || parsed.label != parsed.account.spelling ? parsed.label : "");
  }
  const Account& account = parsed.account;
  if (!account.user && account.spelling.empty()) return target;
  if (accounts_.add(account.spelling + (account.user ? '\n' + *account.user : ""), target) < account_before_.size())
    return target;
  last_account_.resize(size());
  account_before_.push_back(std::exchange(last_account_[target], u32(account_before_.size() + 1)));
  return target;
}

Bytes Targets::fingerprint() const {
  if (fingerprint_.empty())
    fingerprint_ = checksum(kinds_.fingerprint() + groups_.fingerprint() + targets_.fingerprint());
  return fingerprint_;
}

hash::Salt Targets::salt(u32 group) const {
  const hash::Salt& model = models_[kind_of(group)];
  return {Bytes(groups_[group]), model.scheme, model.costs, model.key_bytes};
}

std::optional<u32> Targets::find(u32 group, std::string_view digest) const {
  const std::string_view bits = mask(group);
  if (digest.size() != bits.size()) return std::nullopt;
  if (kind_bits_[kind_of(group)] == 8 * bits.size()) return targets_.find(digest, group);
  thread_local Bytes masked;  // a flood of hits would spend much of its time on making one
  masked.resize(digest.size());
  std::ranges::transform(digest, bits, masked.begin(), std::bit_and<char>());
  return targets_.find(masked, group);
}

std::optional<u32> Targets::number_of(std::string_view line) const {
  const TargetLine parsed = parse_line(line, expression_, syntax_);
  const auto kind = parsed.problem.empty() ? kinds_.find(key_of_kind(parsed), parsed.salt.costs[0]) : std::nullopt;
  const auto group = kind ? groups_.find(parsed.salt.bytes, *kind) : std::nullopt;
  return group ? find(*group, parsed.digest) : std::nullopt;
}

Words Targets::find_all(const TargetLine& whole) const {
  Words kinds = partial_kinds_, found;
  if (const auto kind = kinds_.find(key_of_kind(whole), whole.salt.costs[0]); kind && is_whole(whole.mask))
    kinds.push_back(*kind);
  const auto look_in = [&](u32 group) {
    if (const auto target = find(group, whole.digest)) found.push_back(*target);
  };
  for (const u32 kind : kinds) {
    const Bytes salt = expression_.mode().lowers_salt ? ascii_lower(whole.salt.bytes) : whole.salt.bytes;
    if (const auto group = groups_.find(salt, kind)) look_in(*group);
    if (groups_by_lower_key_.empty()) continue;
    for (auto [at, end] = groups_by_lower_key_.equal_range(key_of(kind, salt)); at != end; ++at) look_in(at->second);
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
  const std::string_view text = accounts_[number];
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
  for (u32 number = 0; number < accounts_.size(); ++number) visit(accounts_.tag(number), account_at(number));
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

size_t Targets::min_bits() const {
  size_t minimum = ~size_t(0);
  for (u32 group = 0; group < groups(); ++group) minimum = std::min(minimum, bits_of(group));
  return minimum;
}

double Targets::chance_of_a_hit() const {
  double chance = 0;
  for (u32 group = 0; group < groups(); ++group) chance += std::ldexp(size_of(group), -int(bits_of(group)));
  return chance;
}

}  // namespace quern::targets
