// The `radeon` back end, on the HIP runtime.

#ifndef HETC_RUNTIME_RADEON_RADEON_DEVICE_H_
#define HETC_RUNTIME_RADEON_RADEON_DEVICE_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device.h"

namespace hetc::runtime {

std::vector<std::unique_ptr<Device>> FindRadeonDevices(std::string& why_none);

// Device::Suitability of code for the target ID `arch` on a GPU such as "gfx90a:sramecc+:xnack-".
// Code for the processor beats its family's, and then the more features it names, the better.
int RadeonSuitability(std::string_view arch, std::string_view gpu);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_RADEON_RADEON_DEVICE_H_
