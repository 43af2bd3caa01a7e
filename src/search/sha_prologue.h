// SHA-256 and SHA-224 by x86's SHA instructions, as a prologue that leaves the kernel only its goal.
#pragma once

#include "search/goal.h"
#include "search/shape.h"

namespace quern::search {

// Whether this device has them, they beat its vectors, and they serve the candidates of this general shape.
bool takes_sha_instructions(const gpu::DeviceInfo& device, const hash::Expression& expression, const Shape& shape);

// For a mask's candidates of up to 55 bytes.
ir::Program sha_instructions_program(const hash::Hash& hash, const Goal& goal);

}  // namespace quern::search
