// Freeing a buffer waits for every launch, so buffers go back to a pool instead, to be used again at the same size.
#pragma once

#include <map>
#include <mutex>

#include "gpu/gpu.h"

namespace quern::gpu {

class BufferPool {
 public:
  explicit BufferPool(Gpu& gpu) : gpu_(gpu) {}

  // It goes back when its last holder lets go, on any thread. The pool must still be there.
  std::shared_ptr<GpuBuffer> take(size_t words) {
    std::unique_lock lock(mutex_);
    auto spare = spare_.extract(words);
    lock.unlock();
    return {(spare ? std::move(spare.mapped()) : gpu_.allocate(words)).release(), [this, words](GpuBuffer* buffer) {
              const std::lock_guard held(mutex_);
              spare_.emplace(words, buffer);
            }};
  }

 private:
  Gpu& gpu_;
  std::mutex mutex_;
  std::multimap<size_t, std::unique_ptr<GpuBuffer>> spare_;
};

}  // namespace quern::gpu
