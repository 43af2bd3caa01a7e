#include "flac/input/tags.h"

#include <iconv.h>
#include <strings.h>
#include <taglib/attachedpictureframe.h>
#include <taglib/tbytevectorstream.h>
#include <taglib/tpropertymap.h>
#include <taglib/wavfile.h>

#include <algorithm>
#include <array>
#include <optional>

#include "flac/error.h"

namespace quern_flac {
namespace {

constexpr size_t max_tags = 1 << 20;

std::optional<std::string> to_utf8(std::string text, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string result(3 * text.size(), 0);
  char *from = text.data(), *to = result.data();
  size_t left = text.size(), room = result.size();
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  return left == 0 ? std::optional(result.substr(0, result.size() - room)) : std::nullopt;
}

bool has_tag(const Metadata& metadata, std::string_view name) {
  const std::string start = std::string(name) + '=';
  return std::ranges::any_of(metadata.tags, [&](const std::string& tag) {
    return strncasecmp(tag.c_str(), start.c_str(), start.size()) == 0;
  });
}

Bytes with_length(const std::string& bytes) { return big_endian(bytes.size(), 4) + bytes; }

// RFC 9639, section 8.8. Its size in pixels may be left as 0.
MetadataBlock picture_block(const TagLib::ID3v2::AttachedPictureFrame& frame) {
  const TagLib::ByteVector picture = frame.picture();
  return {MetadataBlock::picture, big_endian(u32(frame.type()), 4) + with_length(frame.mimeType().to8Bit()) +
                                      with_length(frame.description().to8Bit(true)) + Bytes(16, 0) +
                                      with_length({picture.begin(), picture.end()})};
}

}  // namespace

void add_tag(Metadata& metadata, std::string_view name, std::string_view value) {
  const std::string text(value.substr(0, value.find('\0')));
  if (text.empty() || has_tag(metadata, name)) return;
  for (const char* encoding : {"UTF-8", "WINDOWS-1252", "ISO-8859-1"})
    if (const auto converted = to_utf8(text, encoding))
      return metadata.tags.push_back(fmt::format("{}={}", name, *converted));
}

void add_vorbis_comment(Metadata& metadata, std::string_view body) {
  const auto take = [&](u64 size) {
    if (size > body.size()) fail("it is damaged: its tags are not valid");
    return std::exchange(body, body.substr(size)).substr(0, size);
  };
  take(from_little_endian(take(4)));  // the encoder's name
  for (u64 count = from_little_endian(take(4)); count > 0; --count) {
    if (metadata.tags.size() == max_tags) fail("it has more than {} tags", max_tags);
    metadata.tags.emplace_back(take(from_little_endian(take(4))));
  }
}

void add_riff_list(Metadata& metadata, std::string_view body) {
  static constexpr std::pair<std::string_view, std::string_view> names[] = {
      {"INAM", "TITLE"},     {"IART", "ARTIST"},      {"IPRD", "ALBUM"},       {"ICRD", "DATE"},
      {"IGNR", "GENRE"},     {"ITRK", "TRACKNUMBER"}, {"IPRT", "TRACKNUMBER"}, {"ICMT", "COMMENT"},
      {"ICOP", "COPYRIGHT"}, {"ISFT", "ENCODER"},     {"IENG", "ENGINEER"},    {"ITCH", "ENCODEDBY"},
      {"IMUS", "COMPOSER"},  {"IKEY", "KEYWORDS"},    {"ISBJ", "SUBJECT"},     {"ISRC", "SOURCE"},
      {"ILNG", "LANGUAGE"},  {"IMED", "MEDIA"}};
  if (!body.starts_with("INFO")) return;
  for (u64 at = 4; at + 8 <= body.size();) {
    const u64 size = from_little_endian(body.substr(at + 4, 4));
    for (const auto& [id, name] : names)
      if (id == body.substr(at, 4)) add_tag(metadata, name, body.substr(at + 8, size));
    at += 8 + size + size % 2;
  }
}

void add_id3(Metadata& metadata, std::string_view tag) {
  // TagLib reads tags only from files, so this one gets a WAV file to itself.
  const Bytes wrapped =
      "RIFF" + little_endian(12 + tag.size(), 4) + "WAVEid3 " + little_endian(tag.size(), 4) + Bytes(tag);
  TagLib::ByteVectorStream stream(TagLib::ByteVector(wrapped.data(), unsigned(wrapped.size())));
  const TagLib::RIFF::WAV::File file(&stream, false);
  if (!file.hasID3v2Tag()) return;
  const Metadata before{.tags = metadata.tags};
  for (const auto& [key, values] : file.ID3v2Tag()->properties()) {
    std::string name = key.to8Bit();
    std::ranges::replace_if(
        name, [](char c) { return c < ' ' || c > '}' || c == '='; }, '_');
    if (has_tag(before, name)) continue;
    for (const TagLib::String& value : values) metadata.tags.push_back(name + '=' + value.to8Bit(true));
  }
  for (const TagLib::ID3v2::Frame* frame : file.ID3v2Tag()->frameList("APIC"))
    if (const auto* picture = dynamic_cast<const TagLib::ID3v2::AttachedPictureFrame*>(frame))
      metadata.blocks.push_back(picture_block(*picture));
}

bool add_channel_mask(Metadata& metadata, u32 channels, u32 mask) {
  constexpr std::array<u32, 9> assumed = {0, 0x4, 0x3, 0x7, 0x33, 0x607, 0x60f, 0x70f, 0x63f};
  const bool is_assumed = mask == assumed[channels] || mask == 0 || (channels == 5 && mask == 0x37) ||
                          (channels == 6 && mask == 0x3f);  // back speakers and side ones count the same there
  if (channels > 2 || !is_assumed)
    add_tag(metadata, "WAVEFORMATEXTENSIBLE_CHANNEL_MASK", fmt::format("0x{:04X}", mask));
  return is_assumed;
}

}  // namespace quern_flac
