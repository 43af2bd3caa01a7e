// Putting a handler back afterwards would leave the whole compilation open, and a signal may come to any thread. So a
// driver's imports of signal() and sigaction() are bound to functions that pass over our signals.
#include "gpu/driver_signals.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <set>
#include <span>
#include <string>

namespace quern::gpu {
namespace {

constexpr std::array kept_signals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};

int sigaction_for_drivers(int number, const struct sigaction* action, struct sigaction* before) {
  return sigaction(number, std::ranges::count(kept_signals, number) != 0 ? nullptr : action, before);
}

sighandler_t signal_for_drivers(int number, sighandler_t handler) {
  return std::ranges::count(kept_signals, number) != 0 ? SIG_DFL : std::signal(number, handler);
}

std::set<std::string> loaded_libraries() {
  std::set<std::string> paths;
  const auto add = [](dl_phdr_info* one, size_t, void* to) {
    static_cast<decltype(paths)*>(to)->emplace(one->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers
void rebind_imports(const std::string& path) {
  // Opening it waits for another thread that may still be loading it, and keeps it loaded.
  void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  link_map* library = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0) return;
  const Elf64_Addr base = library->l_addr;
  std::map<Elf64_Sxword, Elf64_Xword> tags;
  for (const Elf64_Dyn* entry = library->l_ld; entry->d_tag != DT_NULL; ++entry) tags[entry->d_tag] = entry->d_un.d_val;
  const auto address = [&](int tag) { return tags[tag] < base ? base + tags[tag] : tags[tag]; };
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(address(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(address(DT_STRTAB));
  const auto page = Elf64_Addr(getpagesize());
  for (const Elf64_Rela& import :
       std::span(reinterpret_cast<const Elf64_Rela*>(address(DT_JMPREL)), tags[DT_PLTRELSZ] / sizeof(Elf64_Rela))) {
    const std::string_view name = names + symbols[ELF64_R_SYM(import.r_info)].st_name;
    const Elf64_Addr slot = base + import.r_offset;
    if ((name == "signal" || name == "sigaction") &&
        mprotect(reinterpret_cast<void*>(slot / page * page), page, PROT_READ | PROT_WRITE) == 0)
      *reinterpret_cast<void**>(slot) = name == "signal" ? reinterpret_cast<void*>(signal_for_drivers)
                                                         : reinterpret_cast<void*>(sigaction_for_drivers);
  }
}
// NOLINTEND(performance-no-int-to-ptr)

// What a driver does before its imports are bound is undone at the end. Threads that it starts keep the signals
// blocked.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int number : kept_signals) {
      sigaddset(&blocked, number);
      sigaction(number, nullptr, &actions_[number]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &mask_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    for (const std::string& path : loaded_libraries()) {
      if (libraries_.contains(path)) continue;
      rebind_imports(path);
      for (const auto& [number, action] : actions_)
        if (owner_of_handler(number) == path) sigaction(number, &action, nullptr);
    }
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  static std::string owner_of_handler(int number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    Dl_info owner{};
    return dladdr(reinterpret_cast<void*>(action.sa_handler), &owner) != 0 ? owner.dli_fname : "";
  }

  std::set<std::string> libraries_ = loaded_libraries();
  std::map<int, struct sigaction> actions_;
  sigset_t mask_{};
};

}  // namespace

void load_without_signal_handlers(const std::function<void()>& load) {
  const HeldSignals held;
  load();
}

}  // namespace quern::gpu
