// The stages of 2 PLANES lines over a field; in the pass over rows, of two. This text is there once for each field.

// In a stage, an item is a butterfly of one line.
FUNCTION u32 place_in_tile_F(u32 stage, u32 item) {
  const u32 line = item / (2 * BUTTERFLIES(stage)) * 2 + item % 2;
  return (LINES == 2 ? item % 2 : line) * LINE_PITCH_F + place_in_line(stage, item / 2 % BUTTERFLIES(stage));
}

FUNCTION void read_tile_F(Point_F* v, IN_SHARED const Point_F* from, u32 stage) {
  UNROLL
  for (u32 i = 0; i < RADIX(stage); ++i) v[i] = from[i * (stage == 0 ? PITCH : SPAN(stage))];
}

FUNCTION void write_tile_F(const Point_F* v, IN_SHARED Point_F* to, u32 stage) {
  UNROLL
  for (u32 i = 0; i < RADIX(stage); ++i) to[i * (stage == 0 ? PITCH : SPAN(stage))] = v[i];
}

// A product costs far more than a look-up, so the table has every twiddle.
FUNCTION void look_up_twiddles_F(Point_F* w, GLOBAL const Point_F* roots, u32 stage, u32 butterfly) {
  UNROLL
  for (u32 i = 1; i < RADIX(stage); ++i) w[i] = roots[i * KNOWN(stage) + butterfly % KNOWN(stage)];
}

// Going forward, the barrier hides a thread's wait for its first twiddles. Going back, the butterfly does.
FUNCTION void run_stage_F(IN_SHARED Point_F* tile, GLOBAL const Point_F* roots, u32 stage, bool inverse, bool waits) {
  const bool has_twiddles = stage != 0 || IS_PLUS;
  Point_F v[MOST_RADIX], w[MOST_RADIX];
  if (has_twiddles && !inverse) look_up_twiddles_F(w, roots, stage, THREAD / 2);
  if (waits) BARRIER;
  FOR_EACH_IN_TURN(item, LINES * BUTTERFLIES(stage)) {
    if (has_twiddles && (inverse || (first != 0 && BLOCK_THREADS / 2 % KNOWN(stage) != 0)))
      look_up_twiddles_F(w, roots, stage, item / 2);
    read_tile_F(v, tile + place_in_tile_F(stage, item), stage);
    if (inverse)
      inverse_butterfly_F(v, w, RADIX(stage), has_twiddles);
    else
      forward_butterfly_F(v, w, RADIX(stage), has_twiddles);
    write_tile_F(v, tile + place_in_tile_F(stage, item), stage);
  }
}
