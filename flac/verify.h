#pragma once

#include <span>

#include "flac/plan.h"

namespace quern_flac {

// Throws unless libFLAC decodes the frames to exactly these interleaved samples, from `position` in the stream on.
void verify_frames(const Plan& plan, std::string_view frames, u64 position, std::span<const i32> samples);

}  // namespace quern_flac
