#include "targets/list_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "targets/accounts.h"
#include "targets/csv.h"
#include "targets/ldif.h"
#include "targets/numerals.h"

namespace quern::targets {
namespace {

class ListReader {
 public:
  ListReader(const Path& path, const ListFormat& format, const Warn& warn, const std::function<void(const Row&)>& take,
             const std::function<void(size_t)>& pass)
      : path_(path), format_(format), warn_(warn), take_(take), pass_(pass) {}

  size_t read() {
    size_t bytes = 0;
    const auto add = [&](std::string_view line) {
      if (!layout_ && (first_lines_.size() == sniffed_lines || (bytes += line.size()) > longest_line)) begin();
      layout_ ? add_line(line) : void(first_lines_.emplace_back(line));
    };
    // In a file of mixed endings a CR ends a line too, unless it may be part of a salt.
    for_each_line_of(path_, [&](std::string_view line, size_t) {
      for (size_t end = 0; (end = line.find('\r', end)) != std::string_view::npos;) {
        if (is_in_salt(line, end++)) continue;
        add(line.substr(0, end - 1));
        line.remove_prefix(std::exchange(end, 0));
      }
      add(line);
    });
    if (!layout_) begin();
    give_up_joining();
    if (ldif_) ldif_->add_line("");
    if (bad_ > max_warnings)
      warn_(fmt::format("{}: {} more bad lines are skipped", name_of(path_), bad_ - max_warnings));
    return bad_;
  }

 private:
  static constexpr size_t max_warnings = 20, longest_row = 1 << 16, longest_line = 1 << 20;

  bool is_in_salt(std::string_view line, size_t at) const {
    const std::string_view after = line.substr(at + 1, line.find('\r', at + 1) - at - 1);
    return format_.hash != nullptr && format_.hash->salt_use() == hash::Expression::SaltUse::text &&
           format_.is_target(line.substr(0, at)) && !format_.is_target(after) && !after.starts_with("# ") &&
           !format_.resembles_digest(after.substr(0, after.find(':')));
  }

  void begin() {
    if (format_.holds == Holds::targets && is_ldif(first_lines_))
      ldif_.emplace([this](const LdifReader::Password& password) { add_password(password); });
    layout_ = ldif_ ? ListLayout() : layout_of(first_lines_, format_);
    if (format_.holds != Holds::targets) splitter_.emplace(first_lines_, format_);
    if (layout_->has_rival_column && layout_->columns != 0 && layout_->salt.value_or(*layout_->hash) == *layout_->hash)
      warn_(fmt::format("{}: several columns look like digests, and only column {} is read; head the right one 'hash'",
                        name_of(path_), *layout_->hash + 1));
    if (layout_->is_header_guessed)
      warn_(fmt::format("{}, line {}: '{:.60}' is taken for a header", name_of(path_), *layout_->header + 1,
                        printable(first_lines_[*layout_->header])));
    for (const std::string& line : first_lines_) add_line(line);
  }

  CsvRecord cells_of(std::string_view line) const { return split_cells(line, {&layout_->separator, 1}); }

  bool has_digest(std::string_view line) const {
    return format_.is_target(line) || std::ranges::any_of(cells_of(line).cells, [&](const std::string& cell) {
             return format_.resembles_digest(std::string_view(cell).substr(0, cell.find(format_.syntax.separator)));
           });
  }

  // A quoted cell may go on in the next lines, but a stray quote must not swallow their targets.
  void add_line(std::string_view line) {
    if (ldif_) return ldif_->add_line(line);
    if (line.size() > longest_line) {
      give_up_joining();
      return add_row(line, 1);
    }
    if (!open_lines_.empty()) {
      const bool opens_a_quote = line.size() > 1 && line[0] == '"' && line[1] != layout_->separator && line[1] != '"';
      if (has_digest(opens_a_quote ? line : line.substr(0, line.find('"')))) give_up_joining();
    }
    if (open_lines_.empty() &&
        (layout_->separator == '\0' || line.find('"') == std::string_view::npos || !cells_of(line).is_open))
      return add_row(line, 1);
    open_lines_.emplace_back(line);
    const std::string row = fmt::format("{}", fmt::join(open_lines_, "\n"));
    const CsvRecord record = cells_of(row);
    if (record.is_open && open_lines_.size() < max_lines_in_a_cell && row.size() < longest_row) return;
    const auto is_joined = [](const std::string& cell) {
      return cell.find('\n') != std::string::npos && cell[0] != '"';
    };
    if (record.is_open || std::ranges::none_of(record.cells, is_joined)) return give_up_joining();
    add_row(row, std::exchange(open_lines_, {}).size());
  }

  void give_up_joining() {
    for (const std::string& line : std::exchange(open_lines_, {})) add_row(line, 1);
  }

  void add_row(std::string_view text, size_t lines) {
    try {
      if (text.size() > longest_line) throw BadLine("it has over 1 MiB");
      if (!is_filler(text) && !is_comment(text) && !is_heading(text)) take_row(text);
    } catch (const BadLine& error) {
      skip(lines_read_ + 1, error.what());
    }
    lines_read_ += lines;
    if (pass_) pass_(lines + size_t(std::ranges::count(text, '\r')));
  }

