// What the first lines of a list say about all of it: whether it is a table, and which column holds what.
#pragma once

#include <functional>

#include "base/lines.h"
#include "targets/accounts.h"

namespace quern::targets {

enum class Holds {
  targets,
  targets_and_names,  // a row with no name is a target
  names,              // with or without their hashes
  pairs,              // of a hash that is not known
};

struct ListFormat {
  Holds holds;
  const hash::Expression* hash = nullptr;  // null for pairs
  TargetSyntax syntax{};
  std::function<bool(std::string_view number, std::string_view name)> fits{};  // whether a name gives that hash

  bool is_target(std::string_view text) const {
    return hash && (holds == Holds::targets ? parse_line : parse_target)(text, *hash, syntax).problem.empty();
  }
  // Whether it is more likely a mistyped digest than a word.
  bool resembles_digest(std::string_view text) const;
};

struct ListLayout {
  char separator = '\0';  // if any line has cells
  size_t columns = 0;     // 0 unless cells are told by their position
  std::optional<size_t> hash{}, name{}, salt{}, user{};
  std::optional<size_t> header{};   // its index among the lines; those above it are titles
  bool is_padded = false;           // the salt's heading has spaces around it, so those around the salts do not count
  bool has_rival_column = false;    // that could as well hold the digests
  bool is_header_guessed = false;   // it has none of the usual words
  std::vector<size_t> full_name{};  // the columns of its parts
};

// An empty row, a rule, a spreadsheet's sep= line, or what certutil and secretsdump print around digests.
bool is_filler(std::string_view line);

ListLayout layout_of(const std::vector<std::string>& first_lines, const ListFormat& format);

}  // namespace quern::targets
