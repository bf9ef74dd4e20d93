// Puts a lock around atomic accesses that are too wide, or too loosely aligned, for the hardware:
// those to `long double` and complex numbers.

#ifndef HETC_CODEGEN_WIDE_ATOMICS_H_
#define HETC_CODEGEN_WIDE_ATOMICS_H_

#include "llvm/IR/IRBuilder.h"

namespace hetc::codegen {

// How the name starts of each function that takes the lock.
inline constexpr char kLockedSwapPrefix[] = "hetc_locked_swap_";

// `set_lock` builds the code that takes the device's one lock, or gives it back.
void LockWideAtomics(llvm::Module& module,
                     llvm::function_ref<void(llvm::IRBuilderBase&, bool held)> set_lock);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_WIDE_ATOMICS_H_
