#include "runtime/device_list.h"

#include <string>

#include "runtime/cpu/team.h"
#include "runtime/device_types.h"
#include "runtime/error.h"

namespace hetc::runtime {
namespace {

std::string DescribeDevice(const DeviceType& type, const DeviceInfo& info) {
  if (type.type == kHetcDeviceMulticore) {
    return Format("%s, %d thread%s", info.name.c_str(), TeamSize(), TeamSize() == 1 ? "" : "s");
  }
  if (!type.is_gpu) return info.name;
  return Format("%s, %.1f GiB, %s", info.name.c_str(),
                static_cast<double>(info.memory_bytes) / (1 << 30), info.driver.c_str());
}

}  // namespace
}  // namespace hetc::runtime

void hetc_list_devices(void (*visit)(const HetcListedDevice& device, void* argument),
                       void* argument) {
  namespace rt = hetc::runtime;
  for (const rt::DeviceType& type : rt::DeviceTypes()) {
    if (type.find_devices == nullptr) continue;
    std::string why_none;
    int number = 0;
    for (const auto& device : type.find_devices(why_none)) {
      const rt::DeviceInfo& info = device->info();
      visit({type.name, number++, info.arch.c_str(), rt::DescribeDevice(type, info).c_str()},
            argument);
    }
    if (number == 0) visit({type.name, -1, "", why_none.c_str()}, argument);
  }
}
