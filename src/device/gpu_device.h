#pragma once

#include "device/device.h"

namespace quern::device {

std::unique_ptr<Device> make_gpu_device(std::unique_ptr<gpu::Gpu> gpu);

}  // namespace quern::device
