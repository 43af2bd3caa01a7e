#include <array>
#include <future>
#include <mutex>
#include <optional>

#include "base/big.h"
#include "base/text.h"
#include "gpu/cuda_api.h"
#include "gpu/general_gpu.h"
#include "gpu/kernel_cache.h"
#include "gpu/nvrtc.h"
#include "gpu/sensors.h"

namespace quern::gpu {
namespace {

using namespace cuda;

struct Buffer final : GpuBuffer, Owned<Pointer, &Driver::MemFree> {
  using Owned::Owned;
};

Pointer pointer_of(const GpuBuffer& buffer) { return dynamic_cast<const Buffer&>(buffer).handle; }

struct Pinned final : PinnedBytes, Owned<void*, &Driver::MemFreeHost> {
  using Owned::Owned;
};

struct Function final : GpuFunction, Owned<Handle, &Driver::ModuleUnload> {
  using Owned::Owned;

  Handle entry = nullptr;
  KernelNeeds needs;
};

struct Event final : GpuEvent, Owned<Handle, &Driver::EventDestroy> {
  using Owned::Owned;

  bool finished() const override {
    const int status = context->EventQuery.unchecked(handle);
    if (status != error_not_ready) check(status, "a launch");
    return status == 0;
  }

  double seconds_since(const GpuEvent& other) const override {
    float milliseconds = 0;
    context->EventElapsedTime(&milliseconds, dynamic_cast<const Event&>(other).handle, handle);
    return double(milliseconds) / 1000;
  }
};

using CapturedGraph = Owned<Handle, &Driver::GraphDestroy>;
using ReadyGraph = Owned<Handle, &Driver::GraphExecDestroy>;

struct Stream final : GeneralQueue, Owned<Handle, &Driver::StreamDestroy> {
  explicit Stream(Context owner) : Owned(owner) { context->StreamCreate(&handle, stream_non_blocking); }

  void launch(const GpuFunction& function, u32 blocks, u32 threads, std::span<const u32> arguments,
              std::span<const GpuBuffer* const> buffers) override {
    std::vector<Pointer> pointers;
    for (const GpuBuffer* buffer : buffers) pointers.push_back(pointer_of(*buffer));
    std::vector<void*> parameters = {const_cast<u32*>(arguments.data())};
    for (Pointer& pointer : pointers) parameters.push_back(&pointer);
    const auto& kernel = dynamic_cast<const Function&>(function);
    if (!kernel.needs.starts_early)
      return context->LaunchKernel(kernel.entry, blocks, 1, 1, threads, 1, 1, kernel.needs.shared_bytes, handle,
                                   parameters.data(), nullptr);
    const LaunchAttribute early{programmatic_serialization, {1}};
    const LaunchConfig config{{blocks, 1, 1}, {threads, 1, 1}, kernel.needs.shared_bytes, handle, &early, 1};
    static const Driver::Recent recent{cu().library};
    context->CtxSetCurrent(context.handle);
    recent.LaunchKernelEx(&config, kernel.entry, parameters.data(), nullptr);
  }

  void launch_grid(const GpuFunction& function, Extent3 blocks, Extent3 threads,
                   std::span<const GpuArgument> arguments) override {
    std::vector<u64> values(arguments.size());
    std::vector<void*> parameters;
    for (const GpuArgument& argument : arguments) {
      u64& value = values[parameters.size()];
      if (argument.buffer != nullptr) value = pointer_of(*argument.buffer);
      argument.value.copy(reinterpret_cast<char*>(&value), sizeof value);
      parameters.push_back(&value);
    }
    context->LaunchKernel(dynamic_cast<const Function&>(function).entry, blocks[0], blocks[1], blocks[2], threads[0],
                          threads[1], threads[2], 0, handle, parameters.data(), nullptr);
  }

  void upload(GpuBuffer& to, size_t offset, const void* from, size_t bytes) override {
    context->MemcpyHtoDAsync(pointer_of(to) + offset, from, bytes, handle);
  }

  void download(void* to, const GpuBuffer& from, size_t offset, size_t bytes) override {
    context->MemcpyDtoHAsync(to, pointer_of(from) + offset, bytes, handle);
  }

  void clear(GpuBuffer& buffer, size_t words) override {
    context->MemsetD32Async(pointer_of(buffer), 0, words, handle);
  }

