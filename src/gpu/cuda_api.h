// NVIDIA's driver API, declared here so that building needs no toolkit.
#pragma once

#include <array>

#include "base/files.h"
#include "base/shared_library.h"

namespace quern::gpu::cuda {

using Handle = void*;
using Pointer = u64;

// From cuda.h.
constexpr int error_not_ready = 600;
constexpr unsigned schedule_yield = 2, stream_non_blocking = 1;
enum DeviceAttribute {
  max_threads_per_block = 1,
  max_shared_memory_per_block = 8,
  multiprocessor_count = 16,
  kernel_exec_timeout = 17,
  max_threads_per_multiprocessor = 39,
  capability_major = 75,
  capability_minor = 76,
  max_shared_memory_on_request = 97,
};
enum FunctionAttribute {
  function_max_threads = 0,
  function_local_bytes = 3,
  function_registers = 4,
  function_shared_limit = 8
};
constexpr int capture_in_this_thread = 1, programmatic_serialization = 6;

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchConfig {
  std::array<unsigned, 3> blocks, threads;
  unsigned shared_bytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

inline void check(int status, const char* call);

// Calling it throws on failure. `unchecked` is for destructors and expected failures.
template <class... Args>
struct Call {
  const char* name;
  int (*unchecked)(Args...);

  void operator()(Args... args) const { check(unchecked(args...), name); }
};

struct Driver {
  SharedLibrary library{{environment("QUERN_LIBCUDA").empty() ? "libcuda.so.1" : environment("QUERN_LIBCUDA")}};
#define CALL(name, version, ...) \
  Call<__VA_ARGS__> name { "cu" #name, library.function<int(__VA_ARGS__)>("cu" #name version) }
  CALL(Init, "", unsigned);
  CALL(GetErrorString, "", int, const char**);
  CALL(DeviceGetCount, "", int*);
  CALL(DeviceGet, "", int*, int);
  CALL(DeviceGetName, "", char*, int, int);
  CALL(DeviceGetPCIBusId, "", char*, int, int);
  CALL(DeviceGetAttribute, "", int*, int, int);
  CALL(DeviceTotalMem, "_v2", size_t*, int);
  CALL(DevicePrimaryCtxSetFlags, "_v2", int, unsigned);
  CALL(DevicePrimaryCtxRetain, "", Handle*, int);
  CALL(CtxSetCurrent, "", Handle);
  CALL(ModuleLoadData, "", Handle*, const void*);
  CALL(ModuleGetFunction, "", Handle*, Handle, const char*);
  CALL(ModuleUnload, "", Handle);
  CALL(FuncGetAttribute, "", int*, int, Handle);
  CALL(OccupancyMaxActiveBlocksPerMultiprocessor, "", int*, Handle, int, size_t);
  CALL(MemGetInfo, "_v2", size_t*, size_t*);
  CALL(MemAlloc, "_v2", Pointer*, size_t);
  CALL(MemFree, "_v2", Pointer);
  CALL(MemAllocHost, "_v2", void**, size_t);
  CALL(MemFreeHost, "", void*);
  CALL(MemsetD32Async, "", Pointer, unsigned, size_t, Handle);
  CALL(MemcpyHtoDAsync, "_v2", Pointer, const void*, size_t, Handle);
  CALL(MemcpyDtoHAsync, "_v2", void*, Pointer, size_t, Handle);
  CALL(MemcpyDtoDAsync, "_v2", Pointer, Pointer, size_t, Handle);
  CALL(StreamCreate, "", Handle*, unsigned);
  CALL(StreamSynchronize, "", Handle);
  CALL(StreamWaitEvent, "", Handle, Handle, unsigned);
  CALL(StreamDestroy, "_v2", Handle);
  CALL(EventCreate, "", Handle*, unsigned);
  CALL(EventRecord, "", Handle, Handle);
  CALL(EventQuery, "", Handle);
  CALL(EventElapsedTime, "", float*, Handle, Handle);
  CALL(EventDestroy, "_v2", Handle);
  CALL(LaunchKernel, "", Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
       void**);
  CALL(DriverGetVersion, "", int*);
  CALL(FuncSetAttribute, "", Handle, int, int);
  CALL(StreamBeginCapture, "_v2", Handle, int);
  CALL(StreamEndCapture, "", Handle, Handle*);
  CALL(GraphInstantiate, "_v2", Handle*, Handle, Handle*, char*, size_t);
  CALL(GraphLaunch, "", Handle, Handle);
  CALL(GraphDestroy, "", Handle);
  CALL(GraphExecDestroy, "", Handle);

  // Older drivers lack these, so they are looked up only when they are needed.
  struct Recent {
    const SharedLibrary& library;
    CALL(LaunchKernelEx, "", const LaunchConfig*, Handle, void**, void**);
  };
#undef CALL
};

inline const Driver& cu() {
  static const Driver loaded;
  return loaded;
}

inline void check(int status, const char* call) {
  if (status == 0) return;
  const char* reason = nullptr;
  cu().GetErrorString.unchecked(status, &reason);
  throw DeviceError("{} failed: {}", call, reason != nullptr ? reason : "unknown error");
}

// One thread may drive several cards, so each call starts by naming its own.
struct Context {
  Handle handle = nullptr;

  const Driver* operator->() const {
    cu().CtxSetCurrent.unchecked(handle);
    return &cu();
  }
};

template <class T, Call<T> Driver::*Release>
struct Owned {
  explicit Owned(Context owner) : context(owner) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != T()) (context.operator->()->*Release).unchecked(handle);
  }

  Context context;
  T handle{};
};

}  // namespace quern::gpu::cuda
