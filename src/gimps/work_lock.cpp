#include "gimps/work_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/clock.h"
#include "base/text.h"

namespace quern::gimps {
namespace {

Path lock_of(Path file) { return file += ".lck"; }

// Some file systems have no links.
bool make_lock(const Path& own, const Path& lock) {
  if (link(own.c_str(), lock.c_str()) == 0) return true;
  const int descriptor = errno == EEXIST ? -1 : open(lock.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno != EEXIST)
    throw Error("cannot make {}: {}", name_of(lock), std::generic_category().message(errno));
  if (descriptor >= 0) close(descriptor);
  return descriptor >= 0;
}

}  // namespace

WorkLocks::Held::~Held() {
  std::error_code ignored;
  if (made_) std::filesystem::remove(*made_, ignored);
}

bool WorkLocks::was_left_by_us(const Path& file) const {
  std::error_code absent;
  return std::filesystem::equivalent(own_file(file), lock_of(file), absent);
}

bool WorkLocks::is_passed_over(const Path& lock) {
  std::error_code gone;
  const auto made_at = std::filesystem::last_write_time(lock, gone);
  if (gone) return false;
  const double age = std::chrono::duration<double>(std::filesystem::file_time_type::clock::now() - made_at).count();
  if (age <= 3600) return false;
  const std::lock_guard guard(mutex_);
  if (warned_of_.insert(lock).second)
    hooks_.warn(fmt::format("the lock {} is {} old, and is passed over; delete it if no program holds it",
                            name_of(lock), describe_seconds(age)));
  return true;
}

std::unique_ptr<WorkLocks::Held> WorkLocks::try_take(const Path& file) {
  const Path lock = lock_of(file);
  auto own = std::make_unique<File>(own_file(file), O_RDWR | O_CREAT);
  if (!own->try_lock()) return nullptr;
  std::error_code ignored;
  std::filesystem::last_write_time(own_file(file), std::filesystem::file_time_type::clock::now(), ignored);
  if (was_left_by_us(file) || make_lock(own_file(file), lock)) return std::make_unique<Held>(std::move(own), lock);
  return is_passed_over(lock) ? std::make_unique<Held>(std::move(own), std::nullopt) : nullptr;
}

std::unique_ptr<WorkLocks::Held> WorkLocks::take(const Path& file) {
  Clock clock;
  bool has_told = false;
  for (const double start = clock.now();; clock.sleep_until(clock.now() + (has_told ? 0.2 : 0.01))) {
    if (auto held = try_take(file)) return held;
    if (clock.now() < start + 0.5) continue;
    if (hooks_.should_stop()) throw StoppedWaiting("{} is still there", name_of(lock_of(file)));
    if (!std::exchange(has_told, true)) hooks_.note("waiting for the lock " + name_of(lock_of(file)));
  }
}

}  // namespace quern::gimps
