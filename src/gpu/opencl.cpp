#include <algorithm>
#include <array>

#include "base/text.h"
#include "gpu/general_gpu.h"
#include "gpu/kernel_cache.h"
#include "gpu/opencl_api.h"
#include "gpu/sensors.h"

namespace quern::gpu {
namespace {

using namespace opencl;

// From the vendors' extensions.
constexpr cl_uint nvidia_vendor = 0x10de;
constexpr cl_device_info pci_bus_info_khr = 0x410f, topology_amd = 0x4037, kernel_exec_timeout_nv = 0x4005,
                         pci_bus_id_nv = 0x4008, pci_slot_id_nv = 0x4009, pci_domain_id_nv = 0x400a;

template <class T>
T property(cl_device_id device, cl_device_info which) {
  return query<T>(cl().GetDeviceInfo, device, which);
}

bool is_nvidia(cl_device_id device) {
  return property<std::string>(device, CL_DEVICE_EXTENSIONS).find("cl_nv_device_attribute_query") !=
             std::string::npos &&
         property<cl_uint>(device, CL_DEVICE_VENDOR_ID) == nvidia_vendor;
}

std::vector<cl_device_id> all_devices() {
  // Otherwise PoCL compiles each kernel again inside its first launches, for seconds.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  std::array<cl_platform_id, 64> platforms{};
  cl_uint count = 0;
  cl().GetPlatformIDs(platforms.size(), platforms.data(), &count);
  std::vector<cl_device_id> devices;
  for (size_t i = 0; i < std::min<size_t>(count, platforms.size()); ++i) {
    std::array<cl_device_id, 256> found{};
    cl().GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, found.size(), found.data(), nullptr);
    devices.insert(devices.end(), found.begin(), std::ranges::find(found, nullptr));
  }
  if (devices.empty()) throw Error("no OpenCL driver offers a device");
  return devices;
}

std::string pci_address(cl_device_id device) {
  auto place = property<std::array<cl_uint, 4>>(device, pci_bus_info_khr);
  if (is_nvidia(device)) {
    place = {property<cl_uint>(device, pci_domain_id_nv), property<cl_uint>(device, pci_bus_id_nv),
             property<cl_uint>(device, pci_slot_id_nv), 0};
  } else if (const auto topology = property<std::array<u8, 24>>(device, topology_amd); topology[0] == 1) {
    place = {place[0], topology[21], topology[22], topology[23]};
  } else if (place == std::array<cl_uint, 4>{}) {
    return "";
  }
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", place[0], place[1], place[2], place[3]);
}

DeviceInfo describe(cl_device_id device, size_t index) {
  const bool is_gpu = (property<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0;
  const u32 units = property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  const std::string address = pci_address(device);
  // Only NVIDIA says whether a watchdog is on. Elsewhere, a card that we cannot place may well have a display.
  const bool watched = is_gpu && (address.empty() || drives_a_display(address) ||
                                  (is_nvidia(device) && property<cl_bool>(device, kernel_exec_timeout_nv) != 0));
  return {.id = fmt::format("opencl:{}", index),
          .name = std::string(trim_spaces(property<std::string>(device, CL_DEVICE_NAME))),
          .pci_address = address,
          .is_gpu = is_gpu,
          .has_watchdog = watched,
          .compute_units = units,
          .memory_bytes = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
          .specialize_from = u64(units) << (is_gpu ? 29 : 26)};
}

struct ClBuffer final : GpuBuffer {
  ClOwned<cl_mem> memory{nullptr, nullptr};
};

cl_mem memory_of(const GpuBuffer& buffer) { return dynamic_cast<const ClBuffer&>(buffer).memory.get(); }

// A mapped buffer of the host's, which drivers know again when it is copied from or to.
struct ClPinned final : PinnedBytes {
  ~ClPinned() override {
    if (start == nullptr) return;
    cl().EnqueueUnmapMemObject(queue, memory.get(), start, 0, nullptr, nullptr);
    cl().Finish(queue);
  }

  ClOwned<cl_mem> memory{nullptr, nullptr};
  cl_command_queue queue = nullptr;
};

struct ClFunction final : GpuFunction {
  ClOwned<cl_kernel> kernel{nullptr, nullptr};
};

// Asking is all that we do: NVIDIA's clFinish and clWaitForEvents keep a core spinning.
class ClEvent final : public GpuEvent {
 public:
  explicit ClEvent(cl_event event) : event_(event, cl().ReleaseEvent) {}

  cl_event get() const { return event_.get(); }

  bool finished() const override {
    cl_int status = CL_COMPLETE;
    check_cl(cl().GetEventInfo(event_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr),
             "asking for a launch");
    if (status < 0) check_cl(status, "a launch");
    return status == CL_COMPLETE;
  }

  double seconds_since(const GpuEvent& other) const override {
    return 1e-9 * double(std::int64_t(nanoseconds() - dynamic_cast<const ClEvent&>(other).nanoseconds()));
  }

 private:
  cl_ulong nanoseconds() const {
    return query<cl_ulong>(cl().GetEventProfilingInfo, event_.get(), cl_profiling_info(CL_PROFILING_COMMAND_END));
  }

  ClOwned<cl_event> event_;
};

class ClQueue final : public GeneralQueue {
 public:
  ClQueue(cl_context context, cl_device_id device)
      : queue_(create("making a queue", cl().ReleaseCommandQueue, cl().CreateCommandQueue, context, device,
                      cl_command_queue_properties(CL_QUEUE_PROFILING_ENABLE))) {}
  ~ClQueue() override { cl().Finish(get()); }  // PoCL crashes if the process ends while it still compiles

  cl_command_queue get() const { return queue_.get(); }

  void launch(const GpuFunction& function, u32 blocks, u32 threads, std::span<const u32> arguments,
              std::span<const GpuBuffer* const> buffers) override {
    cl_kernel kernel = dynamic_cast<const ClFunction&>(function).kernel.get();
    check_cl(cl().SetKernelArg(kernel, 0, arguments.size_bytes(), arguments.data()), "passing arguments");
    for (cl_uint index = 1; const GpuBuffer* buffer : buffers) {
      cl_mem memory = memory_of(*buffer);
      check_cl(cl().SetKernelArg(kernel, index++, sizeof(cl_mem), &memory), "passing a buffer");
    }
    const size_t local = threads, global = local * blocks;
    check_cl(cl().EnqueueNDRangeKernel(get(), kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr), "a launch");
  }

  void launch_grid(const GpuFunction& function, Extent3 blocks, Extent3 threads,
                   std::span<const GpuArgument> arguments) override {
    cl_kernel kernel = dynamic_cast<const ClFunction&>(function).kernel.get();
    for (cl_uint index = 0; const auto& [buffer, value] : arguments) {
      cl_mem memory = buffer != nullptr ? memory_of(*buffer) : nullptr;
      check_cl(buffer != nullptr ? cl().SetKernelArg(kernel, index++, sizeof(cl_mem), &memory)
                                 : cl().SetKernelArg(kernel, index++, value.size(), value.data()),
               "passing an argument");
    }
    std::array<size_t, 3> local{}, global{};
    for (size_t k = 0; k < 3; ++k) global[k] = (local[k] = threads[k]) * blocks[k];
    send(cl().EnqueueNDRangeKernel(get(), kernel, 3, nullptr, global.data(), local.data(), 0, nullptr, nullptr),
         "a launch");
  }

  void upload(GpuBuffer& to, size_t offset, const void* from, size_t bytes) override {
    send(cl().EnqueueWriteBuffer(get(), memory_of(to), CL_FALSE, offset, bytes, from, 0, nullptr, nullptr),
         "writing to the device");
  }

  void download(void* to, const GpuBuffer& from, size_t offset, size_t bytes) override {
    send(cl().EnqueueReadBuffer(get(), memory_of(from), CL_FALSE, offset, bytes, to, 0, nullptr, nullptr),
         "reading from the device");
  }

  void clear(GpuBuffer& buffer, size_t words) override {
    const u32 zero = 0;
    send(cl().EnqueueFillBuffer(get(), memory_of(buffer), &zero, sizeof zero, 0, 4 * words, 0, nullptr, nullptr),
         "clearing memory");
  }

  void start_after(const GpuEvent& event) override {
    cl_event handle = dynamic_cast<const ClEvent&>(event).get();
    send(cl().EnqueueBarrierWithWaitList(get(), 1, &handle, nullptr), "waiting for an event");
  }

  void copy(GpuBuffer& to, const GpuBuffer& from, size_t words) override {
    check_cl(cl().EnqueueCopyBuffer(get(), memory_of(from), memory_of(to), 0, 0, 4 * words, 0, nullptr, nullptr),
             "a copy");
  }

  std::unique_ptr<GpuEvent> mark() override {
    cl_event handle = nullptr;
    check_cl(cl().EnqueueMarkerWithWaitList(get(), 0, nullptr, &handle), "marking a queue");
    auto event = std::make_unique<ClEvent>(handle);
    check_cl(cl().Flush(get()), "flushing a queue");
    return event;
  }

 private:
  void send(cl_int status, const char* what) const {
    check_cl(status, what);
    check_cl(cl().Flush(get()), "flushing a queue");
  }

  ClOwned<cl_command_queue> queue_;
};

class OpenCl final : public GeneralGpu {
 public:
  explicit OpenCl(size_t index)
      : device_(all_devices().at(index)),
        info_(describe(device_, index)),
        context_(create("opening the device", cl().ReleaseContext, cl().CreateContext, nullptr, 1u, &device_, nullptr,
                        nullptr)),
        transfers_(context_.get(), device_) {}

  const DeviceInfo& info() const override { return info_; }

  GpuLimits limits() const override {
    return {is_nvidia(device_) ? Dialect::opencl_nvidia : Dialect::opencl,
            u32(property<size_t>(device_, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
            u32(property<cl_ulong>(device_, CL_DEVICE_LOCAL_MEM_SIZE)),
            u32(property<size_t>(device_, CL_DEVICE_MAX_PARAMETER_SIZE)),
            u32(property<cl_ulong>(device_, CL_DEVICE_LOCAL_MEM_SIZE)),
            property<cl_device_fp_config>(device_, CL_DEVICE_DOUBLE_FP_CONFIG) != 0};
  }

  std::unique_ptr<GpuFunction> build_named(const std::string& source, const char* name, KernelNeeds) override {
    const std::string compiler =
        fmt::format("{}, {}, {}", info_.name, property<std::string>(device_, CL_DEVICE_VERSION),
                    property<std::string>(device_, CL_DRIVER_VERSION));
    ClOwned<cl_program> program{nullptr, nullptr};
    const Bytes binary = cached_binary(compiler, source, [&] {
      const char* text = source.c_str();
      program = built(create("reading a kernel", cl().ReleaseProgram, cl().CreateProgramWithSource, context_.get(), 1u,
                             &text, nullptr));
      Bytes bytes(query<size_t>(cl().GetProgramInfo, program.get(), cl_program_info(CL_PROGRAM_BINARY_SIZES)), '\0');
      char* place = bytes.data();
      check_cl(cl().GetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof place, &place, nullptr),
               "saving a kernel");
      return bytes;
    });
    if (!program) {
      const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
      const size_t size = binary.size();
      program = built(create("loading a cached kernel", cl().ReleaseProgram, cl().CreateProgramWithBinary,
                             context_.get(), 1u, &device_, &size, &bytes, nullptr));
    }
    auto function = std::make_unique<ClFunction>();
    function->kernel = create("finding a kernel", cl().ReleaseKernel, cl().CreateKernel, program.get(), name);
    function->threads_per_block = u32(query<size_t>(cl().GetKernelWorkGroupInfo, function->kernel.get(), device_,
                                                    cl_kernel_work_group_info(CL_KERNEL_WORK_GROUP_SIZE)));
    return function;
  }

  std::unique_ptr<GeneralQueue> make_general_queue() override {
    return std::make_unique<ClQueue>(context_.get(), device_);
  }

  std::unique_ptr<PinnedBytes> pin(size_t bytes) override {
    auto pinned = std::make_unique<ClPinned>();
    pinned->queue = transfers_.get();
    pinned->memory = create("pinning memory", cl().ReleaseMemObject, cl().CreateBuffer, context_.get(),
                            cl_mem_flags(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR), bytes, nullptr);
    cl_int status = CL_SUCCESS;
    pinned->start = cl().EnqueueMapBuffer(pinned->queue, pinned->memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          bytes, 0, nullptr, nullptr, &status);
    check_cl(status, "pinning memory");
    return pinned;
  }

  std::unique_ptr<GpuBuffer> allocate(size_t words) override {
    auto buffer = std::make_unique<ClBuffer>();
    buffer->memory = create("allocating memory", cl().ReleaseMemObject, cl().CreateBuffer, context_.get(),
                            cl_mem_flags(CL_MEM_READ_WRITE), 4 * words, nullptr);
    return buffer;
  }

  void write(GpuBuffer& to, std::span<const u32> words) override {
    check_cl(cl().EnqueueWriteBuffer(transfers_.get(), memory_of(to), CL_TRUE, 0, words.size_bytes(), words.data(), 0,
                                     nullptr, nullptr),
             "writing to the device");
    // A blocking write may return once the driver has its own copy.
    check_cl(cl().Finish(transfers_.get()), "writing to the device");
  }

  void read(const GpuBuffer& from, size_t first_word, std::span<u32> words) override {
    check_cl(cl().EnqueueReadBuffer(transfers_.get(), memory_of(from), CL_TRUE, 4 * first_word, words.size_bytes(),
                                    words.data(), 0, nullptr, nullptr),
             "reading from the device");
  }

 private:
  ClOwned<cl_program> built(ClOwned<cl_program> program) const {
    if (cl().BuildProgram(program.get(), 1, &device_, "-w", nullptr, nullptr) != CL_SUCCESS)
      throw DeviceError("its compiler refused a kernel: {:.2000}", build_log(program.get()));
    return program;
  }

  std::string build_log(cl_program program) const {
    return query<std::string>(cl().GetProgramBuildInfo, program, device_, cl_program_build_info(CL_PROGRAM_BUILD_LOG));
  }

  cl_device_id device_;
  DeviceInfo info_;
  ClOwned<cl_context> context_;
  ClQueue transfers_;
};

}  // namespace

std::vector<DeviceInfo> list_opencl() {
  std::vector<DeviceInfo> devices;
  for (cl_device_id device : all_devices()) devices.push_back(describe(device, devices.size()));
  return devices;
}

std::unique_ptr<Gpu> open_opencl(size_t index) { return std::make_unique<OpenCl>(index); }

}  // namespace quern::gpu
