#include "gpu/nvrtc.h"

#include <algorithm>
#include <memory>

#include "base/files.h"
#include "base/shared_library.h"

namespace quern::gpu {
namespace {

std::vector<std::string> library_names() {
  if (const std::string chosen = environment("QUERN_LIBNVRTC"); !chosen.empty()) return {chosen};
  std::vector<std::string> names;
  for (const std::string folder : {"", "/usr/local/cuda/lib64/", "/opt/cuda/lib64/"})
    for (const char* ending : {"", ".13", ".12", ".11.2"}) names.push_back(folder + "libnvrtc.so" + ending);
  return names;
}

struct Nvrtc {
  SharedLibrary library{library_names()};
#define FUNCTION(name, ...) int (*name)(__VA_ARGS__) = library.function<int(__VA_ARGS__)>("nvrtc" #name)
  FUNCTION(Version, int*, int*);
  FUNCTION(GetNumSupportedArchs, int*);
  FUNCTION(GetSupportedArchs, int*);
  FUNCTION(CreateProgram, void**, const char*, const char*, int, const char* const*, const char* const*);
  FUNCTION(DestroyProgram, void**);
  FUNCTION(CompileProgram, void*, int, const char* const*);
  FUNCTION(GetProgramLogSize, void*, size_t*);
  FUNCTION(GetProgramLog, void*, char*);
  FUNCTION(GetCUBINSize, void*, size_t*);
  FUNCTION(GetCUBIN, void*, char*);
#undef FUNCTION
};

const Nvrtc& nvrtc() {
  static const Nvrtc loaded;
  return loaded;
}

}  // namespace

std::string nvrtc_version(int capability) {
  int major = 0, minor = 0, count = 0;
  nvrtc().Version(&major, &minor);
  nvrtc().GetNumSupportedArchs(&count);
  std::vector<int> known(size_t(count), 0);
  nvrtc().GetSupportedArchs(known.data());
  if (std::ranges::count(known, capability) == 0)
    throw Error("NVRTC {}.{} cannot compile for sm_{}", major, minor, capability);
  return fmt::format("NVRTC {}.{} for sm_{}", major, minor, capability);
}

Bytes nvrtc_compile(const std::string& source, int capability) {
  void* program = nullptr;
  if (nvrtc().CreateProgram(&program, source.c_str(), "quern.cu", 0, nullptr, nullptr) != 0)
    throw DeviceError("NVRTC could not start");
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, nvrtc().DestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    get_size(program, &size);
    Bytes bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
  };
  const std::string architecture = fmt::format("-arch=sm_{}", capability);
  const char* option = architecture.c_str();
  if (nvrtc().CompileProgram(program, 1, &option) != 0)
    throw DeviceError("NVRTC refused a kernel: {:.2000}", fetch(nvrtc().GetProgramLogSize, nvrtc().GetProgramLog));
  return fetch(nvrtc().GetCUBINSize, nvrtc().GetCUBIN);
}

}  // namespace quern::gpu
