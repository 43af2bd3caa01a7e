// Devices, memory, queues and your own kernels, through CUDA or OpenCL.
//
// All of these are handles: a copy is cheap, and means the same thing. Each keeps its device open, and the last handle
// of a thing waits for the device's queues before it frees that thing. One thread at a time may use a device and all
// that was made on it. Whatever waits, sleeps.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "quern/error.h"

namespace quern::detail {

struct Access;
struct BuiltKernel;
struct DeviceMemory;
struct HostMemory;
struct Mark;
struct OpenDevice;
struct OpenQueue;

struct ElementType {
  std::size_t bytes;
  bool is_integer, is_real;
};

template <class T>
requires std::is_trivially_copyable_v<T>
constexpr ElementType element_type{sizeof(T), std::is_integral_v<T>, std::is_floating_point_v<T>};

using Argument = std::variant<std::int64_t, std::uint64_t, double, const DeviceMemory*>;

}  // namespace quern::detail

namespace quern::v1 {

struct DeviceInfo {
  std::string id{};           // as --device spells it
  std::string name{};         // its maker's
  std::string pci_address{};  // empty if unknown
  bool is_gpu = false;
  bool has_watchdog = false;  // or drives a display
  unsigned compute_units = 0;
  std::uint64_t memory_bytes = 0;
};

struct DeviceList {
  std::vector<DeviceInfo> devices{};
  std::vector<std::string> notes{};  // why a kind of device is absent, or was passed over
};

// Every device that a search can use, the CPU included. With `tries`, each must first compile and run a kernel.
DeviceList list_devices(bool tries = false);
// Those that a request's `devices` stands for.
DeviceList choose_devices(std::string_view list);

// One CUDA or OpenCL device.
class Device {
 public:
  // As --device spells it: "cuda:1", "opencl:0", or "cuda" or "opencl" for the first of that kind. Empty means the
  // first GPU, or else OpenCL's first device. "cpu" is an Error: a processor runs these kernels through OpenCL, as with
  // PoCL.
  explicit Device(std::string_view id = {});

  std::string id() const;    // such as "cuda:0"
  std::string name() const;  // its maker's
  bool is_gpu() const;
  unsigned compute_units() const;
  std::uint64_t memory_bytes() const;

 private:
  friend detail::Access;
  std::shared_ptr<detail::OpenDevice> inner_;
};

// A Buffer of any type.
class AnyBuffer {
 public:
  std::size_t size() const;  // in elements

 protected:
  AnyBuffer(const Device& device, std::size_t size, detail::ElementType type);
  void write_elements(const void* from, std::size_t count, std::size_t first) const;
  void read_elements(void* to, std::size_t count, std::size_t first) const;

 private:
  friend detail::Access;
  friend class Queue;
  std::shared_ptr<detail::DeviceMemory> inner_;
};

// An array in a device's memory. `read` and `write` first wait for all of the device's queues, and return when done.
template <class T>
class Buffer : public AnyBuffer {
 public:
  // Of zeros.
  Buffer(const Device& device, std::size_t size) : AnyBuffer(device, size, detail::element_type<T>) {}
  // A copy of `contents`.
  Buffer(const Device& device, std::span<const T> contents) : Buffer(device, contents.size()) { write(contents); }

  // Replaces the elements from `first` on.
  void write(std::span<const T> from, std::size_t first = 0) const { write_elements(from.data(), from.size(), first); }
  // Fills `to` with the elements from `first` on.
  void read(std::span<T> to, std::size_t first = 0) const { read_elements(to.data(), to.size(), first); }
  // All of it.
  std::vector<T> read() const {
    std::vector<T> all(size());
    read(all);
    return all;
  }
};

// A Pinned of any type.
class AnyPinned {
 public:
  std::size_t size() const { return size_; }  // in elements

 protected:
  AnyPinned(const Device& device, std::size_t size, detail::ElementType type);
  void narrow(std::size_t first, std::size_t count);
  void* start() const { return start_; }

