// The `opencl` back end, for devices that take SPIR-V and have generic and shared virtual
// addresses.

#ifndef HETC_RUNTIME_OPENCL_OPENCL_DEVICE_H_
#define HETC_RUNTIME_OPENCL_OPENCL_DEVICE_H_

#include <memory>
#include <string>
#include <vector>

#include "runtime/device.h"

namespace hetc::runtime {

// Device::Suitability of a GPU or an accelerator that has all that the image needs. Any other
// device has less, and so does not take a program away from `multicore`.
inline constexpr int kOpenClAccelerates = 2;

// Those of all platforms, with the CPUs last.
std::vector<std::unique_ptr<Device>> FindOpenClDevices(std::string& why_none);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_OPENCL_OPENCL_DEVICE_H_
