// Marks the loads of arrays that nothing in the kernel writes, as far as types, `restrict` and
// Fortran's rules tell. A GPU may then issue them early, and through its read-only path.

#ifndef HETC_CODEGEN_GPU_READ_ONLY_H_
#define HETC_CODEGEN_GPU_READ_ONLY_H_

#include "llvm/IR/Function.h"

namespace hetc::codegen {

void MarkReadOnlyLoads(llvm::Function& kernel);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_GPU_READ_ONLY_H_
