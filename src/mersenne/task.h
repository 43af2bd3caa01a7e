// Work on residues that comes before or after a test's squarings. It is planned as a whole, queued a launch at a time,
// and so short that it has no checkpoint.
#pragma once

#include <deque>
#include <functional>

#include "base/background.h"
#include "bigmul/arithmetic.h"

namespace quern::mersenne {

class Task {
 public:
  virtual ~Task() = default;

  // Forgets what is under way.
  void start();
  // Queues about so many products, and says how many. None means that it is done, or waits for something.
  u64 advance(bigmul::Arithmetic& arithmetic, u64 products);
  bool is_done() const { return steps_.empty(); }

 protected:
  virtual void plan() = 0;

  // Each of these adds to the plan. `fetch` runs early, on another thread, and so must own what it uses.
  void load(bigmul::Register to, std::function<Big()> fetch);
  void square(bigmul::Register x, u64 times);
  void multiply(bigmul::Register x, bigmul::Register factor);
  void raise(bigmul::Register x, u64 exponent, bigmul::Register spare);
  void read(bigmul::Register from, std::function<void(const Big&)> then);
  // The plan goes no further until this returns true.
  void wait_until(std::function<bool()> is_ready) { steps_.push_back(std::move(is_ready)); }

 private:
  std::deque<std::function<bool()>> steps_;
  std::deque<std::function<Big()>> fetches_;
  std::deque<Background<Big>> fetching_;
  bigmul::Residue reading_;

  // Of the call of `advance` that is running.
  bigmul::Arithmetic* arithmetic_ = nullptr;
  u64 queued_ = 0, allowed_ = 0;
};

}  // namespace quern::mersenne
