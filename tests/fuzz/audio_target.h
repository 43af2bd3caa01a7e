// What quern-flac reads.
#pragma once

#include "flac/error.h"
#include "flac/input/input.h"
#include "input.h"

namespace quern::fuzz {

inline void audio(Input input) {
  try {
    quern_flac::Source source(input.write("audio", input.rest));
    const auto audio = quern_flac::open_input(source, {});
    std::vector<std::int32_t> samples(size_t(1000) * audio->format.channels);
    // A few bytes of FLAC can hold hours of silence.
    for (int reads = 0; reads < 100 && audio->read(samples) == 1000;) ++reads;
    const std::int32_t limit = 1 << (audio->format.bits - 1);
    for (const std::int32_t sample : samples)
      if (sample < -limit || sample >= limit) throw std::logic_error("a sample is beyond its depth");
  } catch (const quern_flac::Error& error) {
    throw Error("{}", error.what());
  }
}

}  // namespace quern::fuzz
