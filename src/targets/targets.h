// The targets of a search, each once, numbered in the order of their lines. Some tens of bytes each.
#pragma once

#include <functional>
#include <unordered_map>

#include "base/lines.h"
#include "base/string_list.h"
#include "targets/accounts.h"

namespace quern::targets {

inline bool is_whole(std::string_view mask) { return mask.find_first_not_of('\xff') == std::string_view::npos; }

class Targets {
 public:
  Targets(hash::Expression expression, TargetSyntax syntax)
      : expression_(std::move(expression)), syntax_(std::move(syntax)) {}

  // Throws a BadLine if it is not a target.
  void add(std::string_view line) { add(parse_line(line, expression_, syntax_)); }
  u32 add(const TargetLine& parsed);

  // Stored hashes that are all of one fast hash, as targets of that.
  std::optional<Targets> with_plain_hash() const;

  const hash::Expression& expression() const { return expression_; }
  const TargetSyntax& syntax() const { return syntax_; }
  u32 size() const { return u32(targets_.list().size()); }
  Bytes fingerprint() const;

  // Targets of one group share their salt, and groups of one kind their mask, scheme and costs.
  u32 groups() const { return u32(groups_.list().size()); }
  u32 group_of(u32 target) const { return number_in(targets_.list()[target]); }
  u32 kind_of(u32 group) const { return number_in(groups_.list()[group]); }
  std::string_view digest(u32 target) const { return targets_.list()[target].substr(4); }
  std::string_view mask(u32 group) const { return models_[kind_of(group)].bytes; }
  hash::Salt salt(u32 group) const;

  std::optional<u32> number_of(std::string_view line) const;
  // The target of a group that a digest meets.
  std::optional<u32> find(u32 group, std::string_view digest) const;
  // Those that a whole digest meets, in any group with its salt.
  Words find_all(const TargetLine& whole) const;

  // Safe to print, and read back as the same target. A partial target is spelled as the digest that met it, if one is
  // given.
  std::string spell(u32 target, std::string_view met_by = {}) const;
  // As hashcat reads it: in hex, with a colon, and with the salt as it is if a line can hold it.
  std::string spell_for_potfile(u32 target, std::string_view met_by) const;
  // Empty for a target from a plain list of digests.
  std::vector<Account> accounts_of(u32 target) const;
  // Each account in the order of the files, and then each target that has none.
  void for_each_account(const std::function<void(u32 target, const Account& account)>& visit) const;

  size_t bits(u32 target) const { return bits_of(group_of(target)); }  // that a hit must match
  // The bits that the least exact target has, and the hits that one random candidate would give.
  size_t min_bits() const;
  double chance_of_a_hit() const;

 private:
  static u32 number_in(std::string_view key);
  Bytes key_of_kind(const TargetLine& line) const;
  Account account_at(u32 number) const;
  size_t bits_of(u32 group) const;

  hash::Expression expression_;
  TargetSyntax syntax_;
  // Each is a number and then bytes: the first cost and the mask, a kind and a salt, a group and a digest.
  StringSet kinds_, groups_, targets_;
  std::vector<hash::Salt> models_;  // by kind, with its mask in the place of a salt
  Words partial_kinds_;
  std::unordered_multimap<Bytes, u32> groups_by_lower_key_;  // those with capitals, where their case does not count
  StringList labels_;                    // by target; a stored hash has none if its first account spells it so
  StringSet accounts_;                   // a target's number, a spelling, and if there is a user, a line break and that
  Words last_account_, account_before_;  // a list for each target, of numbers plus one
};

}  // namespace quern::targets
