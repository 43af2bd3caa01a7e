#include "targets/csv.h"

#include <algorithm>

#include "base/text.h"

namespace quern::targets {

namespace {

// Some stored hashes have commas, as in $m=65536,t=3,p=4$, and not every program quotes them.
bool continues_costs(std::string_view before, std::string_view cell) {
  return cell.size() > 2 && cell[1] == '=' && std::string_view("tpr").find(cell[0]) != std::string_view::npos &&
         (before.find("$m=") != std::string_view::npos || before.find("$ln=") != std::string_view::npos ||
          before.find("$v=") != std::string_view::npos);
}

}  // namespace

CsvRecord split_cells(std::string_view line, std::string_view separators) {
  CsvRecord record;
  const auto after_spaces = [&](size_t at) { return std::min(line.find_first_not_of(' ', at), line.size()); };
  for (size_t end = 0;; line.remove_prefix(end + 1)) {
    end = std::min(line.find_first_of(separators), line.size());
    std::string& cell = record.cells.emplace_back(line.substr(0, end));
    size_t at = after_spaces(0);
    if (line.substr(at).starts_with("=\"")) ++at;
    if (line.substr(at).starts_with('"')) {
      std::string text;
      for (++at; at < line.size() && (line[at] != '"' || line.substr(at).starts_with("\"\"")); ++at)
        text += line[line[at] == '"' ? ++at : at];
      record.is_open |= at == line.size();
      const size_t next = after_spaces(at + 1);
      if (at < line.size() && (next == line.size() || separators.find(line[next]) != std::string_view::npos)) {
        const bool is_formula = text.size() > 2 && text.starts_with("=\"") && text.ends_with('"');
        cell = is_formula ? text.substr(2, text.size() - 3) : text;
        end = next;
      }
    }
    if (record.cells.size() > 1 && continues_costs(record.cells.end()[-2], cell)) {
      record.cells.end()[-2] += ',' + cell;
      record.cells.pop_back();
    }
    if (end == line.size()) return record;
  }
}

std::string unquoted(std::string_view cell) {
  cell = trim_spaces(cell);
  return cell.ends_with('"') ? split_cells(cell, "").cells[0] : std::string(cell);
}

}  // namespace quern::targets
