// Finds the two parts of ROCm that hetc uses, which are often installed apart: HIP's headers and
// runtime, and the device libraries.

#ifndef HETC_PLUGINS_TOOLKITS_ROCM_H_
#define HETC_PLUGINS_TOOLKITS_ROCM_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "plugins/actions.h"

namespace hetc::plugins {

// The prefix with include/hip: that of --hip-path=, HIP_PATH, --rocm-path= or ROCM_PATH, or a usual
// one.
absl::StatusOr<std::string> FindHip(const Invocation& invocation);

// The folder with ocml.bc: that of --rocm-device-lib-path= or HIP_DEVICE_LIB_PATH, or one under
// --rocm-path=, ROCM_PATH or a usual prefix.
absl::StatusOr<std::string> FindRocmDeviceLibraries(const Invocation& invocation);

// Of a target ID such as "gfx90a:xnack+".
unsigned DefaultWavefrontSize(llvm::StringRef arch);

// The processors of this machine's GPUs, as its kernel reports them.
std::vector<std::string> InstalledAmdArchs();

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TOOLKITS_ROCM_H_
