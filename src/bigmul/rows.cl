// The pass over rows: forward, a product at each frequency, and back.
//
// A point holds two real words, so the product at frequency k needs that at -k. Block r takes row r and the conjugate
// of row -r through the same twiddles, which brings the two to the same place in its lines.

FUNCTION Complex mirrored(Complex a, u32 line) {
  return COMPLEX(a.x, FROM_WORDS(HIGH_WORD(a.y) ^ (i32)(line << 31), LOW_WORD(a.y)));
}

// Memory would idle while a block computes, so it is asked for the rows of one that starts later. The first blocks ask for
// their own, while the kernel ahead is ending.
FUNCTION void ask_for_rows(GLOBAL const Complex* data, u32 block) {
  if (AHEAD != 0 && block < ROW_BLOCKS)
    FOR_EACH_ITEM(item, LENGTH / 2) ask_early_for(data + place_of_line(block, 0) + place_of_column(2 * item));
}

// The first stage's twiddles are the same for a whole row. A product meets them three times, so they also hold the
// cube root of the transform's scale.
FUNCTION void enter(IN_SHARED Complex* tile, GLOBAL const Complex* data, GLOBAL const Complex* twists) {
  twists += BLOCK * (STAGES * MOST_RADIX);
  const Complex twist = twists[THREAD % (STAGES * MOST_RADIX)];
  if (STARTS_EARLY && BLOCK < AHEAD) ask_for_rows(data, BLOCK);
  AWAIT_KERNEL_AHEAD;
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(0)) {
    Complex v[MOST_RADIX];
    GLOBAL const Complex* from = data + (place_of_line(BLOCK, item % 2) + place_of_column(item / 2));
    UNROLL
    for (u32 i = 0; i < RADIX0; ++i) v[i] = fetch(from + i * ROW_STRIDE);
    UNROLL
    for (u32 i = 0; i < RADIX0; ++i) v[i] = mul(mirrored(v[i], item % 2), twists[i]);
    dft(v, RADIX0);
    write_tile(v, tile, 0, item % 2, item / 2);
  }
  FOR_EACH_ITEM(item, STAGES * MOST_RADIX) EXTRAS(tile)[item] = item == THREAD ? twist : twists[item];
}

FUNCTION void leave(IN_SHARED Complex* tile, GLOBAL Complex* data) {
  // Two rows are their own partners.
  const bool has_partner = IS_PLUS || (BLOCK != 0 && BLOCK != ROW_BLOCKS - 1);
  BARRIER;
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(0))
    if (has_partner || item % 2 == 0) {
      Complex v[MOST_RADIX];
      read_tile(v, tile, 0, item % 2, item / 2);
      inverse_dft(v, RADIX0);
      GLOBAL Complex* to = data + (place_of_line(BLOCK, item % 2) + place_of_column(item / 2));
      UNROLL
      for (u32 i = 0; i < RADIX0; ++i)
        put(to + i * ROW_STRIDE, mirrored(mul(v[i], conjugate(EXTRAS(tile)[i])), item % 2));
    }
}

// With z at frequency k, y the conjugate at -k and t the k-th root of unity, the product of two residues has
// z z' - (1 + t) (z - y) (z' - y') / 4 at k, and the same with y y' for z z' as the conjugate at -k.
FUNCTION void multiply_pair(Complex* z, Complex* y, Complex other_z, Complex other_y, Complex minus_share) {
  const Complex mixed = mul(mul(sub(*z, *y), sub(other_z, other_y)), minus_share);
  *z = mul_add(*z, other_z, mixed);
  *y = mul_add(*y, other_y, mixed);
}

KERNEL quern(Arguments arguments, GLOBAL Complex* data, GLOBAL Complex* spectrum, GLOBAL const Complex* roots,
             GLOBAL const Complex* twists, GLOBAL const Complex* less) {
  DECLARE_TILE;
  enter(tile, data, twists);
  inner_stages(tile, roots, false);
  Complex w[MOST_RADIX];
  look_up_twiddles(w, roots, LAST, THREAD);
  BARRIER;
  FOR_EACH_ITEM(item, BUTTERFLIES(LAST)) {
    Complex z[MOST_RADIX], y[MOST_RADIX];
    if (first != 0) look_up_twiddles(w, roots, LAST, item);
    complete_twiddles(w, tile, LAST);
    read_tile(z, tile, LAST, 0, item);
    forward_butterfly(z, w, LAST);
    read_tile(y, tile, LAST, 1, item);
    forward_butterfly(y, w, LAST);

    const double turns[] = {LAST_ROOTS};
    const Complex quarter = scale(w[1], -0.25);
    UNROLL
    for (u32 i = 0; i < RADIX(LAST); ++i) {
      const u32 at = (2 * BLOCK * RADIX(LAST) + 2 * i) * BUTTERFLIES(LAST) + item;
      GLOBAL Complex* kept = spectrum + at;
      const Complex turned = mul(quarter, COMPLEX(turns[2 * i], turns[2 * i + 1]));
      const Complex minus_share = COMPLEX(turned.x - 0.25, turned.y);
      if (TASK == SQUARE) multiply_pair(z + i, y + i, z[i], y[i], minus_share);
      if (TASK == MULTIPLY) multiply_pair(z + i, y + i, fetch(kept), fetch(kept + BUTTERFLIES(LAST)), minus_share);
      if (TASK == DIFFERENCE)
        multiply_pair(z + i, y + i, sub(fetch(kept), fetch(less + at)),
                      sub(fetch(kept + BUTTERFLIES(LAST)), fetch(less + at + BUTTERFLIES(LAST))), minus_share);
      if (TASK == PREPARE) put(kept, z[i]), put(kept + BUTTERFLIES(LAST), y[i]);
    }
    if (TASK == PREPARE) continue;

    inverse_butterfly(z, w, LAST);
    write_tile(z, tile, LAST, 0, item);
    inverse_butterfly(y, w, LAST);
    write_tile(y, tile, LAST, 1, item);
  }
#if TASK != PREPARE
  ask_for_rows(data, BLOCK + AHEAD);
  inner_stages(tile, roots, true);
  leave(tile, data);
#endif
}
