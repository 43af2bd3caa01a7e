#include "api/kernel.h"

#include <algorithm>

#include "api/handles.h"
#include "base/gcrypt.h"
#include "codegen/dialects.h"

namespace quern::detail {
namespace {

constexpr std::string_view prelude =
#include "api/prelude.cl.inc"
    ;

std::string define_all(const v1::KernelOptions& options) {
  std::string lines;
  for (const auto& [name, value] : options.defines) lines += fmt::format("#define {} {}\n", name, value);
  return lines;
}

// The same limits for both drivers, so that what works on one works on the other.
gpu::Extent3 block_of(const v1::Extent& block, const gpu::Gpu& gpu) {
  const u64 maximum = std::min(gpu.limits().threads_per_block, 1024u), threads = block.x * block.y * block.z;
  if (std::max(block.x, block.y) > maximum || block.z > 64 || threads == 0 || threads > maximum)
    throw Error("a block of {} by {} by {} threads cannot run on {}, which takes from 1 to {} in all, and 64 in depth",
                block.x, block.y, block.z, gpu.info().id, maximum);
  return {u32(block.x), u32(block.y), u32(block.z)};
}

}  // namespace

std::string with_prelude(std::string_view source, const v1::KernelOptions& options, gpu::Dialect dialect, bool is_gpu) {
  if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
  std::string file_name = options.file_name;
  std::ranges::replace_if(
      file_name, [](char c) { return u8(c) < ' ' || c == '"' || c == '\\'; }, '_');
  return fmt::format(
      "{}{}#define IS_GPU {:d}\n#define THREADS_X {}u\n#define THREADS_Y {}u\n#define THREADS_Z {}u\n{}#line 1 "
      "\"{}\"\n{}\n",
      dialect == gpu::Dialect::cuda ? codegen::dialects::cuda : codegen::dialects::opencl, prelude, is_gpu,
      options.block.x, options.block.y, options.block.z, define_all(options), file_name, source);
}

std::string with_own_lines(std::string log, std::string_view whole, const v1::KernelOptions& options) {
  constexpr std::string_view place = "<kernel>:";
  const long before = std::ranges::count(whole.substr(0, whole.find("\n#line 1 \"")), '\n') + 2;
  for (size_t at = 0; (at = log.find(place, at)) != std::string::npos;) {
    char* end = nullptr;
    const long line = std::strtol(&log[at + place.size()], &end, 10);
    const size_t length = size_t(end - &log[at]);
    const std::string own =
        line > before ? fmt::format("{}:{}", options.file_name, line - before) : log.substr(at, length);
    log.replace(at, length, own);
    at += own.size();
  }
  return log;
}

}  // namespace quern::detail

namespace quern::v1 {

Kernel::Kernel(const Device& device, std::string_view source, const std::string& name, const KernelOptions& options) {
  detail::at_boundary([&] {
    const auto& owner = detail::Access::inner(device);
    detail::Signature signature = detail::read_signature(source, name, options.defines);
    const gpu::Extent3 block = detail::block_of(options.block, owner->gpu);
    const std::string whole = detail::with_prelude(source, options, owner->gpu.limits().dialect, device.is_gpu());
    try {
      inner_ = std::make_shared<detail::BuiltKernel>(owner, owner->gpu.build_named(whole, name.c_str(), {}));
    } catch (const DeviceError& error) {
      throw quern::Error("{} cannot be built for {}: {}", name, device.id(),
                         detail::with_own_lines(error.what(), whole, options));
    }
    inner_->signature = std::move(signature);
    inner_->block = block;
    inner_->fingerprint = checksum(checksum(detail::define_all(options)).append(source));
  });
}

}  // namespace quern::v1
