// Gives a kernel's loops versions in which each thread runs a tile of points (scheme.h). A launch
// takes the first version that suits its sizes, and else the loops as they are written.

#ifndef HETC_CODEGEN_GPU_LOCKSTEP_LOCKSTEP_H_
#define HETC_CODEGEN_GPU_LOCKSTEP_LOCKSTEP_H_

#include "codegen/gpu/gpu_target.h"
#include "codegen/gpu/mapped_kernel.h"
#include "llvm/IR/Function.h"

namespace hetc::codegen::lockstep::gpu {

// On a test that only the device can make. The host takes it to hold when it sizes a launch.
inline constexpr char kUsualMetadata[] = "hetc.usual";

// The loops are prepared, and have their gangs. A kernel that names its workers or its vector
// length is left alone.
void AddTiledVersions(llvm::Function& kernel, const GpuTarget& target, MappedKernel& facts);

}  // namespace hetc::codegen::lockstep::gpu

#endif  // HETC_CODEGEN_GPU_LOCKSTEP_LOCKSTEP_H_
