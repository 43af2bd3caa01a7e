// Where the hits of targets are kept: the potfile and the outfile.
#pragma once

#include "api/public_run.h"
#include "base/line_file.h"
#include "targets/find_hit.h"
#include "targets/problem.h"

namespace quern::detail {

targets::ProblemRequest request_of(const hash::Expression& hash, const v1::TargetList& list);
// A run whose targets cannot be read again is not saved.
targets::Problem read_problem(const targets::ProblemRequest& request, PublicRun& run, v1::FindOutcome& outcome);
// Those that the caller gives as texts.
void add_known_names(targets::Problem& problem, const std::vector<std::string>& names);

// Without its line.
// `spelling` is the target as a file had it, if that differs. An old hit gives its memory.
v1::Hit describe_hit(const targets::Targets& targets, const targets::FindHit& found, const Bytes& spelling = {},
                     v1::Hit old = {});

class ResultStore {
 public:
  using OnHit = std::function<void(v1::Hit&&)>;

  // A hit that may well be luck among so many `candidates` is a true collision, but seldom the text that was meant. In
  // a potfile it would hide that text, so such targets do without one.
  ResultStore(const v1::ResultFiles& files, const targets::Targets& targets, const std::optional<Big>& candidates,
              PublicRun& run, OnHit on_hit);

  // What the potfile held at the start.
  std::vector<targets::FindHit> take_known() { return std::move(known_); }
  void tell_of_known() const;

  // With its line, which starts with the user if there is one. It takes over the memory of an old one.
  v1::Hit describe(const targets::FindHit& found, const targets::Account& account = {}, v1::Hit old = {}) const;
  // Once for each of its accounts, or once for all where the lines name no users.
  void add(const targets::FindHit& found);
  // For a hit that has been described, and perhaps changed.
  void add(const targets::FindHit& found, v1::Hit&& hit);
  void add_unsolved(v1::Hit&& target);
  // Writes the files, and then reports the hits. Each place gets them even if another fails.
  void flush();

  bool may_be_luck(u32 target) const { return targets_.bits(target) <= max_lucky_bits_; }
  bool has_text_of(u32 target) const { return is_in_potfile_[target] || is_in_outfile_[target]; }

 private:
  void judge_luck(const Big& candidates);
  void open_outfile();
  void write_potfile();

  const v1::ResultFiles& files_;
  const targets::Targets& targets_;
  PublicRun& run_;
  OnHit on_hit_;
  size_t max_lucky_bits_ = 0;
  bool has_potfile_;
  std::vector<targets::FindHit> known_;
  std::vector<bool> is_in_potfile_, is_in_outfile_;
  std::optional<LineFile> outfile_;
  StringSet earlier_lines_;  // of the outfile, so that a job that goes on repeats nothing

  v1::Hit last_;  // still has its memory, unless the hit was kept
  std::vector<v1::Hit> pending_;
  std::map<u32, Bytes> for_potfile_;
  Bytes for_outfile_;
  double start_ = Clock().now();
};

}  // namespace quern::detail