  void add_password(const LdifReader::Password& password) {
    try {
      take_({password.hash,
             "",
             {password.user, password.spelling, password.full_name},
             true,
             password.problem,
             password.line});
    } catch (const BadLine& error) {
      skip(password.line, error.what());
    }
  }

  void skip(size_t line, std::string_view problem) {
    if (++bad_ <= max_warnings)
      warn_(fmt::format("{}, line {}: {}; the line is skipped", name_of(path_), line, problem));
  }

  // A user's name or a row's first cell may start with # too.
  bool is_comment(std::string_view line) const {
    if (!line.starts_with('#')) return false;
    if (line.starts_with("# ")) return true;
    if (layout_->columns != 0 && layout_->hash != 0 && (layout_->header || format_.holds == Holds::targets))
      return !has_digest(line);
    if (!format_.syntax.username) return true;
    const auto fields = split(line, format_.syntax.separator);
    return !format_.is_target(line) && (fields.size() < 2 || !format_.resembles_digest(fields[1]));
  }

  // The header comes again where files were joined.
  bool is_heading(std::string_view line) const {
    return layout_->header &&
           (line == first_lines_[*layout_->header] || (lines_read_ < *layout_->header && !has_digest(line)));
  }

  void take_row(std::string_view line) {
    if (layout_->columns != 0 && take_cells(line)) return;
    if (!splitter_) return take_({line, ""});
    const NameRow row = splitter_->split(line);
    if (!row.number.empty() || format_.holds == Holds::names) return take_({row.number, row.name});
    if (format_.holds == Holds::pairs || (format_.syntax.decimal && format_.is_target(line)))
      throw BadLine("'{:.40}' does not start with a hash", printable(line));
    take_({line, ""});
  }

  // False for a line that is not like the table's rows.
  bool take_cells(std::string_view line) {
    std::vector<std::string> cells = cells_of(line).cells;
    const bool has_loose_name = splitter_ && layout_->columns == 2 && cells.size() > 2 && !cells.back().empty();
    if (has_loose_name || (cells.size() == 1 && (splitter_ || layout_->hash != 0 || layout_->salt))) return false;
    const auto cell = [&](std::optional<size_t> column) {
      return column && *column < cells.size() ? std::string_view(cells[*column]) : "";
    };
    const Bytes name = from_printable(trim_spaces(cell(layout_->name)));
    std::string target(cell(layout_->hash));
    const bool has_user = layout_->user && !format_.syntax.username;
    Account account{has_user ? std::optional(from_printable(trim_spaces(cell(layout_->user)))) : std::nullopt};
    for (const size_t column : layout_->full_name) account.full_name.append(cell(column)) += ' ';
    if (trim_spaces(target).empty() && has_user && format_.hash->is_stored())
      target = "!";  // as for one that logs in elsewhere
    if (trim_spaces(target).empty()) {
      if (name.empty()) throw BadLine("its column of {} is empty", layout_->hash ? "hashes" : "names");
      take_({"", name});
      return true;
    }
    const char separator = format_.syntax.separator;
    const bool has_salt_already = layout_->salt && target.find(separator) != std::string::npos;
    if (layout_->salt && !has_salt_already && (format_.hash->needs_salt() || !cell(layout_->salt).empty()))
      target = std::string(trim_spaces(target))
                   .append(1, separator)
                   .append(layout_->is_padded ? trim_spaces(cell(layout_->salt)) : cell(layout_->salt));
    if (layout_->user && !has_user && name.empty() && !format_.is_target(target))
      target = spell_user(from_printable(trim_spaces(cell(layout_->user))), format_.syntax) + separator + target;
    if (!layout_->header && !splitter_ && !format_.is_target(target) && format_.is_target(line)) return false;
    take_({splitter_ ? trim_spaces(target) : target, name, account});
    return true;
  }

  const Path& path_;
  const ListFormat& format_;
  const Warn& warn_;
  const std::function<void(const Row&)>& take_;
  const std::function<void(size_t)>& pass_;
  std::vector<std::string> first_lines_;
  std::optional<ListLayout> layout_;
  std::optional<LdifReader> ldif_;
  std::optional<NameSplitter> splitter_;  // if the list may have names
  std::vector<std::string> open_lines_;   // of a row whose quote is not closed yet
  size_t lines_read_ = 0, bad_ = 0;
};

}  // namespace

TargetLine parse_row(const Row& row, const hash::Expression& hash, const TargetSyntax& syntax) {
  if (!row.account.user) return parse_line(row.target, hash, syntax);
  TargetSyntax bare = syntax;
  bare.username = false;
  TargetLine line = (row.is_from_ldif || hash.is_stored() ? parse_hash_field : parse_target)(row.target, hash, bare);
  if (!row.problem.empty()) line = {.digest = {}, .mask = {}, .problem = std::string(row.problem)};
  line.account = {row.account.user,
                  row.account.spelling.empty() ? line.account.spelling : printable(row.account.spelling),
                  row.account.full_name};
  return line;
}

size_t for_each_row(const Path& path, const ListFormat& format, const Warn& warn,
                    const std::function<void(const Row&)>& take, const std::function<void(size_t)>& pass) {
  return ListReader(path, format, warn, take, pass).read();
}

}  // namespace quern::targets
