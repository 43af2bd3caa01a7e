// All that differs between CUDA and OpenCL, as text that goes before a kernel.
#pragma once

#include <string_view>

namespace quern::codegen::dialects {

constexpr std::string_view cuda = R"(
typedef unsigned char u8;
typedef unsigned u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;
#define KERNEL extern "C" __global__ void __launch_bounds__(LAUNCH_BOUNDS)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define SHARED __shared__
#define IN_SHARED
#define THREAD threadIdx.x
#define THREADS blockDim.x
#define BLOCK blockIdx.x
#define BARRIER __syncthreads()
#define ATOMIC_ADD atomicAdd
#define ATOMIC_MIN atomicMin
#define ROTL32(x, n) __funnelshift_l(x, x, n)
#define BYTE_SWAP(x) __byte_perm(x, 0, 0x0123)
#define MUL_HIGH32 __umulhi
#define MUL_HIGH64 __umul64hi
#define POPCOUNT32 __popc
#define POPCOUNT64 __popcll
)";

constexpr std::string_view opencl = R"(
typedef uchar u8;
typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;
#define KERNEL __kernel void
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define IN_SHARED __local
#define THREAD (u32)get_local_id(0)
#define THREADS (u32)get_local_size(0)
#define BLOCK (u32)get_group_id(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define ATOMIC_MIN atomic_min
#define ROTL32(x, n) rotate((u32)(x), (u32)(n))
#define BYTE_SWAP(x) as_uint(as_uchar4((u32)(x)).wzyx)
#define MUL_HIGH32 mul_hi
#define MUL_HIGH64 mul_hi
#define POPCOUNT32 popcount
#define POPCOUNT64 popcount
)";

// NVIDIA's compilers take PTX in both languages. Logic is left to them: they fuse it well, and CUDA 13.0 crashes on
// some uses of an explicit lop3.
// A multiplication has room for one uniform operand, which is usually the factor. To add such a word, the factor must
// be in an ordinary register, which costs MD5 a tenth.
constexpr std::string_view nvidia = R"(
#define ADD_BY_MULTIPLY(out, x, y) asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(out) : "r"(x), "r"(a.one), "r"(y))
FUNCTION u32 one_in_a_register() {
  u32 own_lane;
  asm("mov.u32 %0, %%lanemask_eq;" : "=r"(own_lane));
  return POPCOUNT32(own_lane);
}
#define ADD_UNIFORM(out, x, y) asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(out) : "r"(x), "r"(one_in_a_register()), "r"(y))
#define PERMUTE permute
FUNCTION u32 permute(u32 low, u32 high, u32 selector) {
  asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(selector));
  return low;
}
)";

// For kernels that are written by hand. SYNC is for the threads of one warp, which in OpenCL must be the block.
// IN_A_REGISTER keeps the compiler from computing a value again at each use.
constexpr std::string_view native_cuda = R"(
typedef ulonglong2 u64x2;
#define UINT4 make_uint4
#define U64X2 make_ulonglong2
#define SYNC __syncwarp()
#define IN_A_REGISTER(x) __shfl_sync(~0u, x, THREAD)
#define PREFETCH(pointer) asm volatile("prefetch.global.L2 [%0];" : : "l"(pointer))
)";

constexpr std::string_view native_opencl = R"(
typedef ulong2 u64x2;
#define UINT4 (uint4)
#define U64X2 (ulong2)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define IN_A_REGISTER(x) (x)
#define PREFETCH(pointer)
)";

}  // namespace quern::codegen::dialects
