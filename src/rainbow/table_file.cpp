#include "rainbow/table_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "base/gcrypt.h"
#include "base/text.h"

namespace quern::rainbow {

TableFile::TableFile(Path path, TableSpec spec) : path_(std::move(path)), spec_(std::move(spec)) {
  check_size();
  take_samples();
}

void TableFile::check_size() {
  const File file(path_, O_RDONLY | O_NONBLOCK);
  u64 header_bytes = 0, record_bytes = sizeof(Chain);
  if (ascii_lower(path_.extension().string()) == ".rtc") {
    Packing& header = packing_.emplace();
    if (file.size() >= sizeof header) file.read_at(0, std::as_writable_bytes(std::span(&header, 1)));
    if (header.magic != 0x30435452 || header.start_bits > 64 || header.end_bits > 64 || header.record_bytes() == 0)
      throw DamagedTable("{} does not start as an .rtc file does; fetch or convert it again", name_of(path_));
    header_bytes = sizeof header;
    record_bytes = header.record_bytes();
  }
  const u64 size = file.size(), expected = header_bytes + record_bytes * spec_.chains;
  if (size != expected)
    throw DamagedTable("{} {}: it has {} bytes, and the {} chains of its name need {}; {}", name_of(path_),
                       size < expected ? "is cut short" : "is too long", size, spec_.chains, expected,
                       "copy or make it again");
}

void TableFile::take_samples() {
  constexpr u64 samples = 64;
  const u64 each = spec_.chains <= u64(1) << 20 ? divide_up(spec_.chains, samples) : 256;
  const Reader reader(*this);
  std::vector<Chain> chains;
  u64 highest = 0;
  for (u64 k = 0, done = 0; k < samples && done < spec_.chains; ++k) {
    const u64 first = each * samples >= spec_.chains ? done : (spec_.chains - each) * k / (samples - 1);
    chains.resize(std::min(each, spec_.chains - first));
    reader.read(first, chains);
    seems_sorted_ &= chains[0].end >= highest && std::ranges::is_sorted(chains, {}, &Chain::end);
    highest = chains.back().end;
    done = first + chains.size();
    fingerprint_ += fmt::format("{} {} ", chains[0].start, highest);
  }
  fingerprint_ = checksum(fingerprint_ + spec_.family() + path_.filename().string());
}

TableFile::Reader::Reader(const TableFile& table) : table_(table), file_(table.path_, O_RDONLY) {}

void TableFile::Reader::read(u64 first, std::span<Chain> chains) const {
  const std::span<std::byte> bytes = std::as_writable_bytes(chains);
  if (!table_.packing_) return file_.read_at(first * sizeof(Chain), bytes);
  const Packing& packing = *table_.packing_;
  const size_t width = packing.record_bytes();
  file_.read_at(sizeof packing + first * width, bytes.first(chains.size() * width));
  // From the last, so that each record is unpacked before another takes its place.
  for (size_t i = chains.size(); i-- > 0;) {
    __uint128_t record = 0;
    std::memcpy(&record, &bytes[i * width], width);
    const __uint128_t high = record >> packing.start_bits;
    chains[i] = {packing.start_base + u64(record - (high << packing.start_bits)),
                 packing.end_base + (first + i) * packing.end_stride + u64(high)};
  }
}

std::vector<Path> tables_in(const Path& folder) {
  namespace fs = std::filesystem;
  std::vector<Path> tables;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       entry != end; entry.increment(error)) {
    const std::string ending = ascii_lower(entry->path().extension().string());
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    if ((ending == ".rt" || ending == ".rtc") && !is_hidden) tables.push_back(entry->path());
  }
  if (error) throw Error("cannot read {}: {}", name_of(folder), error.message());
  std::ranges::sort(tables);
  return tables;
}

}  // namespace quern::rainbow
