// Kernels of every kind, through compilers for cards that we do not have.
#include <mutex>
#include <regex>
#include <set>

#include "api/kernel.h"
#include "base/executor.h"
#include "bench/measure.h"
#include "bigmul/kernel_source.h"
#include "codegen/gpu_source.h"
#include "device/gpu_device.h"
#include "gpu/nvrtc.h"
#include "gpu/test_nvrtc.h"
#include "keyspace/ruled_space.h"
#include "schemes/catalog.h"
#include "search/find_job.h"

namespace quern::test {
namespace {

// Keeps the sources that it is asked to build, and runs nothing.
class SourceCollector final : public gpu::Gpu {
 public:
  SourceCollector(gpu::GpuLimits limits, std::set<std::string>& sources) : limits_(limits), sources_(sources) {}

  const gpu::DeviceInfo& info() const override { return info_; }
  gpu::GpuLimits limits() const override { return limits_; }
  std::unique_ptr<gpu::GpuQueue> make_queue() override { throw DeviceError("it runs nothing"); }
  std::unique_ptr<gpu::GpuBuffer> allocate(size_t) override { return std::make_unique<gpu::GpuBuffer>(); }
  void write(gpu::GpuBuffer&, std::span<const u32>) override {}
  void read(const gpu::GpuBuffer&, size_t, std::span<u32>) override {}

  std::unique_ptr<gpu::GpuFunction> build(const std::string& source) override {
    const std::lock_guard lock(mutex_);
    sources_.insert(source);
    auto function = std::make_unique<gpu::GpuFunction>();
    function->threads_per_block = 256;
    return function;
  }

 private:
  gpu::DeviceInfo info_{.id = "mock", .name = "", .is_gpu = true, .memory_bytes = 1 << 30};
  gpu::GpuLimits limits_;
  std::mutex mutex_;
  std::set<std::string>& sources_;
};

gpu::GpuLimits limits_for(gpu::Dialect dialect) {
  return {dialect, 256, 48 << 10, 4096, 48 << 10, true, false, dialect == gpu::Dialect::opencl ? 0u : 8u};
}

// Searches, rules, stored hashes, tables, and a user's own.
std::set<std::string> search_kernels(gpu::Dialect dialect) {
  std::set<std::string> sources;
  for (const auto& [part, hash] : {std::pair("find-pattern", "fnv1a-64"),
                                   {"near-sentences", "sha1"},
                                   {"pow", "sha256"},
                                   {"find-rules", "md4"},
                                   {"find-pattern", "phpass"},
                                   {"table", "md4"}}) {
    const size_t before = sources.size();
    const std::shared_ptr<Device> device =
        make_gpu_device(std::make_unique<SourceCollector>(limits_for(dialect), sources));
    const Executor compiling;
    bench::compile_ahead(bench::choose_workloads({part}, schemes::expression_named(hash), *device), device);
    EXPECT_TRUE(compiling.wait_for(100));
    EXPECT_GT(sources.size(), before) << part << " of " << hash;
  }
  for (const char* name : {"bcrypt", "argon2", "scrypt", "yescrypt"})
    sources.insert(codegen::print_native_kernel(
        schemes::expression_named(name).scheme()->native.value().loop->for_gpu(limits_for(dialect)), dialect));
  sources.insert(detail::with_prelude(R"(
    KERNEL own(GLOBAL double* out, GLOBAL u32* count) {
      SHARED float4 tile[THREADS_X];
      tile[THREAD_X] = FLOAT4(0x1p-3f, 1, 2, 3);
      BARRIER;
      out[INDEX_X] = sqrt((double)tile[0].x) + ATOMIC_MAX(count, ROTL32(BLOCK_X, 3));
    })",
                                      {}, dialect, true));
  return sources;
}

// Its carries need 64 bits.
std::string transform_kernel(size_t step, const gpu::GpuLimits& limits) {
  const bigmul::Shape shape{{.radices = {4, 4}, .threads = 32}, {.radices = {4, 4}, .threads = 32}, 3};
  return print_step(bigmul::Step(step), shape, 1536 * 25 + 1, limits, true).text;
}

class EveryNvrtc : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Of, EveryNvrtc, testing::Values("11.8", "12.0", "12.9", "13.0"));

// The kernels take turns at the architectures: all pairs would take many minutes.
TEST_P(EveryNvrtc, CompilesKernelsOfEveryKind) {
  NEEDS_NVRTC(GetParam());
  std::vector capabilities = {75, 80, 86, 89, 90, 100, 120};
  if (GetParam() != "13.0") capabilities.insert(capabilities.begin(), {61, 70});
  size_t turn = u8(GetParam().back());
  const auto next = [&] { return gpu::Nvrtc(capabilities[turn++ % capabilities.size()], 13000); };
  for (const std::string& source : search_kernels(gpu::Dialect::cuda)) {
    const gpu::Nvrtc nvrtc = next();
    EXPECT_EQ(error_of([&] { nvrtc.compile(source); }), "(no error)") << nvrtc.name();
  }
  for (size_t step = 0; step < bigmul::step_names.size(); ++step) {
    const gpu::Nvrtc nvrtc = next();
    gpu::GpuLimits limits = limits_for(gpu::Dialect::cuda);
    limits.starts_early = nvrtc.architecture() >= 90;
    EXPECT_EQ(error_of([&] { nvrtc.compile(transform_kernel(step, limits)); }), "(no error)") << nvrtc.name();
  }
}

