// What the kernels of both transforms share. docs/primes.md gives the plan, and the host defines the constants.

#ifdef __OPENCL_VERSION__
#undef KERNEL
#define KERNEL __kernel __attribute__((reqd_work_group_size(BLOCK_THREADS, 1, 1))) void
#undef FUNCTION
#define FUNCTION static inline __attribute__((always_inline))
#define ATOMIC_MAX atomic_max
#define DECLARE_TILE __local Cell tile[TILE_SIZE]
#else
#define ATOMIC_MAX atomicMax
#define DECLARE_TILE extern __shared__ Cell tile[]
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

// For prefetches in bulk, and for holding words in the second-level cache.
#define STEERS_CACHE (__CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12)

typedef struct {
  i32 addend;
  u32 shift;
} Arguments;

// A residue is read once a pass, so it must not push the tables out of the first-level cache.
#if IS_NVIDIA
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
#define UNCACHED ".L1::no_allocate"
#else
#define UNCACHED ".cg"
#endif
FUNCTION void ask_early_for(GLOBAL const void* place) { asm volatile("prefetch.global.L2 [%0];" ::"l"(place)); }
#else
FUNCTION void ask_early_for(GLOBAL const void* place) {}
#endif

// Memory is in units of four points: two neighbouring columns of the rows k and HEIGHT - k. So both passes move whole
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

// For the passes in the middle.
FUNCTION u32 row_of_place(u32 place) {
  const u32 pair = place / (4 * GROUP) % (HEIGHT / 2), side = place / 2 % 2;
  return butterfly_on(side, pair % (ROW_CYCLE / 2)) + point_on(side, pair / (ROW_CYCLE / 2)) * ROW_CYCLE;
}

// Runs its body for this thread's share of `count` items. `first` is 0 in its first round.
#define FOR_EACH_ITEM(item, count)                             \
  UNROLL                                                       \
  for (u32 first = 0; first < (count); first += BLOCK_THREADS) \
    for (u32 item = first + THREAD, once = first + BLOCK_THREADS <= (count) || item < (count); once; once = 0)