  void start_after(const GpuEvent& event) override {
    context->StreamWaitEvent(handle, dynamic_cast<const Event&>(event).handle, 0);
  }

  std::function<void()> record(std::function<void()> launches) override {
    CapturedGraph graph(context);
    context->StreamBeginCapture(handle, capture_in_this_thread);
    launches();
    context->StreamEndCapture(handle, &graph.handle);
    const auto ready = std::make_shared<ReadyGraph>(context);
    context->GraphInstantiate(&ready->handle, graph.handle, nullptr, nullptr, 0);
    return [this, ready] { context->GraphLaunch(ready->handle, handle); };
  }

  void copy(GpuBuffer& to, const GpuBuffer& from, size_t words) override {
    context->MemcpyDtoDAsync(pointer_of(to), pointer_of(from), 4 * words, handle);
  }

  std::unique_ptr<GpuEvent> mark() override {
    auto event = std::make_unique<Event>(context);
    context->EventCreate(&event->handle, 0);
    context->EventRecord(event->handle, handle);
    return event;
  }
};

// A card, before it is opened.
struct Card {
  explicit Card(size_t index) {
    cu().Init(0);
    cu().DeviceGet(&device, int(index));
    std::array<char, 256> name{}, address{};
    cu().DeviceGetName(name.data(), int(name.size()), device);
    cu().DeviceGetPCIBusId(address.data(), int(address.size()), device);
    size_t memory = 0;
    cu().DeviceTotalMem(&memory, device);
    const auto capability = int(10 * attribute(capability_major) + attribute(capability_minor));
    cu().DriverGetVersion(&driver_version);
    info = {.id = fmt::format("cuda:{}", index),
            .name = name.data(),
            .pci_address = ascii_lower(address.data()),
            .is_gpu = true,
            .has_watchdog = attribute(kernel_exec_timeout) != 0 || drives_a_display(ascii_lower(address.data())),
            .compute_units = attribute(multiprocessor_count),
            .memory_bytes = memory,
            .specialize_from = u64(attribute(multiprocessor_count)) << 29,
            .driver = "cuda"};
    try {
      compiler.emplace(capability, driver_version);
    } catch (const Error& error) {
      info.problem = error.what();
    }
  }

  u32 attribute(DeviceAttribute which) const {
    int value = 0;
    cu().DeviceGetAttribute(&value, which, device);
    return u32(value);
  }

  Context open() const {
    Context context;
    // We wait only for copies of some microseconds, and sleeping through those costs the host a third more.
    cu().DevicePrimaryCtxSetFlags.unchecked(device, schedule_yield);
    cu().DevicePrimaryCtxRetain(&context.handle, device);  // for the rest of the process: a new one is slow to make
    return context;
  }

  int device = 0, driver_version = 0;
  std::optional<Nvrtc> compiler;
  DeviceInfo info;
};

class Cuda final : public GeneralGpu {
 public:
  explicit Cuda(size_t index) : card_(index), context_(std::async(std::launch::async, &Card::open, card_)) {
    if (!card_.compiler) throw DeviceError("{}", card_.info.problem);
  }

  const DeviceInfo& info() const override { return card_.info; }

  GpuLimits limits() const override {
    const u32 shared_bytes = card_.attribute(max_shared_memory_per_block);
    return {
        .dialect = Dialect::cuda,
        .threads_per_block = card_.attribute(max_threads_per_block),
        .shared_bytes = shared_bytes,
        .argument_bytes = 4096,
        .max_shared_bytes = pretended_shared_bytes(),
        .has_doubles = true,
        .starts_early = card_.compiler->architecture() >= 90 && card_.driver_version >= 12030,  // then in graphs too
        .generation = card_.attribute(capability_major)};
  }

  u64 free_bytes() const override {
    size_t free = 0, total = 0;
    context()->MemGetInfo(&free, &total);
    return free;
  }

