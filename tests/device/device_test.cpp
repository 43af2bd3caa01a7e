#include <algorithm>

#include "codegen/gpu_source.h"
#include "device/discovery.h"
#include "device/gpu_device.h"
#include "gpu/kernel_cache.h"
#include "gpu/nvrtc.h"
#include "ir/interpreter.h"
#include "ir/passes.h"
#include "search/selftest.h"
#include "support/harness.h"
#include "support/random_program.h"

namespace quern::test {
namespace {

using namespace codegen;
using namespace device;
using namespace gpu;
using namespace hash;
using namespace ir;
using namespace search;

Launch random_launch(Device& device, const Program& program, u64 seed, Rectangle area) {
  return {device.compile(program),
          area,
          random_words(seed, random_inputs),
          {std::make_shared<Words>(random_words(seed + 1, random_table_words)),
           std::make_shared<Words>(random_words(seed + 2, random_table_words))},
          ~u32(0)};
}

void expect_scores_of_the_interpreter(Device& device, const Program& program, u64 seed, Rectangle area) {
  const Launch launch = random_launch(device, program, seed, area);
  const Outcome outcome = launch_and_wait(device, launch);
  EXPECT_EQ(outcome.cells, area.cells());
  std::vector<std::array<u32, 3>> got, expected;
  for (const Report& report : outcome.reports) got.push_back({report.row, report.column, report.score});
  std::ranges::sort(got);
  const Code code = schedule(program);
  Interpreter values(program.graph);
  for (u32 row = area.first_row; row < area.first_row + area.rows; ++row) {
    for (u32 column = area.first_column; column < area.first_column + area.columns; ++column) {
      values.run(code, {launch.inputs, launch.table_views(), {}, row, column});
      if (values[program.score] < launch.bound) expected.push_back({row, column, u32(values[program.score])});
    }
  }
  ASSERT_EQ(got, expected) << "seed " << seed;
}

TEST_P(EveryBackend, ScoresRandomProgramsAsTheInterpreterDoes) {
  for (u64 seed = 0; seed < (compiles_slowly() ? 6 : 40); ++seed)
    expect_scores_of_the_interpreter(*device, random_program(seed, 200, false), seed, {u32(seed << 20), 67, 5, 19});
}

TEST_P(EveryBackend, KeepsTheStateOfRandomPrograms) {
  constexpr u32 rows = 83, capacity = 100;
  for (u64 seed = 0; seed < (compiles_slowly() ? 4 : 40); ++seed) {
    const Program program = random_program(seed, 200, true, seed % 2 == 0);
    constexpr u32 words = random_state_words + random_memory_words;
    const Words first = random_words(seed, size_t(capacity) * words);
    Launch launch = random_launch(*device, program, seed, {7, rows});
    launch.state = device->make_state(capacity, words, first);
    launch.snapshot = true;
    launch_and_wait(*device, launch);
    const Words last = launch_and_wait(*device, launch).snapshot;
    for (u32 row = 0; row < capacity; ++row) {
      Words state = row_of(first, capacity, row);
      for (int pass = 0; pass < 2 && row < rows; ++pass)
        std::ranges::copy(interpret(program, {launch.inputs, launch.table_views(), state, 7 + row, 0, state}),
                          state.begin());
      ASSERT_EQ(row_of(last, capacity, row), state) << "seed " << seed << ", row " << row;
    }
  }
}

// Nested loops, a branch, and indices that differ by row, with the standard library as the oracle.
TEST_P(EveryBackend, SortsEachRowsMemory) {
  constexpr u32 rows = 83, words = 9;
  Program program{.memory_words = words};
  const Value count = input(program.graph, 0), turn = row_index(program.graph) & 1;
  const auto compare = [&](Value i, const std::vector<Value>&) {
    const Value left = select(turn, count - i, i), right = select(turn, left - 1, left + 1);
    const Value a = fetch(left), b = fetch(right);
    store(left, select(less(b, a), b, a));
    store(right, select(less(b, a), a, b));
    return std::vector<Value>();
  };
  repeat(count + 3, {}, [&](Value pass, const std::vector<Value>& none) {
    return repeat(less(pass, count), none, [&](Value, const auto&) { return repeat(count - pass, none, compare); });
  });
  const Words first = random_words(1, size_t(rows) * words);
  const Words last = launch_and_wait(*device, {.kernel = device->compile(program),
                                               .area = {0, rows},
                                               .inputs = {words - 1},
                                               .state = device->make_state(rows, words, first),
                                               .snapshot = true})
                         .snapshot;
  for (u32 row = 0; row < rows; ++row) {
    Words expected = row_of(first, rows, row);
    row % 2 == 0 ? std::ranges::sort(expected) : std::ranges::sort(expected, std::greater());
    ASSERT_EQ(row_of(last, rows, row), expected) << "row " << row;
  }
}

TEST_P(EveryBackend, TakesMoreArgumentsAndExportsThanFitItsFastMemory) {
  Program program;
  Graph& graph = program.graph;
  Value job = input(graph, 0), row = row_index(graph), column = column_index(graph), sum = row * column;
  for (int i = 0; i < 1100; ++i) {
    sum = sum * (job = (job * 5 + 2) | 1);
    if (i % 8 == 0) sum = sum - (row = row * 7 + 1);
    if (i % 2 == 0) sum = sum - (column = column * 3 + 1);
  }
  program.score = sum.id();
  expect_scores_of_the_interpreter(*device, program, 1, {1, 20, 1, 40});
}

TEST_P(EveryBackend, RunsAChain) { EXPECT_NO_THROW(check_chain(device, *hash_named("sha256"))); }

TEST_P(EveryBackend, ReducesToTheBestScoreAndSaysWhenReportsOverflow) {
  Program program;
  program.score = (rotl((row_index(program.graph) * 1000 + column_index(program.graph)) ^ 54321, 9) + 17).id();
  Launch launch{.kernel = device->compile(program), .area = {0, 100, 0, 1000}, .bound = ~u32(0), .improving = true};
  const Outcome best = launch_and_wait(*device, launch);
  EXPECT_FALSE(best.overflowed);
  const Report lowest = std::ranges::min(best.reports, {}, &Report::score);
  EXPECT_EQ(std::tuple(lowest.row, lowest.column, lowest.score), std::tuple(54, 321, 17));
  launch.improving = false;
  EXPECT_TRUE(launch_and_wait(*device, launch).overflowed);
}

class PretendedCard : public Gpu {
 public:
  PretendedCard(std::unique_ptr<Gpu> real, GpuLimits limits) : real_(std::move(real)), limits_(limits) {}

