// Machines that we do not have: real compilers behind mock drivers.
#include <sys/stat.h>

#include <csignal>
#include <future>

#include "gpu/kernel_cache.h"
#include "gpu/nvrtc.h"
#include "gpu/sensors.h"
#include "gpu/test_nvrtc.h"

namespace quern::test {
namespace {

namespace fs = std::filesystem;

// The MD5 of "abc", from RFC 1321.
// Too many candidates to be left to the CPU.
const Arguments find_abc = {"find", "-m", "md5", "900150983cd24fb0d6963f7d28e17f72", "?l?{3,8}", "--potfile-disable"};

// OpenCL is absent unless a setting is about it.
Finished on_mocks(const Arguments& settings, const Arguments& command) {
  const bool has_opencl = std::ranges::any_of(settings, [](auto& one) { return one.starts_with("MOCK_CL"); });
  return Process(Arguments{"env", "QUERN_LIBCUDA=" + built("libmock_cuda.so").string(), "MOCK_CUDA_VERSION=13000",
                           "QUERN_LIBOPENCL=" + built(has_opencl ? "libmock_opencl.so" : "absent.so").string()} +
                 settings + quern_command(command))
      .wait();
}

#define NEEDS_OPENCL()                                                                   \
  if (!exists(built("libmock_opencl.so")) || error_of(gpu::list_opencl) != "(no error)") \
  BACKEND_IS_ABSENT("opencl", "there is no OpenCL device")

void expect_abc(const Finished& run, const Arguments& messages) {
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_TRUE(mentions(run.out, ":abc"));
  for (const std::string& message : messages) EXPECT_TRUE(mentions(run.err, message));
}

// The pairs are from NVIDIA's tables of CUDA compatibility.
TEST(Drivers, EachCardAndDriverGetsACompilerThatFits) {
  NEEDS_NVRTC("13.0", "12.0", "12.9", "11.8");
  EXPECT_EQ(gpu::Nvrtc(90, 13000).name(), "NVRTC 13.0 for sm_90");
  EXPECT_EQ(gpu::Nvrtc(61, 13000).name(), "NVRTC 12.0 for sm_61");
  EXPECT_EQ(gpu::Nvrtc(89, 12040).name(), "NVRTC 12.0 for sm_89");
  EXPECT_EQ(gpu::Nvrtc(120, 12080).name(), "NVRTC 12.9 for sm_120");
  EXPECT_EQ(gpu::Nvrtc(86, 11040).name(), "NVRTC 11.8 for sm_86");
  EXPECT_EQ(gpu::Nvrtc(130, 12080).name(), "NVRTC 12.0 for compute_90");
  EXPECT_EQ(gpu::Nvrtc(130, 13000).name(), "NVRTC 13.0 for compute_121");
}

TEST(Drivers, ACompilerThatIsTooNewLeavesTheCpuAndAReason) {
  NEEDS_NVRTC("13.0");
  const Arguments machine = {"MOCK_CUDA_CARDS=89", "MOCK_CUDA_VERSION=12040"};
  const std::string reason =
      "cuda:0 (Mock 89) cannot be used: NVRTC 13.0 is too new for the driver, which has CUDA 12.4";
  const Finished listed = on_mocks(machine, {"devices"});
  EXPECT_FALSE(mentions(listed.out, "cuda:0"));
  EXPECT_TRUE(mentions(listed.err, reason));
  expect_abc(on_mocks(machine, find_abc), {reason, "using cpu"});
  for (const char* name : {"cuda", "cuda:0"}) {
    const Finished named = on_mocks(machine, find_abc + Arguments{"--device", name});
    EXPECT_EQ(named.exit_code, 255);
    EXPECT_TRUE(mentions(named.err, reason));
  }
}

TEST(Drivers, ASmallSearchLeavesTheCardAlone) {
  NEEDS_NVRTC("13.0");
  const Finished run = on_mocks({"MOCK_CUDA_CARDS=89"}, find_abc + Arguments{"--limit", "1000000"});
  expect_abc(run, {"using cpu"});
  EXPECT_FALSE(mentions(run.err, "cuda"));
}

TEST(Drivers, EachCardIsJudgedByItself) {
  NEEDS_NVRTC("13.0");
  const Finished alone = on_mocks({"MOCK_CUDA_CARDS=61,89"}, {"devices"});
  EXPECT_TRUE(mentions(alone.out, "cuda:1"));
  EXPECT_TRUE(mentions(alone.err, "cuda:0 (Mock 61) cannot be used: NVRTC 13.0 no longer compiles for sm_61"));
  NEEDS_NVRTC("13.0", "12.9");
  const Finished both = on_mocks({"MOCK_CUDA_CARDS=61,89"}, {"devices"});
  EXPECT_TRUE(mentions(both.out, "cuda:0") && mentions(both.out, "cuda:1")) << both.err;
}

TEST(Drivers, ACardThatIsNewerThanTheCompilerGetsPtx) {
  NEEDS_NVRTC("12.0");
  const Finished listed = on_mocks({"MOCK_CUDA_CARDS=120", "MOCK_CUDA_VERSION=12080"}, {"devices"});
  EXPECT_TRUE(mentions(listed.out, "cuda:0"));
  EXPECT_TRUE(mentions(listed.err, "mock: loaded PTX for 90"));
}

TEST(Drivers, ACardThatFailsAtItsStartGivesWayUnlessItWasNamed) {
  NEEDS_NVRTC("13.0");
  for (const std::string call : {"cuDevicePrimaryCtxRetain", "cuModuleLoadData", "cuLaunchKernel"}) {
    const Arguments machine = {"MOCK_CUDA_CARDS=89", "MOCK_CUDA_FAILS=" + call};
    expect_abc(on_mocks(machine, find_abc), {call + " failed: the mock says no; using cpu instead"});
    EXPECT_EQ(on_mocks(machine, find_abc + Arguments{"--device", "cuda"}).exit_code, 255);
    EXPECT_TRUE(mentions(on_mocks(machine, {"devices"}).err, "cuda:0 (Mock 89) cannot be used: " + call));
  }
}

TEST(Drivers, OpenClTakesOverACardThatCudaCannotDrive) {
  NEEDS_NVRTC("13.0");
  NEEDS_OPENCL();
  const Arguments twin = {"MOCK_CL_TYPE=4", "MOCK_CL_BUS=224", "MOCK_CUDA_FAILS=cuLaunchKernel"};
  expect_abc(on_mocks(twin + Arguments{"MOCK_CUDA_CARDS=61"}, find_abc), {"sm_61", "using opencl:0"});
  expect_abc(on_mocks(twin + Arguments{"MOCK_CUDA_CARDS=89"}, find_abc), {"using cuda:0", "using opencl:0 instead"});
}

TEST(Drivers, CloverAndAcceleratorsArePassedOver) {
  NEEDS_NVRTC("13.0");
  NEEDS_OPENCL();
  expect_abc(on_mocks({"MOCK_CUDA_CARDS=61", "MOCK_CL_TYPE=4", "MOCK_CL_VERSION=OpenCL 1.1 Mesa 22.3.6"}, find_abc),
             {"its driver has only OpenCL 1.1", "using cpu"});
  expect_abc(on_mocks({"MOCK_CUDA_CARDS=61", "MOCK_CL_TYPE=8"}, find_abc), {"is no GPU", "using cpu"});
}

TEST(Drivers, SlicesWithOneAddressAreAllUsed) {
  NEEDS_NVRTC("13.0");
  const Arguments machine = {"MOCK_CUDA_CARDS=90,90", "MOCK_CUDA_ONE_ADDRESS=1", "MOCK_CUDA_FAILS=cuLaunchKernel"};
  for (const Arguments& choice : {Arguments{}, Arguments{"--device", "cuda:0,cuda:1"}}) {
    const std::string messages = on_mocks(machine, find_abc + choice).err;
    EXPECT_TRUE(mentions(messages, "using cuda:0") && mentions(messages, "using cuda:1")) << messages;
  }
}

TEST(Drivers, OpenClsLargestBufferIsRespected) {
  NEEDS_OPENCL();
  // The whole list would take a buffer of 2 MiB.
  std::string words;
  for (int i = 0; i < 40'000; ++i) words += fmt::format("{:030}\n", i);
  const Arguments search = {"find",     "-m",    "md5", std::string(32, '0'), "--words", write_scratch("words", words),
                            "--device", "opencl"};
  const Finished run = on_mocks({"MOCK_CL_BUFFER_BYTES=1048576"}, search);
  EXPECT_EQ(run.exit_code, 1) << run.err;
  EXPECT_TRUE(
      mentions(on_mocks({"MOCK_CL_BUFFER_BYTES=100000"}, search).err, "its driver allows 100 kB in one buffer"));
}

TEST(Drivers, LeaveOurSignalsAlone) {
  NEEDS_NVRTC("11.8");
  const auto handlers = [] {
    std::vector<sighandler_t> all;
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action {};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto ours = handlers();
  const gpu::Nvrtc nvrtc(90, 13000);
  auto compiled = std::async(std::launch::async, [&] { nvrtc.compile("__global__ void nothing() {}"); });
  while (compiled.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) ASSERT_EQ(handlers(), ours);
  NEEDS_OPENCL();
  gpu::open_opencl(0)->build("__kernel void quern() {}");
  EXPECT_EQ(handlers(), ours);
}

TEST(Drivers, ACgroupLimitsTheHostsMemory) {
  setenv("QUERN_SYSFS", scratch("sys").c_str(), 1);
  write_scratch("sys/fs/cgroup/memory.max", "max\n");
  write_scratch("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(gpu::host_memory_bytes(), u64(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  write_scratch("sys/fs/cgroup/memory/memory.limit_in_bytes", "300000000\n");
  EXPECT_EQ(gpu::host_memory_bytes(), 300'000'000);
  write_scratch("sys/fs/cgroup/memory.max", "200000000\n");
  EXPECT_TRUE(mentions(on_mocks({}, {"devices", "--json"}).out, "\"memory\":200000000"));
}

TEST(Drivers, AnotherMpisLauncherIsAnError) {
  if (!exists(built("libquern-mpi.so"))) GTEST_SKIP() << "MPI is not installed";
  // Open MPI leaks from components that it has unloaded.
  const Finished run =
      on_mocks({"PMI_SIZE=4", "PMI_RANK=2", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "LSAN_OPTIONS=detect_leaks=0"},
               find_abc + Arguments{"--mpi"});
  EXPECT_EQ(run.exit_code, 255);
  EXPECT_TRUE(mentions(run.err, "started 4 processes (PMI_SIZE), but each is alone"));
}

TEST(Drivers, AProofIsMadeInFipsMode) {
  const Finished run = on_mocks({"LIBGCRYPT_FORCE_FIPS_MODE=1"},
                                {"prime", "4423", "--proof", "3", "--dir", scratch("work"), "--device", "cpu"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_TRUE(exists(scratch("work/proof/4423-3.proof")));
}

TEST(KernelCache, CompilesAgainWhatTheDriverRefuses) {
  setenv("XDG_CACHE_HOME", scratch("cache").c_str(), 1);
  gpu::cached_binary("compiler", "source", [] { return "stale"; });
  const auto load = [](const Bytes& binary) {
    if (binary == "stale") throw DeviceError("refused");
  };
  EXPECT_EQ(gpu::cached_binary(
                "compiler", "source", [] { return "fresh"; }, load),
            "fresh");
  EXPECT_EQ(gpu::cached_binary(
                "compiler", "source", [] { return "needless"; }, load),
            "fresh");
}

TEST(KernelCache, IsPrivateAndDropsTheLeastRecentlyUsed) {
  setenv("XDG_CACHE_HOME", scratch("cache").c_str(), 1);
  const Path folder = scratch("cache/quern/kernels"), large = folder / "large";
  const auto now = fs::file_time_type::clock::now();
  gpu::cached_binary("compiler", "oldest", [] { return "kept"; });
  const Path oldest = *fs::directory_iterator(folder);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms(0700));
  EXPECT_EQ(fs::status(oldest).permissions(), fs::perms(0600));
  replace_file(large, "");
  resize_file(large, gpu::max_kernel_cache_bytes - 4096);
  last_write_time(oldest, now - std::chrono::hours(2));
  last_write_time(large, now - std::chrono::hours(1));
  gpu::cached_binary("compiler", "oldest", [] { return "needless"; });
  gpu::cached_binary("compiler", "newest", [] { return "new"; });
  EXPECT_TRUE(exists(oldest));
  EXPECT_FALSE(exists(large));
}

}  // namespace
}  // namespace quern::test
