// The host's side of a kernel: its HetcKernel, and the code that launches it.

#ifndef HETC_CODEGEN_LAUNCH_CODE_H_
#define HETC_CODEGEN_LAUNCH_CODE_H_

#include <string>

#include "codegen/split_stages.h"
#include "llvm/IR/Instructions.h"

namespace hetc::codegen {

// Of the constructors that register objects and images: before any that a program may have.
inline constexpr int kRegistrationPriority = 100;

// The symbol of the HetcKernel of the kernel function `kernel_name`.
std::string DescriptorName(llvm::StringRef kernel_name);

// Gives a kernel the location of its launch, and the processor of the function that launches it.
void AdoptLaunchContext(llvm::Function& kernel, llvm::CallInst& launch);

// Passes the sizes that the kernel's loops name to the launch, where that names none, and notes the
// outcome on the kernel.
void MergeSizes(llvm::Function& kernel, llvm::CallInst& launch);

// Maps the stages to the CPU, or erases those that are for GPUs alone; describes them, and replaces
// the launch marker by runtime calls.
void LowerLaunch(llvm::CallInst& launch, const Stages& stages, bool optimizes);

bool IsRuntimeFunction(const llvm::Function& function);

// Has the module announce itself to the runtime, if it uses that at all.
void RegisterObject(llvm::Module& module);
void MarkObjectMulticore(llvm::Module& module);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_LAUNCH_CODE_H_
