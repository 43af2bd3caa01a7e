#include "base/unpacker.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace quern {
namespace {

constexpr size_t tar_header_bytes = 512;

// libarchive would wait for more than a slow pipe's first line, and take the word PK00 for the start of a zip file.
bool is_surely_text(std::string_view start) {
  const auto is_control = [](char c) { return u8(c) < ' ' && c != '\t' && c != '\n' && c != '\r'; };
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ||
         std::ranges::none_of(start.substr(0, tar_header_bytes), is_control);
}

// macOS adds these to the archives that it makes.
bool is_finder_data(const std::filesystem::path& member) {
  return member.filename().string().starts_with("._") || member.filename() == ".DS_Store";
}

std::string problem_of(archive* handle) {
  const char* problem = archive_error_string(handle);
  return problem != nullptr ? printable(trim_spaces(problem)) : "bad data";
}

}  // namespace

// libarchive ignores gzip's checksums, so it would turn most damage into wrong words.
class Unpacker::GzipCheck {
 public:
  GzipCheck() {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  GzipCheck(const GzipCheck&) = delete;
  GzipCheck& operator=(const GzipCheck&) = delete;
  ~GzipCheck() { inflateEnd(&stream_); }

  void add(Bytes& bytes) {
    stream_.next_in = reinterpret_cast<Bytef*>(bytes.data());
    for (stream_.avail_in = uInt(bytes.size()); stream_.avail_in != 0 && status_ == Z_OK;) {
      if (stream_.total_in == 0 && bytes.find_first_not_of('\0', bytes.size() - stream_.avail_in) == Bytes::npos) break;
      stream_.next_out = ignored_.data();
      stream_.avail_out = uInt(ignored_.size());
      if ((status_ = inflate(&stream_, Z_NO_FLUSH)) == Z_STREAM_END) status_ = inflateReset(&stream_);
    }
  }
  bool is_sound() const { return status_ == Z_OK && stream_.total_in == 0; }

 private:
  z_stream stream_{};
  int status_ = Z_OK;
  std::vector<Bytef> ignored_ = std::vector<Bytef>(128 << 10);
};

Unpacker::Unpacker(Source source, std::string name, Edition edition, bool checks_gzip, int depth)
    : source_(std::move(source)),
      name_(std::move(name)),
      edition_(edition),
      checks_gzip_(checks_gzip),
      depth_(depth),
      archive_(nullptr, archive_read_free) {}

Unpacker::~Unpacker() = default;

void Unpacker::check(bool is_good) const {
  if (failure_) std::rethrow_exception(failure_);
  if (!is_good)
    throw Error("{} cannot be unpacked ({}): it is damaged, cut short, or an archive that you must unpack first", name_,
                problem_of(archive_.get()));
}

Bytes Unpacker::pull() {
  Bytes bytes = start_.empty() ? source_() : std::exchange(start_, {});
  if (gzip_) gzip_->add(bytes);
  return bytes;
}

void Unpacker::open() {
  for (Bytes piece; start_.size() < tar_header_bytes && start_.find('\n') == Bytes::npos;) {
    if ((piece = source_()).empty()) source_ = [] { return Bytes(); };  // a terminal ends only once
    if (piece.empty()) break;
    start_ += piece;
  }
  if (is_surely_text(start_)) return;
  if (checks_gzip_) gzip_ = std::make_unique<GzipCheck>();
  archive_.reset(archive_read_new());
  if (!archive_) throw std::bad_alloc();
  // A mere warning from one of these would mean that an external program is to do the work.
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_format_raw, archive_read_support_format_empty})
    check(support(archive_.get()) == ARCHIVE_OK);
  if (edition_ == Edition::current) {
    for (const auto support :
         {archive_read_support_filter_xz, archive_read_support_filter_zstd, archive_read_support_filter_bzip2,
          archive_read_support_filter_lz4, archive_read_support_format_tar, archive_read_support_format_zip_streamable,
          archive_read_support_format_7zip, archive_read_support_format_rar, archive_read_support_format_rar5})
      check(support(archive_.get()) == ARCHIVE_OK);
    check(archive_read_set_options(archive_.get(), "tar:read_concatenated_archives") == ARCHIVE_OK);
  }
  const auto lend = [](archive*, void* owner, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<Unpacker*>(owner);
    try {
      *bytes = (self.lent_ = self.pull()).data();
      return la_ssize_t(self.lent_.size());
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  check(archive_read_open(archive_.get(), this, nullptr, lend, nullptr) == ARCHIVE_OK);
}

bool Unpacker::next_file() {
  const bool is_first = !std::exchange(has_started_, true);
  if (is_first) open();
  if (!archive_) return is_first;
  while (!member_ || !member_->next_file()) {
    member_.reset();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    check(status == ARCHIVE_OK || status == ARCHIVE_EOF || status == ARCHIVE_WARN);  // of a name beyond ASCII
    if (status == ARCHIVE_EOF) {
      if (!gzip_ || compressions().empty() || compressions().back() != ARCHIVE_FILTER_GZIP) return false;
      while (!pull().empty()) {
      }
      if (!gzip_->is_sound()) throw Error("{} is a gzip file that is damaged or cut short", name_);
      return false;
    }
    if (!is_archive()) return true;
    const char* name = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) != AE_IFREG || (name != nullptr && is_finder_data(name))) continue;
    if (depth_ > max_archive_depth)
      throw Error("{}: archives may be nested {} deep; unpack it first", name_, max_archive_depth);
    member_ = std::make_unique<Unpacker>([this] { return read_unpacked(); },
                                         fmt::format("{} in {}", printable(name != nullptr ? name : "a file"), name_),
                                         edition_, checks_gzip_, depth_ + 1);
  }
  return true;
}

Bytes Unpacker::read() { return member_ ? member_->read() : archive_ ? read_unpacked() : pull(); }

Bytes Unpacker::read_unpacked() {
  const void* bytes = nullptr;
  size_t size = 0;
  for (la_int64_t offset = 0; size == 0;) {
    const int status = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
    check(status == ARCHIVE_OK || status == ARCHIVE_EOF);
    if (status == ARCHIVE_EOF) return {};
  }
  return {static_cast<const char*>(bytes), size};
}

bool Unpacker::is_archive() const {
  return archive_ && archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW &&
         archive_format(archive_.get()) != ARCHIVE_FORMAT_EMPTY;
}

std::vector<int> Unpacker::compressions() const {
  std::vector<int> codes;
  for (int i = 0; archive_ && i + 1 < archive_filter_count(archive_.get()); ++i)
    codes.push_back(archive_filter_code(archive_.get(), i));
  return codes;
}

Bytes compressed(std::string_view bytes, const std::vector<int>& compressions) {
  if (compressions.empty()) return Bytes(bytes);
  Bytes packed(bytes.size() + bytes.size() / 8 + 4096, '\0');
  size_t size = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  if (!writer || !entry) throw std::bad_alloc();
  archive* const to = writer.get();
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  if (std::ranges::any_of(compressions, [&](int code) { return archive_write_add_filter(to, code) != ARCHIVE_OK; }) ||
      archive_write_set_format_raw(to) != ARCHIVE_OK ||
      archive_write_open_memory(to, packed.data(), packed.size(), &size) != ARCHIVE_OK ||
      archive_write_header(to, entry.get()) != ARCHIVE_OK ||
      (!bytes.empty() && archive_write_data(to, bytes.data(), bytes.size()) != la_ssize_t(bytes.size())) ||
      archive_write_close(to) != ARCHIVE_OK)
    throw Error("cannot compress a file: {}", problem_of(to));
  packed.resize(size);
  return packed;
}

}  // namespace quern
