// Where the time goes. Each thread runs one predictor over a whole block, and estimates its Rice code. Neighbouring
// threads read the same samples and have the same order, so loads are broadcasts and nothing diverges.

#define CHUNK 16
#define LEVELS 7  // the estimate knows partition orders below this

// Left alone, NVRTC widens the coefficients once, and then spends four instructions on each product.
FUNCTION i64 add_product(i64 sum, i32 x, i32 y) {
#ifdef __OPENCL_VERSION__
  return sum + (i64)x * y;
#else
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(sum) : "r"(x), "r"(y));
  return sum;
#endif
}

#if IS_WIDE
typedef i64 Sum;
typedef u64 Folded;
#define ADD_PRODUCT add_product
#else
typedef i32 Sum;
typedef u32 Folded;
#define ADD_PRODUCT(sum, x, y) ((sum) + (x) * (y))
#endif
#define FOLD(residual) (((residual) << 1) ^ ((residual) >> (8 * sizeof(Sum) - 1)))
#define BEYOND_32_BITS ((u64)1 << 50)  // a sum that loses, for a residual that the format cannot hold

// The sum of the folded residuals of x[0] to x[CHUNK - 1], without those before `from` or from `to` on. The samples
// keep their wasted bits, which `shift` includes.
#if IS_GPU
FUNCTION u64 sum_chunk(GLOBAL const i32* x, const i32* c, const i32 taps, u32 shift, u32 wasted, i32 from, i32 to) {
  i32 near[ORDER + CHUNK];
  UNROLL for (i32 i = -ORDER; i < CHUNK; i += 4) {
    if (i < -taps) continue;
    const int4 four = *(GLOBAL const int4*)(x + i);
    near[ORDER + i] = four.x, near[ORDER + i + 1] = four.y, near[ORDER + i + 2] = four.z, near[ORDER + i + 3] = four.w;
  }
  Folded folded[CHUNK], total = 0, all = 0;
  UNROLL for (i32 i = 0; i < CHUNK; ++i) {
    Sum sum = 0;
    UNROLL for (i32 j = 0; j < ORDER; ++j) sum = j < taps ? ADD_PRODUCT(sum, c[j], near[ORDER + i - 1 - j]) : sum;
    const Sum residual = (near[ORDER + i] >> wasted) - (sum >> shift);
    folded[i] = (Folded)FOLD(residual);
  }
  if (from > 0 || to < CHUNK) {
    UNROLL for (i32 i = 0; i < CHUNK; ++i) folded[i] = i < from || i >= to ? 0 : folded[i];
  }
  UNROLL for (i32 i = 0; i < CHUNK; ++i) total += folded[i], all |= folded[i];
  return (u64)all >> 32 == 0 ? total : BEYOND_32_BITS;
}
#else  // a processor runs one thread at a time, so its lanes take the samples
#if IS_WIDE
#define SUMS(count) long##count
#define AS_SUMS convert_long16
#else
#define SUMS(count) int##count
#define AS_SUMS
#endif
FUNCTION u64 sum_chunk(GLOBAL const i32* x, const i32* c, const i32 taps, u32 shift, u32 wasted, i32 from, i32 to) {
  SUMS(16) sum = 0;
  for (i32 j = 0; j < taps; ++j) sum += (Sum)c[j] * AS_SUMS(vload16(0, x - 1 - j));
  const SUMS(16) residual = AS_SUMS(vload16(0, x) >> wasted) - (sum >> shift);
  const int16 place = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const SUMS(16) folded = FOLD(residual) & AS_SUMS((place >= from) & (place < to));
  const SUMS(8) eight = folded.lo + folded.hi;
  const SUMS(4) four = eight.lo + eight.hi;
  const u64 total = (Folded)(four.x + four.y + four.z + four.w);
#if IS_WIDE
  if (total >> 32 != 0 && any(folded >> 32 != 0)) return BEYOND_32_BITS;
#endif
  return total;
}
#endif

FUNCTION u64 sum_partition(GLOBAL const i32* x, const i32* c, const i32 taps, u32 shift, u32 wasted, i32 from, i32 to) {
  u64 sum = 0;
  for (i32 i = 0; i < to; i += CHUNK) sum += sum_chunk(x + i, c, taps, shift, wasted, from - i, to - i);
  return sum;
}

// It takes the bits that the Rice parameter shifts out to be uniform.
FUNCTION u32 estimate_partition(u64 sum, u32 count) {
  const u64 raised = sum + count / 2;
  const u32 parameter = BIT_WIDTH((u32)fmin((float)raised / (float)count, 2e9f) >> 1);
  return 4 + count * parameter + (count + 1) / 2 + (u32)(raised >> parameter);
}

KERNEL try_predictors(GLOBAL const i32* RESTRICT signals, GLOBAL Task* tasks, GLOBAL const real* RESTRICT models,
                      GLOBAL const Subframe* subframes, u32 count, u32 model_count, u32 shifts, u32 top_shift,
                      u32 shift_step, u32 order_step, u32 steps, u32 is_near) {
  const Grid grid = {model_count, shifts, top_shift, shift_step, order_step, steps, is_near};
  const u32 columns = model_count * shifts, index = INDEX_X / columns, column = INDEX_X % columns;
  if (index >= count) return;
  const Task task = tasks[index];
  Predictor predictor;
  GLOBAL const real* own_models = models + index * model_count * MODEL_SIZE;
  if (!make_predictor(&predictor, task, own_models, subframes + index, grid, INDEX_Y, column)) return;
  i32 c[ORDER];
  UNROLL for (u32 j = 0; j < ORDER; ++j) c[j] = predictor.coefficients[j];
  const u32 order = predictor.order, shift = predictor.shift + task.wasted;

  u32 finest = 0;
  while (finest + 1 < LEVELS && task.size % (CHUNK << (finest + 1)) == 0 && task.size >> (finest + 1) > order) ++finest;
  const u32 length = task.size >> finest;

  // Partitions merge as in a binary counter. A level's partitions are 2^level of the finest.
  u64 waiting[LEVELS];
  u32 totals[LEVELS];
  UNROLL for (u32 level = 0; level < LEVELS; ++level) waiting[level] = totals[level] = 0;
  for (u32 partition = 0; partition < 1u << finest; ++partition) {
    GLOBAL const i32* x = signals + task.first + partition * length;
#define SUM_WITH(taps) sum_partition(x, c, taps, shift, task.wasted, partition == 0 ? order : 0, length)
#if !IS_GPU
    u64 sum = SUM_WITH(order);
#elif ORDER == 12
    u64 sum = order <= 4 ? SUM_WITH(4) : order <= 8 ? SUM_WITH(8) : SUM_WITH(12);
#else
    u64 sum = order <= 8 ? SUM_WITH(8) : order <= 16 ? SUM_WITH(16) : order <= 24 ? SUM_WITH(24) : SUM_WITH(32);
#endif
    UNROLL for (u32 level = 0; level < LEVELS; ++level) {
      totals[level] += estimate_partition(sum, (length << level) - (partition >> level == 0 ? order : 0));
      if ((partition >> level & 1) == 0) {
        waiting[level] = sum;
        break;
      }
      sum += waiting[level];
    }
  }

  u32 bits = totals[0];
  UNROLL for (u32 level = 1; level < LEVELS; ++level) bits = level <= finest ? min(bits, totals[level]) : bits;
  bits += head_bits(&predictor, task);
  if (bits <= task.key >> NUMBER_BITS)
    ATOMIC_MIN(&tasks[index].key, bits << NUMBER_BITS | (INDEX_Y * columns + column));
}
