#include "flac/verify.h"

#include "flac/error.h"
#include "flac/header.h"
#include "flac/input/decoder.h"

namespace quern_flac {

void verify_frames(const Plan& plan, std::string_view frames, u64 position, std::span<const i32> samples) {
  Decoder decoder(Header::bare(plan), [&](std::span<char> to) {
    const size_t count = frames.copy(to.data(), to.size());
    frames.remove_prefix(count);
    return count;
  });
  const u32 channels = plan.format.channels;
  bool is_same = true;
  while (const DecodedFrame* frame = is_same ? decoder.next() : nullptr) {
    is_same = frame->format == plan.format && frame->position == position && frame->size <= samples.size() / channels;
    i32 differences = 0;
    for (u32 channel = 0; is_same && channel < channels; ++channel)
      for (size_t i = 0; i < frame->size; ++i)
        differences |= frame->channels[channel][i] ^ samples[i * channels + channel];
    if (is_same = is_same && differences == 0; !is_same) break;
    position += frame->size;
    samples = samples.subspan(size_t(frame->size) * channels);
  }
  if (!is_same || !samples.empty() || decoder.problem() != nullptr)
    fail("the frame at sample {} does not decode to the input, so the device or the memory is faulty", position);
}

}  // namespace quern_flac
