// What the search finds, and a frame is written from.
#pragma once

#include <array>

#include "flac/audio.h"

namespace quern_flac {

// The code of one signal in one block. As in kernels/predictor.cl.
struct Subframe {
  enum Type : u32 { constant, verbatim, fixed, linear };
  static constexpr u8 escaped = 0x80;  // in a parameter, whose other bits are then the width of a residual

  u32 bits;  // its exact length
  Type type;
  u32 wasted, order, precision, shift, partition_order, parameter_bits;
  std::array<i32, 32> coefficients;
  std::array<u8, 256> parameters;
};

// Some samples of a batch.
struct Block {
  u32 first, size;
};

// The signals are the channels, and for stereo also these two.
constexpr u32 mid = 2, side = 3;
constexpr u32 signal_count(const Format& format) { return format.channels == 2 ? 4 : format.channels; }
constexpr u32 signal_bits(const Format& format, u32 signal) {
  return format.bits + (format.channels == 2 && signal == side ? 1 : 0);
}

// How a frame stores its channels.
struct ChannelAssignment {
  u32 code;
  std::array<u32, 8> signals;
  u32 bits;
};

// The shortest, given the bits of each signal's subframe.
template <class BitsOf>
ChannelAssignment assign_channels(const Format& format, BitsOf bits_of) {
  ChannelAssignment best{format.channels - 1, {0, 1, 2, 3, 4, 5, 6, 7}, 0};
  for (u32 channel = 0; channel < format.channels; ++channel) best.bits += bits_of(channel);
  if (format.channels != 2) return best;
  for (ChannelAssignment other : {ChannelAssignment{8, {0, side}, 0}, {9, {side, 1}, 0}, {10, {mid, side}, 0}}) {
    other.bits = bits_of(other.signals[0]) + bits_of(other.signals[1]);
    if (other.bits < best.bits) best = other;
  }
  return best;
}

}  // namespace quern_flac
