// The first models: one for each window, from the autocorrelation of the windowed samples.

// Tukey windows: from and to which sixth of the block, and the share of that length which each end's taper takes.
CONSTANT float window_shapes[10][3] = {{0, 6, 0.25f}, {0, 6, 0.06f}, {0, 6, 0.5f},  {0, 3, 0.17f}, {3, 6, 0.17f},
                                       {0, 2, 0.25f}, {2, 4, 0.25f}, {4, 6, 0.25f}, {0, 4, 0.12f}, {2, 6, 0.12f}};

FUNCTION void survey(GLOBAL const i32* x, GLOBAL Task* place) {
  Task task = *place;
  u32 any = 0, changes = 0;
  for (u32 i = 0; i < task.size; ++i) {
    any |= (u32)x[i];
    changes |= (u32)(x[i] ^ x[0]);
  }
  place->is_constant = task.is_constant = changes == 0;
  place->wasted = task.wasted = changes == 0 ? 0 : BIT_WIDTH(any & -any) - 1;
  place->key = plain_bits(task) << NUMBER_BITS | NO_PREDICTOR;
}

KERNEL fit_windows(GLOBAL const i32* RESTRICT signals, GLOBAL Task* tasks, GLOBAL real* models, u32 count,
                   u32 windows) {
  const u32 index = INDEX_X / windows, window = INDEX_X % windows;
  if (index >= count) return;
  GLOBAL const i32* x = signals + tasks[index].first;
  if (window == 0) survey(x, tasks + index);

  const u32 size = tasks[index].size;
  const u32 from = size * (u32)window_shapes[window][0] / 6, length = size * (u32)window_shapes[window][1] / 6 - from;
  const float slope = 1 / (window_shapes[window][2] * (float)length + 1);
  real recent[ORDER + 1], sums[ORDER + 1];
  UNROLL for (u32 lag = 0; lag <= ORDER; ++lag) recent[lag] = sums[lag] = 0;
#pragma unroll 4
  for (u32 i = 0; i < length; ++i) {
    const float t = fmin((float)min(i + 1, length - i) * slope, 1.0f);
    UNROLL for (u32 lag = ORDER; lag > 0; --lag) recent[lag] = recent[lag - 1];
    recent[0] = (real)x[from + i] * (real)(t * t * (3 - 2 * t));  // within 1% of a raised cosine
    UNROLL for (u32 lag = 0; lag <= ORDER; ++lag) sums[lag] += recent[0] * recent[lag];
  }

  GLOBAL real* model = models + INDEX_X * MODEL_SIZE;
  UNROLL for (u32 lag = 1; lag <= ORDER; ++lag) model[AT(ORDER, lag - 1)] = sums[lag];
  model[AT(ORDER, ORDER)] = sums[0];
  for (u32 row = 0; row < ORDER; ++row)
    for (u32 column = 0; column <= row; ++column)
      model[AT(row, column)] = model[AT(ORDER, row == column ? ORDER : row - column - 1)];
  factor(model);
}
