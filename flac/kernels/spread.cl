// Gives each channel a row of its own. Stereo gets two more: mid and side.
KERNEL spread(GLOBAL const i32* samples, GLOBAL i32* signals, u32 count, u32 channels, u32 margin, u32 stride) {
  if (INDEX_X >= count) return;
  GLOBAL const i32* from = samples + INDEX_X * channels;
  GLOBAL i32* to = signals + margin + INDEX_X;
  for (u32 channel = 0; channel < channels; ++channel) to[channel * stride] = from[channel];
  if (channels != 2) return;
  to[2 * stride] = (from[0] + from[1]) >> 1;
  to[3 * stride] = from[0] - from[1];
}
