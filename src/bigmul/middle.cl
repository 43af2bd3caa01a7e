// Where a row would not fit in shared memory, this pass cuts it into DEPTH shorter ones, or joins those again.

KERNEL quern(Arguments arguments, GLOBAL Complex* to, GLOBAL const Complex* from, GLOBAL const Complex* roots) {
  const u32 item = BLOCK * BLOCK_THREADS + THREAD;
  const u32 pair = item / (4 * GROUP) % (HEIGHT / 2), group = item / (2 * GROUP * HEIGHT);
  const u32 side = item / 2 % 2;
  const u32 row = butterfly_on(side, pair % (ROW_CYCLE / 2)) + point_on(side, pair / (ROW_CYCLE / 2)) * ROW_CYCLE;
  const u32 place = group * GROUP_SIZE + item % (2 * GROUP * HEIGHT), stride = WIDTH / GROUP_COLUMNS * GROUP_SIZE;
  AWAIT_KERNEL_AHEAD;
  if (item >= HEIGHT * WIDTH) return;

  Complex v[DEPTH];
  UNROLL
  for (u32 i = 0; i < DEPTH; ++i) v[i] = fetch(from + place + i * stride);
  if (TASK == JOIN) inverse_dft(v, DEPTH);
  UNROLL
  for (u32 i = 1; i < DEPTH; ++i) {
    const Complex root = roots[i * HEIGHT + row];
    v[i] = mul(v[i], TASK == JOIN ? conjugate(root) : root);
  }
  if (TASK == SPLIT) dft(v, DEPTH);
  UNROLL
  for (u32 i = 0; i < DEPTH; ++i) put(to + place + i * stride, v[i]);
}
