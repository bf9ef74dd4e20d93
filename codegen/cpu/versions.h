// A kernel that is compiled for any x86-64 also gets versions for AVX2 and for AVX-512, of which
// the machine that runs it takes the best. They round just as the first does: none fuses a multiply
// with an add.

#ifndef HETC_CODEGEN_CPU_VERSIONS_H_
#define HETC_CODEGEN_CPU_VERSIONS_H_

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Function.h"

namespace hetc::codegen {

// `finish` replaces a copy of the kernel by its `run_gang`. Returns the function that chooses among
// those, which has the kernel's name and users.
llvm::Function* MakeVersions(llvm::Function& kernel,
                             llvm::function_ref<llvm::Function*(llvm::Function&)> finish);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_VERSIONS_H_
