#pragma once

#include <future>
#include <thread>

namespace quern {

// A value that another thread computes. Nothing waits for that thread, so its work must own what it uses.
template <class T>
class Background {
 public:
  template <class Work>
  explicit Background(Work work) {
    std::packaged_task<T()> task(std::move(work));
    value_ = task.get_future();
    std::thread(std::move(task)).detach();
  }

  bool is_ready() const { return value_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
  // Waits, and throws what the work threw.
  const T& get() const { return value_.get(); }

 private:
  std::shared_future<T> value_;
};

}  // namespace quern
