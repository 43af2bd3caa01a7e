// The accounts of an audit, with their hashes in the sets that are searched together.
#pragma once

#include "targets/problem.h"

namespace quern::audit {

struct Account {
  enum class State : u8 { hashed, empty, locked, unsupported };

  Bytes user;  // or its line, if it has none
  Bytes full_name{};
  bool has_user = true;
  State state = State::hashed;
  std::string scheme{}, remark{};
  bool is_obsolete = false, has_low_cost = false, has_lm_hash = false;
  u32 set = 0, target = 0;  // if it is hashed
};

struct Accounts {
  std::vector<Account> all;
  // Each fast hash has a set, and all slow ones share one, whose expression is stored.
  std::vector<std::shared_ptr<const targets::Targets>> sets;
};

// Neither a warning nor an Error quotes a line, which may hold a hash or a password.
Accounts read_accounts(const targets::ProblemRequest& request, const Warn& warn);

}  // namespace quern::audit
