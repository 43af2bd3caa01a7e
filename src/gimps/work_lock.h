// The locks of AutoPrimeNet and mfaktc: whoever has made FILE.lck may change FILE.
#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/lines.h"

namespace quern::gimps {

struct WorkHooks {
  Warn note = [](const std::string&) {}, warn = note;
  std::function<bool()> should_stop = [] { return false; };
};

class StoppedWaiting : public Error {
 public:
  using Error::Error;
};

// Such a lock names no owner, so a crash would leave it for good. Ours is a second name of a file in our own folder, on
// which we hold a flock. So the next run knows it for ours, and that nobody holds it.
class WorkLocks {
 public:
  class Held {
   public:
    Held(std::unique_ptr<File> own, std::optional<Path> made) : own_(std::move(own)), made_(std::move(made)) {}
    ~Held();

   private:
    std::unique_ptr<File> own_;
    std::optional<Path> made_;
  };

  WorkLocks(Path own_folder, WorkHooks hooks) : own_folder_(std::move(own_folder)), hooks_(std::move(hooks)) {}

  // Waits for another program's lock, unless that is more than an hour old. Throws StoppedWaiting.
  std::unique_ptr<Held> take(const Path& file);
  // Null instead of waiting.
  std::unique_ptr<Held> try_take(const Path& file);
  bool was_left_by_us(const Path& file) const;

 private:
  Path own_file(const Path& file) const { return own_folder_ / file.filename() += ".lock"; }
  bool is_passed_over(const Path& lock);

  Path own_folder_;
  WorkHooks hooks_;
  std::mutex mutex_;
  std::set<Path> warned_of_;
};

}  // namespace quern::gimps
