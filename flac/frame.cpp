#include "flac/frame.h"

#include <endian.h>

#include <algorithm>
#include <bit>

#include "flac/error.h"

namespace quern_flac {
namespace {

[[noreturn]] void fail_device() { fail("the device computed wrongly; try another --device"); }

// It stores whole words, so the memory must go 8 bytes beyond the last bit.
class BitWriter {
 public:
  explicit BitWriter(char* start) : next_(start) {}

  // From 1 to 56 bits, with none set above them.
  void put(u64 value, u32 bits) {
    pending_ = pending_ << bits | value;
    count_ += bits;
    const u64 word = htobe64(pending_ << (64 - count_));
    std::memcpy(next_, &word, 8);
    next_ += count_ / 8;
    count_ %= 8;
  }

  void put_signed(i32 value, u32 bits) { put(u32(value) & ((u64(1) << bits) - 1), bits); }

  void put_rice(u32 folded, u32 parameter) {
    u32 zeros = folded >> parameter;
    for (; zeros > 24; zeros -= 24) put(0, 24);
    put(1u << parameter | (folded & ((1u << parameter) - 1)), zeros + 1 + parameter);
  }

 private:
  char* next_;
  u64 pending_ = 0;
  u32 count_ = 0;
};

template <u32 Bits, u32 Polynomial>
u32 crc(std::string_view bytes) {
  constexpr u32 mask = (1 << Bits) - 1;
  static constexpr auto table = [] {
    std::array<u16, 256> entries{};
    for (u32 byte = 0; byte < 256; ++byte) {
      u32 rest = byte << (Bits - 8);
      for (int bit = 0; bit < 8; ++bit) rest = (rest << 1 ^ (rest >> (Bits - 1)) * Polynomial) & mask;
      entries[byte] = u16(rest);
    }
    return entries;
  }();
  u32 rest = 0;
  for (const char byte : bytes) rest = (rest << 8 & mask) ^ table[rest >> (Bits - 8) ^ u8(byte)];
  return rest;
}

// Four bits of the header, and perhaps some bytes at its end.
struct Code {
  u32 bits;
  Bytes uncommon{};
};

template <size_t N>
u32 index_in(const std::array<u32, N>& table, u32 value) {
  return u32(std::ranges::find(table, value) - table.begin());
}

Code block_size_code(u32 size) {
  constexpr std::array<u32, 15> common = {0, 192, 576, 1152, 2304, 4608, 0, 0, 256, 512, 1024, 2048, 4096, 8192, 16384};
  if (const u32 index = index_in(common, size); index < common.size()) return {index};
  return size <= 256 ? Code{6, big_endian(size - 1, 1)} : Code{7, big_endian(size - 1, 2)};
}

Code rate_code(u32 rate) {
  constexpr std::array<u32, 12> common = {0,     88200, 176400, 192000, 8000,  16000,
                                          22050, 24000, 32000,  44100,  48000, 96000};
  if (const u32 index = index_in(common, rate); index < common.size()) return {index};
  if (rate % 1000 == 0 && rate / 1000 <= 0xff) return {12, big_endian(rate / 1000, 1)};
  if (rate <= 0xffff) return {13, big_endian(rate, 2)};
  if (rate % 10 == 0 && rate / 10 <= 0xffff) return {14, big_endian(rate / 10, 2)};
  return {0};
}

// UTF-8's scheme, extended to 36 bits.
Bytes coded_number(u64 number) {
  if (number < 0x80) return {char(number)};
  const u32 size = (u32(std::bit_width(number)) + 3) / 5;
  Bytes bytes(size, 0);
  for (u32 i = size - 1; i > 0; --i, number >>= 6) bytes[i] = char(0x80 | (number & 0x3f));
  bytes[0] = char(0xff00u >> size | number);
  return bytes;
}

Bytes frame_header(const Plan& plan, u64 position, u32 size, u32 channel_code) {
  const u64 number = plan.is_best ? position : position / plan.max_block;
  if (number >> (plan.is_best ? 36 : 31) != 0)
    fail("FLAC cannot number more than {} samples{}", position, plan.is_best ? " with --best" : "");
  const Code block = block_size_code(size), rate = rate_code(plan.format.rate);
  const u32 depth = index_in(std::array<u32, 7>{0, 8, 12, 0, 16, 20, 24}, plan.format.bits);
  const u32 sync = plan.is_best ? 0xfff9 : 0xfff8;
  const Bytes header = big_endian(sync << 16 | block.bits << 12 | rate.bits << 8 | channel_code << 4 | depth << 1, 4) +
                       coded_number(number) + block.uncommon + rate.uncommon;
  return header + char(crc<8, 0x07>(header));
}

// Without its wasted bits.
void extract_signal(std::span<i32> signal, const i32* samples, u32 channels, u32 which, u32 wasted) {
  const auto fill = [&](auto sample_at) {
    for (size_t i = 0; i < signal.size(); ++i) signal[i] = sample_at(i) >> wasted;
  };
  if (which < channels) return fill([&](size_t i) { return samples[i * channels + which]; });
  if (which == mid) return fill([&](size_t i) { return (samples[2 * i] + samples[2 * i + 1]) >> 1; });
  fill([&](size_t i) { return samples[2 * i] - samples[2 * i + 1]; });
}

// Up to `Taps` zeros before the signal stand for the samples that only coefficients of 0 would meet.
template <size_t Taps>
void predict(std::span<const i32> signal, const Subframe& subframe, u32* folded) {
  std::array<i64, Taps> coefficients{};
  std::copy_n(subframe.coefficients.begin(), subframe.order, coefficients.begin());
  const u32 shift = subframe.shift;
  for (size_t i = subframe.order; i < signal.size(); ++i) {
    const i32* x = &signal[i];
    i64 sum = 0;
#pragma GCC unroll 32
    for (size_t j = 0; j < Taps; ++j) sum += coefficients[j] * *(x - 1 - j);
    const i32 residual = i32(*x - (sum >> shift));
    folded[i] = u32(residual) << 1 ^ u32(residual >> 31);
  }
}

void write_residual(BitWriter& to, std::span<const i32> signal, const Subframe& subframe, u32 announced_bits) {
  std::vector<u32> all(signal.size());
  (subframe.order <= 4    ? predict<4>
   : subframe.order <= 8  ? predict<8>
   : subframe.order <= 12 ? predict<12>
                          : predict<32>)(signal, subframe, all.data());
  BitWriter writer = to;  // a copy stays in registers
  writer.put((subframe.parameter_bits - 4) << 4 | subframe.partition_order, 6);
  const size_t length = signal.size() >> subframe.partition_order;
  i64 left = i64(announced_bits) - 6;
  for (size_t partition = 0; partition < size_t(1) << subframe.partition_order; ++partition) {
    const auto folded =
        std::span(all).first((partition + 1) * length).subspan(std::max<size_t>(partition * length, subframe.order));
    const bool is_escaped = (subframe.parameters[partition] & Subframe::escaped) != 0;
    const u32 parameter = subframe.parameters[partition] % 32;
    u64 bits = subframe.parameter_bits + folded.size() * parameter + (is_escaped ? 5 : folded.size());
    if (!is_escaped)
      for (const u32 one : folded) bits += one >> parameter;
    if ((left -= i64(bits)) < 0) fail_device();
    if (is_escaped) {
      writer.put(((1u << subframe.parameter_bits) - 1) << 5 | parameter, subframe.parameter_bits + 5);
      if (parameter != 0)
        for (const u32 one : folded) writer.put_signed(i32(one >> 1 ^ -(one & 1)), parameter);
    } else {
      writer.put(parameter, subframe.parameter_bits);
      for (const u32 one : folded) writer.put_rice(one, parameter);
    }
  }
  if (left != 0) fail_device();
  to = writer;
}

// All that comes before the residual.
u32 head_bits(const Subframe& subframe, u32 size, u32 depth) {
  const u32 samples = subframe.type == Subframe::constant   ? 1
                      : subframe.type == Subframe::verbatim ? size
                                                            : subframe.order;
  return 8 + subframe.wasted + samples * (depth - subframe.wasted) +
         (subframe.type == Subframe::linear ? 9 + subframe.order * subframe.precision : 0);
}

// Enough that writing it stays within its announced bits. Decoding checks the rest.
bool is_well_formed(const Subframe& subframe, u32 size, u32 depth) {
  if (subframe.type > Subframe::linear || subframe.wasted >= depth || subframe.bits > 8 + size * depth) return false;
  if (subframe.type <= Subframe::verbatim) return subframe.bits == head_bits(subframe, size, depth);
  return subframe.order <= 32 && subframe.precision <= 15 && subframe.shift <= 15 && subframe.partition_order <= 8 &&
         (subframe.type == Subframe::fixed || subframe.precision != 0) && subframe.parameter_bits / 2 == 2 &&
         size >> subframe.partition_order > subframe.order && subframe.bits >= head_bits(subframe, size, depth) + 6;
}

void write_subframe(BitWriter& writer, std::span<const i32> signal, const Subframe& subframe, u32 depth) {
  const std::array<u32, 4> type_codes = {0, 1, 8 + subframe.order, 31 + subframe.order};
  writer.put(type_codes[subframe.type] << 1 | (subframe.wasted != 0 ? 1 : 0), 8);
  if (subframe.wasted != 0) writer.put(1, subframe.wasted);
  const std::array<size_t, 4> plain_samples = {1, signal.size(), subframe.order, subframe.order};
  for (const i32 sample : signal.first(plain_samples[subframe.type]))
    writer.put_signed(sample, depth - subframe.wasted);
  if (subframe.type == Subframe::linear) {
    writer.put((subframe.precision - 1) << 5 | subframe.shift, 9);
    for (u32 j = 0; j < subframe.order; ++j) writer.put_signed(subframe.coefficients[j], subframe.precision);
  }
  if (subframe.type >= Subframe::fixed)
    write_residual(writer, signal, subframe, subframe.bits - head_bits(subframe, u32(signal.size()), depth));
}

}  // namespace

bool frame_header_can_name(u32 rate) { return rate_code(rate).bits != 0; }

void append_frame(Bytes& frames, const Plan& plan, u64 position, std::span<const i32> samples,
                  std::span<const Subframe> subframes) {
  const Format& format = plan.format;
  const u32 size = u32(samples.size() / format.channels);
  for (u32 signal = 0; signal < subframes.size(); ++signal)
    if (!is_well_formed(subframes[signal], size, signal_bits(format, signal))) fail_device();
  const ChannelAssignment assignment = assign_channels(format, [&](u32 signal) { return subframes[signal].bits; });

  const size_t start = frames.size();
  frames += frame_header(plan, position, size, assignment.code);
  const size_t body = frames.size(), end = body + (assignment.bits + 7) / 8;
  frames.resize(end + 8);
  BitWriter writer(&frames[body]);
  std::vector<i32> padded(32 + size);
  const auto signal = std::span(padded).last(size);
  for (const u32 which : std::span(assignment.signals).first(format.channels)) {
    extract_signal(signal, samples.data(), format.channels, which, subframes[which].wasted);
    write_subframe(writer, signal, subframes[which], signal_bits(format, which));
  }
  frames.resize(end);
  frames += big_endian(crc<16, 0x8005>(std::string_view(frames).substr(start)), 2);
}

}  // namespace quern_flac
