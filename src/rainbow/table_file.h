// Reads RainbowCrack's .rt files, and its compact .rtc ones.
#pragma once

#include <bit>
#include "base/error.h"

#include "base/files.h"
#include "rainbow/table_name.h"

namespace quern::rainbow {

static_assert(std::endian::native == std::endian::little, "tables are read and written as they lie in memory");

// A record of an .rt file.
struct Chain {
  u64 start, end;

  bool operator==(const Chain&) const = default;
};

// Its name can be read, but its contents do not fit that name.
class DamagedTable : public Error {
 public:
  using Error::Error;
};

// It does not stay open, since a search may have thousands.
class TableFile {
 public:
  TableFile(Path path, TableSpec spec);

  const Path& path() const { return path_; }
  const TableSpec& spec() const { return spec_; }
  bool is_compact() const { return packing_.has_value(); }
  // By all of a small table, and by samples of a large one.
  bool seems_sorted() const { return seems_sorted_; }
  // Of its name, and of those samples.
  const Bytes& fingerprint() const { return fingerprint_; }

  class Reader {
   public:
    explicit Reader(const TableFile& table);
    void read(u64 first, std::span<Chain> chains) const;

   private:
    const TableFile& table_;
    File file_;
  };

 private:
  // The header of an .rtc file.
  struct Packing {
    u32 magic;
    std::uint16_t start_bits, end_bits;
    u64 start_base, end_base, end_stride;

    size_t record_bytes() const { return divide_up<size_t>(size_t(start_bits) + end_bits, 8); }
  };

  void check_size();
  void take_samples();

  Path path_;
  TableSpec spec_;
  std::optional<Packing> packing_;
  bool seems_sorted_ = true;
  Bytes fingerprint_;
};

// The .rt and .rtc files in a folder and below it, in the order of their names.
std::vector<Path> tables_in(const Path& folder);

}  // namespace quern::rainbow
