// libFLAC's decoder, a frame at a time.
#pragma once

#include <FLAC/stream_decoder.h>

#include <array>
#include <exception>
#include <functional>
#include <memory>
#include <span>

#include "flac/audio.h"

namespace quern_flac {

struct DecodedFrame {
  Format format;
  u64 position;
  u32 size;
  std::array<const i32*, 8> channels;
};

class Decoder {
 public:
  // The stream is `header`, and then what `read` gives until it gives nothing.
  Decoder(Bytes header, std::function<size_t(std::span<char>)> read, bool checks_md5 = false);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // Null at the end, or at a problem. It lasts until the next call.
  const DecodedFrame* next();
  // The first thing that was wrong with the stream, or null.
  const char* problem() const { return problem_; }
  // Those that it has been given beyond its last good frame.
  u64 spare_bytes() const { return given_ - frame_end_; }
  // Ends the decoding.
  bool matches_md5() { return FLAC__stream_decoder_finish(decoder_.get()) != 0; }

 private:
  Bytes header_;
  std::function<size_t(std::span<char>)> read_;
  std::exception_ptr failure_;  // of `read_`, which must not cross libFLAC
  const char* problem_ = nullptr;
  FLAC__uint64 given_ = 0, frame_end_;
  DecodedFrame frame_{};
  std::vector<i32> samples_;
  std::unique_ptr<FLAC__StreamDecoder, void (*)(FLAC__StreamDecoder*)> decoder_;
};

}  // namespace quern_flac
