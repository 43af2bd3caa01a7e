// Tags and pictures of other formats, as FLAC has them.
#pragma once

#include "flac/audio.h"

namespace quern_flac {

constexpr size_t max_chunk_bytes = 32 << 20;  // of tags and pictures

// Unless the name has a value already. Text that is not UTF-8 is taken as Windows-1252.
void add_tag(Metadata& metadata, std::string_view name, std::string_view value);

void add_vorbis_comment(Metadata& metadata, std::string_view body);
// The body of a WAV file's LIST chunk. Only those of the type INFO have tags.
void add_riff_list(Metadata& metadata, std::string_view body);
// A whole ID3v2 tag. Like add_tag, it leaves alone the names that have values.
void add_id3(Metadata& metadata, std::string_view tag);

// RFC 9639, section 8.6.2. Returns whether the channels are those that FLAC assumes.
bool add_channel_mask(Metadata& metadata, u32 channels, u32 mask);

}  // namespace quern_flac