  std::unique_ptr<GpuFunction> build_named(const std::string& source, const char* name, KernelNeeds needs) override {
    std::unique_ptr<Function> function;
    const auto load = [&](const Bytes& binary) {
      Handle module = nullptr;
      context()->ModuleLoadData(&module, binary.data());
      function = std::make_unique<Function>(context());
      function->handle = module;
    };
    cached_binary(
        card_.compiler->name(), source, [&] { return card_.compiler->compile(source); }, load);
    context()->ModuleGetFunction(&function->entry, function->handle, name);
    needs.shared_bytes = padded(needs.shared_bytes);
    function->needs = needs;
    if (needs.shared_bytes != 0)
      context()->FuncSetAttribute(function->entry, function_shared_limit, int(needs.shared_bytes));
    const auto attribute = [&](FunctionAttribute which) {
      int value = 0;
      context()->FuncGetAttribute(&value, which, function->entry);
      return u32(value);
    };
    function->threads_per_block = attribute(function_max_threads);
    function->spilled_bytes = attribute(function_local_bytes);
    function->registers = attribute(function_registers);
    int blocks = 0;
    context()->OccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function->entry, int(function->threads_per_block),
                                                         needs.shared_bytes);
    function->resident_threads = u32(blocks) * function->threads_per_block;
    function->occupancy = double(function->resident_threads) / card_.attribute(max_threads_per_multiprocessor);
    return function;
  }

  std::unique_ptr<GeneralQueue> make_general_queue() override { return std::make_unique<Stream>(context()); }

  std::unique_ptr<PinnedBytes> pin(size_t bytes) override {
    auto pinned = std::make_unique<Pinned>(context());
    context()->MemAllocHost(&pinned->handle, bytes);
    pinned->start = pinned->handle;
    return pinned;
  }

  std::unique_ptr<GpuBuffer> allocate(size_t words) override {
    auto buffer = std::make_unique<Buffer>(context());
    context()->MemAlloc(&buffer->handle, 4 * words);
    return buffer;
  }

  void write(GpuBuffer& to, std::span<const u32> words) override {
    context()->MemcpyHtoDAsync(pointer_of(to), words.data(), words.size_bytes(), transfers());
    context()->StreamSynchronize(transfers());
  }

  void read(const GpuBuffer& from, size_t first_word, std::span<u32> words) override {
    context()->MemcpyDtoHAsync(words.data(), pointer_of(from) + 4 * first_word, words.size_bytes(), transfers());
    context()->StreamSynchronize(transfers());
  }

 private:
  Context context() const { return context_.get(); }
  Handle transfers() {
    const std::lock_guard lock(mutex_);
    return transfers_ ? transfers_->handle : transfers_.emplace(context()).handle;
  }

  // QUERN_CUDA_SHARED_KIB lets a large card stand in for a smaller one, whose compute units then hold fewer blocks.
  u32 real_shared_bytes() const {
    return std::max(card_.attribute(max_shared_memory_per_block), card_.attribute(max_shared_memory_on_request));
  }
  u32 pretended_shared_bytes() const {
    const std::optional<Big> kib = parse_big(environment("QUERN_CUDA_SHARED_KIB"));
    return kib && *kib >= 48 ? u32(at_most(*kib << 10, real_shared_bytes())) : real_shared_bytes();
  }
  u32 padded(u32 bytes) const {
    constexpr u32 reserved = 1024;  // for each block
    const u32 real = real_shared_bytes(), pretended = pretended_shared_bytes();
    if (bytes == 0 || bytes > pretended || pretended == real) return bytes;
    const u32 blocks = (pretended + reserved) / (bytes + reserved);
    return std::max(bytes, (real + reserved) / blocks / reserved * reserved - reserved);
  }

  Card card_;
  std::shared_future<Context> context_;  // made while the first kernel compiles
  std::mutex mutex_;
  std::optional<Stream> transfers_;
};

}  // namespace

std::vector<DeviceInfo> list_cuda() {
  int count = 0;
  cu().Init(0);
  cu().DeviceGetCount(&count);
  std::vector<DeviceInfo> cards;
  for (size_t index = 0; index < size_t(count); ++index) {
    try {
      cards.push_back(Card(index).info);
    } catch (const DeviceError& error) {
      cards.push_back(
          {.id = fmt::format("cuda:{}", index), .name = "unknown", .is_gpu = true, .problem = error.what()});
    }
  }
  return cards;
}

std::unique_ptr<Gpu> open_cuda(size_t index) { return std::make_unique<Cuda>(index); }

}  // namespace quern::gpu
