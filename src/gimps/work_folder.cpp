#include "gimps/work_folder.h"

#include <fcntl.h>

#include <algorithm>

#include "base/record.h"
#include "base/text.h"
#include "gimps/line_work.h"
#include "gimps/results.h"
#include "gimps/work_progress.h"

namespace quern::gimps {
namespace {

constexpr std::string_view work_stem = "worktodo", journal_magic = "quern receipt 1\n";

bool is_work_stem(std::string_view stem) {
  return stem == work_stem || (stem.starts_with("worktodo-") && parse_big(stem.substr(work_stem.size() + 1)));
}

// Whatever a journal entry says, only what it names in the folder is touched. A zero byte would cut a path short.
const std::string& plain_name(const std::string& name) {
  if (name.empty() || name.starts_with('.') || name.find_first_of(std::string{'/', '\0'}) != std::string::npos)
    throw Error("a receipt names '{:.100}', which is no file of this folder", printable(name));
  return name;
}

bool is_cert(const WorkFile::Entry& entry) { return entry.work && entry.work->kind == WorkKind::cert; }

}  // namespace

WorkFolder::WorkFolder(Path path, WorkHooks hooks)
    : path_(std::move(path)), own_(path_ / ".quern"), hooks_(hooks), locks_(own_, std::move(hooks)) {}

// worktodo.add makes worktodo.txt only where there is no other work file.
std::vector<std::string> WorkFolder::work_files() const {
  std::set<std::string> names;
  std::error_code absent;
  for (const Path& file : std::filesystem::directory_iterator(path_, absent))
    if (is_work_stem(file.stem().string()) &&
        (file.extension() == ".txt" || (file.extension() == ".add" && file.stem() != work_stem)))
      names.insert(file.stem().string() + ".txt");
  if (names.empty() && std::filesystem::exists(path_ / "worktodo.add", absent)) return {"worktodo.txt"};
  std::vector<std::string> files(names.begin(), names.end());
  std::ranges::stable_sort(files, {}, [](const std::string& name) { return name.size(); });
  return files;
}

std::vector<Path> WorkFolder::additions_to(const std::string& file) const {
  std::set<Path> named = {(path_ / file).replace_extension(".add")};
  if (const auto files = work_files(); !files.empty() && files[0] == file) named.insert(path_ / "worktodo.add");
  std::vector<Path> found;
  std::ranges::copy_if(named, std::back_inserter(found), [](const Path& one) { return std::filesystem::exists(one); });
  return found;
}

bool WorkFolder::exists() const {
  std::error_code absent;
  for (const Path& file : std::filesystem::directory_iterator(own_, absent))
    if (file.extension() == ".receipt") return true;
  return !work_files().empty();
}

void WorkFolder::require_work() const {
  if (!exists())
    throw Error("there is no work file {}, nor a worktodo-0.txt; name its folder with --dir, or use --wait",
                name_of(path_ / "worktodo.txt"));
}

WorkFolder::OpenFile WorkFolder::open(const std::string& file) const {
  std::unique_lock lock(mutex_);
  const auto [known, is_new] = files_.try_emplace(file, path_ / file);
  if (!is_new) known->second.read_again();
  return {std::move(lock), known->second};
}

std::vector<std::pair<std::string, WorkFile::Entry>> WorkFolder::lines() const {
  std::vector<std::pair<std::string, WorkFile::Entry>> all;
  for (const std::string& file : work_files()) {
    WorkFile work(path_ / file);
    for (const Path& addition : additions_to(file)) work.append(WorkFile(addition));
    std::stable_partition(work.entries().begin(), work.entries().end(), is_cert);
    for (const WorkFile::Entry& entry : work.entries())
      if (entry.work || entry.problem) all.emplace_back(file, entry);
  }
  return all;
}

bool WorkFolder::has_lines() const {
  return !std::ranges::all_of(work_files(), [&](const auto& file) { return open(file)->has_only_comments(); });
}

std::shared_ptr<File> WorkFolder::claim(u32 exponent) const {
  const Path path = own_ / fmt::format("{}.claim", exponent);
  auto file = std::make_unique<File>(path, O_RDWR | O_CREAT);
  if (!file->try_lock() || !file->is_still_at_its_path()) return nullptr;
  return {file.release(), [path](File* held) {
            std::error_code ignored;
            std::filesystem::remove(path, ignored);
            delete held;
          }};
}

std::optional<Assignment> WorkFolder::take(u32 worker) {
  if (!exists()) return std::nullopt;
  make_folder(own_);
  for (;;) {
    recover();
    std::vector<std::string> files = work_files();
    std::ranges::stable_sort(files, {},
                             [&](const auto& file) { return file != fmt::format("worktodo-{}.txt", worker); });
    std::optional<Assignment> assignment;
    for (size_t i = 0; i < files.size() && !assignment; ++i) assignment = take_from(files[i]);
    // Its last holder may have died only just now.
    if (!assignment || !std::filesystem::exists(journal_path(assignment->line.number.exponent))) return assignment;
  }
}

// It never waits for one lock while it holds the other, since another program may take them in the other order.
void WorkFolder::add(const Path& addition, const std::string& file) {
  for (;; locks_.take(addition)) {
    const auto lock = locks_.take(path_ / file), other = locks_.try_take(addition);
    if (!other) continue;
    const OpenFile work = open(file);
    work->append(WorkFile(addition));
    work->save();
    std::filesystem::remove(addition);
    return;
  }
}

std::optional<Assignment> WorkFolder::take_from(const std::string& file) {
  for (const Path& addition : additions_to(file)) add(addition, file);
  if (open(file)->has_only_comments()) return std::nullopt;
  const auto lock = locks_.take(path_ / file);
  const OpenFile work = open(file);
  for (WorkFile::Entry& entry : work->entries())
    if (entry.problem) work->comment_out(entry, std::string(*entry.problem), hooks_.warn);
  work->save();
  for (const bool only_certs : {true, false})
    for (const WorkFile::Entry& entry : work->entries()) {
      if (only_certs ? !is_cert(entry) : !entry.work) continue;
      if (const std::optional<std::string> input = awaited_file(*entry.work, path_)) {
        if (awaited_.insert(*input).second)
          hooks_.note(fmt::format("{}: a Cert line waits until all of {} has come", file, *input));
      } else if (auto held = claim(entry.work->number.exponent)) {
        return Assignment{file, *entry.work, std::move(held)};
      }
    }
  return std::nullopt;
}

void WorkFolder::refresh(Assignment& assignment) const {
  try {
    const OpenFile work = open(assignment.file);
    if (const WorkFile::Entry* entry = work->find(assignment.line, true)) assignment.line = *entry->work;
  } catch (const std::runtime_error&) {
    // The result must be recorded even so.
  }
}

void WorkFolder::refuse(const Assignment& assignment, const std::string& reason) {
  const auto lock = locks_.take(path_ / assignment.file);
  const OpenFile work = open(assignment.file);
  for (WorkFile::Entry& entry : work->entries())
    if (entry.work && entry.work->text == assignment.line.text) work->comment_out(entry, reason, hooks_.warn);
  work->save();
}

void WorkFolder::record(const Assignment& assignment, const JournalEntry& entry) const {
  Record record;
  record.add("file", assignment.file).add("line", assignment.line.text).add("result", entry.result);
  record.add("goes-on", entry.goes_on ? "1" : "0").add("proof", entry.proof);
  for (const std::string& name : entry.files_to_delete) record.add("litter", name);
  replace_file(journal_path(assignment.line.number.exponent), record.encode(Bytes(journal_magic)), by_umask);
}

void WorkFolder::recover() {
  for (const Path& file : std::filesystem::directory_iterator(own_)) {
    // Taking such a lock and letting it go frees it for other programs.
    if (const Path locked = path_ / file.stem(); file.extension() == ".lock" && locks_.was_left_by_us(locked))
      locks_.take(locked);
    const std::optional<Big> number = parse_big(file.stem().string());
    if (file.extension() != ".receipt" || !number) continue;
    const auto exponent = u32(at_most(*number, ~u32(0)));
    if (const auto held = claim(exponent); held && std::filesystem::exists(file)) {
      hooks_.note(fmt::format("finishing with the result that an earlier run had for {}", exponent));
      deliver(exponent, true);
    }
  }
}

void WorkFolder::append_result(const std::string& file, const std::string& line, bool is_again) {
  const Path results = path_ / ("results" + file.substr(work_stem.size()));
  const auto lock = locks_.take(results);
  if (is_again && (has_result(results, line, true) || has_result(path_ / "results_sent.txt", line, true))) return;
  gimps::append_result(results, line);
}

void WorkFolder::deliver(u32 exponent, bool is_again) {
  const Bytes bytes = read_file(journal_path(exponent));
  const auto damaged = [&] {
    return Error("{} holds a result, but is damaged or from a newer version; upgrade quern, or move it away",
                 name_of(journal_path(exponent)));
  };
  if (!bytes.starts_with(journal_magic)) throw damaged();
  const Record journal = Record::decode(std::string_view(bytes).substr(journal_magic.size()));
  const std::string& file = plain_name(journal.one("file"));
  const std::optional<WorkLine> line = parse_work_line(journal.one("line"));
  if (!line || !file.ends_with(".txt") || !is_work_stem(file.substr(0, file.rfind('.')))) throw damaged();
  append_result(file, journal.one("result"), is_again);

  // The server wants the result before its proof.
  std::error_code error;
  if (const std::string& name = journal.one("proof"); !name.empty()) {
    const Path proof = path_ / "proof" / plain_name(name);
    std::filesystem::rename(Path(proof) += ".draft", proof, error);
    if (error && !is_again) hooks_.warn(fmt::format("cannot make {}: {}", name_of(proof), error.message()));
  }
  {
    const auto lock = locks_.take(path_ / file);
    const OpenFile work = open(file);
    if (WorkFile::Entry* entry = work->find(*line, false)) {
      if (journal.one("goes-on") == "0")
        work->remove(*entry);
      else if (entry->work->tests_saved != 0)
        work->replace(*entry, std::string(entry->work->text_after_pm1));
    }
    work->save();
  }
  for (const std::string& name : journal.all("litter")) std::filesystem::remove_all(path_ / plain_name(name), error);
  remove_progress(path_, exponent);
  std::filesystem::remove(journal_path(exponent));
}

}  // namespace quern::gimps
