// Gives kernels the C library's math, printf and malloc, out of the ROCm device libraries.

#ifndef HETC_PLUGINS_TARGETS_AMDGPU_ROCM_LIBRARIES_H_
#define HETC_PLUGINS_TARGETS_AMDGPU_ROCM_LIBRARIES_H_

#include "llvm/Support/Error.h"
#include "plugins/targets/amdgpu/settings.h"

namespace llvm {
class Module;
}

namespace hetc::amdgpu {

// Turns calls of the C library into calls of ROCm's. It comes before AssignAddressSpaces.
llvm::Error AdaptLibraryCalls(llvm::Module& device);

// Defines the functions of ROCm's that `device` calls. It comes after AssignAddressSpaces.
llvm::Error LinkRocmLibraries(llvm::Module& device, const Settings& settings);

}  // namespace hetc::amdgpu

#endif  // HETC_PLUGINS_TARGETS_AMDGPU_ROCM_LIBRARIES_H_
