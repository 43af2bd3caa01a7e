// Turns a request into candidates.
#pragma once

#include <map>

#include "keyspace/mask_reader.h"
#include "keyspace/piped_space.h"

namespace quern::keyspace {

// What could not be used. Each has had a warning.
struct SkipCounts {
  u64 words = 0, rules = 0, masks = 0;  // lines
  u64 files = 0;                        // entries of a folder of lists

  u64 lines() const { return words + rules + masks; }
};

class Attack {
 public:
  // Files are read once here, to be counted. `note` is told if that will take long.
  Attack(AttackRequest request, Warn warn, Warn note = {});
  Attack(const Attack&) = delete;
  Attack& operator=(const Attack&) = delete;

  // Only without `may_pipe`.
  const AttackSpec& spec() const { return spec_; }
  std::shared_ptr<Space> space() const { return with_typos_ ? with_typos_ : piped_ ? piped_ : make_space(spec_); }
  // In the public order. Only without `may_pipe`.
  void list_all(const Listing::Visit& visit) const;

  bool can_be_read_again() const { return !pipe_; }
  // A pipe's counts grow as it is read.
  SkipCounts skipped() const;
  // For the end of a search. A file's were told of at the start.
  void tell_of_skipped_in_pipe() const;

 private:
  void add_word_lists();
  void add_operands();
  void add_operand(const std::string& operand);
  void add_products(const std::vector<Pattern>& left, const std::vector<Pattern>& right = {Pattern()});
  std::vector<Pattern> lists(const std::string& operand, const WordRule& rule);
  std::vector<Pattern> masks(const std::string& operand);
  Element list(const std::string& file, const WordRule& rule, const NextWord& next_word = {});
  bool draws_on(const Element& words) const;
  void require_options_used();
  void settle_lists();
  void add_typos();
  std::shared_ptr<WordList> hold_pipe(const WordSource& source);
  void take_note(const WordSource& source, const Skipped& skipped, size_t words);
  void tell_of(const WordSource& source, const Skipped& skipped) const;

  AttackRequest request_;
  Warn warn_, note_;
  WordRule left_rule_, right_rule_;
  MaskReader masks_;
  AttackSpec spec_;
  size_t positions_ = 0;
  std::map<std::pair<std::string, Words>, Element> lists_;  // by file and rule
  std::optional<WordSource> pipe_;
  std::shared_ptr<WordList> stand_in_;  // for the pipe's words
  std::shared_ptr<PipedSpace> piped_;
  std::shared_ptr<Space> with_typos_;
  std::string empty_list_;
  SkipCounts skipped_;
};

// Whether the job over these candidates has a checkpoint.
using IsSaved = std::function<bool(const Attack&)>;

// If there is a checkpoint only for the files as the first release read them, they are read that way, with a warning.
// Finding out takes a second reading, so leave `is_saved` empty where there can be no such checkpoint.
std::unique_ptr<Attack> open_attack(AttackRequest request, const Warn& warn, const Warn& note, const IsSaved& is_saved);

}  // namespace quern::keyspace
