// The code that the running program has: its objects and its device images, which come and go with
// shared libraries.

#ifndef HETC_RUNTIME_PROGRAM_H_
#define HETC_RUNTIME_PROGRAM_H_

#include <cstdint>
#include <string>

#include "runtime/abi.h"
#include "runtime/device.h"

namespace hetc::runtime {

void AddObject(int32_t abi_version, bool multicore);
void AddImage(const HetcImage& image);
void RemoveImage(const HetcImage& image);

// Whether any object or image has been added.
bool HasCode();
// Whether every object was built for `cpu`.
bool BuiltForMulticore();
// The archs of the images for a type of device, with commas between; empty if there are none.
std::string ArchsFor(int32_t device_type);
bool HasImageFor(int32_t device_type, const Device& device, int least_suitability = 1);

// The kernel from the best image for `device`, loaded on first use.
const LoadedKernel& FindKernel(const HetcKernel& kernel, int32_t device_type, Device& device);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_PROGRAM_H_
