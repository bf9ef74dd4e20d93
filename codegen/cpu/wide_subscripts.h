// Computes in 64 bits the narrow subscripts that cannot overflow, so that neighbouring elements
// share one address.
//
//   a[long(9 * j - 8)], a[long(9 * j - 7)]   =>   a[9 * long(j) - 8], a[9 * long(j) - 7]

#ifndef HETC_CODEGEN_CPU_WIDE_SUBSCRIPTS_H_
#define HETC_CODEGEN_CPU_WIDE_SUBSCRIPTS_H_

#include "llvm/IR/Function.h"

namespace hetc::codegen {

void WidenSubscripts(llvm::Function& kernel);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_WIDE_SUBSCRIPTS_H_
