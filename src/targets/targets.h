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
  // Whole digests with no salt and no account, end to end. `expected` is how many more there may be.
  void add_bare(std::string_view digests, size_t expected);

  // Stored hashes that are all of one fast hash, as targets of that.
  std::optional<Targets> with_plain_hash() const;

  const hash::Expression& expression() const { return expression_; }
  const TargetSyntax& syntax() const { return syntax_; }
  u32 size() const { return targets_.size(); }
  Bytes fingerprint() const;

  // Targets of one group share their salt, and groups of one kind their mask, scheme and costs.
  u32 groups() const { return groups_.size(); }
  u32 size_of(u32 group) const { return group_sizes_[group]; }
  u32 group_of(u32 target) const { return targets_.tag(target); }
  u32 kind_of(u32 group) const { return groups_.tag(group); }
  std::string_view digest(u32 target) const { return targets_[target]; }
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
  Bytes key_of_kind(const TargetLine& line) const;
  u32 add_group(const TargetLine& line);
  Account account_at(u32 number) const;
  size_t bits_of(u32 group) const { return kind_bits_[kind_of(group)]; }

  hash::Expression expression_;
  TargetSyntax syntax_;
  // Masks tagged with their first cost, salts with their kind, and digests with their group.
  StringSet kinds_, groups_, targets_;
  Words group_sizes_;
  mutable Bytes fingerprint_;       // once it is known
  std::vector<hash::Salt> models_;  // by kind, with its mask in the place of a salt
  Words kind_bits_, partial_kinds_;
  std::unordered_multimap<Bytes, u32> groups_by_lower_key_;  // those with capitals, where their case does not count
  StringList labels_;   // by target; a stored hash has none if its first account spells it so
  StringSet accounts_;  // a spelling, and a line break and the user if there is one; tagged with the target
  Words last_account_, account_before_;  // a list for each target, of numbers plus one
};

}  // namespace quern::targets
