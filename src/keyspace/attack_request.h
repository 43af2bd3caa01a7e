// Which candidates to try, in the terms of hashcat's attack options.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "keyspace/pattern_space.h"

namespace quern::keyspace {

enum class Increment { none, from_left, from_right };

struct AttackRequest {
  std::optional<u64> mode{};
  // Word lists, folders, masks and files of masks, as `mode` says. "-" is standard input.
  std::vector<std::string> operands{};
  // These are never taken for the names of files.
  std::vector<std::string> patterns{};
  // What ?w draws on. Without operands and patterns, they are tried as they are; without them too, standard input is.
  std::vector<std::string> word_files{};
  // One more list, after those. It is called only on the thread that makes the Attack or grows its space.
  NextWord next_word{};

  std::array<std::optional<std::string>, 8> sets{};
  bool sets_may_name_files = true;
  std::vector<Path> rule_files{};
  std::string left_rule{}, right_rule{};  // -j and -k
  Increment increment = Increment::none;  // either of the two below implies from_left
  std::optional<u64> increment_min{}, increment_max{};
  bool hex_charset = false, hex_words = false, decodes_words = true;  // the last is for $HEX[...]
  Range range{};
  size_t typos = 0;

  // Whether a pipe may be read as the search goes, if the patterns allow. Otherwise it is read whole first.
  bool may_pipe = false;
  // Operands are then patterns or .hcmask files, and lists are held in memory as they are. So no word is skipped for
  // its length, and any candidate is at hand.
  bool is_plain = false;
  Edition edition = Edition::current;
};

}  // namespace quern::keyspace
