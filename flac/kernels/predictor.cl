// The predictors of a task are a grid. Its rows are the five fixed predictors, and then orders of linear prediction.
// Its columns are pairs of a model and a shift, which sets the coefficients' precision. In the last rounds, the grid
// holds the neighbours of the best predictor instead.

// As in subframe.h.
enum { CONSTANT_TYPE, VERBATIM_TYPE, FIXED_TYPE, LINEAR_TYPE };
#define ESCAPED 0x80

typedef struct {
  u32 bits, type, wasted, order, precision, shift, partition_order, parameter_bits;
  i32 coefficients[32];
  u8 parameters[256];
} Subframe;

typedef struct {
  u32 models, shifts, top_shift, shift_step, order_step, steps, is_near;
} Grid;

typedef struct {
  u32 order, shift, precision;  // a fixed predictor has no precision
  i32 coefficients[ORDER];
} Predictor;

CONSTANT i32 fixed_coefficients[FIXED_ROWS][4] = {
    {0, 0, 0, 0}, {1, 0, 0, 0}, {2, -1, 0, 0}, {3, -3, 1, 0}, {4, -6, 4, -1}};

#define MAX_MOVE 8
#define MAX_COEFFICIENT (16383 - MAX_MOVE)  // the format has 15 bits

// Integer coefficients that are near the model's, by the error that they add. Back substitution that rounds as it goes
// lets each make up for the rounding of those before it (Babai's nearest plane). For pure tones even 15 bits are too
// few, so up to `steps` more go to other roundings, depth first (Schnorr and Euchner). False if they are too large.
FUNCTION bool quantize(Predictor* made, GLOBAL const real* model, u32 size, u32 steps) {
  const u32 order = made->order;
  const real scale = (real)(1 << made->shift);
  real energy = model[AT(ORDER, ORDER)];
  for (u32 j = order; steps != 0 && j < ORDER; ++j)
    energy = fma(model[AT(ORDER, j)] * model[AT(j, j)], model[AT(ORDER, j)], energy);
  const real enough = energy * scale * scale * 16 / (real)size;  // it would cost about 12 bits

  real ideal[ORDER], loss[ORDER + 1], least = 0;
  i32 rounded[ORDER], move[ORDER];
  bool is_found = false, is_new = true;
  loss[order] = 0;
  for (u32 j = order - 1; j < order && (!is_found || (least > enough && steps-- > 0));) {
    if (is_new) {
      real value = model[AT(ORDER, j)] * scale;
      for (u32 i = j + 1; i < order; ++i) value = fma(-model[AT(i, j)], (real)rounded[i], value);
      if (!(fabs(value) < MAX_COEFFICIENT)) break;
      ideal[j] = value;
      rounded[j] = (i32)rint(value);
      move[j] = value > (real)rounded[j] ? 1 : -1;
    } else {  // the next nearest, on alternate sides
      rounded[j] += move[j];
      move[j] = move[j] > 0 ? -move[j] - 1 : -move[j] + 1;
    }
    const real error = (real)rounded[j] - ideal[j];
    loss[j] = fma(model[AT(j, j)] * error, error, loss[j + 1]);
    const bool is_hopeful = (!is_found || loss[j] < least) && max(move[j], -move[j]) <= MAX_MOVE;
    if (is_hopeful && j == 0) {
      for (u32 i = 0; i < order; ++i) made->coefficients[i] = rounded[i];
      least = loss[0];
      is_found = true;
    }
    is_new = is_hopeful && j > 0;
    j = is_new ? j - 1 : j + 1;
  }
  return is_found;
}

// Most neighbours have 1 more at the row, and 1 less at the column. The last four columns have other small changes.
FUNCTION bool make_neighbour(Predictor* made, GLOBAL const Subframe* best, u32 row, u32 column) {
  if (best->type != LINEAR_TYPE || row >= best->order || (column < ORDER && column >= best->order)) return false;
  made->order = best->order;
  made->shift = best->shift;
  const i32 sign = column % 2 == 0 ? 1 : -1;
  for (u32 j = 0; j < made->order; ++j) {
    const i32 change = column < ORDER       ? (j == row) - (j == column)
                       : column < ORDER + 2 ? sign * (j == row)
                                            : sign * ((j + 1 == row) - 2 * (j == row) + (j == row + 1));
    made->coefficients[j] = best->coefficients[j] + change;
  }
  return true;
}

// False if there is none at that place.
FUNCTION bool make_predictor(Predictor* made, Task task, GLOBAL const real* models, GLOBAL const Subframe* best,
                             Grid grid, u32 row, u32 column) {
  made->order = made->shift = made->precision = 0;
  for (u32 j = 0; j < ORDER; ++j) made->coefficients[j] = 0;
  if (task.is_constant) return false;
  if (grid.is_near) {
    if (!make_neighbour(made, best, row, column)) return false;
  } else if (row < FIXED_ROWS) {
    made->order = row;
    for (u32 j = 0; j < 4; ++j) made->coefficients[j] = fixed_coefficients[row][j];
    return column == 0 && row < task.size;
  } else {
    made->order = (row - FIXED_ROWS + 1) * grid.order_step;
    made->shift = grid.top_shift - column % grid.shifts * grid.shift_step;
    const u32 steps = made->shift >= 12 ? grid.steps : 0;  // a lower shift has a higher one to turn to
    if (made->order >= task.size || !quantize(made, models + column / grid.shifts * MODEL_SIZE, task.size, steps))
      return false;
  }

  u32 magnitudes = 0, gain = 0;
  for (u32 j = 0; j < made->order; ++j) {
    magnitudes |= fold(made->coefficients[j]);
    gain += (u32)max(made->coefficients[j], -made->coefficients[j]);
  }
  made->precision = max(BIT_WIDTH(magnitudes), 2u);
  // For audio of up to 16 bits, decoders may count on sums that fit 32 bits. So does try_predictors.
  return made->precision <= 15 && (IS_WIDE || gain < 1u << (32 - task.bits));
}

// All of its subframe that comes before the Rice partitions.
FUNCTION u32 head_bits(const Predictor* predictor, Task task) {
  const u32 coefficients = predictor->precision == 0 ? 0 : 4 + 5 + predictor->order * predictor->precision;
  return 8 + task.wasted + predictor->order * (task.bits - task.wasted) + coefficients + 2 + 4;
}
