// How a back end that is not part of the runtime adds its type of device. It implements the classes
// of device.h, is linked into the program, and registers itself from a constructor.

#ifndef HETC_RUNTIME_BACK_END_H_
#define HETC_RUNTIME_BACK_END_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/abi.h"
#include "runtime/device.h"

// Any change to this file or to device.h that a compiled back end would notice raises it.
inline constexpr int32_t kHetcBackEndVersion = 1;

// The runtime keeps the numbers below this for its own types.
inline constexpr int32_t kHetcFirstOutsideDevice = 256;

struct HetcBackEnd {
  // These two keep their places in every version.
  int32_t version = kHetcBackEndVersion;
  const char* name = nullptr;  // As ACC_DEVICE_TYPE takes it.

  int32_t device_type = 0;  // Its acc_device_t, and the `device_type` of its images.
  // Called at most once, when a program that has an image for the type first needs a device. It
  // sets `why_none` if it finds none.
  std::vector<std::unique_ptr<hetc::runtime::Device>> (*find_devices)(std::string& why_none) =
      nullptr;
};

extern "C" {
#pragma GCC visibility push(default)

// Call it before the program's own constructors, from a `[[gnu::constructor(101)]]`. The library
// that holds `back_end` is never unloaded. Several libraries may each bring a copy of one back end.
void hetc_register_back_end(const HetcBackEnd* back_end);

// Ends the program as the runtime's own errors do. `site` may be null.
[[noreturn]] void hetc_fail(const HetcSite* site, const char* message);

#pragma GCC visibility pop
}  // extern "C"

#endif  // HETC_RUNTIME_BACK_END_H_
