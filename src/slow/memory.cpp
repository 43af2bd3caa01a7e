#include "slow/memory.h"

#include "base/executor.h"
#include "base/in_parallel.h"
#include "gpu/sensors.h"
#include "schemes/catalog.h"

namespace quern::slow {

u64 bytes_for_references() { return gpu::free_host_bytes() / 5 * 2; }

u64 usable_bytes(device::Device& device, u64 max_memory) {
  const gpu::DeviceInfo& info = device.info();
  constexpr u64 for_launches = 768 << 20;
  u64 free = info.is_gpu ? device.gpu()->free_bytes() : bytes_for_references();
  if (info.is_gpu) free -= info.has_watchdog ? free / 2 : std::min(free / 4, for_launches);
  return std::min({free, max_memory / 100 * 97, info.max_buffer_bytes / 4096 * 4096});
}

Bytes References::digest(std::string_view password, const hash::Salt& salt) {
  const u64 need = schemes::scratch_bytes(salt);
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return used_ == 0 || used_ + need <= allowed_; });
  used_ += need;
  lock.unlock();
  const auto give_back = [need](References* all) {
    const std::lock_guard held(all->mutex_);
    all->used_ -= need;
    all->freed_.notify_all();
  };
  const std::unique_ptr<References, decltype(give_back)> loan(this, give_back);
  stop_if_cancelled();
  return salt.scheme->reference(password, salt);
}

size_t References::threads_for(u64 scratch_bytes) const {
  return std::clamp<u64>(allowed_ / (scratch_bytes + 1), 1, usable_cores());
}

}  // namespace quern::slow
