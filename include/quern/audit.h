// Which of one's own accounts have weak passwords, as `quern audit` tells.
#pragma once

#include "quern/find.h"

namespace quern::v1 {

struct AuditedAccount {
  enum class Verdict { empty, weak, not_found, locked, unsupported };

  std::string user{};  // any bytes; "line 7" for a hash that has none
  std::string scheme{};
  Verdict verdict = Verdict::not_found;
  // That it withstood. For a weak one, those within which it fell, as a power of ten from 100 on.
  std::uint64_t guesses = 0;
  std::string kind{};  // of a weak password, such as "a word and a year"; or why it is unsupported
  // The other users with its password, up to 100, and the number of them all.
  std::vector<std::string> shared_with{};
  std::size_t shared = 0;
  bool is_obsolete = false, has_low_cost = false, has_lm_hash = false;
  std::optional<std::string> password{};  // only with AuditRequest::shows_passwords
};

// Such as "not-found".
std::string_view verdict_name(AuditedAccount::Verdict verdict);

struct AuditOutcome : Outcome {
  std::vector<AuditedAccount> accounts{};  // in the order of the files; only at the end
  std::size_t total = 0, weak = 0;         // the second counts the empty ones too
};

struct AuditRequest {
  // Only its files, whose every account is audited. A passwd file beside a shadow file gives the full names.
  TargetList accounts{};
  std::optional<Hash> hash{};  // for hashes that do not name their scheme
  // The organisation's own terms: files of them, and the words themselves.
  std::vector<std::filesystem::path> word_files{};
  std::vector<std::string> words{};
  std::size_t min_length = 0;  // of the passwords that the system allows, in bytes; shorter guesses are left out
  std::optional<std::uint64_t> max_guesses{};  // for each account
  // Otherwise no password is in the outcome, the report or a checkpoint.
  bool shows_passwords = false;
  std::filesystem::path report{};  // gets a page of HTML, for its owner alone
  std::string devices{};           // as in a Search
  Events<AuditOutcome> events{};
};

// Without RunOptions::seconds, it takes 10 minutes.
AuditOutcome audit_accounts(const AuditRequest& request, const RunOptions& options = {});

// The page that AuditRequest::report gets.
std::string audit_page(const AuditOutcome& outcome);

}  // namespace quern::v1
