#pragma once

#include <future>

#include "base/executor.h"

namespace quern {

// A value that a thread of the executor computes. Dropping the last copy cancels the work but does not wait for it, so
// the work must own what it uses.
template <class T>
class Background {
 public:
  template <class Work>
  explicit Background(Work work, double max_seconds = Executor::no_limit) {
    const auto task = std::make_shared<std::packaged_task<T()>>(std::move(work));
    value_ = task->get_future();
    Executor::start([task] { (*task)(); }, wanted_->source.get_token(), max_seconds);
  }

  bool is_ready() const { return wait_for(0); }
  bool wait_for(double seconds) const {
    return value_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
  }
  void wait() const { value_.wait(); }
  // Waits, and throws what the work threw.
  decltype(auto) get() const { return value_.get(); }

 private:
  struct Wanted {
    ~Wanted() { source.request_stop(); }
    std::stop_source source;
  };

  std::shared_future<T> value_;
  std::shared_ptr<Wanted> wanted_ = std::make_shared<Wanted>();
};

}  // namespace quern
