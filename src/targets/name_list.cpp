#include "targets/name_list.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace quern::targets {
namespace {

std::string_view unquoted(std::string_view field) {
  field = trim_spaces(field);
  const bool is_quoted = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
  return is_quoted ? field.substr(1, field.size() - 2) : field;
}

bool is_all(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

constexpr std::string_view hex_digits = "0123456789abcdefABCDEF", between_columns = ",;\t";

bool has_hex_prefix(std::string_view field) { return field.starts_with("0x") || field.starts_with("0X"); }

bool is_numeral(std::string_view field) {
  return has_hex_prefix(field)    ? is_all(field.substr(2), "_" + Bytes(hex_digits))
         : field.starts_with('-') ? is_all(field.substr(1), hex_digits.substr(0, 10))
                                  : is_all(field, hex_digits);
}

bool is_surely_a_hash(std::string_view field) {
  return is_numeral(field) && (has_hex_prefix(field) || field.size() >= 8);
}

class RowSplitter {
 public:
  explicit RowSplitter(bool seeded) : seeded_(seeded) {}

  // A name may hold commas, unless a header says that more columns follow it.
  void note_header(std::string_view line) {
    for (const char separator : between_columns)
      if (std::ranges::count(line, separator) > 1) after_name_ = separator;
  }

  // "1942 menu" is a name, unless it follows a row.
  NameRow split(std::string_view line) {
    line = trim_spaces(line);
    size_t end = std::min(line.find_first_of(",:;\t "), line.size());
    const std::string_view first = unquoted(line.substr(0, end));
    const size_t last_column = line.find_last_of(between_columns);
    const std::string_view last = unquoted(line.substr(last_column + 1));
    if (!is_surely_a_hash(first) && last_column != std::string_view::npos && is_surely_a_hash(last))
      return {last, from_printable(unquoted(line.substr(0, last_column)))};

    const bool is_a_field = end < line.size()
                                ? line[end] != ' ' || follows_a_row_
                                : follows_a_row_ && first.find_first_of("0123456789") != std::string_view::npos;
    follows_a_row_ = is_surely_a_hash(first) || (is_numeral(first) && is_a_field);
    if (!follows_a_row_) return {"", from_printable(unquoted(line))};

    const std::string_view seed = line.substr(end, 10);
    const bool has_seed = seeded_ && seed.starts_with(':') && seed.size() >= 9 &&
                          is_all(seed.substr(1, 8), hex_digits) && (seed.size() == 9 || seed.ends_with(':'));
    if (has_seed) end += 9;
    std::string_view name = trim_spaces(line.substr(end));
    if (name.find_first_of(",:;") == 0) name.remove_prefix(1);
    if (after_name_ == '\t' && line.substr(end).starts_with("\t\t")) name = "";
    if (after_name_) name = name.substr(0, name.find(*after_name_, name.starts_with('"') ? name.find('"', 1) : 0));
    return {has_seed ? line.substr(0, end) : first, from_printable(unquoted(name))};
  }

 private:
  bool seeded_, follows_a_row_ = true;
  std::optional<char> after_name_;
};

}  // namespace

void for_each_row(const Path& path, bool seeded, const Warn& warn, const std::function<void(const NameRow&)>& take) {
  RowSplitter splitter(seeded);
  std::optional<Bytes> header;  // the first line, while it may yet turn out to be a name
  bool is_first = true;
  take_good_lines(path, warn, [&](std::string_view line) {
    const NameRow row = splitter.split(line);
    if (std::exchange(is_first, false) && row.number.empty()) {
      splitter.note_header(line);
      header = row.name;
      return;
    }
    if (const std::optional<Bytes> before = std::exchange(header, std::nullopt); before && row.number.empty())
      take({"", *before});
    take(row);
  });
  if (header) take({"", *header});
}

}  // namespace quern::targets
