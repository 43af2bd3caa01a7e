// An audit's lanes, and what they have found.
#pragma once

#include "audit/lane.h"

namespace quern::audit {

struct Finding {
  std::string kind;  // empty for the empty password
  u64 guesses;       // rounded up to a power of ten, since the exact number would name the password
  u32 password;      // equal for equal passwords
  std::optional<Bytes> text{};
};

class Auditor {
 public:
  struct Options {
    StringList terms{};
    size_t min_length = 0;
    u64 max_guesses = ~u64(0), max_memory = ~u64(0);
    bool keeps_passwords = false;
    Warn note = [](const std::string&) {};
  };

  Auditor(Accounts accounts, Options options, const std::vector<std::shared_ptr<device::Device>>& devices,
          int this_year);
  Auditor(const Auditor&) = delete;
  Auditor& operator=(const Auditor&) = delete;

  const std::vector<Account>& accounts() const { return accounts_.all; }
  const std::optional<Finding>& finding_of(size_t account) const { return findings_[account]; }
  u64 guesses_of(size_t account) const;
  size_t found() const { return found_; }

  // The fast ones first, since they find most to learn from.
  std::vector<Lane*> lanes() const;
  size_t open_accounts(const Lane* lane) const;
  // Gives the lanes what was recovered after their last turns.
  void conclude();

  Bytes identity() const;
  // It has no hash, and no password unless those are kept. docs/formats.md describes it.
  Bytes state() const;
  void restore(std::string_view state);

 private:
  struct Set {
    std::unique_ptr<Lane> lane;
    std::vector<Words> accounts_by_target;
    size_t open = 0;
  };

  void take(u32 set, u32 target, const Bytes& password, u64 guesses);

  Accounts accounts_;
  Options options_;
  Plan plan_;
  std::vector<Set> sets_;
  Words numbers_in_lane_;
  std::vector<std::optional<Finding>> findings_;
  size_t found_ = 0;
  StringSet passwords_;
  u32 earlier_passwords_ = 0;
};

}  // namespace quern::audit
