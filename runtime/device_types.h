// The types of device that this process knows: the runtime's own, and those that back ends have
// registered (back_end.h). Each has a slot, a small number by which tables are indexed.

#ifndef HETC_RUNTIME_DEVICE_TYPES_H_
#define HETC_RUNTIME_DEVICE_TYPES_H_

#include <cstdint>
#include <span>

#include "runtime/back_end.h"

namespace hetc::runtime {

inline constexpr int kDeviceTypeSlots = 16;

struct DeviceType {
  const char* name;
  int32_t type;
  decltype(HetcBackEnd::find_devices) find_devices;  // Null if it has no back end.
  bool is_gpu;              // A program that has code for it prefers it to the CPU.
  const char* driver_node;  // A file that exists on machines that have one, or null.
  // A device of less suitability comes after the others of its type, and after `multicore`.
  int good_suitability = 1;
};

// In the order of their slots.
std::span<const DeviceType> DeviceTypes();

// Zero, the slot of `none`, for a number that is no type.
int SlotOf(int64_t type);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_DEVICE_TYPES_H_
