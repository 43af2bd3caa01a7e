// With codegen/dialects.h, the language of users' kernels. docs/library.md lists the names that are promised.

#undef KERNEL
#undef BARRIER
#ifdef __OPENCL_VERSION__
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS_X, THREADS_Y, THREADS_Z))) void
#define CONSTANT __constant
#define THREAD_X ((u32)get_local_id(0))
#define THREAD_Y ((u32)get_local_id(1))
#define THREAD_Z ((u32)get_local_id(2))
#define BLOCK_X ((u32)get_group_id(0))
#define BLOCK_Y ((u32)get_group_id(1))
#define BLOCK_Z ((u32)get_group_id(2))
#define BLOCKS_X ((u32)get_num_groups(0))
#define BLOCKS_Y ((u32)get_num_groups(1))
#define BLOCKS_Z ((u32)get_num_groups(2))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ATOMIC_MAX atomic_max
#define ATOMIC_OR atomic_or
#define ATOMIC_COMPARE_SWAP atomic_cmpxchg
#define FLOAT4(x, y, z, w) ((float4)((float)(x), (float)(y), (float)(z), (float)(w)))
#else
#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS_X * THREADS_Y * THREADS_Z)
#define CONSTANT __constant__
#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define THREAD_Z threadIdx.z
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define BLOCK_Z blockIdx.z
#define BLOCKS_X gridDim.x
#define BLOCKS_Y gridDim.y
#define BLOCKS_Z gridDim.z
#define BARRIER __syncthreads()
#define ATOMIC_MAX atomicMax
#define ATOMIC_OR atomicOr
#define ATOMIC_COMPARE_SWAP atomicCAS
#define FLOAT4 make_float4
#endif

typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
#define INDEX_X (BLOCK_X * THREADS_X + THREAD_X)
#define INDEX_Y (BLOCK_Y * THREADS_Y + THREAD_Y)
#define INDEX_Z (BLOCK_Z * THREADS_Z + THREAD_Z)
#define RESTRICT __restrict__
#define UNROLL _Pragma("unroll")
