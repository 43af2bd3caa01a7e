// What the tests of the public API share.
#pragma once

#include "api/boundary.h"
#include "support/harness.h"

namespace quern::test {

using namespace device;

// Only the public error is caught, so an inner one that escapes fails the test.
inline std::string public_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const v1::Error& error) {
    return error.what();
  }
  return "(no error)";
}
#define EXPECT_REFUSED(expression, part) EXPECT_TRUE(mentions(public_error_of([&] { expression; }), part))

class EveryDriver : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string absence = public_error_of([&] { opened_.emplace(GetParam()); });
    if (!opened_) BACKEND_IS_ABSENT(GetParam(), absence);
  }
  const v1::Device& device() const { return *opened_; }

 private:
  std::optional<v1::Device> opened_;
};

#define ON_EVERY_DRIVER(suite) \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values("opencl", "cuda"), [](const auto& kind) { return kind.param; })

}  // namespace quern::test
