#include "rainbow/draft.h"

#include <cmath>

#include "base/gcrypt.h"
#include "rainbow/odds.h"

namespace quern::rainbow {
namespace {

// docs/formats.md describes the file.
constexpr std::string_view draft_magic = "quern draft 1\n";
constexpr size_t draft_header_bytes = 64, draft_identity_at = 16, draft_replaces_at = 48;

Bytes draft_header(const TableSpec& spec, bool replaces) {
  Bytes header(draft_magic);
  header.resize(draft_identity_at);
  header += checksum(fmt::format("{} {} {}", spec.family(), spec.chains, spec.part)) + char(replaces);
  header.resize(draft_header_bytes);
  return header;
}

}  // namespace

u64 first_start(const TableSpec& spec) {
  const Big first = Big(spec.part, 10) * spec.chains;
  if (first + spec.chains > spec.keyspace->size())
    throw Error(
        "part {} of {} chains would start some beyond the {} texts that there are; take fewer chains or parts, "
        "and cover more with other indexes",
        spec.part, spec.chains, spec.keyspace->size());
  return first.get_ui();
}

TableDraft::TableDraft(TableSpec spec, Path folder, bool perfect, bool fresh)
    : spec_(std::move(spec)),
      folder_(std::move(folder)),
      path_(folder_ / (spec_.file_name() + ".draft")),
      perfect_(perfect),
      replaces_(fresh) {
  std::error_code error;
  if (!fresh && !std::filesystem::exists(path_, error)) refuse_to_replace();
  file_ = open_locked(path_);
  if (!file_) throw Error("another process is making {}; wait for it, or make another part", spec_.file_name());
  try {
    open(fresh);
  } catch (const Error&) {
    if (is_empty_) std::filesystem::remove(path_, error);
    throw;
  }
}

void TableDraft::open(bool fresh) {
  const File& file = *file_;
  Bytes header(std::min<u64>(file.size(), draft_header_bytes), '\0');
  file.read_at(0, std::as_writable_bytes(std::span(header)));
  const bool is_new = fresh || header.size() < draft_header_bytes;
  if (!is_new) {
    replaces_ = header[draft_replaces_at] != 0;
    if (header != draft_header(spec_, replaces_))
      throw Error("{} {}; move it away, or start again with --fresh", name_of(path_),
                  header.starts_with(draft_magic) ? "was begun with other characters in its charset"
                                                  : "is damaged, or from a newer version of quern");
  }
  is_empty_ = header.size() < draft_header_bytes;
  if (!replaces_) refuse_to_replace();

  const Path disk = std::filesystem::absolute(path_).parent_path();
  std::error_code ignored;
  std::filesystem::remove(folder_ / (spec_.file_name() + ".sorting"), ignored);
  const u64 needed = spec_.chains * disk_bytes_a_chain;
  require_disk_space(disk, needed - std::min(needed, file.bytes_on_disk()), "making this table");
  if (is_new) {
    is_empty_ = true;
    file.resize(0);
    file.write_at(0, std::as_bytes(std::span(header = draft_header(spec_, replaces_))));
    file.sync();
  }
  // A draft that was cut short has only lost its last chains.
  const u64 whole = draft_header_bytes + 8 * spec_.chains;
  file.resize(std::min(whole, file.size() / 8 * 8));
  file.resize(whole);
}

TableDraft::~TableDraft() {
  std::error_code ignored;
  if (is_empty_) std::filesystem::remove(path_, ignored);
}

// A perfect table is named by the chains that it keeps, which are known only roughly before it is made.
void TableDraft::refuse_to_replace() const {
  const double kept = odds_of(spec_, true).distinct_ends, slack = 5 * std::sqrt(kept) + 0.02 * kept;
  std::error_code ignored;
  for (const Path& file : std::filesystem::directory_iterator(folder_ / ".", ignored)) {
    const std::optional<TableName> name = TableName::parse(file.filename().string());
    TableSpec other = spec_;
    if (name && perfect_ && std::abs(double(name->chains) - kept) <= slack)
      other.chains = std::min(name->chains, spec_.chains);
    if (name && file.filename() == other.file_name() && (!perfect_ || std::abs(double(other.chains) - kept) <= slack))
      throw Error("{} exists; --fresh makes it again", name_of(folder_ / file.filename()));
  }
}

// An entry is an end plus one, so that what was never written reads as no end.
void TableDraft::read(u64 first, std::span<u64> entries) const {
  file_->read_at(draft_header_bytes + 8 * first, std::as_writable_bytes(entries));
}

void TableDraft::store(u64 first, std::span<const u64> ends) {
  require(first + ends.size() <= spec_.chains, "chains are beyond their table");
  std::vector<u64> entries(ends.begin(), ends.end());
  for (u64& entry : entries) ++entry;
  is_empty_ = false;
  file_->write_at(draft_header_bytes + 8 * first, std::as_bytes(std::span(entries)));
}

runner::IntervalSet TableDraft::stored_chains() const {
  runner::IntervalSet stored;
  std::vector<u64> entries;
  const auto is_end = [&](u64 entry) { return entry - 1 < spec_.keyspace->size(); };
  for (u64 first = 0; !is_empty_ && first < spec_.chains; first += entries.size()) {
    entries.resize(std::min<u64>(spec_.chains - first, 1 << 17));
    read(first, entries);
    for (auto end = entries.begin(); end != entries.end();) {
      const auto begin = std::find_if(end, entries.end(), is_end);
      end = std::find_if_not(begin, entries.end(), is_end);
      stored.add({first + u64(begin - entries.begin()), first + u64(end - entries.begin())});
    }
  }
  return stored;
}

std::optional<SortedTable> TableDraft::finish(u64 memory, const std::function<bool()>& is_stopped) {
  const u64 start = first_start(spec_);
  std::vector<u64> entries;
  const auto read_chains = [&](u64 first, std::span<Chain> chains) {
    entries.resize(chains.size());
    read(first, entries);
    for (size_t k = 0; k < chains.size(); ++k) {
      chains[k] = {start + first + k, entries[k] - 1};
      if (chains[k].end >= spec_.keyspace->size())
        throw Error("{} has lost chain {}; run the command again", name_of(path_), first + k);
    }
  };
  const Bytes header = draft_header(spec_, true);
  file_->write_at(0, std::as_bytes(std::span(header)));
  file_->sync();
  return write_sorted(spec_, read_chains, folder_, {perfect_, replaces_, memory, is_stopped});
}

void TableDraft::remove() {
  std::error_code ignored;
  if (file_->is_still_at_its_path()) std::filesystem::remove(path_, ignored);
}

}  // namespace quern::rainbow
