#include "runtime/device_types.h"

#include <dlfcn.h>
#include <strings.h>

#include <atomic>
#include <mutex>

#include "runtime/cpu/cpu_device.h"
#include "runtime/emu/emu_device.h"
#include "runtime/error.h"
#include "runtime/nvidia/nvidia_device.h"
#include "runtime/opencl/opencl_device.h"
#include "runtime/radeon/radeon_device.h"

namespace hetc::runtime {
namespace {

constexpr int kOwnTypes = kHetcDeviceEmu + 1;

// Rows are only added, so readers take no lock.
constinit DeviceType types[kDeviceTypeSlots] = {
    {"none", 0},
    {"default", kHetcDeviceDefault},
    {"host", kHetcDeviceHost, FindHostDevices},
    {"not_host", kHetcDeviceNotHost},
    {"nvidia", kHetcDeviceNvidia, FindNvidiaDevices, true, "/dev/nvidiactl"},
    {"radeon", kHetcDeviceRadeon, FindRadeonDevices, true, "/dev/kfd"},
    {"multicore", kHetcDeviceMulticore, FindMulticoreDevices},
    {"opencl", kHetcDeviceOpenCl, FindOpenClDevices, true, nullptr, kOpenClAccelerates},
    {"emu", kHetcDeviceEmu, FindEmuDevices},
};
constinit std::atomic<int> type_count = kOwnTypes;
constinit std::mutex adding;

void Check(const HetcBackEnd& back_end) {
  if (back_end.name == nullptr) Fail(nullptr, acc_error_other, "a back end has no name");
  if (back_end.version != kHetcBackEndVersion) {
    Fail(nullptr, acc_error_other,
         "the back end '%s' is built for version %d of the runtime's interface, and this runtime "
         "has version %d; rebuild it",
         back_end.name, back_end.version, kHetcBackEndVersion);
  }
  if (back_end.device_type < kHetcFirstOutsideDevice || back_end.find_devices == nullptr) {
    Fail(nullptr, acc_error_other,
         "the back end '%s' needs 'find_devices', and a 'device_type' of at least %d",
         back_end.name, kHetcFirstOutsideDevice);
  }
}

// False if it is a copy of a known one.
bool Add(const HetcBackEnd& back_end) {
  const std::lock_guard lock(adding);
  for (const DeviceType& known : DeviceTypes()) {
    const bool same_name = strcasecmp(known.name, back_end.name) == 0;
    const bool same_type = known.type == back_end.device_type;
    if (same_name && same_type) return false;
    if (!same_name && !same_type) continue;
    Fail(nullptr, acc_error_other, "the device types '%s' (%d) and '%s' (%d) have the same %s",
         known.name, known.type, back_end.name, back_end.device_type,
         same_name ? "name" : "number");
  }
  if (type_count == kDeviceTypeSlots) {
    Fail(nullptr, acc_error_other, "'%s' is one back end too many: a program can add %d",
         back_end.name, kDeviceTypeSlots - kOwnTypes);
  }
  types[type_count] = {back_end.name, back_end.device_type, back_end.find_devices, true};
  ++type_count;
  return true;
}

// Devices are never destroyed, so their code has to stay.
void KeepLoaded(const HetcBackEnd& back_end) {
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(back_end.find_devices), &library) == 0) return;
  dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace

std::span<const DeviceType> DeviceTypes() { return {types, types + type_count}; }

int SlotOf(int64_t type) {
  if (type >= 0 && type < kOwnTypes) return static_cast<int>(type);
  for (int slot = kOwnTypes; slot < type_count; ++slot) {
    if (types[slot].type == type) return slot;
  }
  return 0;
}

const char* DeviceTypeName(int32_t type) {
  return type == 0 || SlotOf(type) != 0 ? types[SlotOf(type)].name : "unknown";
}

}  // namespace hetc::runtime

void hetc_register_back_end(const HetcBackEnd* back_end) {
  hetc::runtime::Check(*back_end);
  if (hetc::runtime::Add(*back_end)) hetc::runtime::KeepLoaded(*back_end);
}

void hetc_fail(const HetcSite* site, const char* message) {
  hetc::runtime::Fail(site, acc_error_other, "%s", message);
}
