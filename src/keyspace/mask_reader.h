// Reads a request's sets, masks and .hcmask files.
#pragma once

#include "base/lines.h"
#include "keyspace/attack_request.h"

namespace quern::keyspace {

constexpr size_t max_positions = 1 << 24;

// The longest form of each pattern counts. Throws if they have more than `max_positions` in all.
void require_room_for(size_t positions);
size_t positions_in(const std::vector<Pattern>& patterns);

bool is_mask_file(const std::string& operand);

class MaskReader {
 public:
  MaskReader(const AttackRequest& request, const Warn& warn);
  MaskReader(const MaskReader&) = delete;
  MaskReader& operator=(const MaskReader&) = delete;

  // What ?w draws on.
  std::vector<Element>& word_lists() { return alphabets_.word_lists; }

  // The operand itself, or the lines of the file that it names; or their increments.
  std::vector<Pattern> read(const std::string& operand, bool is_file, bool hex);
  // Throws if there was nothing to increment, and warns of a set that no mask has used.
  void require_options_used() const;
  u64 skipped() const { return skipped_; }

 private:
  bool increments() const;
  std::string set_text(const std::string& argument) const;
  void warn_of_bare_repeat(const std::string& text) const;
  std::vector<Pattern> increments_of_all(const std::vector<Pattern>& whole, const std::string& operand) const;

  const AttackRequest& request_;
  const Warn& warn_;
  Alphabets alphabets_;
  std::array<bool, 8> is_set_used_{};
  bool has_masks_ = false, has_hex_ = false;
  u64 skipped_ = 0;
};

}  // namespace quern::keyspace
