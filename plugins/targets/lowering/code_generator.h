// Hands a program's device code to one of LLVM's back ends, or to a target's own writer: whole,
// valid, and with only its kernels visible.

#ifndef HETC_PLUGINS_TARGETS_LOWERING_CODE_GENERATOR_H_
#define HETC_PLUGINS_TARGETS_LOWERING_CODE_GENERATOR_H_

#include <memory>
#include <string>

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace hetc::plugins {

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> CreateGpuMachine(llvm::StringRef triple,
                                                                      llvm::StringRef processor,
                                                                      llvm::StringRef features);

void InternalizeAllButKernels(llvm::Module& device);

// A fault is an internal error, which names the `kind` of device.
llvm::Error VerifyDeviceCode(const llvm::Module& device, llvm::StringRef kind);

// It changes `device`, so a second form of the code needs a copy.
llvm::Expected<std::string> GenerateCode(llvm::Module& device, llvm::TargetMachine& machine,
                                         llvm::CodeGenFileType form);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TARGETS_LOWERING_CODE_GENERATOR_H_
