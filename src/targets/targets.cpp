#include "targets/targets.h"

#include <cmath>

#include "base/gcrypt.h"
#include "base/text.h"

namespace quern::targets {
namespace {

Bytes key_of(u32 number, std::string_view bytes) { return to_little_endian({number}).append(bytes); }

}  // namespace

u32 Targets::number_in(std::string_view key) {
  return u32(u8(key[0])) | u32(u8(key[1])) << 8 | u32(u8(key[2])) << 16 | u32(u8(key[3])) << 24;
}

void Targets::add(const TargetLine& parsed) {
  if (!parsed.problem.empty()) throw BadLine("{}", parsed.problem);
  const size_t kinds = kinds_.list().size();
  const u32 kind = kinds_.add(key_of(parsed.salt.iterations, parsed.mask));
  if (kind == kinds && !is_whole(parsed.mask)) partial_kinds_.push_back(kind);
  const u32 new_group = groups(), group = groups_.add(key_of(kind, parsed.salt.bytes));
  if (expression_.mode().lowers_salt && group == new_group && ascii_lower(parsed.salt.bytes) != parsed.salt.bytes)
    groups_by_lower_key_.emplace(key_of(kind, ascii_lower(parsed.salt.bytes)), group);
  const u32 target = targets_.add(key_of(group, parsed.digest));
  if (target == labels_.size()) labels_.add(parsed.label);
  if (syntax_.username) users_.add(key_of(target, parsed.user));
}

Bytes Targets::fingerprint() const {
  return checksum(kinds_.list().fingerprint() + groups_.list().fingerprint() + targets_.list().fingerprint());
}

hash::Salt Targets::salt(u32 group) const {
  const u32 iterations = number_in(kinds_.list()[kind_of(group)]);
  return {Bytes(groups_.list()[group].substr(4)), iterations, iterations != 0 ? u32(mask(group).size()) : 0};
}

std::optional<u32> Targets::find(u32 group, std::string_view digest) const {
  const std::string_view bits = mask(group);
  if (digest.size() != bits.size()) return std::nullopt;
  Bytes key = key_of(group, digest);
  for (size_t i = 0; i < bits.size(); ++i) key[4 + i] &= bits[i];
  return targets_.find(key);
}

std::optional<u32> Targets::number_of(std::string_view line) const {
  const TargetLine parsed = parse_target(line, expression_, syntax_);
  const auto kind = parsed.problem.empty() ? kinds_.find(key_of(parsed.salt.iterations, parsed.mask)) : std::nullopt;
  const auto group = kind ? groups_.find(key_of(*kind, parsed.salt.bytes)) : std::nullopt;
  return group ? find(*group, parsed.digest) : std::nullopt;
}

Words Targets::find_all(const TargetLine& whole) const {
  Words kinds = partial_kinds_, found;
  if (const auto kind = kinds_.find(key_of(whole.salt.iterations, whole.mask)); kind && is_whole(whole.mask))
    kinds.push_back(*kind);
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
  if (expression_.salt_use() == hash::Expression::SaltUse::pbkdf2) return std::string(labels_[target]);
  const bool as_given = (syntax_.decimal || met_by.empty()) && !labels_[target].empty();
  return spell_digits(as_given ? std::string(labels_[target]) : to_hex(met_by.empty() ? digest(target) : met_by),
                      salt(group_of(target)), expression_, syntax_, printable);
}

std::string Targets::spell_for_potfile(u32 target, std::string_view met_by) const {
  if (expression_.salt_use() == hash::Expression::SaltUse::pbkdf2) return spell(target);
  return spell_digits(to_hex(met_by), salt(group_of(target)), expression_, {.hex_salt = syntax_.hex_salt},
                      as_list_line);
}

void Targets::for_each_line(const std::function<void(u32, std::string_view)>& visit) const {
  for (size_t i = 0; i < users_.list().size(); ++i)
    visit(number_in(users_.list()[i]), spell_user(users_.list()[i].substr(4), syntax_));
  for (u32 target = 0; !syntax_.username && target < size(); ++target) visit(target, "");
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