 private:
  friend detail::Access;
  std::shared_ptr<detail::HostMemory> inner_;
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

// An array in the host's memory that a device copies at full speed, while it computes. Leave the elements that a queued
// copy uses alone until it is done.
template <class T>
class Pinned : public AnyPinned {
 public:
  // Of zeros.
  Pinned(const Device& device, std::size_t size) : AnyPinned(device, size, detail::element_type<T>) {}

  // Some of the same memory.
  Pinned part(std::size_t first, std::size_t count) const {
    Pinned some = *this;
    some.narrow(first, count);
    return some;
  }

  // As a std::span has them.
  T* data() const { return static_cast<T*>(start()); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }
};

// A number of threads, in one, two or three dimensions.
struct Extent {
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  Extent(X width, Y height = 1, Z depth = 1)
      : x(std::uint64_t(width)), y(std::uint64_t(height)), z(std::uint64_t(depth)) {}

  std::uint64_t x, y, z;
};

// How a Kernel is built.
struct KernelOptions {
  // The threads of a block, which share SHARED memory and meet at a BARRIER.
  Extent block = 256;
  // Macros, by name, that the source starts with.
  std::map<std::string, std::string> defines{};
  // What compile errors call the source. Its first line is line 1.
  std::string file_name = "source";
};

// A function that runs on a device. docs/library.md gives the language, which serves both CUDA and OpenCL.
class Kernel {
 public:
  // Compiles the function that `source` declares as `KERNEL name(...)`, or takes it from the kernel cache.
  Kernel(const Device& device, std::string_view source, const std::string& name, const KernelOptions& options = {});

 private:
  friend detail::Access;
  std::shared_ptr<detail::BuiltKernel> inner_;
};

// The end of all that a queue had been given at some moment. A kernel that fails is an Error from whatever asks next.
class Event {
 public:
  bool is_done() const;
  void wait() const;
  // By the device's clock. It waits for both, which must be of one device.
  double seconds_since(const Event& earlier) const;

 private:
  friend detail::Access;
  Event() = default;

  std::shared_ptr<detail::Mark> inner_;
};

// Runs what it is given in order, and beside other queues. Only `finish` waits.
class Queue {
 public:
  explicit Queue(const Device& device);

  // Runs a kernel on at least these threads: they are rounded up to whole blocks, so it must skip those beyond its
  // data. Arguments are Buffers and numbers. They are checked against its declaration, and numbers take the declared
  // type.
  template <class... Arguments>
  void launch(const Kernel& kernel, Extent threads, const Arguments&... arguments) {
    launch_with(kernel, threads, {argument(arguments)...});
  }

  // Copies all of `from` to the elements of `to` from `first` on.
  template <class T>
  void upload(const Buffer<T>& to, const Pinned<T>& from, std::size_t first = 0) {
    upload_any(to, from, first);
  }
  // Fills all of `to` with the elements of `from` from `first` on.
  template <class T>
  void download(const Pinned<T>& to, const Buffer<T>& from, std::size_t first = 0) {
    download_any(to, from, first);
  }
  // Copies between two buffers of one size.
  template <class T>
  void copy(const Buffer<T>& to, const Buffer<T>& from) {
    copy_any(to, from);
  }

  // The end of all that it has been given so far.
  Event mark();
  // What it is given from now on starts after this event, of another queue on the same device.
  void start_after(const Event& event);
  // Waits for all that it has been given.
  void finish();

 private:
  friend detail::Access;

  template <class T>
  static detail::Argument argument(const T& value) {
    static_assert(std::is_arithmetic_v<T> || std::is_base_of_v<AnyBuffer, T>, "a kernel takes Buffers and numbers");
    if constexpr (std::is_base_of_v<AnyBuffer, T>)
      return static_cast<const AnyBuffer&>(value).inner_.get();
    else if constexpr (std::is_floating_point_v<T>)
      return double(value);
    else
      return std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>(value);
  }

  void launch_with(const Kernel& kernel, Extent threads, std::initializer_list<detail::Argument> arguments);
  void upload_any(const AnyBuffer& to, const AnyPinned& from, std::size_t first);
  void download_any(const AnyPinned& to, const AnyBuffer& from, std::size_t first);
  void copy_any(const AnyBuffer& to, const AnyBuffer& from);

  std::shared_ptr<detail::OpenQueue> inner_;
};

}  // namespace quern::v1
