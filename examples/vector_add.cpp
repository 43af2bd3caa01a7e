// Adds two vectors. The kernel is nearly free, so this is about the transfers: plain, pinned, and overlapped.
#include <algorithm>
#include <array>

#include "example.h"

namespace {

constexpr const char* source = R"(
KERNEL add(GLOBAL float* sum, GLOBAL const float* a, GLOBAL const float* b, u32 size) {
  if (INDEX_X < size) sum[INDEX_X] = a[INDEX_X] + b[INDEX_X];
})";

struct Workplace {
  Workplace(const quern::Device& device, std::size_t size)
      : a(device, size), b(device, size), sum(device, size), queue(device) {}

  quern::Buffer<float> a, b, sum;
  quern::Queue queue;
};

void add_vectors(const Arguments& arguments) {
  const std::size_t size = arguments.number(0, 1 << 24, 1, 1u << 31);
  const double bytes = sizeof(float) * double(size);
  const quern::Device device = arguments.device();
  const quern::Kernel add(device, source, "add");

  std::vector<float> a(size), b(size), expected(size), sum(size);
  for (std::size_t i = 0; i < size; ++i) std::tie(a[i], b[i]) = std::pair(float(i % 9973) / 8, float(i % 7919) + 1);
  report("one CPU core", seconds_of([&] { std::ranges::transform(a, b, expected.begin(), std::plus()); }), 3 * bytes,
         "GB/s");

  // Ordinary memory goes through a buffer of the driver's, and the host waits meanwhile.
  Workplace whole(device, size);
  const auto in_plain_memory = [&] {
    whole.a.write(a);
    whole.b.write(b);
    whole.queue.launch(add, size, whole.sum, whole.a, whole.b, size);
    whole.sum.read(sum);
  };
  report("plain memory, in all", seconds_of(in_plain_memory), 3 * bytes, "GB/s");
  expect(sum == expected, "the sum in plain memory");

  // Pinned memory is copied by the device itself, so copies are queued like launches.
  const quern::Pinned<float> pinned_a(device, size), pinned_b(device, size), pinned_sum(device, size);
  std::ranges::copy(a, pinned_a.begin());
  std::ranges::copy(b, pinned_b.begin());
  const auto queue_part = [&](Workplace& place, std::size_t first, std::size_t count) {
    const quern::Event start = place.queue.mark();
    place.queue.upload(place.a, pinned_a.part(first, count));
    place.queue.upload(place.b, pinned_b.part(first, count));
    const quern::Event uploaded = place.queue.mark();
    place.queue.launch(add, count, place.sum, place.a, place.b, count);
    const quern::Event added = place.queue.mark();
    place.queue.download(pinned_sum.part(first, count), place.sum);
    return std::array{start, uploaded, added, place.queue.mark()};
  };
  Workplace fresh(device, size);
  const auto [start, uploaded, added, downloaded] = queue_part(fresh, 0, size);
  report("pinned memory, in all", downloaded.seconds_since(start), 3 * bytes, "GB/s");
  report("  to the device", uploaded.seconds_since(start), 2 * bytes, "GB/s");
  report("  the kernel", added.seconds_since(uploaded), 3 * bytes, "GB/s");
  report("  back to the host", downloaded.seconds_since(added), bytes, "GB/s");
  expect(std::ranges::equal(pinned_sum, expected), "the sum in pinned memory");

  // With three queues, one part goes up while another is added and a third comes down.
  std::ranges::fill(pinned_sum, 0);
  const std::size_t part = size / 24 + 1;
  std::array places = {Workplace(device, part), Workplace(device, part), Workplace(device, part)};
  const auto overlapped = [&] {
    for (std::size_t first = 0; first < size; first += part)
      queue_part(places[first / part % 3], first, std::min(part, size - first));
    for (Workplace& place : places) place.queue.finish();
  };
  report("pinned memory, overlapped, in all", seconds_of(overlapped), 3 * bytes, "GB/s");
  expect(std::ranges::equal(pinned_sum, expected), "the overlapped sum");
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "vector_add [ELEMENTS [DEVICE]]", add_vectors); }
