#include <numeric>
#include <random>

#include "api/api_harness.h"
#include "api/kernel.h"
#include "api/signature.h"
#include "gpu/nvrtc.h"

namespace quern::test {
namespace {

using namespace device;
using namespace gpu;

// It uses every name that docs/library.md promises.
constexpr const char* whole_language = R"(
CONSTANT u32 primes[4] = {2, 3, 5, 7};
FUNCTION u32 next_in(IN_SHARED u32* ring, u32 at) { return ring[(at + 1) % (THREADS_X * THREADS_Y * THREADS_Z)]; }

KERNEL places(GLOBAL u32* RESTRICT out, GLOBAL u32* totals) {
  SHARED u32 ring[THREADS_X * THREADS_Y * THREADS_Z], count;
  const u32 own = (THREAD_Z * THREADS_Y + THREAD_Y) * THREADS_X + THREAD_X;
  const u32 index = (INDEX_Z * BLOCKS_Y * THREADS_Y + INDEX_Y) * BLOCKS_X * THREADS_X + INDEX_X;
  ring[own] = own;
  if (own == 0) count = 0;
  BARRIER;
  ATOMIC_ADD(&count, 1u);
  BARRIER;
  out[index] = ((BLOCK_Z * BLOCKS_Y + BLOCK_Y) * BLOCKS_X + BLOCK_X) * 10000 + count * 100 + next_in(ring, own);
  ATOMIC_ADD(&totals[0], primes[index % 4]);
  ATOMIC_MAX(&totals[1], index);
  ATOMIC_MIN(&totals[2], index + 9);
  ATOMIC_OR(&totals[3], 1u << BLOCKS_Z);
  if (ATOMIC_COMPARE_SWAP(&totals[4], 0u, 1u) == 0) ATOMIC_ADD(&totals[5], 1u);
}

KERNEL numbers(GLOBAL i64* whole, GLOBAL double* real, u8 a, i8 b, /* ), */ u16 c, i16 d, const unsigned int e, i32 f,
               u64 g, i64 h, REAL x, double y) {
  if (INDEX_X + INDEX_Y + INDEX_Z != 0) return;
  const i64 all[] = {a, b, c, d, e, f, (i64)g, h, ROTL32(e, 8), BYTE_SWAP(e), MUL_HIGH32(e, e), (i64)MUL_HIGH64(g, g),
                     POPCOUNT32(e), (i64)POPCOUNT64(g), IS_GPU, min(f, 1), max(f, 1)};
  UNROLL
  for (u32 i = 0; i < 17; ++i) whole[i] = all[i];
  const float4 v = FLOAT4(sqrt(x), rsqrt(x), fabs(-x), fma(x, x, fmin(x, fmax(x, 1.0f))));
  real[0] = v.x, real[1] = v.y, real[2] = v.z, real[3] = v.w, real[4] = y;
  real[5] = floor(y) + exp(log(y)) + pow(sin(y), 2.0) + cos(y) * cos(y);
}

KERNEL triple(GLOBAL u8* bytes, u32 size) {
  if (INDEX_X < size && INDEX_Y + INDEX_Z == 0) bytes[INDEX_X] *= 3;
})";

v1::KernelOptions language_options() { return {.block = {4, 3, 2}, .defines = {{"REAL", "float"}}}; }

class ApiKernel : public EveryDriver {
 protected:
  v1::Kernel kernel(const std::string& name) const { return {device(), whole_language, name, language_options()}; }
};
ON_EVERY_DRIVER(ApiKernel);

TEST_P(ApiKernel, ThreadsKnowTheirPlacesAndWorkTogether) {
  const v1::Buffer<u32> out(device(), 8 * 9 * 4), totals(device(), Words{0, 0, 99, 1, 0, 0});
  v1::Queue(device()).launch(kernel("places"), {5, 7, 3}, out, totals);
  Words expected;
  for (u32 z = 0; z < 4; ++z)
    for (u32 y = 0; y < 9; ++y)
      for (u32 x = 0; x < 8; ++x)
        expected.push_back(((z / 2 * 3 + y / 3) * 2 + x / 4) * 10000 + 2400 +
                           ((z % 2 * 3 + y % 3) * 4 + x % 4 + 1) % 24);
  EXPECT_EQ(out.read(), expected);
  EXPECT_EQ(totals.read(), (Words{72 * 17, 287, 9, 5, 1, 1}));
}

TEST_P(ApiKernel, NumbersTakeTheirDeclaredTypes) {
  const v1::Buffer<std::int64_t> whole(device(), 17);
  const v1::Buffer<double> real(device(), 6);
  v1::Queue(device()).launch(kernel("numbers"), 1, whole, real, 255, -128L, size_t(65535), -2, 0x80000003, -7,
                             u64(3) << 61, -(1L << 40), 4, 2.5f);
  EXPECT_EQ(whole.read(),
            (std::vector<std::int64_t>{255, -128, 65535, -2, 0x80000003, -7, 3L << 61, -(1L << 40), 0x380, 0x03000080,
                                       0x40000003, 9L << 58, 3, 2, device().is_gpu(), -7, 1}));
  for (size_t i = 0; const double expected : {2.0, 0.5, 4.0, 20.0, 2.5, 5.5})
    EXPECT_NEAR(real.read()[i++], expected, 1e-6);
}

TEST_P(ApiKernel, QueuesCopyPartsAndWaitForEachOther) {
  const v1::Pinned<u8> host(device(), 1001), back(device(), 1001);
  std::iota(host.begin(), host.end(), 0);
  const v1::Buffer<u8> first(device(), 1003), second(device(), 1003);
  v1::Queue one(device()), other(device());
  const v1::Event start = one.mark();
  one.upload(first, host.part(1, 1000).part(2, 997), 5);
  for (int round = 0; round < 64; ++round) one.launch(kernel("triple"), 1003, first, 1003);  // 3^64 is 1 modulo 256
  one.launch(kernel("triple"), 0, first, 1003);
  other.start_after(one.mark());
  other.copy(second, first);
  other.download(back.part(2, 999), second, 4);
  const v1::Event end = other.mark();
  EXPECT_GT(end.seconds_since(start), 0);
  EXPECT_TRUE(end.is_done());
  EXPECT_EQ(back[2] + back[1000], 0);
  EXPECT_TRUE(std::ranges::equal(back.part(3, 997), host.part(3, 997)));

  first.write(std::vector<u8>{7}, 1002);
  std::array<u8, 2> last{};
  first.read(last, 1001);
  EXPECT_EQ(last, (std::array<u8, 2>{999 % 256, 7}));
  EXPECT_TRUE(v1::Buffer<float>(device(), 0).read().empty());
}

TEST_P(ApiKernel, MisuseIsAnErrorThatNamesTheCause) {
  const v1::Kernel triple = kernel("triple");
  const v1::Buffer<u8> bytes(device(), 8);
  const v1::Pinned<u8> host(device(), 9);
  v1::Queue queue(device());
  EXPECT_REFUSED(queue.launch(triple, 8, bytes), "takes 2 arguments, not 1");
  EXPECT_REFUSED(queue.launch(triple, 8, 8, bytes), "a buffer for bytes");
  EXPECT_REFUSED(queue.launch(triple, 8, bytes, bytes), "a number for size");
  EXPECT_REFUSED(queue.launch(triple, 8, bytes, 8.0), "an integer for size");
  EXPECT_REFUSED(queue.launch(triple, 8, bytes, -1), "cannot hold -1");
  EXPECT_REFUSED(queue.launch(triple, 8, v1::Buffer<float>(device(), 8), 8), "buffer of u8");
  EXPECT_REFUSED(queue.launch(triple, u64(1) << 32, bytes, 8), "too many");
  EXPECT_REFUSED(v1::Queue(v1::Device(GetParam())).launch(triple, 8, bytes, 8), "another Device");
  EXPECT_REFUSED(queue.upload(bytes, host), "beyond the end");
  EXPECT_REFUSED(queue.download(host.part(0, 2), bytes, ~size_t(0)), "beyond the end");
  EXPECT_REFUSED(host.part(5, 5), "beyond the end");
  EXPECT_REFUSED(queue.copy(bytes, v1::Buffer<u8>(device(), 9)), "cannot be copied");
  EXPECT_REFUSED(v1::Buffer<double>(device(), size_t(1) << 61), "more than");
  EXPECT_REFUSED(v1::Kernel(device(), whole_language, "triple", {.block = {64, 64}}), "cannot run");
  EXPECT_REFUSED(kernel("absent"), "no `KERNEL absent(...)`");
  EXPECT_REFUSED(v1::Device("cpu"), "PoCL");
  EXPECT_REFUSED(v1::Device("abacus"), "not a device");
}

TEST_P(ApiKernel, CompileErrorsShowTheUsersOwnLines) {
  const std::string error = public_error_of([&] {
    v1::Kernel(device(), "\xef\xbb\xbf// one\r\nKERNEL k(GLOBAL u32* out) {\r\n  *out = unheard_of;\r\n}", "k",
               {.defines = {{"A", "1"}}, .file_name = "mine.cl"});
  });
  EXPECT_TRUE(mentions(error, GetParam() == "cuda" ? "mine.cl(3)" : "mine.cl:3"));
  EXPECT_TRUE(mentions(error, "unheard_of"));
}

TEST(ApiLanguage, CompilesForCudaEvenWithoutACard) {
  if (const std::string absence = error_of([] { Nvrtc(90, 99000); }); absence != "(no error)") GTEST_SKIP() << absence;
  const auto compile = [](std::string_view source) {
    return Nvrtc(90, 99000).compile(detail::with_prelude(source, language_options(), Dialect::cuda, true));
  };
  EXPECT_TRUE(compile(whole_language).starts_with("\177ELF"));
  EXPECT_TRUE(mentions(error_of([&] { compile("\nnonsense"); }), "source(2)"));
}

TEST(ApiLanguage, MendsTheLineNumbersOfACompilerThatCountsThePrelude) {
  const std::string whole = detail::with_prelude("one\ntwo\nthree", language_options(), Dialect::opencl_nvidia, true);
  const std::string log = fmt::format("<kernel>:{}:10: error\n<kernel>:9:1: note", lines_of(whole).size());
  EXPECT_EQ(detail::with_own_lines(log, whole, {}), "source:3:10: error\n<kernel>:9:1: note");
}

TEST(ApiSignature, RefusesWhatTheDriversWouldReadDifferently) {
  for (const auto& [source, part] : std::map<std::string, std::string>{{"KERNEL k(float* a)", "GLOBAL"},
                                                                       {"KERNEL k(GLOBAL float a[])", "written as"},
                                                                       {"KERNEL k(Point a)", "the type Point"},
                                                                       {"KERNEL k(u32 a,)", "written as"},
                                                                       {"KERNEL k() {} KERNEL k() {}", "twice"},
                                                                       {"// KERNEL k()", "has no"}})
    EXPECT_TRUE(mentions(error_of([&text = source] { detail::read_signature(text, "k", {}); }), part));
  EXPECT_TRUE(detail::read_signature("KERNEL k(void)", "k", {}).parameters.empty());
}

TEST(ApiSignature, TakesExactlyTheIntegersThatATypeHolds) {
  const auto signature =
      detail::read_signature("KERNEL k(u8 a, i8 b, u16 c, i16 d, u32 e, i32 f, u64 g, i64 h)", "k", {});
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const u64 bits = (u64(1) << random() % 64) * (random() % 2 == 0 ? 1 : ~u64(0)) + random() % 3 - 1;
    const auto check = [&]<class... Types>(auto value, Types...) {
      for (size_t index = 0; const bool fits : {std::in_range<Types>(value)...}) {
        Bytes encoded;
        error_of([&] { encoded = signature.encode_number(index, value); });
        ASSERT_EQ(encoded, Bytes(reinterpret_cast<const char*>(&value), fits ? 1u << index / 2 : 0)) << value;
        ++index;
      }
    };
    const auto check_all = [&](auto value) {
      check(value, u8(), std::int8_t(), std::uint16_t(), short(), u32(), int(), u64(), long());
    };
    check_all(bits);
    check_all(std::int64_t(bits));
  }
}

}  // namespace
}  // namespace quern::test
