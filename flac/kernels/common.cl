// What the kernels share. ORDER is the highest order of linear prediction.

// Without doubles the models are rougher, and the output a little larger.
#if defined(__OPENCL_VERSION__) && !defined(cl_khr_fp64)
typedef float real;
#define RIDGE 1e-6f
#else
typedef double real;
#define RIDGE 2e-14
#endif

#ifdef __OPENCL_VERSION__
#define BIT_WIDTH(x) (32 - (u32)clz((u32)(x)))
#else
#define BIT_WIDTH(x) (32 - (u32)__clz((u32)(x)))
#endif

// One block of one signal, for which a subframe is sought. As in search.cpp.
typedef struct {
  u32 first, size, bits;  // its place among the signals, its samples, and the bits of each
  u32 wasted, is_constant;
  u32 key;  // of the best predictor so far: its estimated bits, and then its number
} Task;

#define NO_PREDICTOR ((1u << NUMBER_BITS) - 1)

// Subframes that need no predictor. Every subframe starts with a byte, and its wasted bits in unary.
FUNCTION u32 plain_bits(Task task) {
  return 8 + (task.is_constant ? task.bits : task.wasted + task.size * (task.bits - task.wasted));
}

FUNCTION u32 fold(i32 residual) { return ((u32)residual << 1) ^ (u32)(residual >> 31); }

// A model is the lower triangle of a matrix of products. Row i stands for the sample i + 1 places back, and the last
// row for the sample that is predicted.
#define AT(row, column) ((row) * ((row) + 1) / 2 + (column))
#define MODEL_SIZE AT(ORDER + 1, 0)

FUNCTION u32 lag_of(u32 row) { return row == ORDER ? 0 : row + 1; }

// Factors it in place as L D L^T, which solves least squares for every order at once.
FUNCTION void factor(GLOBAL real* model) {
  for (u32 row = 0; row <= ORDER; ++row) {
    real scaled[ORDER];  // this row of L D
    real rest = model[AT(row, row)] * (1 + RIDGE);  // a little noise, above that of rounding, for pure tones
    for (u32 column = 0; column < row; ++column) {
      real sum = model[AT(row, column)];
      for (u32 k = 0; k < column; ++k) sum -= scaled[k] * model[AT(column, k)];
      const real pivot = model[AT(column, column)], entry = pivot > 0 ? sum / pivot : 0;
      scaled[column] = sum;
      model[AT(row, column)] = entry;
      rest -= sum * entry;
    }
    model[AT(row, row)] = rest > 0 ? rest : 0;
  }
}
