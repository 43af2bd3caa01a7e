#include "flac/input/decoder.h"

#include <algorithm>

namespace quern_flac {

Decoder::Decoder(Bytes header, std::function<size_t(std::span<char>)> read, bool checks_md5)
    : header_(std::move(header)),
      read_(std::move(read)),
      frame_end_(header_.size()),
      decoder_(FLAC__stream_decoder_new(), FLAC__stream_decoder_delete) {
  const auto on_read = [](const FLAC__StreamDecoder*, FLAC__byte* buffer, size_t* size, void* data) {
    Decoder& self = *static_cast<Decoder*>(data);
    const std::span to(reinterpret_cast<char*>(buffer), *size);
    try {
      *size = self.problem_ != nullptr ? 0
              : self.header_.empty()   ? self.read_(to)
                                       : self.header_.copy(to.data(), *size);
      self.header_.erase(0, *size);
      self.given_ += *size;
    } catch (...) {
      self.failure_ = std::current_exception();
      *size = 0;
    }
    return *size != 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
  };
  const auto on_frame = [](const FLAC__StreamDecoder*, const FLAC__Frame* frame, const i32* const* channels,
                           void* data) {
    Decoder& self = *static_cast<Decoder*>(data);
    const FLAC__FrameHeader& head = frame->header;
    // For missing frames, libFLAC makes up silence, and gives that in the same call as the next real one.
    if (self.frame_.size != 0 && self.problem_ == nullptr) self.problem_ = "frames are missing";
    if (self.problem_ != nullptr) return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    self.frame_ = {
        {head.sample_rate, head.channels, head.bits_per_sample}, head.number.sample_number, head.blocksize, {}};
    self.samples_.resize(size_t(head.blocksize) * head.channels);
    for (size_t channel = 0; channel < head.channels; ++channel) {
      i32* copy = &self.samples_[channel * head.blocksize];
      std::copy_n(channels[channel], head.blocksize, copy);
      self.frame_.channels[channel] = copy;
    }
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
  };
  const auto on_tell = [](const FLAC__StreamDecoder*, FLAC__uint64* offset, void* data) {
    *offset = static_cast<Decoder*>(data)->given_;
    return FLAC__STREAM_DECODER_TELL_STATUS_OK;
  };
  const auto on_error = [](const FLAC__StreamDecoder*, FLAC__StreamDecoderErrorStatus status, void* data) {
    if (Decoder& self = *static_cast<Decoder*>(data); self.problem_ == nullptr)
      self.problem_ = status == FLAC__STREAM_DECODER_ERROR_STATUS_FRAME_CRC_MISMATCH ? "a frame fails its checksum"
                                                                                     : "there is no valid frame";
  };
  if (!decoder_ || FLAC__stream_decoder_set_md5_checking(decoder_.get(), checks_md5) == 0 ||
      FLAC__stream_decoder_init_stream(decoder_.get(), on_read, nullptr, on_tell, nullptr, nullptr, on_frame, nullptr,
                                       on_error, this) != FLAC__STREAM_DECODER_INIT_STATUS_OK)
    throw std::bad_alloc();
}

const DecodedFrame* Decoder::next() {
  frame_.size = 0;
  while (frame_.size == 0 && problem_ == nullptr &&
         FLAC__stream_decoder_get_state(decoder_.get()) != FLAC__STREAM_DECODER_END_OF_STREAM) {
    const bool is_well = FLAC__stream_decoder_process_single(decoder_.get()) != 0;
    if (failure_) std::rethrow_exception(failure_);
    if (!is_well && problem_ == nullptr) problem_ = "a frame is not whole";
  }
  if (problem_ != nullptr) return nullptr;
  if (frame_.size == 0) {
    if (spare_bytes() != 0) problem_ = "a frame is not whole";
    return nullptr;
  }
  FLAC__stream_decoder_get_decode_position(decoder_.get(), &frame_end_);
  return &frame_;
}

}  // namespace quern_flac
