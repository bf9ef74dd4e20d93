// Goes from a function of device code back to what uses it: its calls, and the kernels that need
// it, at whose directives a target reports what it lacks.

#ifndef HETC_PLUGINS_TARGETS_LOWERING_CALLERS_H_
#define HETC_PLUGINS_TARGETS_LOWERING_CALLERS_H_

#include "codegen/device_code.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Error.h"

namespace hetc::plugins {

// `functions`, and the functions and constants that lead to them. Null ones are left out.
codegen::ConstantSet Reaching(llvm::ArrayRef<const llvm::Function*> functions);

// An error at the first construct that reaches `function`.
llvm::Error ErrorAtUse(const llvm::Function& function, const llvm::Twine& message);

// For a function whose calls a target rewrites. Any other use of it is an error.
llvm::Expected<llvm::SmallVector<llvm::CallInst*>> OnlyCallsOf(llvm::Function& function);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TARGETS_LOWERING_CALLERS_H_
