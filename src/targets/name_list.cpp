#include "targets/name_list.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "targets/csv.h"
#include "targets/numerals.h"

namespace quern::targets {

NameSplitter::NameSplitter(const std::vector<std::string>& first_lines, const ListFormat& format) : format_(format) {
  std::map<char, size_t> marks;
  size_t lines = 0, sure = 0, tried = 0;
  for (const std::string& line : first_lines) {
    if (line.starts_with('#') || is_filler(line)) continue;
    ++lines;
    const auto [row, mark] = read(line);
    if (row.number.empty()) continue;
    if (!row.name.empty() || is_sure(row.number)) ++marks[mark];
    if (!is_sure(row.number)) continue;
    ++sure;
    if (format.hash != nullptr && !has_fitting_rows_ && !row.name.empty() && tried++ < 8)
      has_fitting_rows_ = format.fits(row.number, row.name);
  }
  for (const auto& [mark, count] : marks)
    if (2 * count > lines) usual_mark_ = mark;
  has_sure_rows_ = 2 * sure > lines;
}

bool NameSplitter::is_sure(std::string_view number) const {
  number = number.substr(0, number.find(':'));
  return is_long_numeral(number) || rounded_length(number) != 0 ||
         (!format_.syntax.decimal && is_numeral(number) && format_.is_target(number));
}

std::pair<NameRow, char> NameSplitter::read(std::string_view line) const {
  line = trim_spaces(line);
  size_t end = std::min(line.find_first_of(",:;\t ", rounded_length(line)), line.size());
  std::string first = unquoted(line.substr(0, end));
  if (const size_t last_column = line.find_last_of(csv_separators);
      !is_long_numeral(first) && last_column != std::string_view::npos)
    if (std::string last = unquoted(line.substr(last_column + 1)); is_long_numeral(last))
      return {{std::move(last), from_printable(unquoted(line.substr(0, last_column)))}, ','};
  if (!is_numeral(first)) return {};

  const char mark = end < line.size() ? line[end] : ',';
  if (mark == ':' && format_.hash != nullptr && format_.hash->salt_use() == hash::Expression::SaltUse::seed) {
    const std::string_view seed = line.substr(end + 1, line.find_first_of(":,", end + 1) - end - 1);
    if (is_all(seed, hex_digits) && (seed.size() == 8 || seed.size() == 2 * format_.hash->outer().seed_bytes))
      first = line.substr(0, end += seed.size() + 1);
  }
  std::string_view name = trim_spaces(line.substr(end));
  if (name.find_first_of(",:;") == 0) name.remove_prefix(1);
  return {{std::move(first), is_all(name, csv_separators) ? "" : from_printable(unquoted(name))}, mark};
}

// "25 To Life" and "EA::Reflection" start with numerals too. The hash settles that, or else the other lines do.
NameRow NameSplitter::split(std::string_view line) const {
  NameRow row;
  char mark = '\0';
  std::tie(row, mark) = read(line);
  const auto is_row = [&] {
    const bool is_usual = mark == usual_mark_, has_cells = mark != ' ' && mark != ':';
    if (format_.holds == Holds::pairs || has_hex_prefix(row.number)) return true;
    if (is_sure(row.number) && (has_cells || has_sure_rows_ || format_.holds != Holds::names)) return true;
    if (row.name.empty())
      return format_.holds != Holds::names ||
             ((is_usual || has_sure_rows_) && row.number.find_first_of(decimal_digits) != Bytes::npos);
    return (is_usual && !has_fitting_rows_ && (has_cells || has_sure_rows_)) || format_.fits(row.number, row.name);
  };
  if (!row.number.empty() && is_row()) return row;
  // A spreadsheet fills a short row up with separators.
  line = trim_spaces(line);
  return {"", from_printable(unquoted(line.substr(0, line.find_last_not_of(csv_separators) + 1)))};
}

}  // namespace quern::targets
