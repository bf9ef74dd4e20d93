// Keeps the time that LLVM takes over a function linear in the number of its regions.

#ifndef HETC_CODEGEN_LONG_FUNCTIONS_H_
#define HETC_CODEGEN_LONG_FUNCTIONS_H_

#include "llvm/IR/Module.h"

namespace hetc::codegen {

// Moves the code of each function that calls the runtime very often into short functions. Its
// variables last as long as before.
void CutLongFunctions(llvm::Module& host);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_LONG_FUNCTIONS_H_
