#pragma once

#include "flac/input/input.h"

namespace quern_flac {

// Reads uncompressed samples from where a source stands, and gives them with subset_bits(layout.bits).
class PcmReader {
 public:
  // Without `bytes`, it reads to the end.
  PcmReader(Source& source, const PcmLayout& layout, std::optional<u64> bytes);

  std::optional<u64> length() const;
  size_t read(std::span<i32> samples);  // as Input's

 private:
  void require_whole(u64 bytes) const;

  Source& source_;
  PcmLayout layout_;
  size_t stride_;  // the bytes of a sample of each channel
  std::optional<u64> bytes_;
  u64 done_ = 0;
};

[[noreturn]] void fail_as_cut_off(u64 have, u64 announced, std::string_view unit);

}  // namespace quern_flac
