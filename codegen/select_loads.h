// Mends LLVM 22's code generator for unoptimised functions. With AVX it folds the load of a
// selected `float` or `double` into a blend, which reads 16 bytes and can run off the array's last
// page.
//
//   %x = load double, ptr %p                    %x = load double, ptr %p
//   select i1 %c, double %x, double %y    =>    %apart = freeze double %x
//                                               select i1 %c, double %apart, double %y

#ifndef HETC_CODEGEN_SELECT_LOADS_H_
#define HETC_CODEGEN_SELECT_LOADS_H_

#include "llvm/IR/Function.h"

namespace hetc::codegen {

void KeepLoadsOutOfSelects(llvm::Function& function);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_SELECT_LOADS_H_
