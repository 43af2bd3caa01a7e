#include "targets/list_layout.h"

#include <algorithm>

#include "base/text.h"
#include "targets/csv.h"
#include "targets/numerals.h"

namespace quern::targets {
namespace {

using Cells = std::vector<std::string>;
using Keywords = std::initializer_list<std::string_view>;

constexpr size_t max_title_lines = 50, weight_of_a_target = 100;

bool has_cells(const Cells& row) { return !row.empty(); }

// "Password Hash" as "passwordhash".
std::string squeezed(std::string_view heading) {
  std::string word = ascii_lower(heading);
  std::erase_if(word, [](char c) { return u8(c) < 0x80 && std::isalnum(u8(c)) == 0; });
  return word;
}

bool has_keyword(std::string_view heading, Keywords keywords) {
  const std::string word = squeezed(heading);
  return std::ranges::any_of(keywords, [&](std::string_view key) { return word.find(key) != std::string::npos; });
}

// A line of one cell is a header only if it has no other words, since it might be a mistyped target.
bool has_only_keywords(std::string_view line) {
  std::string rest = squeezed(line);
  const bool has_letters = rest.find_first_not_of(decimal_digits) != std::string::npos;
  for (const std::string_view key :
       {"algorithm", "checksum", "password", "decimal", "digests", "targets", "digest", "hashes", "string", "target",
        "joaat",     "value",    "file",     "hash",    "name",    "ntlm",    "path",   "salt",   "user",   "crc",
        "fnv",       "hex",      "key",      "sha",     "sum",     "id",      "md",     "nt"})
    for (size_t at = 0; (at = rest.find(key, at)) != std::string::npos;) rest.replace(at, key.size(), "0");
  return has_letters && is_all(rest, decimal_digits);
}

bool has_headings(const Cells& row) {
  return row.size() > 1 && std::ranges::any_of(row, has_only_keywords) &&
         std::ranges::none_of(
             row, [](const std::string& cell) { return is_long_numeral(std::string_view(cell).substr(0, 8)); });
}

std::optional<char> declared_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  const bool is_declared = line.size() > 4 && line[3] == '=' && ascii_lower(line.substr(0, 3)) == "sep" &&
                           line.find_first_not_of(",;\t\" ", 5) == std::string_view::npos;
  return is_declared ? std::optional(line[4]) : std::nullopt;
}

class Sniffer {
 public:
  Sniffer(const std::vector<std::string>& lines, const ListFormat& format) : lines_(lines), format_(format) {}

  ListLayout layout() {
    std::string separators(csv_separators);
    if (format_.syntax.username || is_salted()) std::erase(separators, format_.syntax.separator);
    for (const std::string& line : lines_)
      if (const auto declared = declared_separator(line)) separators = {*declared};
    size_t best = 0;
    layout_.separator = separators[0];
    for (const char separator : separators) {
      split_by(separator);
      const size_t weight = std::ranges::max(weights_) * (std::ranges::any_of(rows_, has_headings) ? 2 : 1);
      if (weight <= best && (best != 0 || !has_bare_names_header())) continue;
      best = weight;
      layout_.separator = separator;
    }
    split_by(layout_.separator);
    if (best != 0) {
      place_columns();
    } else if (has_bare_names_header()) {
      layout_.header = size_t(std::ranges::find_if(rows_, has_cells) - rows_.begin());
      layout_.columns = rows_[*layout_.header].size();
      layout_.name = column_headed({"name"});
    }
    if (weights_.size() == 1) layout_.separator = '\0';
    return layout_;
  }

 private:
  bool is_salted() const {
    return format_.hash != nullptr && format_.hash->salt_use() == hash::Expression::SaltUse::text;
  }

  // How well a cell would do as a digest. Of two columns of numbers, that with the longer ones is the likelier.
  size_t weight_of(std::string_view cell) const {
    cell = trim_spaces(cell);
    const std::string_view first = cell.substr(0, cell.find_first_of(" \t,;:"));
    const size_t length = is_numeral(first) ? std::min<size_t>(first.size(), 20) : 20;
    const bool is_lone_digest =
        format_.hash != nullptr && (is_salted() || format_.syntax.username) &&
        (format_.hash->is_stored()
             ? parse_target(cell, *format_.hash, {})
             : parse_target(first, hash::Expression(format_.hash->outer()), {.decimal = format_.syntax.decimal}))
            .problem.empty();
    if (is_lone_digest || format_.is_target(cell)) return weight_of_a_target + length;
    return is_long_numeral(first) || rounded_length(cell) != 0 ? length : 0;
  }

