#include "flac/input/extent.h"

#include <algorithm>

#include "flac/error.h"
#include "flac/input/pcm.h"

namespace quern_flac {
namespace {

// What ffmpeg, SoX, arecord and others write, less some bytes of header or a part of a sample.
bool is_stand_in(u64 size) {
  const auto is_just_under = [&](u64 mark) { return size <= mark && mark - size <= 128; };
  return std::ranges::any_of(std::initializer_list<u64>{0x7f000008, 0x7ffff000, 0x80000000, 0xffffffff},
                             is_just_under) ||
         size >= SoundFile::endless;
}

// `start` is the first of `size` bytes. A writer may have left out the byte that pads the chunk before.
bool starts_with_a_chunk(const SoundFile& file, std::string_view start, u64 size) {
  constexpr std::string_view wave64_guid = "\xd3\x11";
  for (size_t skipped = 0; skipped < 8 && skipped + 8 <= start.size(); ++skipped) {
    const std::string_view head = start.substr(skipped), length = head.substr(4, 4);
    if (head.starts_with("ID3") || (head.starts_with("TAG") && size - skipped == 128)) return true;
    if (file.container() == SF_FORMAT_W64 && head.substr(6, 2) == wave64_guid) return true;
    if (std::ranges::all_of(head.substr(0, 4), [](char c) { return c >= ' ' && c <= '~'; }) &&
        std::min(from_little_endian(length), from_big_endian(length)) <= std::min<u64>(size, 1 << 28))
      return true;
    if (head[0] != 0) break;
  }
  return false;
}

u64 size_field(const SoundFile& file, Source& source) {
  const u64 start = file.audio_offset();
  const auto before = [&](u64 distance, size_t size) { return source.peek(start - distance, size); };
  switch (file.container()) {
    case SF_FORMAT_RF64: return from_little_endian(source.peek(28, 8));
    case SF_FORMAT_W64: return std::max<u64>(from_little_endian(before(8, 8)), 24) - 24;
    case SF_FORMAT_CAF: return std::max<u64>(from_big_endian(before(12, 8)), 4) - 4;
    case SF_FORMAT_AU: return (source.peek(0, 1) == "." ? from_big_endian : from_little_endian)(source.peek(8, 4));
    case SF_FORMAT_AIFF: {
      const Bytes head = source.peek(start - std::min<u64>(start, 1 << 16), std::min<u64>(start, 1 << 16));
      const size_t name = head.rfind("SSND");  // its samples may start after a gap
      const u64 gap = name == Bytes::npos ? 8 : head.size() - name - 8;
      return std::max(file.chunk_size("SSND"), gap) - gap;
    }
    default: return (source.peek(0, 4) == "RIFX" ? from_big_endian : from_little_endian)(before(4, 4));
  }
}

// Where libsndfile passes over the header's length. 0 if there is none.
u64 announced_samples(const SoundFile& file, Source& source) {
  switch (file.container()) {
    case SF_FORMAT_AVR: return from_big_endian(source.peek(26, 4));
    case SF_FORMAT_WVE: return from_big_endian(source.peek(18, 4));
    case SF_FORMAT_MPC2K: return from_little_endian(source.peek(30, 4));
    case SF_FORMAT_NIST: {
      constexpr std::string_view field = "sample_count -i ";
      const Bytes head = source.peek(0, 1024);
      const size_t at = head.find(field);
      return at == Bytes::npos ? 0 : std::strtoull(&head[at + field.size()], nullptr, 10);
    }
    default: return 0;
  }
}

u64 announced_file_size(const SoundFile& file, Source& source) {
  const u64 start = file.audio_offset();
  const auto end_by = [&](auto decode) { return start + decode(source.peek(start - 4, 4)); };
  switch (file.container()) {
    case SF_FORMAT_SVX: return end_by(from_big_endian);
    case SF_FORMAT_MAT5: return end_by(source.peek(126, 2) == "MI" ? from_big_endian : from_little_endian);
    case SF_FORMAT_VOC: return 30 + from_little_endian(source.peek(27, 3));  // the end of its first block
    default: return 0;
  }
}

}  // namespace

bool has_plain_extent(const SoundFile& file) {
  constexpr int containers[] = {SF_FORMAT_WAV, SF_FORMAT_WAVEX, SF_FORMAT_RF64, SF_FORMAT_W64,
                                SF_FORMAT_CAF, SF_FORMAT_AU,    SF_FORMAT_AIFF};
  constexpr int encodings[] = {SF_FORMAT_PCM_S8, SF_FORMAT_PCM_U8, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24,
                               SF_FORMAT_PCM_32, SF_FORMAT_ULAW,   SF_FORMAT_ALAW};
  return std::ranges::count(containers, file.container()) != 0 && std::ranges::count(encodings, file.encoding()) != 0;
}

std::optional<u64> announced_bytes(const SoundFile& file, Source& source) {
  const u64 size = size_field(file, source), end = file.audio_offset() + size;
  if (size != 0 && !is_stand_in(size)) return size;
  // It may be true all the same.
  if (size >= SoundFile::endless || (source.is_file() ? end > source.size() : size != 0)) return std::nullopt;
  const Bytes next = source.peek(end, 16);
  if (next.empty() || starts_with_a_chunk(file, next, source.is_file() ? source.size() - end : 1 << 20)) return size;
  return std::nullopt;
}

void require_announced_length(const SoundFile& file, Source& source) {
  if (const u64 size = announced_file_size(file, source); size > source.size())
    fail_as_cut_off(source.size(), size, "bytes");
  // Told that the file is longer, libsndfile believes some headers. Without a length there, it believes the size.
  const SoundFile longer(source, 2 * source.size() + (1 << 28)), longest(source, 3 * source.size() + (1 << 29));
  const bool believes_header = longer.handle() != nullptr && longer.info().frames == longest.info().frames;
  const u64 announced = believes_header ? u64(longer.info().frames) : announced_samples(file, source);
  if (announced > u64(file.info().frames)) fail_as_cut_off(u64(file.info().frames), announced, "samples");
}

std::string check_tail(const SoundFile& file, Source& source) {
  const bool was_seen = source.is_file() || source.position() < Source::max_head_bytes;
  const Bytes start = source.read(max_litter_bytes);
  const u64 size = start.size() + source.skip(~u64(0));
  if (starts_with_a_chunk(file, start, size))
    return was_seen ? "" : "tags that follow the audio in a pipe are left out";
  if (size > max_litter_bytes)
    fail("{} bytes follow the audio that its header announces; if they are audio too, use --ignore-chunk-sizes", size);
  return start.find_first_not_of('\0') == Bytes::npos ? "" : fmt::format("{} bytes after its audio are left out", size);
}

}  // namespace quern_flac
