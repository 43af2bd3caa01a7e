#include "mersenne/task.h"

#include <bit>

namespace quern::mersenne {
namespace {

// Reading a residue from the disk and checking it takes longer than all that the device does with it.
constexpr size_t fetches_at_once = 3;

}  // namespace

void Task::start() {
  steps_.clear();
  fetches_.clear();
  fetching_.clear();
  plan();
}

u64 Task::advance(bigmul::Arithmetic& arithmetic, u64 products) {
  arithmetic_ = &arithmetic;
  queued_ = 0;
  allowed_ = products;
  for (; !steps_.empty() && queued_ < allowed_; steps_.pop_front()) {
    for (; fetching_.size() < fetches_at_once && !fetches_.empty(); fetches_.pop_front())
      fetching_.emplace_back(std::move(fetches_.front()));
    if (!steps_.front()()) break;
  }
  return queued_;
}

void Task::load(bigmul::Register to, std::function<Big()> fetch) {
  fetches_.push_back(std::move(fetch));
  steps_.emplace_back([=, this] {
    if (!fetching_.front().is_ready()) return false;
    arithmetic_->load(to, fetching_.front().get());
    fetching_.pop_front();
    ++queued_;
    return true;
  });
}

void Task::square(bigmul::Register x, u64 times) {
  steps_.emplace_back([=, this]() mutable {
    const u64 now = std::min(times, allowed_ - queued_);
    arithmetic_->square(x, now, 0);
    queued_ += now;
    return (times -= now) == 0;
  });
}

void Task::multiply(bigmul::Register x, bigmul::Register factor) {
  steps_.emplace_back([=, this] {
    arithmetic_->multiply(x, factor);
    ++queued_;
    return true;
  });
}

void Task::raise(bigmul::Register x, u64 exponent, bigmul::Register spare) {
  if (exponent == 0) return load(x, [] { return Big(1); });
  steps_.emplace_back([=, this] {
    arithmetic_->copy(spare, x);
    ++queued_;
    return true;
  });
  for (auto bit = u32(std::bit_width(exponent)) - 1; bit-- != 0;) {
    square(x, 1);
    if ((exponent >> bit & 1) != 0) multiply(x, spare);
  }
}

void Task::read(bigmul::Register from, std::function<void(const Big&)> then) {
  steps_.emplace_back([=, this] {
    reading_ = arithmetic_->read(from);
    ++queued_;
    return true;
  });
  steps_.emplace_back([this, then = std::move(then)] {
    if (!bigmul::has_arrived(reading_)) return false;
    then(reading_.get());
    return true;
  });
}

}  // namespace quern::mersenne
