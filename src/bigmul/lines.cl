// The stages of two lines of complex numbers.

FUNCTION void read_tile(Complex* v, IN_SHARED const Complex* tile, u32 stage, u32 line, u32 butterfly) {
  tile += line * LINE_PITCH + place_in_line(stage, butterfly);
  UNROLL
  for (u32 i = 0; i < RADIX(stage); ++i) v[i] = tile[i * (stage == 0 ? PITCH : SPAN(stage))];
}

FUNCTION void write_tile(const Complex* v, IN_SHARED Complex* tile, u32 stage, u32 line, u32 butterfly) {
  tile += line * LINE_PITCH + place_in_line(stage, butterfly);
  UNROLL
  for (u32 i = 0; i < RADIX(stage); ++i) tile[i * (stage == 0 ? PITCH : SPAN(stage))] = v[i];
}

// After the lines comes a small table of the block's own.
#define EXTRAS(tile) ((tile) + 2 * LINE_PITCH)

// A twiddle is a power of the root that belongs to the frequency known so far. In a row, that frequency starts with the
// row's number: its part is close to 1, and is kept as the difference from 1 so that the product is rounded once.
// Looking up costs as much as moving the data, so most twiddles are products of two others.
FUNCTION u32 first_factor(u32 power) { return power < 4 ? power : power & ~3u; }

// For a thread's first butterfly this comes before the barrier, which hides the wait.
FUNCTION void look_up_twiddles(Complex* w, GLOBAL const Complex* roots, u32 stage, u32 butterfly) {
  UNROLL
  for (u32 i = 1; i < RADIX(stage); ++i)
    if (first_factor(i) == i) w[i] = roots[i * KNOWN(stage) + butterfly % KNOWN(stage)];
}

FUNCTION void complete_twiddles(Complex* w, IN_SHARED const Complex* tile, u32 stage) {
  UNROLL
  for (u32 i = 1; i < RADIX(stage); ++i) {
    if (first_factor(i) != i)
      w[i] = mul(w[first_factor(i)], w[i - first_factor(i)]);
    else if (IS_TWISTED)
      w[i] = mul_add(w[i], EXTRAS(tile)[stage * MOST_RADIX + i], w[i]);
  }
}

FUNCTION void forward_butterfly(Complex* v, const Complex* w, u32 stage) {
  UNROLL
  for (u32 i = 1; i < RADIX(stage); ++i) v[i] = mul(v[i], w[i]);
  dft(v, RADIX(stage));
}

FUNCTION void inverse_butterfly(Complex* v, const Complex* w, u32 stage) {
  inverse_dft(v, RADIX(stage));
  UNROLL
  for (u32 i = 1; i < RADIX(stage); ++i) v[i] = mul(v[i], conjugate(w[i]));
}

FUNCTION void inner_stage(IN_SHARED Complex* tile, GLOBAL const Complex* roots, u32 stage, bool inverse) {
  Complex v[MOST_RADIX], w[MOST_RADIX];
  look_up_twiddles(w, roots, stage, THREAD / 2);
  BARRIER;
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(stage)) {
    if (first != 0) look_up_twiddles(w, roots, stage, item / 2);
    complete_twiddles(w, tile, stage);
    read_tile(v, tile, stage, item % 2, item / 2);
    if (inverse)
      inverse_butterfly(v, w, stage);
    else
      forward_butterfly(v, w, stage);
    write_tile(v, tile, stage, item % 2, item / 2);
  }
}

// All between the first stage and the last. Each stage starts with its barrier.
FUNCTION void inner_stages(IN_SHARED Complex* tile, GLOBAL const Complex* roots, bool inverse) {
  if (STAGES > 2) inner_stage(tile, roots, inverse ? STAGES - 2 : 1, inverse);
  if (STAGES > 3) inner_stage(tile, roots, inverse ? 1 : 2, inverse);
}
