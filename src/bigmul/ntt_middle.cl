// What middle.cl does, in one field. This text is there once for each field.

FUNCTION void run_middle_F(GLOBAL Cell* to, GLOBAL Cell* from, GLOBAL Cell* roots, u32 item) {
  const u32 stride = HEIGHT * WIDTH, place = item / stride * (DEPTH * stride) + item % stride;
  Point_F v[DEPTH], w[DEPTH];
  UNROLL
  for (u32 i = 0; i < DEPTH; ++i) v[i] = fetch_F(DATA_F(from) + place + i * stride);
  UNROLL
  for (u32 i = 1; i < DEPTH; ++i) w[i] = PART_F(roots, DEPTH * HEIGHT)[i * HEIGHT + row_of_place(item)];
  if (TASK == SPLIT) forward_butterfly_F(v, w, DEPTH, true);
  if (TASK == JOIN) inverse_butterfly_F(v, w, DEPTH, true);
  UNROLL
  for (u32 i = 0; i < DEPTH; ++i) put_F(DATA_F(to) + place + i * stride, v[i]);
}

// Both fields.

KERNEL quern(Arguments arguments, GLOBAL Cell* to, GLOBAL Cell* from, GLOBAL Cell* roots) {
  const u32 item = BLOCK * BLOCK_THREADS + THREAD;
  AWAIT_KERNEL_AHEAD;
  if (item >= PLANES * HEIGHT * WIDTH) return;
  run_middle_61(to, from, roots, item);
  run_middle_31(to, from, roots, item);
}
