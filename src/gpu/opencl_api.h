// OpenCL 1.2, loaded at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#include "base/files.h"
#include "base/shared_library.h"

namespace quern::gpu::opencl {

struct Api {
  SharedLibrary library{{environment("QUERN_LIBOPENCL").empty() ? "libOpenCL.so.1" : environment("QUERN_LIBOPENCL")}};
#define FUNCTION(name) decltype(&cl##name) name = library.function<decltype(cl##name)>("cl" #name)
  FUNCTION(GetPlatformIDs);
  FUNCTION(GetDeviceIDs);
  FUNCTION(GetDeviceInfo);
  FUNCTION(CreateContext);
  FUNCTION(ReleaseContext);
  FUNCTION(CreateCommandQueue);
  FUNCTION(ReleaseCommandQueue);
  FUNCTION(CreateBuffer);
  FUNCTION(ReleaseMemObject);
  FUNCTION(CreateProgramWithSource);
  FUNCTION(CreateProgramWithBinary);
  FUNCTION(BuildProgram);
  FUNCTION(GetProgramInfo);
  FUNCTION(GetProgramBuildInfo);
  FUNCTION(ReleaseProgram);
  FUNCTION(CreateKernel);
  FUNCTION(GetKernelWorkGroupInfo);
  FUNCTION(SetKernelArg);
  FUNCTION(ReleaseKernel);
  FUNCTION(EnqueueNDRangeKernel);
  FUNCTION(EnqueueReadBuffer);
  FUNCTION(EnqueueWriteBuffer);
  FUNCTION(EnqueueCopyBuffer);
  FUNCTION(EnqueueFillBuffer);
  FUNCTION(EnqueueMapBuffer);
  FUNCTION(EnqueueUnmapMemObject);
  FUNCTION(EnqueueMarkerWithWaitList);
  FUNCTION(EnqueueBarrierWithWaitList);
  FUNCTION(Flush);
  FUNCTION(Finish);
  FUNCTION(GetEventInfo);
  FUNCTION(GetEventProfilingInfo);
  FUNCTION(ReleaseEvent);
#undef FUNCTION
};

inline const Api& cl() {
  static const Api loaded;
  return loaded;
}

inline void check_cl(cl_int status, const char* what) {
  if (status != CL_SUCCESS) throw DeviceError("{} failed with OpenCL error {}", what, status);
}

template <class Handle>
using ClOwned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Calls one of the functions that return a handle and take the status last.
template <class Handle, class Create, class... Args>
ClOwned<Handle> create(const char* what, cl_int (*release)(Handle), Create function, Args... args) {
  cl_int status = CL_SUCCESS;
  ClOwned<Handle> handle(function(args..., &status), release);
  check_cl(status, what);
  return handle;
}

// Calls one of the clGet...Info functions. What a driver does not know comes back as zero or empty.
template <class T, class Get, class... Args>
T query(Get function, Args... args) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    size_t size = 0;
    function(args..., 0, nullptr, &size);
    value.resize(size);
    function(args..., size, value.data(), nullptr);
    value.resize(value.find_last_not_of('\0') + 1);
  } else {
    function(args..., sizeof value, &value, nullptr);
  }
  return value;
}

}  // namespace quern::gpu::opencl
