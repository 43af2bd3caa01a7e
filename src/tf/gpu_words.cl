// What the powers are made of on a GPU.

#ifdef __OPENCL_VERSION__
#undef KERNEL
#define KERNEL __kernel __attribute__((reqd_work_group_size(BLOCK_THREADS, 1, 1))) void
#undef FUNCTION
#define FUNCTION static inline __attribute__((always_inline))
#define ATOMIC_OR atomic_or
#define HIGHEST_BIT(x) (31 - clz(x))
#define ENCODING as_ulong
#else
#define ATOMIC_OR atomicOr
#define HIGHEST_BIT(x) (31 - __clz(x))
#define ENCODING (u64) __double_as_longlong
#endif

#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#if IS_SPECIAL
#define UNROLL_CHAIN UNROLL
#else
#define UNROLL_CHAIN ROLLED
#endif

typedef u32 Word;
typedef u64 Wide;

FUNCTION Word low_word(Wide x) { return (Word)x; }
FUNCTION Wide wide(Word x) { return x; }
FUNCTION Word multiply_low(Word x, Word y) { return x * y; }

// NVIDIA's assembler makes one instruction of this pair, where it splits mad.wide into three.
FUNCTION Wide multiply_add(Word x, Word y, Wide sum) {
#if IS_NVIDIA
  asm("{ .reg .u32 low, high; mov.b64 {low, high}, %0; mad.lo.cc.u32 low, %1, %2, low;"
      "madc.hi.u32 high, %1, %2, high; mov.b64 %0, {low, high}; }" : "+l"(sum) : "r"(x), "r"(y));
  return sum;
#else
  return (Wide)x * y + sum;
#endif
}

// It also brings the warp's threads together. Other makers' are never apart.
FUNCTION bool any_in_warp(bool is_so) {
#if IS_NVIDIA
  u32 ballot;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(ballot) : "r"((u32)is_so));
  return ballot != 0;
#else
  return is_so;
#endif
}

#if IS_FP64
#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double Real;

FUNCTION Word low_bits(Real x) { return (Word)ENCODING(x); }
FUNCTION Word sign_bit(Real x) { return (Word)(ENCODING(x) >> 63); }
#endif
