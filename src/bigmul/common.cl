// What all kernels of the transform share. docs/primes.md gives the plan, and kernel_source.cpp defines the constants.

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT ON
#undef KERNEL
#define KERNEL __kernel __attribute__((reqd_work_group_size(BLOCK_THREADS, 1, 1))) void
#undef FUNCTION
#define FUNCTION static inline __attribute__((always_inline))
#define COMPLEX(x, y) ((double2)(x, y))
#define LOW_WORD(a) as_int2(a).x
#define HIGH_WORD(a) as_int2(a).y
#define FROM_WORDS(high, low) as_double((int2)(low, high))
#define ATOMIC_MAX atomic_max
#define DECLARE_TILE __local Complex tile[TILE_SIZE]
#else
#define COMPLEX make_double2
#define LOW_WORD __double2loint
#define HIGH_WORD __double2hiint
#define FROM_WORDS __hiloint2double
#define ATOMIC_MAX atomicMax
#define DECLARE_TILE extern __shared__ Complex tile[]
#endif

// Rolled loops compile much sooner for a CPU, and run about as fast there.
#if IS_GPU
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("nounroll")
#endif

#if STARTS_EARLY
#define AWAIT_KERNEL_AHEAD asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory")
#else
#define AWAIT_KERNEL_AHEAD
#endif

typedef double2 Complex;
typedef struct {
  i32 addend;
  u32 shift;
} Arguments;

FUNCTION Complex add(Complex a, Complex b) { return COMPLEX(a.x + b.x, a.y + b.y); }
FUNCTION Complex sub(Complex a, Complex b) { return COMPLEX(a.x - b.x, a.y - b.y); }
FUNCTION Complex scale(Complex a, double by) { return COMPLEX(a.x * by, a.y * by); }
FUNCTION Complex conjugate(Complex a) { return COMPLEX(a.x, -a.y); }
FUNCTION Complex swapped(Complex a) { return COMPLEX(a.y, a.x); }
FUNCTION Complex times_minus_i(Complex a) { return COMPLEX(a.y, -a.x); }
FUNCTION Complex mul(Complex a, Complex b) { return COMPLEX(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }
FUNCTION Complex scale_add(Complex a, double by, Complex c) { return COMPLEX(fma(a.x, by, c.x), fma(a.y, by, c.y)); }
FUNCTION Complex mul_add(Complex a, Complex b, Complex c) {
  return COMPLEX(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

// A residue is read once a pass, so it must not push the tables out of the first-level cache.
#if IS_NVIDIA
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
#define UNCACHED ".L1::no_allocate"
#else
#define UNCACHED ".cg"
#endif
FUNCTION Complex fetch(GLOBAL const Complex* from) {
  double x, y;
  asm volatile("ld.global" UNCACHED ".v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "l"(from));
  return COMPLEX(x, y);
}
FUNCTION void put(GLOBAL Complex* to, Complex a) {
  asm volatile("st.global" UNCACHED ".v2.f64 [%0], {%1, %2};" ::"l"(to), "d"(a.x), "d"(a.y));
}
FUNCTION void ask_early_for(GLOBAL const Complex* place) { asm volatile("prefetch.global.L2 [%0];" ::"l"(place)); }
#else
FUNCTION Complex fetch(GLOBAL const Complex* from) { return *from; }
FUNCTION void put(GLOBAL Complex* to, Complex a) { *to = a; }
FUNCTION void ask_early_for(GLOBAL const Complex* place) {}
#endif

// Memory is in units of 64 bytes: two neighbouring columns of the rows k and HEIGHT - k. So both passes move whole
// units. The units of GROUP such pairs of columns are neighbours.
#define GROUP_COLUMNS (2 * GROUP)
#define GROUP_SIZE (HEIGHT * GROUP_COLUMNS)

FUNCTION u32 place_of_column(u32 column) {
  return column / GROUP_COLUMNS * GROUP_SIZE + column / 2 % GROUP * 4 + column % 2;
}

// Units are in the order in which the last stage over columns makes them: its butterfly j gives the rows
// j + i * ROW_CYCLE, and its butterfly -j their partners. Butterflies 0 and ROW_CYCLE / 2 are their own partners, and
// share their units. Modulo 2^p + 1, row k has the frequency k + 1/2, so its partner is -k - 1 and never itself.
FUNCTION u32 butterfly_on(u32 side, u32 j) {
  return side == 0 ? j : j == 0 && !IS_PLUS ? ROW_CYCLE / 2 : ROW_CYCLE - IS_PLUS - j;
}
FUNCTION u32 point_on(u32 side, u32 i) { return side == 0 ? i : HEIGHT / ROW_CYCLE - 1 - i; }

FUNCTION u32 place_of_row(u32 row) {
  const u32 butterfly = row % ROW_CYCLE, side = butterfly >= ROW_CYCLE / 2;
  const u32 j = side == 0 ? butterfly : (ROW_CYCLE - IS_PLUS - butterfly) % (ROW_CYCLE / 2);
  return (j + point_on(side, row / ROW_CYCLE) * (ROW_CYCLE / 2)) * (4 * GROUP) + 2 * side;
}

// Defined by the generated code.
FUNCTION void dft(Complex* v, u32 radix);

FUNCTION void inverse_dft(Complex* v, u32 radix) {
  UNROLL
  for (u32 i = 0; i < radix; ++i) v[i] = swapped(v[i]);
  dft(v, radix);
  UNROLL
  for (u32 i = 0; i < radix; ++i) v[i] = swapped(v[i]);
}

// Runs its body for this thread's share of `count` items. `first` is 0 in its first round.
#define FOR_EACH_ITEM(item, count)                             \
  UNROLL                                                       \
  for (u32 first = 0; first < (count); first += BLOCK_THREADS) \
    for (u32 item = first + THREAD, once = first + BLOCK_THREADS <= (count) || item < (count); once; once = 0)
