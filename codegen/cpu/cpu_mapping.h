// Maps the kernel form to the CPU. A gang is a call on one thread of the team, and takes a block
// of each gang loop's iterations. Independent loops run in lockstep (lockstep/lockstep.h) where
// that pays. Of the others, a collapsed loop becomes a loop over rows around a plain counted loop,
// which LLVM may vectorise.

#ifndef HETC_CODEGEN_CPU_CPU_MAPPING_H_
#define HETC_CODEGEN_CPU_CPU_MAPPING_H_

#include "codegen/cpu/description.h"
#include "codegen/kernel_form.h"

namespace hetc::codegen {

struct CpuKernel {
  llvm::Function* run_gang = nullptr;  // As in HetcKernel. It replaces the kernel.
  bool has_gang_loops = false;
  Description description;
};

// Both take a flattened function.
CpuKernel MapKernelToCpu(llvm::Function& kernel, bool optimizes);
void MapRoutineToCpu(llvm::Function& routine);

// Leaves the loops of `function` as plain sequential ones.
void MapToOneThread(llvm::Function& function);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_CPU_MAPPING_H_
