// Turns operands and hashcat's attack options into candidates.
#pragma once

#include <map>

#include "cli/options.h"
#include "keyspace/piped_space.h"

namespace quern::cli {

class Attack {
 public:
  // Files are read once here, to be counted. A pipe is read as the search goes, if `may_pipe` and the patterns allow.
  Attack(const Options& options, const std::vector<std::string>& operands, bool may_pipe);

  // Only without `may_pipe`.
  const keyspace::AttackSpec& spec() const { return spec_; }
  std::shared_ptr<keyspace::Space> space() const { return piped_ ? piped_ : make_space(spec_); }

  bool can_be_read_again() const { return !pipe_; }
  u64 skipped_lines() const { return skipped_ + (piped_ ? piped_->skipped().lines : 0); }
  // A file's were told of at the start.
  void tell_of_skipped_in_pipe() const;

 private:
  void add_operand(const std::string& operand);
  void add_products(const std::vector<keyspace::Pattern>& left, const std::vector<keyspace::Pattern>& right);
  std::vector<keyspace::Pattern> lists(const std::string& operand, const Words& rule);
  std::vector<keyspace::Pattern> masks(const std::string& operand);
  keyspace::Element list(const std::string& file, const Words& rule);
  void settle_lists(bool may_pipe);
  std::shared_ptr<keyspace::WordList> hold_pipe(const keyspace::WordSource& source);
  void take_note(const keyspace::WordSource& source, const keyspace::Skipped& skipped, size_t words);

  const Options& options_;
  keyspace::Alphabets alphabets_;
  keyspace::AttackSpec spec_;
  std::map<std::pair<std::string, Words>, std::shared_ptr<keyspace::WordList>> lists_;
  std::optional<keyspace::WordSource> pipe_;
  std::shared_ptr<keyspace::WordList> stand_in_;  // for the pipe's words
  std::shared_ptr<keyspace::PipedSpace> piped_;
  std::string empty_list_;
  u64 skipped_ = 0;
};

}  // namespace quern::cli