  const DeviceInfo& info() const override { return real_->info(); }
  GpuLimits limits() const override { return limits_; }
  std::unique_ptr<GpuQueue> make_queue() override { return real_->make_queue(); }
  std::unique_ptr<GpuBuffer> allocate(size_t words) override { return real_->allocate(words); }
  void write(GpuBuffer& to, std::span<const u32> words) override { real_->write(to, words); }
  void read(const GpuBuffer& from, size_t first, std::span<u32> words) override { real_->read(from, first, words); }
  std::unique_ptr<GpuFunction> build(const std::string& source) override { return real_->build(source); }

 private:
  std::unique_ptr<Gpu> real_;
  GpuLimits limits_;
};

TEST_P(EveryBackend, RunsTheSumsOfEachGenerationOfNvidiasCards) {
  const bool cuda = GetParam() == "cuda";
  if (!cuda && !mentions(device->info().name, "NVIDIA")) GTEST_SKIP() << "only NVIDIA's cards differ in that";
  EXPECT_GT(device->gpu()->limits().generation, 0);
  for (const u32 generation : {6u, 8u, 9u}) {
    GpuLimits limits = device->gpu()->limits();
    limits.generation = generation;
    const auto card = make_gpu_device(std::make_unique<PretendedCard>(cuda ? open_cuda(0) : open_opencl(0), limits));
    expect_scores_of_the_interpreter(*card, random_program(generation, 200, false), 3, {0, 67, 0, 41});
    EXPECT_NO_THROW(check_lengths(*card, Expression("md5"), KernelKind::special, std::array<size_t, 1>{8}));
  }
}

// A card whose registers allow 24 threads a block, and on which more than one row a thread spills.
class SmallCard final : public PretendedCard {
 public:
  SmallCard() : PretendedCard(open_opencl(0), {open_opencl(0)->limits().dialect, 64, 2048, 256}) {}

