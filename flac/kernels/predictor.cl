// The predictors of a task are a grid. Its rows are the five fixed predictors, and then orders of linear prediction.
// Its columns are pairs of a model and a shift, which sets the coefficients' precision.

typedef struct {
  u32 models, shifts, top_shift, shift_step, order_step;
} Grid;

typedef struct {
  u32 order, shift, precision;  // a fixed predictor has no precision
  i32 coefficients[ORDER];
} Predictor;

CONSTANT i32 fixed_coefficients[FIXED_ROWS][4] = {{0, 0, 0, 0}, {1, 0, 0, 0}, {2, -1, 0, 0}, {3, -3, 1, 0}, {4, -6, 4, -1}};

// False if there is none at that place.
FUNCTION bool make_predictor(Predictor* made, Task task, GLOBAL const real* models, Grid grid, u32 row, u32 column) {
  const bool is_fixed = row < FIXED_ROWS;
  const u32 order = is_fixed ? row : (row - FIXED_ROWS + 1) * grid.order_step;
  if (task.is_constant || order >= task.size || (is_fixed && column != 0)) return false;
  made->order = order;
  made->shift = made->precision = 0;
  for (u32 j = 0; j < ORDER; ++j) made->coefficients[j] = is_fixed && j < 4 ? fixed_coefficients[row][j] : 0;
  if (is_fixed) return true;

  // Back substitution that rounds as it goes (Babai's nearest plane), so that each coefficient makes up for the
  // rounding of those before it.
  GLOBAL const real* model = models + column / grid.shifts * MODEL_SIZE;
  made->shift = grid.top_shift - column % grid.shifts * grid.shift_step;
  u32 magnitudes = 0, gain = 0;
  for (u32 j = order; j-- > 0;) {
    real value = model[AT(ORDER, j)] * (real)(1 << made->shift);
    for (u32 i = j + 1; i < order; ++i) value = fma(-model[AT(i, j)], (real)made->coefficients[i], value);
    if (!(fabs(value) < 16383)) return false;  // the format has 15 bits
    const i32 rounded = (i32)rint(value);
    made->coefficients[j] = rounded;
    magnitudes |= fold(rounded);
    gain += (u32)max(rounded, -rounded);
  }
  made->precision = max(BIT_WIDTH(magnitudes), 2u);
  // For audio of up to 16 bits, decoders may count on sums that fit 32 bits. So does try_predictors.
  return IS_WIDE || gain < 1u << (32 - task.bits);
}

// All of its subframe that comes before the Rice partitions.
FUNCTION u32 head_bits(const Predictor* predictor, Task task) {
  const u32 coefficients = predictor->precision == 0 ? 0 : 4 + 5 + predictor->order * predictor->precision;
  return 8 + task.wasted + predictor->order * (task.bits - task.wasted) + coefficients + 2 + 4;
}