  void split_by(char separator) {
    rows_.clear();
    weights_.assign(1, 0);
    for (const std::string& line : lines_) {
      Cells& cells = rows_.emplace_back(is_filler(line) ? Cells() : split_cells(line, {&separator, 1}).cells);
      if (line.starts_with('#') && line[1] != separator) {
        const auto is_target = [&](const std::string& cell) { return weight_of(cell) >= weight_of_a_target; };
        if (format_.holds != Holds::targets || line[1] == ' ' || std::ranges::none_of(cells, is_target)) cells.clear();
      }
      weights_.resize(std::max(weights_.size(), cells.size()));
      for (size_t i = 0; i < cells.size(); ++i)
        if (const size_t weight = weight_of(cells[i]))
          weights_[i] +=
              weight + size_t(cells.size() > 1 && cells[i].find_first_of(csv_separators) == std::string::npos);
    }
  }

  bool has_bare_names_header() const {
    const auto first = std::ranges::find_if(rows_, has_cells);
    return format_.holds == Holds::names && first != rows_.end() && first->size() > 1 &&
           std::ranges::any_of(*first, [](const std::string& cell) { return squeezed(cell) == "name"; });
  }

  int rank_as_hash(std::string_view heading) const {
    if (heading.size() > 40 || format_.resembles_digest(heading)) return 0;
    const std::string own = format_.hash != nullptr ? squeezed(format_.hash->outer().name) : "hash";
    if (has_keyword(heading, {own}) || (own == "ntlm" && squeezed(heading).starts_with("nt"))) return 2;
    return int(has_keyword(heading, {"hash", "digest", "checksum", "crc", "md5", "sha1", "pass", "pwd", "target"}));
  }

  // The earlier keyword wins.
  std::optional<size_t> column_headed(Keywords keywords) const {
    if (!layout_.header) return std::nullopt;
    const Cells& header = rows_[*layout_.header];
    for (const bool exactly : {true, false})
      for (const std::string_view key : keywords)
        for (size_t i = 0; i < header.size(); ++i)
          if (i != layout_.hash && i != layout_.salt &&
              (exactly ? squeezed(header[i]) == key
                       : has_keyword(header[i], {key}) && !has_keyword(header[i], {"lastlog", "date", "time"})))
            return i;
    return std::nullopt;
  }

  // The rows whose cell in this column is as good a digest as any there.
  std::vector<size_t> rows_with_digests(size_t column) const {
    std::vector<size_t> valid, long_enough;
    for (size_t i = 0; i < rows_.size(); ++i)
      if (const size_t weight = column < rows_[i].size() ? weight_of(rows_[i][column]) : 0)
        (weight >= weight_of_a_target ? valid : long_enough).push_back(i);
    return valid.size() >= long_enough.size() ? valid : long_enough;
  }

  void find_header(size_t first_data, size_t column) {
    const auto filled = [](const Cells& cells) {
      return std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
    };
    std::optional<size_t> guess;
    size_t above = 0;
    for (size_t i = 0; i < std::min(first_data, max_title_lines); ++i) {
      const Cells& cells = rows_[i];
      if (cells.empty()) continue;
      const std::string& heading = cells[std::min(column, cells.size() - 1)];
      const bool is_first = above++ == 0, may_be_a_name = format_.holds == Holds::names && !is_first;
      if (weight_of(heading) != 0 || format_.resembles_digest(heading) || is_numeral(trim_spaces(heading))) continue;
      const auto names_a_hash = [&](const std::string& cell) { return rank_as_hash(cell) != 0; };
      if ((filled(cells) > 1 && std::ranges::any_of(cells, names_a_hash)) ||
          (has_only_keywords(lines_[i]) && !may_be_a_name))
        layout_.header = i;
      const bool is_as_wide = filled(cells) > 1 && cells.size() == rows_[first_data].size() && !heading.empty();
      if (!guess && is_as_wide) guess = i;
    }
    // Lists of names often start with one line of any words.
    const size_t first = size_t(std::ranges::find_if(rows_, has_cells) - rows_.begin());
    if (!guess && above == 1 && format_.holds != Holds::targets) {
      const std::string_view word = std::string_view(lines_[first]).substr(0, lines_[first].find_first_of(",:;\t "));
      const bool has_digits = std::ranges::any_of(split(lines_[first], ':'), [&](std::string_view field) {
        return format_.resembles_digest(field) || is_long_numeral(field);
      });
      if (!is_numeral(word) && !has_digits && std::ranges::none_of(rows_[first], [&](const std::string& cell) {
            return weight_of(cell) != 0 || format_.resembles_digest(cell);
          }))
        guess = first;
    }
    layout_.is_header_guessed = !layout_.header && guess;
    if (!layout_.header) layout_.header = guess;
  }

  // Hashing a few rows is surer than any heading.
  std::optional<size_t> column_that_fits(const std::vector<size_t>& data) const {
    size_t tries = 0;
    for (const size_t row : data)
      for (size_t i = 0; i < rows_[row].size() && rows_[row].size() > 2 && tries < 40; ++i) {
        const std::string_view name = trim_spaces(rows_[row][i]);
        if (i == layout_.hash || name.empty()) continue;
        ++tries;
        if (format_.fits(trim_spaces(rows_[row][*layout_.hash]), from_printable(name))) return i;
      }
    return std::nullopt;
  }

