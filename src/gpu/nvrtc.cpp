#include "gpu/nvrtc.h"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/files.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "gpu/driver_signals.h"

namespace quern::gpu {

struct NvrtcLibrary {
  explicit NvrtcLibrary(const std::string& name) : library({name}) {
    int count = 0;
    Version(&major, &minor);
    GetNumSupportedArchs(&count);
    architectures.resize(size_t(count));
    GetSupportedArchs(architectures.data());
  }

  // NVRTC opens this by its bare name, which fails in a folder that the loader does not search.
  void load_builtins() const {
    if (Dl_info own{}; dladdr(reinterpret_cast<void*>(Version), &own) != 0)
      dlopen(Path(own.dli_fname).replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(),
             RTLD_NOW);
  }

  SharedLibrary library;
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
  FUNCTION(GetPTXSize, void*, size_t*);
  FUNCTION(GetPTX, void*, char*);
#undef FUNCTION
  int major = 0, minor = 0;
  std::vector<int> architectures;
};

namespace {

// Those that are chosen, those that the loader knows, and then the toolkits: the default one, and the others from the
// newest.
std::vector<std::string> nvrtc_names() {
  std::vector<std::string> names;
  const std::string chosen = environment("QUERN_LIBNVRTC");
  for (const std::string_view name : split(chosen, ':'))
    if (!name.empty()) names.emplace_back(name);
  if (!names.empty() && !chosen.ends_with(':')) return names;
  names.insert(names.end(), {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"});
  for (const char* pattern : {"/usr/local/cuda*/lib64/libnvrtc.so*", "/opt/cuda*/lib64/libnvrtc.so*"}) {
    glob_t found{};
    glob(pattern, GLOB_NOSORT, nullptr, &found);
    const std::set<std::string, std::greater<>> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    names.insert(names.end(), paths.begin(), paths.end());
  }
  return names;
}

}  // namespace

// A driver loads the machine code of any NVRTC up to its own major version, but PTX only up to its minor version.
// Each library is large, so the search ends at the first that makes machine code for the card.
Nvrtc::Nvrtc(int capability, int driver_version) {
  std::set<std::string> reasons;
  std::string why_none;
  for (const std::string& name : nvrtc_names()) {
    std::shared_ptr<const NvrtcLibrary> one;
    try {
      load_without_signal_handlers([&] { one = std::make_shared<NvrtcLibrary>(name); });
    } catch (const Error& error) {
      if (why_none.empty()) why_none = error.what();
      continue;
    }
    int nearest = 0;
    for (const int known : one->architectures)
      if (known <= capability) nearest = std::max(nearest, known);
    const bool is_exact = nearest == capability;
    if (nearest == 0) {
      reasons.insert(fmt::format("NVRTC {}.{} no longer compiles for sm_{}", one->major, one->minor, capability));
    } else if (1000 * one->major + (is_exact ? 0 : 10 * one->minor) > driver_version) {
      reasons.insert(fmt::format("NVRTC {}.{} is too new for the driver, which has CUDA {}.{}", one->major, one->minor,
                                 driver_version / 1000, driver_version % 1000 / 10));
    } else if (nearest > architecture_) {
      std::tie(library_, architecture_, makes_ptx_) = std::tuple(one, nearest, !is_exact);
      if (is_exact) return;
    }
  }
  if (library_) return;
  if (reasons.empty()) throw Error("NVRTC 11.2 or later is not installed: {}", why_none);
  throw Error("{}; install an older NVRTC", fmt::join(reasons, ", and "));
}

std::string Nvrtc::target() const { return fmt::format("{}_{}", makes_ptx_ ? "compute" : "sm", architecture_); }

std::string Nvrtc::name() const {
  return fmt::format("NVRTC {}.{} for {}", library_->major, library_->minor, target());
}

Bytes Nvrtc::compile(const std::string& source) const {
  const NvrtcLibrary& nvrtc = *library_;
  nvrtc.load_builtins();
  void* program = nullptr;
  if (nvrtc.CreateProgram(&program, source.c_str(), "quern.cu", 0, nullptr, nullptr) != 0)
    throw DeviceError("NVRTC could not start");
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, nvrtc.DestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    get_size(program, &size);
    Bytes bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
  };
  const std::string architecture = "-arch=" + target();
  const std::array options = {architecture.c_str(), "--std=c++17"};  // the default only from NVRTC 12 on
  if (nvrtc.CompileProgram(program, int(options.size()), options.data()) != 0)
    throw DeviceError("NVRTC refused a kernel: {:.2000}", fetch(nvrtc.GetProgramLogSize, nvrtc.GetProgramLog).c_str());
  return makes_ptx_ ? fetch(nvrtc.GetPTXSize, nvrtc.GetPTX) : fetch(nvrtc.GetCUBINSize, nvrtc.GetCUBIN);
}

}  // namespace quern::gpu
