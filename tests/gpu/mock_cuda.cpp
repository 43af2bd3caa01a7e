// A libcuda whose cards run nothing. It says on standard error what it loads.
//   MOCK_CUDA_VERSION      of the driver, such as 12040
//   MOCK_CUDA_CARDS        compute capabilities, such as 61,89
//   MOCK_CUDA_ONE_ADDRESS  if set, the cards are slices of one
//   MOCK_CUDA_FAILS        the one of cuDevicePrimaryCtxRetain, cuModuleLoadData and cuLaunchKernel that fails
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

std::string setting(const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; }
int status_of(const char* call) { return setting("MOCK_CUDA_FAILS") == call ? 999 : 0; }

std::vector<int> cards() {
  std::vector<int> all;
  std::istringstream list(setting("MOCK_CUDA_CARDS"));
  for (std::string one; std::getline(list, one, ',');) all.push_back(std::stoi(one));
  return all;
}

template <class T, class Value>
int give(T* to, Value value) {
  *to = T(value);
  return 0;
}

int copy(void* to, const void* from, size_t bytes) {
  std::memmove(to, from, bytes);
  return 0;
}

int release(void* memory) {
  std::free(memory);
  return 0;
}

int some_handle;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {

int cuDriverGetVersion(int* version) { return give(version, std::stoi(setting("MOCK_CUDA_VERSION"))); }
int cuGetErrorString(int, const char** text) { return give(text, "the mock says no"); }
int cuDeviceGetCount(int* count) { return give(count, cards().size()); }
int cuDeviceGet(int* card, int index) { return give(card, index); }
int cuDeviceTotalMem_v2(size_t* bytes, int) { return give(bytes, 1 << 30); }
int cuMemGetInfo_v2(size_t* free, size_t* total) { return give(free, *total = 1 << 30); }

int cuDeviceGetName(char* name, int size, int card) {
  return int(std::snprintf(name, size_t(size), "Mock %d", cards().at(size_t(card))) < 0);
}

int cuDeviceGetPCIBusId(char* address, int size, int card) {
  const int bus = setting("MOCK_CUDA_ONE_ADDRESS").empty() ? 0xe0 + card : 0xe0;
  return int(std::snprintf(address, size_t(size), "0000:%02X:00.0", bus) < 0);
}

int cuDeviceGetAttribute(int* value, int which, int card) {
  const int capability = cards().at(size_t(card));
  std::map<int, int> known = {{1, 1024},  {8, 48 << 10},         {16, 2},
                              {39, 2048}, {75, capability / 10}, {76, capability % 10}};
  return give(value, known[which]);
}

int cuDevicePrimaryCtxRetain(void** context, int) { return give(context, &some_handle) + status_of(__func__); }

int cuModuleLoadData(void** module, const char* image) {
  const bool is_machine_code = std::strncmp(image, "\177ELF", 4) == 0;
  const char* target = is_machine_code ? nullptr : std::strstr(image, ".target sm_");
  if (!is_machine_code && target == nullptr) return 200;
  const std::string what = is_machine_code ? "machine code" : "PTX for " + std::to_string(std::stoi(target + 11));
  static_cast<void>(std::fprintf(stderr, "mock: loaded %s\n", what.c_str()));
  return give(module, &some_handle) + status_of(__func__);
}

int cuLaunchKernel() { return status_of(__func__); }
int cuFuncGetAttribute(int* value, int which, void*) { return give(value, which == 0 ? 256 : 0); }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks) { return give(blocks, 4); }
int cuEventElapsedTime(float* milliseconds) { return give(milliseconds, 1); }
int cuMemAlloc_v2(void** memory, size_t bytes) { return give(memory, std::calloc(bytes, 1)); }
int cuMemAllocHost_v2(void** memory, size_t bytes) { return give(memory, std::calloc(bytes, 1)); }
int cuMemFree_v2(void* memory) { return release(memory); }
int cuMemFreeHost(void* memory) { return release(memory); }
int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }

#define SUCCEEDS(name) \
  int cu##name() { return 0; }
SUCCEEDS(Init)
SUCCEEDS(DevicePrimaryCtxSetFlags_v2)
SUCCEEDS(CtxSetCurrent)
SUCCEEDS(ModuleGetFunction)
SUCCEEDS(ModuleUnload)
SUCCEEDS(MemsetD32Async)
SUCCEEDS(StreamCreate)
SUCCEEDS(StreamSynchronize)
SUCCEEDS(StreamWaitEvent)
SUCCEEDS(StreamDestroy_v2)
SUCCEEDS(EventCreate)
SUCCEEDS(EventRecord)
SUCCEEDS(EventQuery)
SUCCEEDS(EventDestroy_v2)
SUCCEEDS(FuncSetAttribute)
SUCCEEDS(StreamBeginCapture_v2)
SUCCEEDS(StreamEndCapture)
SUCCEEDS(GraphInstantiate_v2)
SUCCEEDS(GraphLaunch)
SUCCEEDS(GraphDestroy)
SUCCEEDS(GraphExecDestroy)
SUCCEEDS(LaunchKernelEx)
}
// NOLINTEND(readability-identifier-naming)
