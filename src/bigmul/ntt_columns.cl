// The transforms of two columns in one field. This text is there once for each field.
//
// Point j of the whole goes to plane j mod PLANES, at j modulo the size of a plane. Those are coprime, so the stage
// across the planes needs no twiddles (Good and Thomas), and each plane is a transform of a power of two.

FUNCTION IN_SHARED Point_F* tile_F(IN_SHARED Cell* tile) {
  return (IN_SHARED Point_F*)(tile + (sizeof(Real_F) == 8 ? 0 : LINES * LINE_PITCH_61));
}

FUNCTION IN_SHARED Point_F* point_at_F(IN_SHARED Cell* tile, u32 plane, u32 column, u32 row) {
  return tile_F(tile) + ((2 * plane + column) * LINE_PITCH_F + row % HEIGHT / SPAN(0) * PITCH + row % SPAN(0));
}

FUNCTION void cross_planes_F(IN_SHARED Cell* tile, bool inverse) {
  FOR_EACH_IN_TURN(item, 2 * HEIGHT) {
    IN_SHARED Point_F* first_point = point_at_F(tile, 0, item % 2, item / 2);
    Point_F v[PLANES];
    UNROLL
    for (u32 i = 0; i < PLANES; ++i) v[i] = first_point[2 * i * LINE_PITCH_F];
    if (inverse)
      inverse_butterfly_F(v, v, PLANES, false);
    else
      dft_F(v, PLANES);
    UNROLL
    for (u32 i = 0; i < PLANES; ++i) first_point[2 * i * LINE_PITCH_F] = v[i];
  }
}

FUNCTION void reverse_if_F(bool wanted, Point_F* v) {
  UNROLL
  for (u32 i = 0; i < RADIX(LAST) / 2; ++i) {
    const Point_F low = v[i], high = v[RADIX(LAST) - 1 - i];
    v[i] = wanted ? high : low;
    v[RADIX(LAST) - 1 - i] = wanted ? low : high;
  }
}

// The last stage, between the tile and memory.
FUNCTION void outer_stage_F(IN_SHARED Cell* tile, GLOBAL Cell* data, GLOBAL Cell* roots, u32 tile_index, bool inverse) {
  FOR_EACH_IN_TURN(item, LINES * BUTTERFLIES(LAST)) {
    const u32 plane = item / (2 * BUTTERFLIES(LAST)), in_plane = item % (2 * BUTTERFLIES(LAST));
    const u32 butterfly = butterfly_of(in_plane);
    GLOBAL Point_F* stored = DATA_F(data) + (plane * (HEIGHT * DEPTH * WIDTH) + place_of_item(tile_index, in_plane));
    IN_SHARED Point_F* line = tile_F(tile) + ((2 * plane + item % 2) * LINE_PITCH_F + place_in_line(LAST, butterfly));
    Point_F v[RADIX(LAST)], w[RADIX(LAST)];
    look_up_twiddles_F(w, PART_F(roots, LENGTH), LAST, butterfly);
    if (inverse) {
      UNROLL
      for (u32 i = 0; i < RADIX(LAST); ++i) v[i] = fetch_F(stored + i * COLUMN_STRIDE);
      UNROLL
      for (u32 i = 0; i < RADIX(LAST); ++i) v[i] = TASK == READ ? narrowed_F(v[i]) : v[i];  // others follow the rows
      reverse_if_F(side_of(item), v);
      inverse_butterfly_F(v, w, RADIX(LAST), true);
      write_tile_F(v, line, LAST);
    } else {
      read_tile_F(v, line, LAST);
      forward_butterfly_F(v, w, RADIX(LAST), true);
      reverse_if_F(side_of(item), v);
      UNROLL
      for (u32 i = 0; i < RADIX(LAST); ++i) put_F(stored + i * COLUMN_STRIDE, v[i]);
    }
  }
}

FUNCTION void look_ahead_F(GLOBAL Cell* data, u32 tile_index) {
  GLOBAL const Point_F* first_unit = DATA_F(data) + place_of_column(2 * tile_index);
  FOR_EACH_ITEM(item, ROWS / 2)
    ask_early_for(first_unit + (item / (HEIGHT / 2) * (HEIGHT * DEPTH * WIDTH) + item % (HEIGHT / 2) * (4 * GROUP)));
}

// Both fields.

// The digits of a residue are all in its part modulo M61.
#define NEEDS_31 (TASK != READ)

FUNCTION void run_stages(IN_SHARED Cell* tile, GLOBAL Cell* roots, u32 stage, bool inverse) {
  run_stage_61(tile_61(tile), PART_61(roots, LENGTH), stage, inverse, true);
  if (NEEDS_31) run_stage_31(tile_31(tile), PART_31(roots, LENGTH), stage, inverse, false);
}

FUNCTION void cross_planes(IN_SHARED Cell* tile, bool inverse) {
  BARRIER;
  cross_planes_61(tile, inverse);
  if (NEEDS_31) cross_planes_31(tile, inverse);
}

FUNCTION void from_memory(IN_SHARED Cell* tile, GLOBAL Cell* data, GLOBAL Cell* roots, u32 tile_index) {
  outer_stage_61(tile, data, roots, tile_index, true);
  if (NEEDS_31) outer_stage_31(tile, data, roots, tile_index, true);
  if (STAGES > 3) run_stages(tile, roots, 2, true);
  if (STAGES > 2) run_stages(tile, roots, 1, true);
  run_stages(tile, roots, 0, true);
  if (PLANES > 1) cross_planes(tile, true);
  BARRIER;
}

FUNCTION void to_memory(IN_SHARED Cell* tile, GLOBAL Cell* data, GLOBAL Cell* roots, u32 tile_index, bool stores) {
  if (PLANES > 1) cross_planes(tile, false);
  run_stages(tile, roots, 0, false);
  if (STAGES > 2) run_stages(tile, roots, 1, false);
  if (STAGES > 3) run_stages(tile, roots, 2, false);
  BARRIER;
  if (!stores) return;
  outer_stage_61(tile, data, roots, tile_index, false);
  outer_stage_31(tile, data, roots, tile_index, false);
}
