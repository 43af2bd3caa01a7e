#include "bigmul/tuning.h"

#include <algorithm>
#include <charconv>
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
std::vector<Shape> shapes_to_try(const Family& family, u32 length, gpu::GpuLimits limits,
                                 const gpu::DeviceInfo& device) {
  std::vector<Shape> shapes = family.shapes(length, limits, device);
  if (limits.dialect != gpu::Dialect::opencl_nvidia || shapes.empty() || shapes[0].depth == 1) return shapes;
  limits.max_shared_bytes = 99 << 10;
  if (const Shape bolder = family.shapes(length, limits, device)[0]; bolder.depth == 1) {
    shapes.resize(1);
    shapes.push_back(bolder);
  }
  return shapes;
}

size_t time_shapes(gpu::Gpu& gpu, const Family& family, Modulus modulus, const std::vector<Shape>& shapes) {
  std::vector<std::future<std::unique_ptr<Arithmetic>>> builds;
  builds.reserve(shapes.size());
  // The likeliest gets all its kernels now, which mostly saves a second round of compiling.
  for (const Shape& shape : shapes)
    builds.push_back(std::async(std::launch::async, build_transform, std::ref(gpu), std::cref(family), modulus, shape,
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

// A timing holds until these change.
std::string timed_sources(const Family& family, const Shape& shape, bool is_plus, const gpu::GpuLimits& limits) {
  const Modulus modulus(family.largest_exponent(shape.words()), is_plus);
  return family.source(Step::square, shape, modulus, limits, true).text +
         family.source(Step::carry, shape, modulus, limits, true).text;
}

// The choice holds for every exponent of this length.
const Shape& fastest_of(const std::vector<Shape>& shapes, gpu::Gpu& gpu, const Family& family, Modulus modulus) {
  if (shapes.size() == 1) return shapes[0];
  std::string sources;
  for (const Shape& shape : shapes) sources += timed_sources(family, shape, modulus.is_plus, gpu.limits());
  const Bytes choice = gpu::cached_binary("the fastest transform on " + gpu.info().name, sources,
                                          [&] { return Bytes(1, char(time_shapes(gpu, family, modulus, shapes))); });
  return shapes.at(u8(choice[0]));
}

// A family at a length that fills a large card, and takes under 100 MiB.
struct Contender {
  const Family& family;
  Shape shape;
};

// How many times as long the second takes as the first, for each bit that it has room for.
double time_contenders(gpu::Gpu& gpu, const std::vector<Contender>& both) {
  std::vector<std::future<std::unique_ptr<Arithmetic>>> builds;
  builds.reserve(both.size());
  const auto bits = [](const Contender& one) { return one.family.largest_exponent(one.shape.words()); };
  for (const Contender& one : both)
    builds.push_back(std::async(std::launch::async, build_transform, std::ref(gpu), std::cref(one.family), bits(one),
                                one.shape, Use::timing));
  for (const auto& build : builds) build.wait();
  std::array<double, 2> seconds = {unusable, unusable};
  for (size_t i = 0; i < both.size(); ++i) {
    try {
      seconds[i] = seconds_a_squaring(*builds[i].get()) / bits(both[i]);
    } catch (const DeviceError&) {
      if (i != 0 && seconds[0] == unusable) throw;  // one that a driver cannot compile just loses
    }
  }
  return seconds[1] / seconds[0];
}

}  // namespace

const Family& faster_family(gpu::Gpu& gpu, u32 exponent) {
  const Family &fp64 = fp64_family(), &integer = integer_family();
  if (!fp64.runs_on(gpu.limits())) return integer;
  if (!gpu.info().is_gpu) return fp64;  // as on every CPU
  std::vector<Contender> both;
  std::string sources;
  for (const auto& [family, length] : {std::pair(&fp64, 1u << 22), {&integer, 1u << 21}}) {
    const std::vector<Shape> shapes = family->shapes(length, gpu.limits(), gpu.info());
    if (shapes.empty()) return fp64;
    both.push_back({*family, shapes[0]});
    sources += timed_sources(*family, shapes[0], false, gpu.limits());
  }
  const Bytes timed = gpu::cached_binary("the faster arithmetic on " + gpu.info().name, sources,
                                         [&] { return fmt::format("{}", time_contenders(gpu, both)); });
  double ratio = 1;
  std::from_chars(timed.data(), timed.data() + timed.size(), ratio);
  const auto room = [&](const Family& family) { return family.largest_exponent(family.length_for(exponent).value()); };
  const bool fits = !integer.shapes(integer.length_for(exponent).value(), gpu.limits(), gpu.info()).empty();
  return fits && ratio * room(integer) < room(fp64) ? integer : fp64;
}

Batch run_queued(Arithmetic& arithmetic) {
  arithmetic.submit();
  for (Clock clock;; clock.sleep_until(clock.now() + 0.0005))
    if (std::optional<Batch> batch = arithmetic.poll()) return std::move(*batch);
}

std::unique_ptr<Arithmetic> open_tuned_transform(gpu::Gpu& gpu, const Family& family, Modulus modulus, u32 length,
                                                 Use use) {
  if (!family.runs_on(gpu.limits()))
    throw DeviceError("it has no double precision, which --arithmetic fp64 needs; choose integer or auto");
  const std::vector<Shape> shapes = shapes_to_try(family, length, gpu.limits(), gpu.info());
  if (shapes.empty()) throw DeviceError("its local memory is too small for a transform of {} words", length);
  std::unique_ptr<Arithmetic> transform =
      build_transform(gpu, family, modulus, fastest_of(shapes, gpu, family, modulus), use);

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
