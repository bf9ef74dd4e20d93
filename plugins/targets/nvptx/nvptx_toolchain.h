// Takes the PTX of device passes to cubins and fat binaries, with the CUDA toolkit's `ptxas`,
// `nvlink` and `fatbinary`.

#ifndef HETC_PLUGINS_TARGETS_NVPTX_NVPTX_TOOLCHAIN_H_
#define HETC_PLUGINS_TARGETS_NVPTX_NVPTX_TOOLCHAIN_H_

#include "llvm/ADT/StringRef.h"
#include "plugins/device_passes.h"

namespace hetc::plugins {

// The oldest that current toolkits still take. A fat binary holds its PTX too.
inline constexpr llvm::StringLiteral kPortableNvidiaArch = "sm_75";

// Null unless `runtime` loads cubins.
const DeviceToolchain* NvptxToolchainFor(llvm::StringRef runtime);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TARGETS_NVPTX_NVPTX_TOOLCHAIN_H_
