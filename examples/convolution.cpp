// Blurs a PNG picture with a disc, as a lens does. Edges are continued outwards, and colours count by their alpha.
#include <algorithm>
#include <cmath>

#include "example.h"
#include "picture.h"

namespace {

// A block fetches its pixels and their surroundings once, and turns them into floats on the way.
constexpr const char* source = R"(
#define SIDE (2 * RADIUS + 1)
#define TILE_WIDTH (THREADS_X + 2 * RADIUS)
#define TILE_HEIGHT (THREADS_Y + 2 * RADIUS)

KERNEL convolve(GLOBAL u16* out, GLOBAL const u16* in, GLOBAL const float* RESTRICT weights, i32 width, i32 height) {
  SHARED float4 tile[TILE_HEIGHT][TILE_WIDTH];
  for (u32 y = THREAD_Y; y < TILE_HEIGHT; y += THREADS_Y)
    for (u32 x = THREAD_X; x < TILE_WIDTH; x += THREADS_X) {
      const i32 column = (i32)(BLOCK_X * THREADS_X + x) - RADIUS, row = (i32)(BLOCK_Y * THREADS_Y + y) - RADIUS;
      GLOBAL const u16* pixel = in + 4 * (min(max(row, 0), height - 1) * width + min(max(column, 0), width - 1));
      const float alpha = pixel[3];
      tile[y][x] = FLOAT4(alpha * pixel[0], alpha * pixel[1], alpha * pixel[2], alpha);
    }
  BARRIER;
  if (INDEX_X >= width || INDEX_Y >= height) return;

  float red = 0, green = 0, blue = 0, alpha = 0;
  for (u32 y = 0; y < SIDE; ++y)
    for (u32 x = 0; x < SIDE; ++x) {
      const float4 pixel = tile[THREAD_Y + SIDE - 1 - y][THREAD_X + SIDE - 1 - x];
      const float weight = weights[y * SIDE + x];
      red += weight * pixel.x, green += weight * pixel.y, blue += weight * pixel.z, alpha += weight * pixel.w;
    }
  const float scale = alpha > 0 ? 1 / alpha : 0, sums[4] = {red * scale, green * scale, blue * scale, alpha};
  for (u32 k = 0; k < 4; ++k) out[4 * (INDEX_Y * width + INDEX_X) + k] = (u16)fmin(sums[k] + 0.5f, 65535.0f);
})";

// The reference, a row at a time.
std::vector<Pixel> convolve(const Picture& in, const std::vector<float>& weights, std::size_t radius) {
  const std::size_t side = 2 * radius + 1, padded = in.width + 2 * radius;
  std::vector<Pixel> out(in.pixels.size());
  std::vector<float> rows(side * 4 * padded), sums(4 * in.width);  // the last rows, in a ring
  for (std::size_t y = 0; y < in.height + 2 * radius; ++y) {
    const Pixel* row = &in.pixels[(std::clamp(y, radius, in.height + radius - 1) - radius) * in.width];
    for (std::size_t x = 0; x < padded; ++x) {
      const Pixel pixel = row[std::clamp(x, radius, in.width + radius - 1) - radius];
      for (std::size_t k = 0; k < 4; ++k)
        rows[4 * (y % side * padded + x) + k] = float(pixel[3]) * float(k < 3 ? pixel[k] : 1);
    }
    if (y < 2 * radius) continue;
    std::ranges::fill(sums, 0);
    for (std::size_t tap = 0; const float weight : weights) {
      const float* from = &rows[4 * ((y - tap / side) % side * padded + side - 1 - tap % side)];
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * from[i];
      ++tap;
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const float alpha = sums[i | 3], sample = i % 4 == 3 || alpha == 0 ? alpha : sums[i] / alpha;
      out[(y - 2 * radius) * in.width + i / 4][i % 4] = std::uint16_t(std::min(sample + 0.5f, 65535.0f));
    }
  }
  return out;
}

void blur(const Arguments& arguments) {
  const int radius = int(arguments.number(0, 7, 1, 12));  // a tile must fit 32 KiB
  Picture picture = read_png(arguments.text(2, "n_body.png"));
  std::vector<float> weights;
  for (int y = -radius; y <= radius; ++y)
    for (int x = -radius; x <= radius; ++x) weights.push_back(x * x + y * y <= radius * radius ? 1 : 0);
  std::ranges::replace(weights, 1.0f, 1 / float(std::ranges::count(weights, 1.0f)));
  const double taps = double(picture.pixels.size() * weights.size());

  const quern::Device device = arguments.device();
  const quern::Kernel kernel(device, source, "convolve",
                             {.block = {32, 8}, .defines = {{"RADIUS", std::to_string(radius)}}});
  const quern::Buffer<Pixel> in(device, picture.pixels), out(device, picture.pixels.size());
  const quern::Buffer<float> on_device(device, weights);
  quern::Queue queue(device);
  const auto launch = [&] {
    queue.launch(kernel, {picture.width, picture.height}, out, in, on_device, picture.width, picture.height);
  };
  report("the kernel, best of 2", std::min(seconds_on(queue, launch), seconds_on(queue, launch)), taps, "G taps/s");

  std::vector<Pixel> expected;
  report("one CPU core", seconds_of([&] { expected = convolve(picture, weights, std::size_t(radius)); }), taps,
         "G taps/s");
  const auto with_transfers = [&] {
    in.write(picture.pixels);
    launch();
    out.read(picture.pixels);
  };
  report("the kernel, with its transfers", seconds_of(with_transfers), taps, "G taps/s");
  const auto close = [](int a, int b) { return std::abs(a - b) <= 2; };  // of 65,535
  expect(
      std::ranges::equal(picture.pixels, expected, [&](Pixel a, Pixel b) { return std::ranges::equal(a, b, close); }),
      "the blurred picture");
  write_png(arguments.text(3, "blurred.png"), picture);
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "convolution [RADIUS [DEVICE [IN.png [OUT.png]]]]", blur);
}
