// Turns operands and hashcat's attack options into candidates.
#pragma once

#include <map>

#include "cli/options.h"
#include "space/piped_space.h"

namespace quern::cli {

class Attack {
 public:
  // Files are read once here, to be counted. A pipe is read as the search goes, if `may_pipe` and the patterns allow.
  Attack(const Options& options, const std::vector<std::string>& operands, bool may_pipe);

  // Only without `may_pipe`.
  const Recipe& recipe() const { return recipe_; }
  std::shared_ptr<Space> space() const { return piped_ ? piped_ : make_space(recipe_); }

  bool can_be_read_again() const { return !pipe_; }
  u64 skipped_lines() const { return skipped_ + (piped_ ? piped_->skipped().lines : 0); }
  // A file's were told of at the start.
  void tell_of_skipped_in_pipe() const;

 private:
  void add_operand(const std::string& operand);
  void add_products(const std::vector<Pattern>& left, const std::vector<Pattern>& right);
  std::vector<Pattern> lists(const std::string& operand, const Words& rule);
  std::vector<Pattern> masks(const std::string& operand);
  Element list(const std::string& file, const Words& rule);
  void settle_lists(bool may_pipe);
  std::shared_ptr<WordList> hold_pipe(const WordSource& source);
  void take_note(const WordSource& source, const Skipped& skipped, size_t words);

  const Options& options_;
  Alphabets alphabets_;
  Recipe recipe_;
  std::map<std::pair<std::string, Words>, std::shared_ptr<WordList>> lists_;
  std::optional<WordSource> pipe_;
  std::shared_ptr<WordList> stand_in_;  // for the pipe's words
  std::shared_ptr<PipedSpace> piped_;
  std::string empty_list_;
  u64 skipped_ = 0;
};

}  // namespace quern::cli
