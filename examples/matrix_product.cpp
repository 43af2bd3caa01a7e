// Multiplies two square matrices of floats: naively, and with tiles in shared memory and in registers.
#include <algorithm>
#include <cmath>
#include <random>

#include "example.h"
#ifdef HAS_CUBLAS
#include "cublas_product.h"
#endif

namespace {

using Matrix = std::vector<float>;  // by rows

constexpr const char* naive_source = R"(
KERNEL naive(GLOBAL float* c, GLOBAL const float* a, GLOBAL const float* b, u32 n) {
  float sum = 0;
  for (u32 k = 0; k < n; ++k) sum += a[INDEX_Y * n + k] * b[k * n + INDEX_X];
  c[INDEX_Y * n + INDEX_X] = sum;
})";

// A block makes 128 by 128 results, and each of its threads ROWS by 8 of them, in squares of 4 by 4. While the threads
// multiply one pair of slabs in shared memory, the next pair is on its way through their registers.
constexpr const char* tiled_source = R"(
#define ROWS 16
#define DEPTH 8  // of a slab; 16 gains 3% on an H100, but needs over 32 KiB
#define LOADS (32 * DEPTH / THREADS_X)  // of float4, by each thread from each slab
#define EACH(i, count) UNROLL for (u32 i = 0; i < (count); ++i)

FUNCTION void spread(float* to, float4 v) { to[0] = v.x, to[1] = v.y, to[2] = v.z, to[3] = v.w; }

KERNEL tiled(GLOBAL float4* c, GLOBAL const float4* a, GLOBAL const float4* b, u32 n) {
  SHARED float4 a_slabs[2][DEPTH][33], b_slabs[2][DEPTH][32];  // a's is transposed, and padded against bank conflicts
  const u32 pitch = n / 4, t = THREAD_X;
  const u32 column = t % 8 + t / 32 % 2 * 8, row = t / 8 % 4 + t / 64 * 4;  // a warp is 8 squares wide and 4 high
  const u32 a_row = t / (DEPTH / 4), a_depth = t % (DEPTH / 4), a_step = 128 / LOADS, b_step = DEPTH / LOADS;
  a += (BLOCK_Y * 128 + a_row) * pitch + a_depth;
  b += t / 32 * pitch + BLOCK_X * 32 + t % 32;

  float sums[ROWS][8] = {{0}};
  float4 next_a[LOADS], next_b[LOADS];
  EACH(i, LOADS) next_a[i] = a[i * a_step * pitch], next_b[i] = b[i * b_step * pitch];
  for (u32 done = 0, slab = 0; done < n; done += DEPTH, slab ^= 1) {
    EACH(i, LOADS) {
      IN_SHARED float* to = (IN_SHARED float*)a_slabs[slab][4 * a_depth] + a_row + i * a_step;
      to[0] = next_a[i].x, to[132] = next_a[i].y, to[264] = next_a[i].z, to[396] = next_a[i].w;
      b_slabs[slab][t / 32 + i * b_step][t % 32] = next_b[i];
    }
    if (done + DEPTH < n) a += DEPTH / 4, b += DEPTH * pitch;
    EACH(i, LOADS) next_a[i] = a[i * a_step * pitch], next_b[i] = b[i * b_step * pitch];
    BARRIER;  // after the loads, or the compiler would put them off until they are needed
    EACH(k, DEPTH) {
      float left[ROWS], right[8];
      EACH(i, ROWS / 4) spread(left + 4 * i, a_slabs[slab][k][row + i * (128 / ROWS)]);
      EACH(j, 2) spread(right + 4 * j, b_slabs[slab][k][column + j * 16]);
      EACH(i, ROWS) EACH(j, 8) sums[i][j] += left[i] * right[j];
    }
  }
  c += (BLOCK_Y * 128 + 4 * row) * pitch + BLOCK_X * 32 + column;
  EACH(i, ROWS) EACH(j, 2) c[(i / 4 * (512 / ROWS) + i % 4) * pitch + j * 16] =
      FLOAT4(sums[i][4 * j], sums[i][4 * j + 1], sums[i][4 * j + 2], sums[i][4 * j + 3]);
})";

// The reference, in blocks that stay in the cache. `c` says how many rows are wanted.
void multiply(Matrix& c, const Matrix& a, const Matrix& b, std::size_t n) {
  for (std::size_t first = 0; first < n; first += 16)
    for (std::size_t i = 0; i < c.size() / n; ++i)
      for (std::size_t k = first; k < first + 16; ++k)
        for (std::size_t j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void multiply_matrices(const Arguments& arguments) {
  // The matrices are padded with zeros to whole tiles, so that the kernels need no bounds.
  const std::size_t size = arguments.number(0, 1024, 1, 32768), n = (size + 127) / 128 * 128;
  const double flops = 2 * std::pow(double(size), 3);
  Matrix a(n * n), b(n * n);
  std::mt19937 random(1);
  std::uniform_real_distribution<float> entry(-1, 1);
  for (Matrix* matrix : {&a, &b})
    for (std::size_t i = 0; i < size; ++i) std::generate_n(&(*matrix)[i * n], size, [&] { return entry(random); });
  const auto agree = [&](const Matrix& some_rows, const Matrix& all) {
    const auto close = [&](float x, float y) { return std::abs(x - y) <= 1e-6f * float(n); };
    return std::equal(some_rows.begin(), some_rows.end(), all.begin(), close);
  };

  const quern::Device device = arguments.device();
  const quern::Buffer<float> on_device_a(device, a), on_device_b(device, b);
  quern::Queue queue(device);
  const auto product = [&](const char* what, const quern::Kernel& kernel, quern::Extent threads) {
    const quern::Buffer<float> c(device, n * n);
    const auto launch = [&] { queue.launch(kernel, threads, c, on_device_a, on_device_b, n); };
    report(what, std::min({seconds_on(queue, launch), seconds_on(queue, launch), seconds_on(queue, launch)}), flops,
           "GFLOP/s");
    return c.read();
  };
  const Matrix naive = product("naive, best of 3", {device, naive_source, "naive", {.block = {32, 8}}}, {n, n});
  const Matrix tiled = product("tiled, best of 3", {device, tiled_source, "tiled", {.block = 128}}, {n, n / 128});
  expect(agree(naive, tiled), "the tiled product");
#ifdef HAS_CUBLAS
  if (device.id().starts_with("cuda")) {
    Matrix c(n * n);
    report("cuBLAS, best of 3", multiply_by_cublas(std::stoi(device.id().substr(5)), c, a, b, int(n)), flops,
           "GFLOP/s");
    expect(agree(c, tiled), "cuBLAS's product");
  }
#endif

  const std::size_t rows = std::min<std::size_t>(size, 256);
  Matrix expected(rows * n);
  report("one CPU core, on up to 256 rows", seconds_of([&] { multiply(expected, a, b, n); }),
         flops * double(rows) / double(size), "GFLOP/s");
  expect(agree(expected, naive) && agree(expected, tiled), "the product");
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "matrix_product [ROWS [DEVICE]]", multiply_matrices); }
