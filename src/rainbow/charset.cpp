#include "rainbow/charset.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"

namespace quern::rainbow {
namespace {

std::vector<TableCharset> built_in_charsets() {
  const Bytes upper = byte_range('A', 'Z'), lower = byte_range('a', 'z'), digits = byte_range('0', '9');
  const Bytes symbols = R"(!@#$%^&*()-_+=~`[]{}|\:;"'<>,.?/)";
  return {{"numeric", digits},
          {"alpha", upper},
          {"alpha-numeric", upper + digits},
          {"loweralpha", lower},
          {"loweralpha-numeric", lower + digits},
          {"mixalpha", lower + upper},
          {"mixalpha-numeric", lower + upper + digits},
          {"ascii-32-95", byte_range(32, 126)},
          {"ascii-32-65-123-4", byte_range(32, 96) + byte_range(123, 126)},
          {"alpha-numeric-symbol32-space", upper + digits + symbols + ' '},
          {"alpha-numeric-symbol14", upper + digits + symbols.substr(0, 14)},
          {"all", upper + digits + symbols},
          {"byte", byte_range(0, 255)}};
}

std::optional<Bytes> charset_in(const Path& file, const std::string& name) {
  std::optional<Bytes> found;
  for_each_line_of(file, [&](std::string_view line, size_t number) {
    const size_t equals = line.find('=');
    if (found || trim_spaces(line.substr(0, equals)) != name) return;
    // RainbowCrack's own file has the line "byte = []".
    const std::string_view value = equals == line.npos ? "" : trim_spaces(line.substr(equals + 1));
    if (name == "byte" && value == "[]") return;
    if (!value.starts_with('[') || !value.ends_with(']') || value.size() < 4 || value.size() > 258)
      throw Error("{}, line {}: expected {} = [CHARACTERS], with 2 to 256 bytes in the brackets", name_of(file), number,
                  name);
    found = value.substr(1, value.size() - 2);
  });
  return found;
}

}  // namespace

TableCharset table_charset(const std::string& name, const std::vector<Path>& files) {
  if (name.empty() || !std::ranges::all_of(name, [](u8 c) { return std::isalnum(c) != 0 || c == '-'; }))
    throw Error("'{:.100}' is no name of a charset, which has only letters, digits and hyphens", printable(name));
  for (const Path& file : files)
    if (auto characters = charset_in(file, name)) return {name, std::move(*characters)};
  std::vector<std::string> names;
  for (const TableCharset& charset : built_in_charsets()) {
    if (charset.name == name) return charset;
    names.push_back(charset.name);
  }
  throw Error("there is no charset '{0}'; put a line '{0} = [CHARACTERS]' into charset.txt, or use one of {1}", name,
              fmt::join(names, ", "));
}

}  // namespace quern::rainbow
