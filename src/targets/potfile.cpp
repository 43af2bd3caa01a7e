#include "targets/potfile.h"

#include <cstring>

#include "base/text.h"
#include "schemes/catalog.h"

namespace quern::targets {
namespace {

// Most lines of a large potfile are for other targets, and start with a digest in hex. Its first bytes show that.
class DigestSieve {
 public:
  explicit DigestSieve(const Targets& targets)
      : shift_(64 - int(std::bit_width(16 * size_t(targets.size()) + 65535))), has_target_(size_t(1) << (64 - shift_)) {
    for (u32 group = 0; group < targets.groups(); ++group)
      if (targets.mask(group).size() >= start_bytes) mask_ &= start_of(targets.mask(group).data());
    for (u32 target = 0; target < targets.size(); ++target)
      if (targets.digest(target).size() >= start_bytes) has_target_[place_of(targets.digest(target).data())] = true;
  }

  // By what comes before a line's first colon.
  bool rules_out(std::string_view field) const {
    std::array<char, 128> digest;
    return field.size() >= 2 * start_bytes && field.size() <= 2 * digest.size() && from_hex(field, digest.data()) &&
           !has_target_[place_of(digest.data())];
  }

 private:
  static constexpr size_t start_bytes = sizeof(u64);

  static u64 start_of(const char* bytes) {
    u64 start = 0;
    std::memcpy(&start, bytes, start_bytes);
    return start;
  }
  size_t place_of(const char* digest) const { return (start_of(digest) & mask_) * 0x9e3779b97f4a7c15 >> shift_; }

  int shift_;
  u64 mask_ = ~u64(0);
  std::vector<bool> has_target_;
};

}  // namespace

std::string potfile_line(const Targets& targets, const FindHit& hit) {
  return targets.spell_for_potfile(hit.target, hit.digest) + ':' + as_potfile_text(hit.candidate);
}

std::vector<FindHit> read_potfile(const Path& path, const Targets& targets) {
  std::vector<FindHit> hits;
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return hits;
  std::vector<bool> solved(targets.size());
  const hash::Expression& hash = targets.expression();
  double seconds_left = 2;
  const auto try_split = [&](std::string_view start, std::string_view text, bool decimal) {
    const TargetLine line = parse_target(start, hash, {.hex_salt = targets.syntax().hex_salt, .decimal = decimal});
    if (!line.problem.empty()) return;
    for (const u32 target : targets.find_all(line)) {
      if (solved[target]) continue;
      const u32 group = targets.group_of(target);
      FindHit hit{from_printable(text), {}, target};
      const hash::Salt salt = targets.salt(group);
      const bool is_slow = salt.scheme != nullptr && !salt.scheme->unsalted && is_whole(targets.mask(group));
      const bool is_believed =
          is_slow && (salt.scheme->seconds(salt) > seconds_left || schemes::scratch_bytes(salt) > 1 << 28);
      if (is_slow && !is_believed) seconds_left -= salt.scheme->seconds(salt);
      if (salt.scheme != nullptr && !salt.scheme->takes(hit.candidate)) continue;
      hit.digest = is_believed ? Bytes(targets.digest(target)) : hash.reference(hit.candidate, salt);
      solved[target] = targets.find(group, hit.digest) == target;
      if (solved[target]) hits.push_back(std::move(hit));
    }
  };
  // A salt may hold colons, and so may a text that an older tool wrote.
  const size_t longest_start = hash.needs_salt() ? 3 * hash::longest_salt : 256;
  std::optional<DigestSieve> sieve;
  for_each_line_of(path, [&](std::string_view line, size_t number) {
    if (number == 1 + targets.size() / 64 && hash.mode().form.empty()) sieve.emplace(targets);  // once that pays
    // A crash may have left zeros, and more may have been added behind them.
    line.remove_prefix(std::min(line.find_first_not_of('\0'), line.size()));
    const size_t first = line.find(':');
    // The first release wrote the targets of --decimal as they were given.
    const bool may_be_decimal =
        std::ranges::all_of(line.substr(0, first), [](char c) { return u8(c - '0') < 10 || c == '-'; });
    if (sieve && !may_be_decimal && sieve->rules_out(line.substr(0, first))) return;
    for (size_t colon = first; colon < longest_start; colon = line.find(':', colon + 1)) {
      try_split(line.substr(0, colon), line.substr(colon + 1), false);
      // By itself, NT's or MySQL's hash is searched as a plain one, and stored as hashcat stores it.
      if (hash.is_stored() && colon == first && (first == 32 || first == 40))
        try_split((first == 32 ? "$NT$" : "*") + std::string(line.substr(0, colon)), line.substr(colon + 1), false);
      if (may_be_decimal) try_split(line.substr(0, colon), line.substr(colon + 1), true);
    }
  });
  return hits;
}

}  // namespace quern::targets
