// The real OpenCL loader, but its devices describe themselves as these variables say: MOCK_CL_VERSION, and the numbers
// MOCK_CL_TYPE, MOCK_CL_BUS and MOCK_CL_BUFFER_BYTES.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <string>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info which, size_t size, void* value, size_t* needed) {
  constexpr cl_device_info pci_bus_info = 0x410f;
  const std::map<cl_device_info, const char*> variables = {{CL_DEVICE_VERSION, "MOCK_CL_VERSION"},
                                                           {CL_DEVICE_TYPE, "MOCK_CL_TYPE"},
                                                           {pci_bus_info, "MOCK_CL_BUS"},
                                                           {CL_DEVICE_MAX_MEM_ALLOC_SIZE, "MOCK_CL_BUFFER_BYTES"}};
  const char* text = variables.contains(which) ? std::getenv(variables.at(which)) : nullptr;
  if (text == nullptr) {
    static void* const real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetDeviceInfo");
    return reinterpret_cast<decltype(&clGetDeviceInfo)>(real)(device, which, size, value, needed);
  }
  std::string answer = text;
  if (which != CL_DEVICE_VERSION) {
    const cl_ulong number = std::stoul(text) << (which == pci_bus_info ? 32 : 0);
    answer.assign(reinterpret_cast<const char*>(&number), sizeof number);
  }
  if (needed != nullptr) *needed = answer.size();
  if (value != nullptr) answer.copy(static_cast<char*>(value), size);
  return CL_SUCCESS;
}
