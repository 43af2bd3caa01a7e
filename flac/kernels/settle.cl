// Finds the exact best Rice code for the predictor that won the estimates, and keeps the subframe if it is the task's
// shortest yet. It leaves the weights for refit. A block of threads has one task.

#define MAX_PARTITION_ORDER 8
#define TOO_LONG (1u << 22)  // more bits than any subframe has, and 256 of them fit a word

// The bits of the shortest code for these folded residuals, without its parameter's.
FUNCTION u32 code_partition(GLOBAL const u32* folded, u32 count, u32 may_escape, u32* parameter) {
  u64 sum = 0;
  u32 any = 0;
  for (u32 i = 0; i < count; ++i) {
    sum += folded[i];
    any |= folded[i];
  }
  // The length is convex in the parameter, and least within one of the mean's logarithm.
  const u32 low = min(BIT_WIDTH((u32)(sum / count) >> 2), IS_WIDE ? 28u : 12u);
  u32 quotients[3] = {0, 0, 0};
  for (u32 i = 0; i < count; ++i) {
    UNROLL for (u32 k = 0; k < 3; ++k) quotients[k] += folded[i] >> (low + k);
  }
  u32 best = TOO_LONG;
  *parameter = low;
  if (sum >> low >= TOO_LONG) return best;
  UNROLL for (u32 k = 0; k < 3; ++k) {
    const u32 bits = count * (low + k + 1) + quotients[k];
    if (bits < best) best = bits, *parameter = low + k;
  }
  const u32 width = BIT_WIDTH(any);
  if (may_escape && width < 32 && 5 + count * width < best) best = 5 + count * width, *parameter = ESCAPED | width;
  return best;
}

KERNEL settle(GLOBAL const i32* RESTRICT signals, GLOBAL Task* tasks, GLOBAL const real* RESTRICT models,
              GLOBAL u32* residuals, GLOBAL float* weights, GLOBAL Subframe* subframes, u32 model_count, u32 shifts,
              u32 top_shift, u32 shift_step, u32 steps, u32 is_near, u32 is_first, u32 may_escape, float softness) {
  SHARED Predictor predictor;
  SHARED u32 head, is_usable, is_better, chosen;
  SHARED u32 totals[MAX_PARTITION_ORDER + 1], widest[MAX_PARTITION_ORDER + 1];
  SHARED u8 parameters[2 << MAX_PARTITION_ORDER];  // partition p of order o is at 2^o + p
  const Task task = tasks[BLOCK_X];
  GLOBAL Subframe* best = subframes + BLOCK_X;
  GLOBAL const i32* x = signals + task.first;
  GLOBAL u32* folded = residuals + task.first;

  if (THREAD_X == 0) {
    const Grid grid = {model_count, shifts, top_shift, shift_step, 1, steps, is_near};
    const u32 number = task.key & NO_PREDICTOR, columns = model_count * shifts;
    Predictor made = {0, 0, 0, {0}};
    // Where no estimate beat the plain subframe, an exact code of the samples themselves still may.
    const u32 tried = number == NO_PREDICTOR ? 0 : number;
    is_usable = make_predictor(&made, task, models + BLOCK_X * model_count * MODEL_SIZE, best, grid, tried / columns,
                               tried % columns);
    predictor = made;
    head = head_bits(&made, task);
    for (u32 level = 0; level <= MAX_PARTITION_ORDER; ++level) totals[level] = widest[level] = 0;
    if (is_first) {
      best->bits = plain_bits(task);
      best->type = task.is_constant ? CONSTANT_TYPE : VERBATIM_TYPE;
      best->wasted = task.wasted;
    }
  }
  BARRIER;

  const u32 order = predictor.order;
  for (u32 i = order + THREAD_X; i < task.size; i += THREADS_X) {
    i64 sum = 0;
    for (u32 j = 0; j < order; ++j) sum += (i64)predictor.coefficients[j] * x[i - 1 - j];
    const i64 residual = (x[i] >> task.wasted) - (sum >> (predictor.shift + task.wasted));
    if (residual > 0x7fffffff || residual < -0x7fffffff) is_usable = 0;
    folded[i] = fold((i32)residual);
  }
  u32 finest = 0;
  while (finest < MAX_PARTITION_ORDER && task.size % (2 << finest) == 0 && task.size >> (finest + 1) > order) ++finest;
  BARRIER;

  for (u32 node = 1 + THREAD_X; node < 2u << finest; node += THREADS_X) {
    const u32 level = BIT_WIDTH(node) - 1, length = task.size >> level, start = (node - (1 << level)) * length;
    const u32 from = max(start, order);
    u32 parameter;
    ATOMIC_ADD(&totals[level], code_partition(folded + from, start + length - from, may_escape, &parameter));
    if (parameter > 14 && parameter < ESCAPED) widest[level] = 1;
    parameters[node] = (u8)parameter;
  }
  BARRIER;

  if (THREAD_X == 0) {
    u32 least = ~0u;
    for (u32 level = 0; level <= finest; ++level) {
      const u32 bits = head + totals[level] + ((4 + widest[level]) << level);
      if (bits < least) least = bits, chosen = level;
    }
    is_better = is_usable && least < best->bits;
    if (is_better) {
      best->bits = least;
      best->type = predictor.precision == 0 ? FIXED_TYPE : LINEAR_TYPE;
      best->order = order;
      best->precision = predictor.precision;
      best->shift = predictor.shift;
      best->partition_order = chosen;
      best->parameter_bits = 4 + widest[chosen];
      for (u32 j = 0; j < ORDER; ++j) best->coefficients[j] = predictor.coefficients[j];
    }
    tasks[BLOCK_X].key = plain_bits(task) << NUMBER_BITS | NO_PREDICTOR;
  }
  BARRIER;

  for (u32 p = THREAD_X; is_better && p < 1u << chosen; p += THREADS_X)
    best->parameters[p] = parameters[(1 << chosen) + p];
  // A folded residual u costs u / 2^k bits, and the parabola that touches that line there has this weight. The softness
  // keeps residuals near 0 from holding the model where it is.
  for (u32 i = THREAD_X; i < task.size; i += THREADS_X) {
    const float step = (float)(1u << (parameters[(1 << chosen) + i / (task.size >> chosen)] & 31));
    const bool counts = i >= max(order, min((u32)ORDER, task.size / 4));
    weights[task.first + i] = counts ? 1 / (step * fmax((float)folded[i], fmax(softness * step, 1.0f))) : 0;
  }
}