  std::unique_ptr<GpuFunction> build(const std::string& source) override {
    auto function = PretendedCard::build(source);
    function->threads_per_block = 24;
    function->spilled_bytes = mentions(source, "#define ROWS_PER_THREAD 1u") ? 0 : 64;
    return function;
  }
};

TEST(GpuDevice, FitsItsKernelsToASmallCard) {
  if (const std::string absence = error_of(list_opencl); absence != "(no error)") BACKEND_IS_ABSENT("opencl", absence);
  const auto device = make_gpu_device(std::make_unique<SmallCard>());
  const Program program = random_program(3, 200, false);
  EXPECT_EQ(device->compile(program)->rows_at_once, 16);
  expect_scores_of_the_interpreter(*device, program, 3, {0, 67, 0, 41});
  EXPECT_NO_THROW(check_lengths(*device, Expression("sha1"), KernelKind::special, std::array<size_t, 1>{119}));
}

TEST(Nvrtc, CompilesWhatThePrinterWritesEvenWithoutACard) {
  if (const std::string absence = error_of([] { Nvrtc(90, 99000); }); absence != "(no error)") GTEST_SKIP() << absence;
  for (const bool with_state : {false, true}) {
    const Staged staged = stage(optimize(random_program(5, 200, with_state), {.sums = ir::Sums::all_by_multiply}));
    EXPECT_TRUE(Nvrtc(90, 99000).compile(print_kernel(staged, {2, 16, 3}, Dialect::cuda)).starts_with("\177ELF"));
  }
  EXPECT_TRUE(mentions(error_of([] { Nvrtc(90, 99000).compile("nonsense"); }), "refused"));
}

TEST(KernelCache, CompilesOnceForEachSourceAndCompilerUnlessDamaged) {
  setenv("XDG_CACHE_HOME", scratch("cache").c_str(), 1);
  int compiled = 0;
  const auto compile = [&] { return fmt::format("binary {}", ++compiled); };
  EXPECT_EQ(cached_binary("v1", "source", compile), "binary 1");
  EXPECT_EQ(cached_binary("v1", "source", compile), "binary 1");
  for (const Path& entry : std::filesystem::directory_iterator(scratch("cache/quern/kernels")))
    replace_file(entry, read_file(entry) + "x");
  EXPECT_EQ(cached_binary("v1", "source", compile), "binary 2");
  EXPECT_EQ(cached_binary("v2", "source", compile), "binary 3");
  EXPECT_EQ(cached_binary("v1", "other", compile), "binary 4");
  setenv("XDG_CACHE_HOME", "/dev/null/nowhere", 1);
  EXPECT_EQ(cached_binary("v1", "source", compile), "binary 5");
}

TEST(Discovery, ChoosesEachDeviceOnce) {
  EXPECT_EQ(choose_devices("cpu, CPU").devices.size(), 1);
  const Inventory all = list_devices();
  const auto cards =
      std::ranges::count_if(all.devices, [](const DeviceInfo& one) { return one.id.starts_with("cuda"); });
  const auto twins =
      std::ranges::count_if(all.devices, [](const DeviceInfo& one) { return one.name.starts_with("NVIDIA"); });
  if (cards == 0 || twins != 2 * cards) GTEST_SKIP() << "no card is listed by both CUDA and OpenCL";
  const Inventory chosen = choose_devices("cuda,opencl");
  EXPECT_EQ(std::ranges::count_if(chosen.devices, [](const DeviceInfo& one) { return one.name.starts_with("NVIDIA"); }),
            cards);
}

TEST(Sensors, ReadHwmonAndDisplays) {
  setenv("QUERN_SYSFS", scratch("sys").c_str(), 1);
  const std::string card = "sys/bus/pci/devices/0000:7f:00.0/";
  write_scratch(card + "hwmon/hwmon3/temp1_input", "67500\n");
  write_scratch(card + "hwmon/hwmon3/power1_average", "212000000\n");
  write_scratch(card + "drm/card0/card0-DP-1/status", "disconnected\n");
  const Reading reading = sensor_of({.id = "opencl:0", .name = "", .pci_address = "0000:7f:00.0", .is_gpu = true})();
  EXPECT_DOUBLE_EQ(reading.celsius.value_or(0), 67.5);
  EXPECT_DOUBLE_EQ(reading.watts.value_or(0), 212);
  EXPECT_FALSE(sensor_of({.id = "cpu", .name = ""})().celsius);
  EXPECT_FALSE(drives_a_display("0000:7f:00.0"));
  write_scratch(card + "drm/card0/card0-HDMI-A-1/status", "connected\n");
  EXPECT_TRUE(drives_a_display("0000:7f:00.0"));
}

}  // namespace
}  // namespace quern::test
