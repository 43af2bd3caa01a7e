// Drivers are opened at run time, so one binary starts with or without them.
#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "base/error.h"

namespace quern {

// Never unloaded: drivers leave threads behind.
class SharedLibrary {
 public:
  // Opens the first of `names` that loads.
  explicit SharedLibrary(const std::vector<std::string>& names, int flags = RTLD_LOCAL) {
    std::string first_failure;
    for (const std::string& name : names) {
      handle_ = dlopen(name.c_str(), RTLD_NOW | flags);
      if (handle_ != nullptr) return;
      const char* failure = dlerror();
      if (first_failure.empty()) first_failure = failure;
    }
    throw Error("{}", first_failure);
  }

  template <class Function>
  Function* function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Error("the installed library is too old: it lacks {}", name);
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace quern
