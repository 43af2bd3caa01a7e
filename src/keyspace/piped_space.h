// Candidates made from words that can be read only once, as they arrive. Each chunk is kept until its work is done.
#pragma once

#include <deque>

#include "keyspace/ruled_space.h"
#include "keyspace/word_reader.h"

namespace quern::keyspace {

class PipedSpace final : public Space {
 public:
  // In the recipe, `stand_in` is where the pipe's words go.
  PipedSpace(AttackSpec spec, std::shared_ptr<WordList> stand_in, const WordSource& pipe);

  // Whether going chunk by chunk gives each candidate once, and can keep to the range.
  static bool suits(const AttackSpec& spec, const std::shared_ptr<WordList>& stand_in);

  Big size() const override { return size_; }
  PlacedMask mask_at(const Big& index) const override;
  std::optional<Listing> listing(const Big& index, u64 max_count) const override;
  bool grow(const Big& finished) override;
  Bytes fingerprint() const override { return "a pipe"; }

  const Skipped& skipped() const { return reader_.skipped(); }

 private:
  const std::pair<Interval, std::shared_ptr<Space>>& held_at(const Big& index) const;
  void add(const std::shared_ptr<const Chunk>& chunk);

  AttackSpec spec_;  // its range is what is left of the whole
  std::shared_ptr<WordList> stand_in_;
  WordReader reader_;
  bool waits_for_words_;
  std::deque<std::pair<Interval, std::shared_ptr<Space>>> held_;
  Big size_ = 0;
};

}  // namespace quern::keyspace
