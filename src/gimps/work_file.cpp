#include "gimps/work_file.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace quern::gimps {

WorkFile::WorkFile(Path path) : path_(std::move(path)) { read_again(); }

void WorkFile::read_again() {
  std::string text = std::filesystem::exists(path_) ? read_text(path_) : "";
  if (!has_changed_ && text == text_) return;
  text_ = std::move(text);
  has_changed_ = false;
  const std::deque<Entry> before = std::exchange(entries_, {});
  std::unordered_map<std::string_view, const Entry*> known;
  for (const Entry& entry : before) known.emplace(entry.text, &entry);
  for_each_line(text_, [&](std::string_view line, size_t) {
    const auto same = known.find(line);
    Entry& entry = entries_.emplace_back(same != known.end() ? *same->second : Entry{std::string(line), ""});
    entry.ending = text_.compare(size_t(line.data() - text_.data()) + line.size(), 2, "\r\n") == 0 ? "\r\n" : "\n";
    if (same != known.end()) return;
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

std::deque<WorkFile::Entry>::iterator WorkFile::place_of(const Entry& entry) {
  return std::ranges::find_if(entries_, [&](const Entry& one) { return &one == &entry; });
}

void WorkFile::remove(Entry& entry) {
  entries_.erase(place_of(entry));
  has_changed_ = true;
}

void WorkFile::comment_out(Entry& entry, const std::string& reason, const Warn& warn) {
  warn(fmt::format("{}, line {}: {}; the line is now a comment", name_of(path_), place_of(entry) - entries_.begin() + 1,
                   reason));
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
  if (!has_changed_) return;
  text_.clear();
  for (const Entry& entry : entries_) text_.append(entry.text).append(entry.ending);
  replace_file(std::filesystem::weakly_canonical(path_), text_, by_umask);
  has_changed_ = false;
}

}  // namespace quern::gimps
