// How much audio a file should have. libsndfile takes a file that is cut off for a shorter one, and stops at the length
// in a header even where that is a stand-in.
#pragma once

#include <optional>

#include "flac/input/sound_file.h"

namespace quern_flac {

// Whether the audio is one run of bytes whose length announced_bytes knows.
bool has_plain_extent(const SoundFile& file);

// Nothing, if the writer did not know, as when it wrote to a pipe.
std::optional<u64> announced_bytes(const SoundFile& file, Source& source);

// For the other formats: throws if the header of a file announces more than there is.
void require_announced_length(const SoundFile& file, Source& source);

// Reads what follows the audio. Throws if that looks like more audio, and else returns a warning or "".
std::string check_tail(const SoundFile& file, Source& source);

}  // namespace quern_flac
