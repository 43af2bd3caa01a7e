#include "flac/input/pcm.h"

#include <algorithm>

#include "flac/error.h"

namespace quern_flac {
namespace {

// Returns the union of the bits that the shift drops.
template <u32 Width, bool IsBigEndian>
u32 convert(const char* __restrict bytes, std::span<i32> samples, u32 flip, u32 shift) {
  u32 all = 0;
  for (i32& sample : samples) {
    u32 word = 0;
    for (u32 i = 0; i < Width; ++i) word |= u32(u8(*bytes++)) << (IsBigEndian ? 24 - 8 * i : 32 - 8 * (Width - i));
    all |= word;
    sample = i32(word ^ flip) >> shift;
  }
  return all & ((1u << shift) - 1);
}

}  // namespace

void fail_as_cut_off(u64 have, u64 announced, std::string_view unit) {
  fail("it is cut off: it has {} of the {} {} that its header announces", have, announced, unit);
}

PcmReader::PcmReader(Source& source, const PcmLayout& layout, std::optional<u64> bytes)
    : source_(source), layout_(layout), stride_(size_t(layout.channels) * layout.bytes), bytes_(bytes) {
  if (source.is_file()) {
    const u64 rest = source.size() - source.position();
    if (bytes_ > rest) fail_as_cut_off(rest, *bytes_, "bytes of audio");
    bytes_ = bytes_.value_or(rest);
  }
  if (bytes_) require_whole(*bytes_);
}

// A chunk of odd size may end in a byte of padding.
void PcmReader::require_whole(u64 bytes) const {
  if (bytes % stride_ > (layout_.may_be_padded && bytes % 2 == 0 ? 1u : 0u))
    fail("it is cut off: it ends in the middle of a sample");
}

std::optional<u64> PcmReader::length() const { return bytes_ ? std::optional(*bytes_ / stride_) : std::nullopt; }

size_t PcmReader::read(std::span<i32> samples) {
  constexpr decltype(&convert<1, false>) converters[2][4] = {
      {convert<1, false>, convert<2, false>, convert<3, false>, convert<4, false>},
      {convert<1, true>, convert<2, true>, convert<3, true>, convert<4, true>}};
  const auto converter = converters[layout_.is_big_endian ? 1 : 0][layout_.bytes - 1];
  const size_t most = samples.size() / layout_.channels;
  Bytes buffer(stride_ << 15, 0);  // it stays in the cache
  size_t count = 0;
  while (count < most) {
    const size_t whole = std::min(buffer.size(), (most - count) * stride_);
    const size_t wanted = std::min<u64>(whole, bytes_.value_or(~u64(0)) - done_);
    const size_t got = source_.read(std::span(buffer).first(wanted));
    done_ += got;
    if (got < wanted && bytes_) fail_as_cut_off(done_, *bytes_, "bytes of audio");
    require_whole(done_);
    const auto part = samples.subspan(count * layout_.channels, got / stride_ * layout_.channels);
    if (converter(buffer.data(), part, layout_.is_unsigned ? 1u << 31 : 0, 32 - subset_bits(layout_.bits)) != 0)
      fail("it is damaged: its samples have more than the {} bits that its header announces", layout_.bits);
    count += got / stride_;
    if (got < whole) break;
  }
  return count;
}

}  // namespace quern_flac
