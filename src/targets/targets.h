// The targets of a search, each once, numbered in the order of their lines. Some tens of bytes each.
#pragma once

#include <functional>
#include <unordered_map>

#include "base/lines.h"
#include "base/string_list.h"
#include "targets/target_line.h"

namespace quern::targets {

inline bool is_whole(std::string_view mask) { return mask.find_first_not_of('\xff') == std::string_view::npos; }

class Targets {
 public:
  Targets(hash::Expression expression, TargetSyntax syntax)
      : expression_(std::move(expression)), syntax_(std::move(syntax)) {}

  // Throws a BadLine if it is not a target.
  void add(std::string_view line) { add(parse_target(line, expression_, syntax_)); }
  void add(const TargetLine& parsed);

  const hash::Expression& expression() const { return expression_; }
  const TargetSyntax& syntax() const { return syntax_; }
  u32 size() const { return u32(targets_.list().size()); }
  Bytes fingerprint() const;

  // Targets of one group share their salt, and groups of one kind their mask and iterations.
  u32 groups() const { return u32(groups_.list().size()); }
  u32 group_of(u32 target) const { return number_in(targets_.list()[target]); }
  u32 kind_of(u32 group) const { return number_in(groups_.list()[group]); }
  std::string_view digest(u32 target) const { return targets_.list()[target].substr(4); }
  std::string_view mask(u32 group) const { return kinds_.list()[kind_of(group)].substr(4); }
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
  // Each target once, or with --username once for each of its users, as `spell_user` gives them.
  void for_each_line(const std::function<void(u32 target, std::string_view user)>& visit) const;

  size_t bits(u32 target) const { return bits_of(group_of(target)); }  // that a hit must match
  // The bits that the least exact target has, and the hits that one random candidate would give.
  size_t min_bits() const;
  double chance_of_a_hit() const;

 private:
  static u32 number_in(std::string_view key);
  size_t bits_of(u32 group) const;

  hash::Expression expression_;
  TargetSyntax syntax_;
  StringSet kinds_, groups_,
      targets_;  // each is a number and then bytes: iterations and mask, kind and salt, group and digest
  Words partial_kinds_;
  std::unordered_multimap<Bytes, u32> groups_by_lower_key_;  // those with capitals, where their case does not count
  StringList labels_;                                        // by target
  StringSet users_;                                          // a target's number, and a user
};

}  // namespace quern::targets
