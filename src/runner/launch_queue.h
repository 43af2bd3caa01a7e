// A worker's pending launches, each with what is to be done when it completes. They complete in order.
#pragma once

#include <deque>
#include <functional>

#include "runner/worker.h"

namespace quern::runner {

class LaunchQueue {
 public:
  // Nothing while the launch runs. It is called only once all earlier launches have completed.
  using Poll = std::function<std::optional<Completion>()>;

  void push(Poll poll) { pending_.push_back(std::move(poll)); }
  // For what the host has done: it completes in its turn, without being a launch.
  void push_done(Completion completion) {
    push([done = std::move(completion)]() mutable { return std::optional(std::move(done)); });
  }

  std::optional<Completion> poll() {
    std::optional<Completion> completion = pending_.empty() ? std::nullopt : pending_.front()();
    if (completion) pending_.pop_front();
    return completion;
  }

  size_t size() const { return pending_.size(); }
  bool empty() const { return pending_.empty(); }

 private:
  std::deque<Poll> pending_;
};

}  // namespace quern::runner
