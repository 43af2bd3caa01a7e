// Reads any list of targets or names: plain lines, a table as a spreadsheet saves it, or LDIF.
#pragma once

#include "targets/name_list.h"

namespace quern::targets {

// Far above real use.
constexpr size_t sniffed_lines = 200, max_lines_in_a_cell = 100;

struct Row {
  std::string_view target;  // as parse_target takes it; empty for a bare name
  std::string_view name;    // empty if it is not known
  Account account{};        // with a user from a column or attribute of its own, `target` is a hash alone
  bool is_from_ldif = false;
  // From LDIF: why it is no hash, and where it is.
  std::string_view problem{};
  size_t line = 0;
};

// Its problem does not name its user.
TargetLine parse_row(const Row& row, const hash::Expression& hash, const TargetSyntax& syntax);

// A BadLine from `take` becomes a warning; returns their number. `pass` follows each row, and each line that is none,
// with the number of its lines, counting each CR inside one too.
size_t for_each_row(const Path& path, const ListFormat& format, const Warn& warn,
                    const std::function<void(const Row&)>& take, const std::function<void(size_t lines)>& pass = {});

}  // namespace quern::targets
