// Frames, as RFC 9639's section 9 has them.
#pragma once

#include <span>

#include "flac/plan.h"
#include "flac/subframe.h"

namespace quern_flac {

// If not, the stream is outside the streamable subset.
bool frame_header_can_name(u32 rate);

// Appends the frame of these interleaved samples, the first of which is at `position` in the stream. It is given the
// subframes of all signals, and throws if one that it uses is not what the device says.
void append_frame(Bytes& frames, const Plan& plan, u64 position, std::span<const i32> samples,
                  std::span<const Subframe> subframes);

}  // namespace quern_flac
