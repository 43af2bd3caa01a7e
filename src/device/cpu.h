#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "device/cpu_kernel.h"

namespace quern::device {

std::string_view name_of(codegen::Isa isa);
bool runs_here(codegen::Isa isa);

// What QUERN_CPU names, or else the best that this processor has. Nothing means the interpreter.
std::optional<codegen::Isa> chosen_isa();

gpu::DeviceInfo describe_cpu(std::optional<codegen::Isa> isa);

// Uses every core that the process may run on.
std::unique_ptr<Device> open_cpu(std::optional<codegen::Isa> isa, Loader loader = load_here);

}  // namespace quern::device
