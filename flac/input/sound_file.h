// libsndfile, reading a Source.
#pragma once

#include <sndfile.h>

#include <exception>
#include <memory>

#include "flac/input/source.h"

namespace quern_flac {

class SoundFile {
 public:
  // What a pipe's size is taken to be.
  static constexpr u64 endless = u64(1) << 50;

  // It tells libsndfile that the source has this size.
  SoundFile(Source& source, u64 size);
  SoundFile(const SoundFile&) = delete;
  SoundFile& operator=(const SoundFile&) = delete;

  SNDFILE* handle() const { return handle_.get(); }  // null if it did not open
  const SF_INFO& info() const { return info_; }
  int container() const { return info_.format & SF_FORMAT_TYPEMASK; }
  int encoding() const { return info_.format & SF_FORMAT_SUBMASK; }
  u64 audio_offset() const { return audio_offset_; }  // of uncompressed audio

  // The bodies of the chunks that have this name.
  std::vector<Bytes> chunks(std::string_view name) const;
  // The size that the header gives the first of them.
  u64 chunk_size(std::string_view name) const;
  // Throws what reading the source has thrown, which must not cross libsndfile.
  void check() const;

 private:
  Source& source_;
  u64 size_, position_ = 0, audio_offset_ = 0;
  std::exception_ptr failure_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> handle_{nullptr, sf_close};
};

}  // namespace quern_flac