TEST(Amdgcn, ClangCompilesKernelsOfEveryKind) {
  if (!is_installed("clang")) GTEST_SKIP() << "clang is not installed";
  std::set<std::string> sources = search_kernels(gpu::Dialect::opencl);
  for (size_t step = 0; step < bigmul::step_names.size(); ++step)
    sources.insert(transform_kernel(step, limits_for(gpu::Dialect::opencl)));
  for (size_t turn = 0; const std::string& source : sources) {
    const Finished run =
        Process({"clang", "-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "--target=amdgcn-amd-amdhsa",
                 "-nogpulib", "-O1", "-w", turn++ % 2 == 0 ? "-mcpu=gfx906" : "-mcpu=gfx1030", "-c",
                 write_scratch("kernel.cl", source), "-o", scratch("kernel.o")})
            .wait();
    EXPECT_EQ(run.exit_code, 0) << run.err.substr(0, 1000);
  }
}

// They share some text with CUDA's, which must be right in both languages.
TEST(Nvptx, ClangAcceptsTheKernelsForNvidiasOpenCl) {
  if (!is_installed("clang")) GTEST_SKIP() << "clang is not installed";
  for (const std::string& source : search_kernels(gpu::Dialect::opencl_nvidia)) {
    const Finished run =
        Process({"clang", "-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-Dasm=__asm__",
                 "--target=nvptx64-nvidia-nvcl", "-fsyntax-only", "-w", write_scratch("kernel.cl", source)})
            .wait();
    EXPECT_EQ(run.exit_code, 0) << run.err.substr(0, 1000);
  }
}

TEST(Mailboxes, PassWideCarriesWithoutWideAtomics) {
  if (const std::string absence = error_of(gpu::list_opencl); absence != "(no error)")
    BACKEND_IS_ABSENT("opencl", absence);
  const std::unique_ptr<gpu::Gpu> card = gpu::open_opencl(0);
  const auto function =
      card->build("#undef cl_khr_int64_base_atomics\n#define quern unused\n" +
                  transform_kernel(size_t(bigmul::Step::carry), limits_for(gpu::Dialect::opencl)) + R"(
    #undef quern
    __kernel void quern(Arguments unused, GLOBAL i64* boxes) {
      GLOBAL i64* box = boxes + THREAD;
      const i64 carry = *box;
      POST(box, EMPTY);
      const bool is_empty = *box == EMPTY && PEEK(box) == EMPTY;
      POST(box, carry);
      const bool is_in_halves = *box != carry;
      *box = is_empty && is_in_halves ? PEEK(box) + 1 : 7;
    })");
  using Carries = std::array<std::int64_t, 5>;
  auto words = std::bit_cast<std::array<u32, 10>>(Carries{0, -1, 0xffffff, -0x80000000l, 0x12345678abcl});
  const auto boxes = card->allocate(words.size());
  card->write(*boxes, words);
  const auto queue = card->make_queue();
  queue->launch(*function, 1, 5, Words{0}, std::array<const gpu::GpuBuffer*, 1>{boxes.get()});
  ASSERT_TRUE(eventually([end = std::shared_ptr(queue->mark())] { return end->finished(); }));
  card->read(*boxes, 0, words);
  EXPECT_EQ(std::bit_cast<Carries>(words), (Carries{1, 0, 0x1000000, -0x7fffffffl, 0x12345678abdl}));
}

TEST(KernelArguments, StayWithinTheDriversLimit) {
  std::set<std::string> sources;
  gpu::GpuLimits limits = limits_for(gpu::Dialect::opencl);
  limits.argument_bytes = 2048;
  const std::shared_ptr<Device> device = make_gpu_device(std::make_unique<SourceCollector>(limits, sources));
  const auto make_job = [](double) {
    const auto targets = std::make_shared<targets::Targets>(hash::Expression("150"), targets::TargetSyntax{});
    targets->add(std::string(40, '0') + ":" + std::string(400, 's'));
    return std::make_unique<search::FindJob>(targets, keyspace::make_space({{keyspace::parse_pattern("?a?{8}", {})}}),
                                             true);
  };
  bench::compile_ahead({{"", "", make_job}}, device);
  ASSERT_FALSE(sources.empty());
  std::smatch words;
  ASSERT_TRUE(std::regex_search(*sources.begin(), words, std::regex("DIRECT_ARGUMENTS (\\d+)")));
  // A struct of 11 words more, and 9 pointers.
  const size_t bytes = round_up<size_t>(4 * (11 + std::stoul(words[1])), 8) + 9 * sizeof(u64);
  EXPECT_LE(bytes, 2048);
  EXPECT_GT(bytes, 2000);
}

}  // namespace
}  // namespace quern::test
