// The pass over rows in one field, which rows.cl explains. This text is there once for each field.

// A pair of rows has a table of its own: the stages' twiddles, and those with which the first stage is undone.
#define ROW_ROOTS (LENGTH + RADIX0)
#define PAIRS (PLANES * ROW_BLOCKS)

// The planes of a row are neighbours in time, since they share its table.
FUNCTION GLOBAL Point_F* plane_of_F(GLOBAL Cell* data, u32 pair) {
  return DATA_F(data) + pair % PLANES * (HEIGHT * DEPTH * WIDTH);
}

FUNCTION void enter_F(IN_SHARED Point_F* tile, GLOBAL const Point_F* plane, GLOBAL const Point_F* roots, u32 row) {
  Point_F v[RADIX0], w[RADIX0];
  look_up_twiddles_F(w, roots, 0, 0);
  AWAIT_KERNEL_AHEAD;
  FOR_EACH_IN_TURN(item, 2 * BUTTERFLIES(0)) {
    GLOBAL const Point_F* from = plane + (place_of_line(row, item % 2) + place_of_column(item / 2));
    UNROLL
    for (u32 i = 0; i < RADIX0; ++i) v[i] = fetch_F(from + i * ROW_STRIDE);
    UNROLL
    for (u32 i = 0; i < RADIX0; ++i) v[i].y = item % 2 != 0 ? negated_F(v[i].y) : v[i].y;
    forward_butterfly_F(v, w, RADIX0, true);
    write_tile_F(v, tile + place_in_tile_F(0, item), 0);
  }
}

// Its twiddles also hold the transform's scale.
FUNCTION void leave_F(IN_SHARED Point_F* tile, GLOBAL Point_F* plane, GLOBAL const Point_F* roots, u32 row) {
  const bool has_partner = IS_PLUS || (row != 0 && row != ROW_BLOCKS - 1);
  Point_F v[RADIX0], w[RADIX0];
  BARRIER;
  FOR_EACH_IN_TURN(item, 2 * BUTTERFLIES(0))
    if (has_partner || item % 2 == 0) {
      UNROLL
      for (u32 i = 0; i < RADIX0; ++i) w[i] = roots[LENGTH + i];
      read_tile_F(v, tile + place_in_tile_F(0, item), 0);
      inverse_dft_F(v, RADIX0);
      GLOBAL Point_F* to = plane + (place_of_line(row, item % 2) + place_of_column(item / 2));
      UNROLL
      for (u32 i = 0; i < RADIX0; ++i) {
        const Real_F x = v[i].x, y = v[i].y, minus_x = negated_F(x), minus_y = negated_F(y);
        const Real_F a = item % 2 != 0 ? x : minus_x, b = item % 2 != 0 ? minus_y : y;
        put_F(to + i * ROW_STRIDE, i == 0 ? POINT_F(times_F(x, w[0].x), times_F(b, w[0].x))
                                          : POINT_F(dot_F(x, w[i].x, y, w[i].y), dot_F(a, w[i].y, b, w[i].x)));
      }
    }
}

// -(1 + t) / 4 from -t / 4, as factors.
FUNCTION Point_F minus_share_F(Point_F quarter) {
  const Real_F sum = quarter.x + MINUS_QUARTER_F;
  return POINT_F(sum >= MODULUS_F ? sum - MODULUS_F : sum, quarter.y);
}

// Narrow to narrow. A slot holds narrow points.
FUNCTION void multiply_pair_F(Point_F* z, Point_F* y, Point_F minus_share, GLOBAL const Point_F* kept,
                              GLOBAL const Point_F* less) {
  Point_F mixed = point_difference_F(*z, *y);
  if (TASK == SQUARE) {
    mixed = squared_F(narrowed_F(mixed));
    *z = squared_F(*z);
    *y = squared_F(*y);
  } else {
    Point_F other_z = fetch_F(kept), other_y = fetch_F(kept + BUTTERFLIES(LAST));
    if (TASK == DIFFERENCE) other_z = narrowed_F(point_difference_F(other_z, fetch_F(less)));
    if (TASK == DIFFERENCE) other_y = narrowed_F(point_difference_F(other_y, fetch_F(less + BUTTERFLIES(LAST))));
    mixed = mul_F(mixed, as_factor_F(narrowed_F(point_difference_F(other_z, other_y))));
    *z = mul_F(*z, as_factor_F(other_z));
    *y = mul_F(*y, as_factor_F(other_y));
  }
  mixed = mul_F(mixed, minus_share);
  *z = narrowed_F(point_sum_F(*z, mixed));
  *y = narrowed_F(point_sum_F(*y, mixed));
}

FUNCTION void last_stage_F(IN_SHARED Point_F* points, const Point_F* w, bool inverse) {
  ROLLED
  for (u32 line = 0; line < 2; ++line, points += LINE_PITCH_F) {
    Point_F v[RADIX(LAST)];
    read_tile_F(v, points, LAST);
    if (inverse)
      inverse_butterfly_F(v, w, RADIX(LAST), true);
    else
      forward_butterfly_F(v, w, RADIX(LAST), true);
    write_tile_F(v, points, LAST);
  }
}

