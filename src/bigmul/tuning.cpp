#include "bigmul/tuning.h"

#include <algorithm>
#include <limits>

#include "base/clock.h"
#include "base/error.h"
#include "gpu/kernel_cache.h"

namespace quern::bigmul {
namespace {

constexpr double unusable = std::numeric_limits<double>::infinity();

// In launches of about 5 ms, and on words that look random, since zeros would save the card power.
double seconds_a_squaring(Arithmetic& transform) {
  transform.load(0, 3);
  double best = unusable;
  for (u64 times = 1, total = 0, rounds = 0; rounds < 4; total += times) {
    transform.square(0, times, 0);
    const Batch batch = run_queued(transform);
    const double each = std::max(batch.end - batch.start, 1e-6) / double(times);
    if (total > 32) best = std::min(best, each), ++rounds;
    times = std::clamp<u64>(u64(0.005 / each), 1, 129);
  }
  return best;
}

// NVIDIA's OpenCL says that a block may have 48 KiB, but recent drivers grant what the card has.
std::vector<Shape> shapes_to_try(u32 length, gpu::GpuLimits limits, const gpu::DeviceInfo& device) {
  std::vector<Shape> shapes = shapes_for(length, limits, device);
  if (limits.dialect != gpu::Dialect::opencl_nvidia || shapes.empty() || shapes[0].depth == 1) return shapes;
  limits.max_shared_bytes = 99 << 10;
  if (const Shape bolder = shapes_for(length, limits, device)[0]; bolder.depth == 1) {
    shapes.resize(1);
    shapes.push_back(bolder);
  }
  return shapes;
}

size_t time_shapes(gpu::Gpu& gpu, Modulus modulus, const std::vector<Shape>& shapes) {
  std::vector<std::future<std::unique_ptr<Arithmetic>>> builds;
  builds.reserve(shapes.size());
  // The likeliest gets all its kernels now, which mostly saves a second round of compiling.
  for (const Shape& shape : shapes)
    builds.push_back(std::async(std::launch::async, build_transform, std::ref(gpu), modulus, shape,
                                builds.empty() ? Use::tests : Use::timing));
  for (const auto& build : builds) build.wait();
  std::vector<double> seconds;
  for (auto& build : builds) {
    try {
      seconds.push_back(seconds_a_squaring(*build.get()));
    } catch (const DeviceError&) {
      if (seconds.empty()) throw;
      seconds.push_back(unusable);  // it asks too much of this card
    }
  }
  return size_t(std::ranges::min_element(seconds) - seconds.begin());
}

// The choice holds for every exponent of this length, and until the kernels change.
const Shape& fastest_of(const std::vector<Shape>& shapes, gpu::Gpu& gpu, Modulus modulus) {
  if (shapes.size() == 1) return shapes[0];
  std::string sources;
  for (const Shape& shape : shapes)
    for (const Step step : {Step::square, Step::carry})
      sources +=
          print_step(step, shape, {largest_exponent_for(shape.words()), modulus.is_plus}, gpu.limits(), true).text;
  const Bytes choice = gpu::cached_binary("the fastest transform on " + gpu.info().name, sources,
                                          [&] { return Bytes(1, char(time_shapes(gpu, modulus, shapes))); });
  return shapes.at(u8(choice[0]));
}

}  // namespace

Batch run_queued(Arithmetic& arithmetic) {
  arithmetic.submit();
  for (Clock clock;; clock.sleep_until(clock.now() + 0.0005))
    if (std::optional<Batch> batch = arithmetic.poll()) return std::move(*batch);
}

std::unique_ptr<Arithmetic> open_tuned_transform(gpu::Gpu& gpu, Modulus modulus, u32 length, Use use) {
  if (!gpu.limits().has_doubles)
    throw DeviceError("it has no double precision, which the transform needs; choose another with --device");
  const std::vector<Shape> shapes = shapes_to_try(length, gpu.limits(), gpu.info());
  if (shapes.empty()) throw DeviceError("its local memory is too small for a transform of {} words", length);
  std::unique_ptr<Arithmetic> transform = build_transform(gpu, modulus, fastest_of(shapes, gpu, modulus), use);

  // Some drivers finish compiling in a kernel's first launch, which would spoil the runner's pacing.
  transform->load(0, 3);
  transform->square(0, 1, 0);
  transform->multiply(0, 0);
  if (use == Use::pm1) {
    transform->load(1, 1);
    transform->keep(1, 1);
    transform->raise(1, 1, 1);
    transform->keep(0, 1);
    transform->multiply_by_kept(0, 0, 1);
  }
  const Residue result = transform->read(0);
  run_queued(*transform);
  if (result.get() != (use == Use::pm1 ? 81 * (3 - 1) : 81))
    throw DeviceError("it gets a product of small numbers wrong");
  return transform;
}

}  // namespace quern::bigmul
