// Gives atomic operations AMD's scopes and the hardware's floating-point instructions, and makes
// the lock of wide atomics safe in a wavefront.

#ifndef HETC_PLUGINS_TARGETS_AMDGPU_ATOMICS_H_
#define HETC_PLUGINS_TARGETS_AMDGPU_ATOMICS_H_

#include "plugins/targets/amdgpu/settings.h"

namespace llvm {
class MCSubtargetInfo;
class Module;
}  // namespace llvm

namespace hetc::amdgpu {

void LowerAtomics(llvm::Module& device, const Settings& settings);

// Some processors' atomic float addition takes subnormals for zeros, so the back end would always
// loop instead. This uses the instruction wherever the result is the same. It comes after the
// optimiser, which would merge the two cases.
void AddFloatsInHardware(llvm::Module& device, const llvm::MCSubtargetInfo& processor);

}  // namespace hetc::amdgpu

#endif  // HETC_PLUGINS_TARGETS_AMDGPU_ATOMICS_H_
