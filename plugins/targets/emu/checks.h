// Makes the mapped kernels of `emu` tell the runtime (runtime/checks/check_abi.h) what they touch
// and which iteration they are in. The runtime alone decides what it checks.
//
//   %x = load i8, ptr %p    =>    call @hetc_emu_access(ptr @access, ptr %p, i64 1, ptr %a, null)
//                                 %x = load i8, ptr %p

#ifndef HETC_PLUGINS_TARGETS_EMU_CHECKS_H_
#define HETC_PLUGINS_TARGETS_EMU_CHECKS_H_

#include "llvm/IR/IRBuilder.h"

namespace hetc::plugins {

// Calls a function that the runtime provides.
llvm::CallInst* EmitRuntimeCall(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands);

// For a kernel whose loops have their levels, and are not yet mapped.
void WatchLoops(llvm::Function& kernel);

// For complete device code. Afterwards nothing may add or widen an access.
void WatchAccesses(llvm::Module& device);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TARGETS_EMU_CHECKS_H_
