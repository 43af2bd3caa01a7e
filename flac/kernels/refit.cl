// A better model, by a step of iteratively reweighted least squares: a Rice code's length grows with the residual's
// size, not with its square. A block of threads has one task, and each thread one row.
KERNEL refit(GLOBAL const i32* RESTRICT signals, GLOBAL const float* RESTRICT weights, GLOBAL const Task* tasks,
             GLOBAL real* models) {
  const Task task = tasks[BLOCK_X];
  GLOBAL const i32* x = signals + task.first;
  GLOBAL const i32* lagged = x - lag_of(THREAD_X);
  real recent[ORDER + 1], sums[ORDER + 1];
  UNROLL for (i32 lag = 0; lag <= ORDER; ++lag) {
    recent[lag] = lag < ORDER ? (real)x[-1 - lag] : 0;
    sums[lag] = 0;
  }
#pragma unroll 4
  for (u32 i = 0; i < task.size; ++i) {
    UNROLL for (u32 lag = ORDER; lag > 0; --lag) recent[lag] = recent[lag - 1];
    recent[0] = (real)x[i];
    const real weighted = (real)weights[task.first + i] * (real)lagged[i];
    UNROLL for (u32 lag = 0; lag <= ORDER; ++lag) sums[lag] += weighted * recent[lag];
  }

  GLOBAL real* model = models + BLOCK_X * MODEL_SIZE;
  UNROLL for (u32 column = 0; column <= ORDER; ++column) {
    if (column <= THREAD_X) model[AT(THREAD_X, column)] = sums[lag_of(column)];
  }
  BARRIER;
  if (THREAD_X == 0) factor(model);
}
