#include "flac/header.h"

#include <algorithm>

#include "flac/error.h"

namespace quern_flac {
namespace {

constexpr size_t padding_bytes = 8192;  // room to edit tags, as `flac` leaves it
constexpr size_t stream_info_bytes = 34, point_bytes = 18;
constexpr u64 seconds_between_points = 10, max_seek_points = 32768;
constexpr size_t points_in_padding = 400;  // where the length is not known beforehand

Bytes block_start(MetadataBlock::Type type, size_t size, bool is_last = false) {
  return char(type | (is_last ? 0x80 : 0)) + big_endian(size, 3);
}

Bytes stream_info(const Plan& plan, u32 min_frame, u32 max_frame, u64 samples, std::string_view md5) {
  const Format& format = plan.format;
  const u64 count = samples >> 36 == 0 ? samples : 0;  // which means unknown
  return big_endian(plan.min_block, 2) + big_endian(plan.max_block, 2) + big_endian(min_frame, 3) +
         big_endian(max_frame, 3) +
         big_endian(u64(format.rate) << 44 | u64(format.channels - 1) << 41 | u64(format.bits - 1) << 36 | count, 8) +
         Bytes(md5);
}

Bytes vorbis_comment(const std::vector<std::string>& tags) {
  const std::string vendor = "quern-flac " QUERN_VERSION;
  Bytes body = little_endian(vendor.size(), 4) + vendor + little_endian(tags.size(), 4);
  for (const std::string& tag : tags) body += little_endian(tag.size(), 4) + tag;
  return body;
}

}  // namespace

Header::Header(const Plan& plan, Metadata metadata, std::optional<u64> length)
    : plan_(plan),
      blocks_(std::move(metadata.blocks)),
      size_(4 + 4 + stream_info_bytes + 4 + padding_bytes),
      max_points_(points_in_padding),
      spacing_(std::max<u64>(seconds_between_points * plan.format.rate, plan.max_block)) {
  blocks_.insert(blocks_.begin(), {MetadataBlock::vorbis_comment, vorbis_comment(metadata.tags)});
  for (const MetadataBlock& block : blocks_) {
    if (block.body.size() > MetadataBlock::max_bytes) fail("its tags or a picture are beyond FLAC's limit of 16 MiB");
    size_ += 4 + block.body.size();
  }
  if (!length) return;
  max_points_ = std::min((*length + spacing_ - 1) / spacing_, max_seek_points);
  size_ += 4 + max_points_ * point_bytes;
}

// A point is a frame that holds a multiple of the spacing, which doubles when the table is full.
void Header::add_frame(u32 samples, u32 bytes) {
  const auto is_off_the_grid = [&](const SeekPoint& point) {
    return (point.sample + spacing_ - 1) / spacing_ * spacing_ >= point.sample + point.samples;
  };
  if (const SeekPoint point{samples_, bytes_, samples}; !is_off_the_grid(point)) points_.push_back(point);
  while (points_.size() > std::max<size_t>(max_points_, 1)) {
    spacing_ *= 2;
    std::erase_if(points_, is_off_the_grid);
  }
  min_frame_ = samples_ == 0 ? bytes : std::min(min_frame_, bytes);
  max_frame_ = std::max(max_frame_, bytes);
  samples_ += samples;
  bytes_ += bytes;
}

Bytes Header::encode(std::string_view md5) const {
  Bytes all = "fLaC" + block_start(MetadataBlock::stream_info, stream_info_bytes) +
              stream_info(plan_, min_frame_, max_frame_, samples_, md5);
  all.reserve(size_);
  if (!points_.empty()) all += block_start(MetadataBlock::seek_table, points_.size() * point_bytes);
  for (const SeekPoint& point : points_)
    all += big_endian(point.sample, 8) + big_endian(point.offset, 8) + big_endian(point.samples, 2);
  for (const MetadataBlock& block : blocks_) all.append(block_start(block.type, block.body.size())).append(block.body);
  all += block_start(MetadataBlock::padding, size_ - all.size() - 4, true);
  all.resize(size_);
  return all;
}

Bytes Header::bare(const Plan& plan) {
  return "fLaC" + block_start(MetadataBlock::stream_info, stream_info_bytes, true) +
         stream_info(plan, 0, 0, 0, Bytes(16, 0));
}

}  // namespace quern_flac
