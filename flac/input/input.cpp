#include "flac/input/input.h"

#include "flac/error.h"
#include "flac/input/pcm.h"
#include "flac/input/tags.h"

namespace quern_flac {
namespace {

class RawInput final : public Input {
 public:
  RawInput(Source& source, const InputOptions& options) : reader_(source, *options.raw, std::nullopt) {
    set_format({options.rate, options.raw->channels, options.raw->bits}, options);
    length = reader_.length();
  }

  size_t read(std::span<i32> samples) override { return reader_.read(samples); }

 private:
  PcmReader reader_;
};

// Some taggers put an ID3v2 tag before a FLAC stream.
u64 id3_size(Source& source) {
  const Bytes head = source.peek(0, 10);
  if (head.size() < 10 || !head.starts_with("ID3")) return 0;
  u64 size = 0;
  for (const char byte : head.substr(6)) size = size << 7 | (byte & 0x7f);
  return size + ((head[5] & 0x10) != 0 ? 20 : 10);
}

}  // namespace

void Input::set_format(Format own, const InputOptions& options) {
  if (own.channels > 8) fail("it has {} channels, and FLAC holds at most 8", own.channels);
  if (own.bits > 24) fail("its samples have {} bits, and at most 24 are supported", own.bits);
  format = {options.rate != 0 ? options.rate : own.rate, own.channels, subset_bits(own.bits)};
  if (format.rate == 0 || format.rate > max_rate)
    fail("its rate is {} Hz, and FLAC holds 1 to {}; use --sample-rate to store it under another", own.rate, max_rate);
  if (format.rate != own.rate) metadata.tags.push_back(fmt::format("ORIGINAL_SAMPLE_RATE={}", own.rate));
  if (format.bits != own.bits)
    warnings.push_back(
        fmt::format("its {} bits are stored as {}, as FLAC's streamable subset demands", own.bits, format.bits));
}

std::unique_ptr<Input> open_input(Source& source, const InputOptions& options) {
  if (options.raw) return std::make_unique<RawInput>(source, options);
  if (source.peek(0, 1).empty()) fail("it is empty");
  const u64 start = id3_size(source);
  if (source.peek(start, 4) != "fLaC") return open_with_sndfile(source, options);
  const Bytes id3 = start <= max_chunk_bytes ? source.peek(0, start) : "";
  std::unique_ptr<Input> input = open_flac(source, start, options);
  if (!id3.empty()) add_id3(input->metadata, id3);
  return input;
}

}  // namespace quern_flac
