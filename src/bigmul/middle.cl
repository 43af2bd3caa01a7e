// Where a row would not fit in shared memory, this pass cuts it into DEPTH shorter ones, or joins those again.

KERNEL quern(Arguments arguments, GLOBAL Complex* to, GLOBAL const Complex* from, GLOBAL const Complex* roots) {
  const u32 item = BLOCK * BLOCK_THREADS + THREAD;
  const u32 row = row_of_place(item), stride = HEIGHT * WIDTH;
  AWAIT_KERNEL_AHEAD;
  if (item >= HEIGHT * WIDTH) return;

  Complex v[DEPTH];
  UNROLL
  for (u32 i = 0; i < DEPTH; ++i) v[i] = fetch(from + item + i * stride);
  if (TASK == JOIN) inverse_dft(v, DEPTH);
  UNROLL
  for (u32 i = 1; i < DEPTH; ++i) {
    const Complex root = roots[i * HEIGHT + row];
    v[i] = mul(v[i], TASK == JOIN ? conjugate(root) : root);
  }
  if (TASK == SPLIT) dft(v, DEPTH);
  UNROLL
  for (u32 i = 0; i < DEPTH; ++i) put(to + item + i * stride, v[i]);
}
