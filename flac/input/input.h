// Audio of any format, as integers.
#pragma once

#include <memory>
#include <optional>

#include "flac/input/source.h"

namespace quern_flac {

constexpr u32 max_rate = (1 << 20) - 1;
// So many unknown bytes after the audio are left out with a warning. More could be audio, and are an error.
constexpr size_t max_litter_bytes = 1024;

// Of uncompressed, interleaved samples.
struct PcmLayout {
  u32 channels = 0, bytes = 0;
  u32 bits = 0;  // the highest of those bytes
  bool is_unsigned = false, is_big_endian = false, may_be_padded = false;
};

struct InputOptions {
  std::optional<PcmLayout> raw{};  // if there is no header
  u32 rate = 0;                    // in place of the input's
  bool reads_to_end = false;       // whatever length the header gives
};

class Input {
 public:
  virtual ~Input() = default;

  // Fills `samples`, interleaved, and returns how many each channel got, which is fewer only at the end. An input that
  // is cut off or damaged is an Error.
  virtual size_t read(std::span<i32> samples) = 0;

  Format format;
  std::optional<u64> length;  // in samples
  Metadata metadata;
  Bytes md5;  // that the samples must have, if the input has one
  std::vector<std::string> warnings;

 protected:
  // Takes the input's own format, or throws if FLAC cannot hold it.
  void set_format(Format own, const InputOptions& options);
};

// The source must outlive it.
std::unique_ptr<Input> open_input(Source& source, const InputOptions& options);

// What open_input chooses among. `start` is where the FLAC stream starts.
std::unique_ptr<Input> open_flac(Source& source, u64 start, const InputOptions& options);
std::unique_ptr<Input> open_with_sndfile(Source& source, const InputOptions& options);

}  // namespace quern_flac
