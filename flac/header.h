// What comes before the frames: RFC 9639's section 8. Its size is known from the start, and its contents at the end.
#pragma once

#include <optional>

#include "flac/plan.h"

namespace quern_flac {

class Header {
 public:
  // `length` is in samples, and sizes the seek table.
  Header(const Plan& plan, Metadata metadata, std::optional<u64> length);

  void add_frame(u32 samples, u32 bytes);
  size_t size() const { return size_; }
  Bytes encode(std::string_view md5) const;

  // The least that a decoder needs before frames.
  static Bytes bare(const Plan& plan);

 private:
  struct SeekPoint {
    u64 sample, offset;
    u32 samples;
  };

  Plan plan_;
  std::vector<MetadataBlock> blocks_;
  size_t size_, max_points_;
  std::vector<SeekPoint> points_;
  u64 spacing_, samples_ = 0, bytes_ = 0;
  u32 min_frame_ = 0, max_frame_ = 0;
};

}  // namespace quern_flac
