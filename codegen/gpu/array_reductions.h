// A reduction of an array that is only updated, as a histogram is, gets one copy for each gang
// instead of one for each thread. That copy fits in shared memory, or at least in the cache.
//
//   loop reduction(+: h[0:n]) { h[k] += x }
//     =>   vector loop { own[i] = 0 }; loop { atomic own[k] += x };
//          vector loop { atomic h[i] += own[i] }

#ifndef HETC_CODEGEN_GPU_ARRAY_REDUCTIONS_H_
#define HETC_CODEGEN_GPU_ARRAY_REDUCTIONS_H_

#include "llvm/IR/Function.h"

namespace hetc::codegen {

// Before reductions are expanded. Returns whether it changed any.
bool ShareArrayReductions(llvm::Function& kernel);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_GPU_ARRAY_REDUCTIONS_H_
