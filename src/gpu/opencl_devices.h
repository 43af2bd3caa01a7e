// Lists the devices of every OpenCL driver, and says what each is.
#pragma once

#include <vector>

#include "gpu/device_info.h"
#include "gpu/opencl_api.h"

namespace quern::gpu::opencl {

template <class T>
T property(cl_device_id device, cl_device_info which) {
  return query<T>(cl().GetDeviceInfo, device, which);
}

std::vector<cl_device_id> all_devices();
bool is_nvidia(cl_device_id device);
u32 nvidia_generation(cl_device_id device);  // 0 for others
DeviceInfo describe(cl_device_id device, size_t index);

}  // namespace quern::gpu::opencl