  void place_columns() {
    const size_t heaviest = size_t(std::ranges::max_element(weights_) - weights_.begin());
    size_t column = heaviest;
    const std::vector<size_t> data = rows_with_digests(column);
    find_header(data[0], column);
    const Cells header = layout_.header ? rows_[*layout_.header] : Cells();
    for (size_t i = 0; i < header.size() && heaviest < header.size(); ++i)
      if (2 * weights_[i] >= weights_[heaviest] && rank_as_hash(header[i]) > rank_as_hash(header[column])) column = i;
    layout_.hash = column;
    const auto rank_of = [&](size_t i) { return i < header.size() ? rank_as_hash(header[i]) : 0; };
    for (size_t i = 0; i < weights_.size() && format_.holds == Holds::targets; ++i)
      layout_.has_rival_column |= i != column && weights_[i] == weights_[column] && rank_of(i) == rank_of(column);

    size_t width = weights_.size(), as_lines = 0;
    for (const size_t row : data) width = std::min(width, rows_[row].size());
    for (size_t i = 0; i < rows_.size() && column != 0; ++i)
      if (const size_t weight = rows_[i].empty() ? 0 : weight_of(lines_[i])) as_lines += weight + 1;
    bool is_table = header.size() > 1 || (column != 0 && weights_[column] > as_lines);
    if (header.size() > 1) width = header.size();
    if (format_.hash != nullptr && format_.hash->salt_use() != hash::Expression::SaltUse::none &&
        !format_.hash->is_stored())
      layout_.salt = column_headed({!is_salted() ? "seed" : format_.hash->mode().lowers_salt ? "user" : "salt"});
    layout_.is_padded = layout_.salt && header[*layout_.salt] != trim_spaces(header[*layout_.salt]);
    const size_t neighbour = column + 1 < width || column == 0 ? column + 1 : column - 1;
    if (format_.syntax.username)
      layout_.user = column_headed({"username", "user", "login", "account", "mail", "name"})
                         .value_or(column == 0 ? 1 : column - 1);
    else if (format_.holds == Holds::targets)
      layout_.user = column_headed({"username", "login", "user", "account", "mail"});
    if (!layout_.user && format_.hash != nullptr && format_.hash->is_stored())
      layout_.user = column_headed({"name", "id"});
    for (const auto part :
         {column_headed({"first", "given"}), column_headed({"lastname", "last_name", "last name", "surname", "family"}),
          column_headed({"full", "display"})})
      if (part && part != layout_.user) layout_.full_name.push_back(*part);
    if (layout_.user && layout_.user == layout_.salt && !format_.hash->mode().lowers_salt) layout_.user.reset();
    if (format_.holds != Holds::targets) {
      layout_.name = column_that_fits(data);
      // Without a header, a name that starts or ends its line may hold separators.
      is_table = layout_.name || (is_table && (header.size() > 1 || width == 2 || neighbour > column));
      if (!layout_.name) layout_.name = column_headed({"name", "string", "text", "path"}).value_or(neighbour);
    }
    if (is_table || csv_separators.find(layout_.separator) == std::string_view::npos) layout_.columns = width;
  }

  const std::vector<std::string>& lines_;
  const ListFormat& format_;
  ListLayout layout_;
  std::vector<Cells> rows_;      // by line; empty for fillers and comments
  std::vector<size_t> weights_;  // by column
};

}  // namespace

bool ListFormat::resembles_digest(std::string_view text) const {
  text = trim_spaces(text);
  const size_t digits = size_t(std::ranges::count_if(text, [](char c) { return std::isxdigit(u8(c)) != 0; }));
  const size_t enough = hash != nullptr ? std::clamp<size_t>(hash->digest_bytes(), 5, 12) : 5;
  return rounded_length(text) != 0 || (digits >= enough && 4 * digits >= 3 * text.size() &&
                                       text.find_first_of(decimal_digits) != std::string_view::npos);
}

bool is_filler(std::string_view line) {
  if (!line.empty() && std::isxdigit(u8(line[0])) != 0 && line[0] != 'C') return false;
  return line.find_first_not_of(" \t\v\f,;\"") == std::string_view::npos || declared_separator(line) ||
         (line.starts_with("---") && is_all(line, "- ")) || line.starts_with("[*] ") ||
         line.starts_with("CertUtil: -hashfile command completed") ||
         (line.ends_with(':') && line.find(" hash of ") <= 6);
}

ListLayout layout_of(const std::vector<std::string>& first_lines, const ListFormat& format) {
  if (format.holds == Holds::targets && std::ranges::any_of(first_lines, is_system_line)) return {};
  return Sniffer(first_lines, format).layout();
}

}  // namespace quern::targets
