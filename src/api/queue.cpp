// Queues and events.
#include <algorithm>

#include "api/handles.h"

namespace quern::detail {
namespace {

template <class Thing>
const Thing& on_device(const Thing& thing, const std::shared_ptr<OpenDevice>& device, std::string_view what) {
  if (thing.device != device) throw Error("{} was made on another Device", what);
  return thing;
}

// CUDA's limits, which OpenCL keeps too. An index then always fits 32 bits.
gpu::Extent3 blocks_for(const v1::Extent& threads, const BuiltKernel& kernel) {
  const u64 x = divide_up<u64>(threads.x, kernel.block[0]), y = divide_up<u64>(threads.y, kernel.block[1]),
            z = divide_up<u64>(threads.z, kernel.block[2]);
  if (x > std::min<u64>(~u32(0) / kernel.block[0], ~u32(0) >> 1) || y > 65535 || z > 65535)
    throw Error(
        "{} by {} by {} threads are too many for {}: a launch is under 2^32 threads and 2^31 blocks wide, and "
        "at most 65,535 blocks high and deep",
        threads.x, threads.y, threads.z, kernel.signature.name);
  return {u32(x), u32(y), u32(z)};
}

}  // namespace

OpenQueue::OpenQueue(const std::shared_ptr<OpenDevice>& owner) : OnDevice(owner, owner->gpu.make_general_queue()) {
  device->queues.insert(this);
}

OpenQueue::~OpenQueue() {
  device->release(thing);
  device->queues.erase(this);
}

void OpenQueue::take(const Operation& operation) {
  is_busy = true;
  watcher ? watcher(operation) : operation.enqueue();
}

void OpenQueue::finish() {
  if (is_busy) sleep_until_finished(*thing->mark());
  is_busy = false;
}

}  // namespace quern::detail

namespace quern::v1 {

bool Event::is_done() const {
  return detail::at_boundary([&] { return inner_->event->finished(); });
}

void Event::wait() const {
  detail::at_boundary([&] { detail::sleep_until_finished(*inner_->event); });
}

double Event::seconds_since(const Event& earlier) const {
  const detail::Mark& other = detail::on_device(*earlier.inner_, inner_->device, "the earlier event");
  earlier.wait();
  wait();
  return detail::at_boundary([&] { return inner_->event->seconds_since(*other.event); });
}

Queue::Queue(const Device& device)
    : inner_(detail::at_boundary([&] { return std::make_shared<detail::OpenQueue>(detail::Access::inner(device)); })) {}

void Queue::launch_with(const Kernel& kernel, Extent threads, std::initializer_list<detail::Argument> arguments) {
  const detail::BuiltKernel& built = detail::on_device(detail::inner(kernel), inner_->device, "the kernel");
  const detail::Signature& signature = built.signature;
  if (arguments.size() != signature.parameters.size())
    throw quern::Error("{} takes {} arguments, not {}", signature.name, signature.parameters.size(), arguments.size());
  detail::at_boundary([&] {
    std::vector<gpu::GpuArgument> passed;
    std::vector<const detail::DeviceMemory*> buffers, written;
    Bytes numbers;
    numbers.reserve(8 * arguments.size());  // so that views of it last
    for (const detail::Argument& one : arguments) {
      if (const auto* memory = std::get_if<const detail::DeviceMemory*>(&one)) {
        signature.check_buffer(passed.size(), detail::on_device(**memory, inner_->device, "a buffer").type);
        if (!signature.parameters[passed.size()].is_const) written.push_back(*memory);
        passed.push_back({buffers.emplace_back(*memory)->thing.get()});
      } else {
        const size_t at = numbers.size();
        numbers += signature.encode_number(passed.size(), one);
        passed.push_back({nullptr, std::string_view(numbers).substr(at)});
      }
    }
    const gpu::Extent3 blocks = detail::blocks_for(threads, built);
    const auto enqueue = [&] { inner_->thing->launch_grid(*built.thing, blocks, built.block, passed); };
    if (std::ranges::count(blocks, 0) == 0)
      inner_->take({signature.name, &built, buffers, written, numbers, std::ref(enqueue)});
  });
}

void Queue::upload_any(const AnyBuffer& to, const AnyPinned& from, size_t first) {
  const detail::DeviceMemory* memory = &detail::on_device(*to.inner_, inner_->device, "the buffer");
  detail::on_device(detail::inner(from), inner_->device, "the pinned memory");
  detail::check_range(first, from.size(), to.size());
  const size_t each = memory->type.bytes;
  const std::string_view bytes(static_cast<const char*>(detail::Access::start(from)), from.size() * each);
  const auto enqueue = [&] { inner_->thing->upload(*memory->thing, first * each, bytes.data(), bytes.size()); };
  if (!bytes.empty())
    detail::at_boundary([&] { inner_->take({"upload", nullptr, {&memory, 1}, {&memory, 1}, bytes, enqueue}); });
}

void Queue::download_any(const AnyPinned& to, const AnyBuffer& from, size_t first) {
  const detail::DeviceMemory* memory = &detail::on_device(*from.inner_, inner_->device, "the buffer");
  detail::on_device(detail::inner(to), inner_->device, "the pinned memory");
  detail::check_range(first, to.size(), from.size());
  const size_t each = memory->type.bytes, bytes = to.size() * each;
  const auto enqueue = [&] { inner_->thing->download(detail::Access::start(to), *memory->thing, first * each, bytes); };
  const detail::DeviceMemory* host = nullptr;
  if (bytes != 0)
    detail::at_boundary([&] { inner_->take({"download", nullptr, {&memory, 1}, {&host, 1}, {}, enqueue}); });
}

void Queue::copy_any(const AnyBuffer& to, const AnyBuffer& from) {
  const std::array both = {&detail::on_device(*to.inner_, inner_->device, "a buffer"),
                           &detail::on_device(*from.inner_, inner_->device, "a buffer")};
  if (to.size() != from.size())
    throw quern::Error("a buffer of {} cannot be copied to one of {}", from.size(), to.size());
  const auto enqueue = [&] { inner_->thing->copy(*both[0]->thing, *both[1]->thing, both[0]->words()); };
  if (to.size() != 0 && both[0] != both[1])
    detail::at_boundary([&] { inner_->take({"copy", nullptr, both, {both.data(), 1}, {}, enqueue}); });
}

Event Queue::mark() {
  return detail::at_boundary([&] {
    return detail::Access::wrap<Event>(
        std::make_shared<detail::Mark>(detail::Mark{inner_->device, inner_->thing->mark()}));
  });
}

void Queue::start_after(const Event& event) {
  const detail::Mark& other = detail::on_device(detail::inner(event), inner_->device, "the event");
  inner_->is_busy = true;
  detail::at_boundary([&] { inner_->thing->start_after(*other.event); });
}

void Queue::finish() {
  detail::at_boundary([&] { inner_->finish(); });
}

}  // namespace quern::v1
