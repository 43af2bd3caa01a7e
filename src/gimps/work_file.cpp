#include "gimps/work_file.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"

namespace quern::gimps {

WorkFile::WorkFile(Path path) : path_(std::move(path)) {
  if (!std::filesystem::exists(path_)) return;
  const std::string text = read_text(path_);
  for_each_line(text, [&](std::string_view line, size_t) {
    const bool has_crlf = text.compare(size_t(line.data() - text.data()) + line.size(), 2, "\r\n") == 0;
    Entry& entry = entries_.emplace_back(Entry{std::string(line), has_crlf ? "\r\n" : "\n"});
    try {
      entry.work = parse_work_line(line);
    } catch (const BadLine& error) {
      entry.problem = error.what();
    }
  });
}

bool WorkFile::has_only_comments() const {
  return std::ranges::none_of(entries_, [](const Entry& entry) { return entry.work || entry.problem; });
}

WorkFile::Entry* WorkFile::find(const WorkLine& line, bool any_id) {
  Entry* other = nullptr;
  for (Entry& entry : entries_) {
    if (!entry.work || !entry.work->asks_the_same_as(line)) continue;
    if (ascii_lower(entry.work->id) == ascii_lower(line.id)) return &entry;
    if (other == nullptr && (any_id || line.id.empty())) other = &entry;
  }
  return other;
}

void WorkFile::replace(Entry& entry, const std::string& text) {
  entry = {text, entry.ending, parse_work_line(text)};
  has_changed_ = true;
}

void WorkFile::remove(Entry& entry) {
  entries_.erase(entries_.begin() + (&entry - entries_.data()));
  has_changed_ = true;
}

void WorkFile::comment_out(Entry& entry, const std::string& reason, const Warn& warn) {
  warn(fmt::format("{}, line {}: {}; the line is now a comment", name_of(path_), &entry - entries_.data() + 1, reason));
  replace(entry, fmt::format("# {}  # {}", trim_spaces(entry.text), reason.substr(0, reason.find_first_of("\r\n"))));
}

void WorkFile::append(const WorkFile& other) {
  std::set<std::string> known;
  for (const Entry& entry : entries_) known.insert(entry.text);
  for (const Entry& entry : other.entries_)
    if (!known.contains(entry.text)) entries_.push_back(entry);
  has_changed_ = true;
}

void WorkFile::save() {
  if (!std::exchange(has_changed_, false)) return;
  std::string text;
  for (const Entry& entry : entries_) text += entry.text + entry.ending;
  replace_file(std::filesystem::weakly_canonical(path_), text, by_umask);
}

}  // namespace quern::gimps
