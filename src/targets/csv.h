// Cells as spreadsheets save them: RFC 4180 with any separator, and Excel's ="0123" for digits that must stay text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quern::targets {

constexpr std::string_view csv_separators = ",;\t";

struct CsvRecord {
  std::vector<std::string> cells;  // at least one; a cell whose quotes are not in order is kept as it is
  bool is_open = false;            // a quote is not closed, so the next line may belong to it
};

CsvRecord split_cells(std::string_view line, std::string_view separators);

// Without the spaces and the quotes around it.
std::string unquoted(std::string_view cell);

}  // namespace quern::targets
