// A `tile` clause is sized for a GPU's block. Where all accesses already follow memory along the
// innermost loop, it would only cut a CPU's rows into short pieces.
//
//   loop (I < n/32, J < m/32, i < 32, j < 32) { if (inside) b[32I+i][32J+j] = ... }
//     =>   loop (i < n, j < m) { b[i][j] = ... }

#ifndef HETC_CODEGEN_CPU_UNTILE_H_
#define HETC_CODEGEN_CPU_UNTILE_H_

#include "llvm/IR/Function.h"

namespace hetc::codegen {

// The loops have their levels. One that runs in order keeps its tiles, and so its order.
void UntileRows(llvm::Function& kernel);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_UNTILE_H_
