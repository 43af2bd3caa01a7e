#include "search/name_list.h"

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace quern {
namespace {

std::string_view unquoted(std::string_view field) {
  field = trim_spaces(field);
  const bool is_quoted = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
  return is_quoted ? field.substr(1, field.size() - 2) : field;
}

bool is_all(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// "face" and "1942 menu" are names, unless they follow a row.
NameRow split_row(std::string_view line, bool seeded, bool follows_a_row) {
  constexpr std::string_view hex = "0123456789abcdefABCDEF";
  line = trim_spaces(line);
  size_t end = std::min(line.find_first_of(",:;\t "), line.size());
  const std::string_view first = unquoted(line.substr(0, end));
  const bool has_prefix = first.starts_with("0x") || first.starts_with("0X");
  const bool is_marked = has_prefix || first.size() >= 8 || (end < line.size() && line[end] != ' ');
  const bool is_decimal = is_all(first.substr(first.starts_with('-') ? 1 : 0), hex.substr(0, 10));
  const bool is_hex = is_all(first.substr(has_prefix ? 2 : 0), has_prefix ? "_" + Bytes(hex) : hex);
  if (!(is_marked && is_hex) && !((is_marked || follows_a_row) && is_decimal))
    return {"", from_printable(unquoted(line))};

  const std::string_view seed = line.substr(end, 10);
  const bool has_seed = seeded && seed.starts_with(':') && seed.size() >= 9 && is_all(seed.substr(1, 8), hex) &&
                        (seed.size() == 9 || seed.ends_with(':'));
  if (has_seed) end += 9;
  std::string_view name = trim_spaces(line.substr(end));
  if (name.find_first_of(",:;") == 0) name.remove_prefix(1);
  return {has_seed ? line.substr(0, end) : first, from_printable(unquoted(name))};
}

}  // namespace

void for_each_row(const Path& path, bool seeded, const Warn& warn, const std::function<void(const NameRow&)>& take) {
  std::optional<Bytes> header;  // the first line, while it may yet turn out to be a name
  bool is_first = true, follows_a_row = false;
  take_good_lines(path, warn, [&](std::string_view line) {
    const NameRow row = split_row(line, seeded, follows_a_row || is_first);
    follows_a_row = !row.number.empty();
    if (std::exchange(is_first, false) && !follows_a_row) {
      header = row.name;
      return;
    }
    if (const std::optional<Bytes> before = std::exchange(header, std::nullopt); before && !follows_a_row)
      take({"", *before});
    take(row);
  });
  if (header) take({"", *header});
}

}  // namespace quern
