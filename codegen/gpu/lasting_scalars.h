// A scalar of a gang or worker is a value in each of its threads. If one iteration of their loop
// assigns it, and a later run of that loop reads it, all of them need the new value.

#ifndef HETC_CODEGEN_GPU_LASTING_SCALARS_H_
#define HETC_CODEGEN_GPU_LASTING_SCALARS_H_

#include "llvm/IR/Function.h"

namespace hetc::codegen {

// For a kernel whose gangs are assigned.
void ShareLastingScalars(llvm::Function& kernel);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_GPU_LASTING_SCALARS_H_
