#include <array>

#include "base/text.h"
#include "gpu/driver_signals.h"
#include "gpu/general_gpu.h"
#include "gpu/kernel_cache.h"
#include "gpu/opencl_devices.h"

namespace quern::gpu {
namespace {

using namespace opencl;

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
    const auto shared_bytes = u32(property<cl_ulong>(device_, CL_DEVICE_LOCAL_MEM_SIZE));
    return {.dialect = is_nvidia(device_) ? Dialect::opencl_nvidia : Dialect::opencl,
            .threads_per_block = u32(property<size_t>(device_, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
            .shared_bytes = shared_bytes,
            .argument_bytes = u32(property<size_t>(device_, CL_DEVICE_MAX_PARAMETER_SIZE)),
            .max_shared_bytes = shared_bytes,
            .has_doubles = property<cl_device_fp_config>(device_, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
            .generation = nvidia_generation(device_)};
  }

  std::unique_ptr<GpuFunction> build_named(const std::string& source, const char* name, KernelNeeds) override {
    const std::string compiler =
        fmt::format("{}, {}, {}", info_.name, property<std::string>(device_, CL_DEVICE_VERSION),
                    property<std::string>(device_, CL_DRIVER_VERSION));
    ClOwned<cl_program> program{nullptr, nullptr};
    const auto compile = [&] {
      const char* text = source.c_str();
      program = built(create("reading a kernel", cl().ReleaseProgram, cl().CreateProgramWithSource, context_.get(), 1u,
                             &text, nullptr));
      Bytes bytes(query<size_t>(cl().GetProgramInfo, program.get(), cl_program_info(CL_PROGRAM_BINARY_SIZES)), '\0');
      char* place = bytes.data();
      check_cl(cl().GetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof place, &place, nullptr),
               "saving a kernel");
      return bytes;
    };
    cached_binary(compiler, source, compile, [&](const Bytes& binary) {
      if (program) return;
      const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
      const size_t size = binary.size();
      program = built(create("loading a cached kernel", cl().ReleaseProgram, cl().CreateProgramWithBinary,
                             context_.get(), 1u, &device_, &size, &bytes, nullptr));
    });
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
    if (4 * words > info_.max_buffer_bytes)
      throw DeviceError("its driver allows {} in one buffer, and {} are needed",
                        describe_bytes(double(info_.max_buffer_bytes)), describe_bytes(4 * double(words)));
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
    cl_int status = CL_SUCCESS;
    // Some drivers load their compiler only now.
    load_without_signal_handlers(
        [&] { status = cl().BuildProgram(program.get(), 1, &device_, "-w", nullptr, nullptr); });
    if (status != CL_SUCCESS) throw DeviceError("its compiler refused a kernel: {:.2000}", build_log(program.get()));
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
