// In the kernel form, a variable that only a loop's body uses belongs to the iteration. That is
// wrong for an array that is declared outside a parallel loop, and keeps elements from one run of
// the loop for the next.

#ifndef HETC_CODEGEN_LASTING_VARIABLES_H_
#define HETC_CODEGEN_LASTING_VARIABLES_H_

#include "llvm/IR/Function.h"

namespace hetc::codegen {

// Gives each such array a use outside the loop. An `llvm.lifetime.start` says where it is declared.
void AnchorLastingVariables(llvm::Function& function);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_LASTING_VARIABLES_H_
