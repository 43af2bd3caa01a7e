// FLAC is read through libFLAC itself: libsndfile lacks its pictures, its MD5, its odd depths, and FLAC from a pipe.
#include <algorithm>

#include "flac/error.h"
#include "flac/input/decoder.h"
#include "flac/input/pcm.h"
#include "flac/input/tags.h"

namespace quern_flac {
namespace {

constexpr size_t max_metadata_bytes = 64 << 20;

class FlacInput final : public Input {
 public:
  FlacInput(Source& source, u64 start, const InputOptions& options) : source_(source) {
    source.skip(start + 4);
    const Bytes info = read_metadata(source);
    const u64 word = from_big_endian(info.substr(10, 8));
    own_ = {u32(word >> 44), u32(word >> 41 & 7) + 1, u32(word >> 36 & 31) + 1};
    set_format(own_, options);
    if (const u64 count = word & ((u64(1) << 36) - 1); count != 0) length = count;
    // Our own MD5 is made on another thread, and is the same unless the samples are widened.
    const bool has_md5 = info.substr(18) != Bytes(16, 0), is_widened = format.bits != own_.bits;
    if (has_md5 && !is_widened) md5 = info.substr(18);
    decoder_.emplace(
        "fLaC\x80" + big_endian(info.size(), 3) + info, [&source](std::span<char> to) { return source.read(to); },
        has_md5 && is_widened);
  }

  size_t read(std::span<i32> samples) override {
    const size_t channels = format.channels, most = samples.size() / channels;
    const u32 shift = format.bits - own_.bits;
    size_t count = 0;
    while (count < most && !has_ended_) {
      if (frame_ == nullptr || used_ == frame_->size) {
        next_frame();
        continue;
      }
      const size_t some = std::min(most - count, frame_->size - used_);
      u32 all = 0;
      for (size_t channel = 0; channel < channels; ++channel) {
        const i32* from = frame_->channels[channel] + used_;
        i32* to = &samples[count * channels + channel];
        for (size_t i = 0; i < some; ++i) {
          all |= u32(from[i] ^ from[i] >> 31);
          to[i * channels] = from[i] << shift;
        }
      }
      if (all >> (own_.bits - 1) != 0) fail("it is damaged: a sample has more than {} bits", own_.bits);
      used_ += some;
      count += some;
    }
    return count;
  }

 private:
  // Returns the body of STREAMINFO.
  Bytes read_metadata(Source& source) {
    const auto take = [&](size_t size) {
      Bytes bytes = source.read(size);
      if (bytes.size() < size) fail("it is cut off in its metadata");
      return bytes;
    };
    Bytes info;
    size_t kept = 0;
    for (bool is_last = false; !is_last;) {
      const Bytes head = take(4);
      is_last = (head[0] & 0x80) != 0;
      const auto type = MetadataBlock::Type(head[0] & 0x7f);
      const size_t size = from_big_endian(head.substr(1));
      if (type == 127 || (type == MetadataBlock::stream_info) != info.empty() || (info.empty() && size != 34))
        fail("it is damaged: its metadata is not valid");
      if (type != MetadataBlock::padding && type != MetadataBlock::seek_table &&
          (kept += 64 + size) > max_metadata_bytes)
        fail("it has more than 64 MiB of metadata");
      Bytes body = take(size);
      if (type == MetadataBlock::stream_info)
        info = std::move(body);
      else if (type == MetadataBlock::vorbis_comment)
        add_vorbis_comment(metadata, body);
      else if (type != MetadataBlock::padding && type != MetadataBlock::seek_table)
        metadata.blocks.push_back({type, std::move(body)});
    }
    return info;
  }

  void next_frame() {
    frame_ = decoder_->next();
    used_ = 0;
    if (frame_ == nullptr) return end();
    if (frame_->format != own_) fail("its rate, channels or depth change at sample {}", position_);
    position_ += frame_->size;
    if (length && position_ > *length)
      fail("it is damaged: it has more than the {} samples that it announces", *length);
  }

  // After all that was announced there may be other things, such as an ID3v1 tag.
  void end() {
    has_ended_ = true;
    if (decoder_->problem() != nullptr && length != position_)
      fail("it is damaged or cut off: at sample {}, {}", position_, decoder_->problem());
    if (length > position_) fail_as_cut_off(position_, *length, "samples");
    const u64 rest = decoder_->spare_bytes() + source_.skip(~u64(0));
    if (rest > max_litter_bytes) fail("{} bytes follow its last frame, and may be more audio", rest);
    if (rest != 0) warnings.push_back(fmt::format("{} bytes after its audio are left out", rest));
    if (!decoder_->matches_md5()) fail("it is damaged: its audio does not match its MD5");
  }

  Source& source_;
  Format own_;
  std::optional<Decoder> decoder_;
  const DecodedFrame* frame_ = nullptr;
  size_t used_ = 0;
  u64 position_ = 0;  // of the frame's end
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<Input> open_flac(Source& source, u64 start, const InputOptions& options) {
  return std::make_unique<FlacInput>(source, start, options);
}

}  // namespace quern_flac