// A thread takes one butterfly of both lines, so it needs no barrier. The points wait in the tile, which spares
// registers. `twist` is -1/4 of the plane's part of t.
FUNCTION void centre_F(IN_SHARED Point_F* tile, GLOBAL const Point_F* roots, Real_F twist, GLOBAL Point_F* kept,
                       GLOBAL const Point_F* less) {
  Point_F w[RADIX(LAST)];
  look_up_twiddles_F(w, roots, LAST, THREAD);
  BARRIER;
  FOR_EACH_IN_TURN(item, BUTTERFLIES(LAST)) {
    if (first != 0) look_up_twiddles_F(w, roots, LAST, item);
    IN_SHARED Point_F* points = tile + place_in_line(LAST, item);
    last_stage_F(points, w, false);
    Point_F quarter = as_factor_F(POINT_F(times_F(twist, w[1].x), times_F(twist, w[1].y)));
    ROLLED
    for (u32 i = 0; i < RADIX(LAST); ++i) {
      const u32 at = 2 * i * BUTTERFLIES(LAST) + item;
      Point_F z = narrowed_F(points[i]), y = narrowed_F(points[LINE_PITCH_F + i]);
      if (TASK == PREPARE) put_F(kept + at, z), put_F(kept + at + BUTTERFLIES(LAST), y);
      if (TASK == PREPARE) continue;
      multiply_pair_F(&z, &y, minus_share_F(quarter), kept + at, less + at);
      points[i] = z;
      points[LINE_PITCH_F + i] = y;
      // A butterfly's outputs share the circle evenly.
      UNROLL
      for (u32 turn = 0; turn < 4 / RADIX(LAST); ++turn) quarter = POINT_F(quarter.y, MODULUS_F - quarter.x);
    }
    if (TASK != PREPARE) last_stage_F(points, w, true);
  }
}

// Memory would idle while the block computes, so it is asked for the rows of a block that starts later.
FUNCTION void look_ahead_F(GLOBAL Cell* data, u32 pair) {
  GLOBAL const Point_F* row = plane_of_F(data, pair) + place_of_line(pair / PLANES, 0);
  FOR_EACH_ITEM(item, LENGTH / 2) ask_early_for(row + place_of_column(2 * item));
}

FUNCTION void run_rows_F(IN_SHARED Point_F* tile, u32 pair, GLOBAL Cell* data, GLOBAL Cell* spectrum,
                         GLOBAL Cell* all_roots, GLOBAL Cell* twists, GLOBAL Cell* less) {
  GLOBAL const Point_F* roots = PART_F(all_roots, ROW_BLOCKS * ROW_ROOTS) + pair / PLANES * ROW_ROOTS;
  const Real_F twist = PART_F(twists, PLANES)[pair % PLANES].x * (sizeof(Real_F) == 4 ? 2 : 1);
  enter_F(tile, plane_of_F(data, pair), roots, pair / PLANES);
  if (STAGES > 2) run_stage_F(tile, roots, 1, false, true);
  if (STAGES > 3) run_stage_F(tile, roots, 2, false, true);
  centre_F(tile, roots, twist, PART_F(spectrum, PAIRS * 2 * LENGTH) + pair * (2 * LENGTH),
           PART_F(less, PAIRS * 2 * LENGTH) + pair * (2 * LENGTH));
  if (TASK == PREPARE) return;
  if (AHEAD != 0 && pair + AHEAD < PAIRS) look_ahead_F(data, pair + AHEAD);
  if (STAGES > 3) run_stage_F(tile, roots, 2, true, true);
  if (STAGES > 2) run_stage_F(tile, roots, 1, true, true);
  leave_F(tile, plane_of_F(data, pair), roots, pair / PLANES);
}

// Both fields.

// A block works in one field. Those modulo M31 take half as long, and come last to fill the gaps.
KERNEL quern(Arguments arguments, GLOBAL Cell* data, GLOBAL Cell* spectrum, GLOBAL Cell* roots, GLOBAL Cell* twists,
             GLOBAL Cell* less) {
  DECLARE_TILE;
#if IS_GPU
  if (BLOCK < PAIRS)
    run_rows_61(tile, BLOCK, data, spectrum, roots, twists, less);
  else
    run_rows_31((IN_SHARED Point_31*)tile, BLOCK - PAIRS, data, spectrum, roots, twists, less);
#else
  // Barriers in branches take a compiler for CPUs very long.
  run_rows_61(tile, BLOCK, data, spectrum, roots, twists, less);
  BARRIER;
  run_rows_31((IN_SHARED Point_31*)tile, BLOCK, data, spectrum, roots, twists, less);
#endif
}
