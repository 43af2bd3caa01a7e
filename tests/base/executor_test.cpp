#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>

#include "base/background.h"
#include "base/clock.h"
#include "support/harness.h"

namespace quern::test {
namespace {

void take_a_moment() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

TEST(Executor, WaitsForWorkAndForWhatThatStarts) {
  std::atomic<bool> has_ended = false;
  {
    const Executor executor;
    Executor::start([&] {
      take_a_moment();
      Executor::start([&] {
        take_a_moment();
        has_ended = true;
      });
    });
  }
  EXPECT_TRUE(has_ended);
}

TEST(Executor, AnInnerOneLeavesTheWaitingToTheOuterOne) {
  std::promise<void> go;
  const Executor outer;
  {
    const Executor inner;
    Executor::start([allowed = go.get_future().share()] { allowed.wait(); });
  }
  EXPECT_FALSE(outer.wait_for(0.01));
  go.set_value();
  EXPECT_TRUE(outer.wait_for(30));
}

TEST(Executor, AbandonsADriverCallThatHangs) {
  std::promise<void> go;
  const auto has_ended = std::make_shared<std::atomic<bool>>();
  {
    const Executor executor;
    const auto hang = [has_ended, allowed = go.get_future().share()] {
      allowed.wait();
      *has_ended = true;
    };
    Executor::start(hang, {}, 0);
  }
  EXPECT_FALSE(*has_ended);
  go.set_value();
  EXPECT_TRUE(eventually([&] { return has_ended->load(); }));
}

TEST(Executor, CancelsAReadOfASilentPipeOnceNobodyWantsIt) {
  const Path pipe = scratch("pipe");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const Executor executor;
  std::optional<Background<Bytes>> first(std::in_place, [pipe] { return File(pipe, O_RDONLY).read(1); });
  auto copy = std::exchange(first, std::nullopt);
  EXPECT_FALSE(executor.wait_for(0.1));
  copy.reset();
  EXPECT_TRUE(executor.wait_for(30));
}

}  // namespace
}  // namespace quern::test
