// Spells reductions out, scalar by scalar, so that accumulators become values.
//
//   call @hetc.identity(ptr %sum, ...)              store double 0.0, ptr %sum
//   ...                                         =>  ...
//   call @hetc.reduce(ptr %sum, ..., %loop, %s)     %t = call @hetc.total.double(%loop, *%sum)
//                                                   *%s += %t   ; atomically, if others share it

#ifndef HETC_CODEGEN_EXPAND_REDUCTIONS_H_
#define HETC_CODEGEN_EXPAND_REDUCTIONS_H_

#include "codegen/reducer.h"
#include "llvm/IR/Function.h"

namespace hetc::codegen {

// Up to this many scalars are written out one by one, and so can live in registers.
inline constexpr uint64_t kMostScalarsInRegisters = 16;

// Of a `hetc.identity` or `hetc.reduce`.
Reducer ReducerOfField(const llvm::CallInst& marker);

// A loop that updates the accumulator of a reduction around it gets that reduction too.
void ExpandReductions(llvm::Function& function);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_EXPAND_REDUCTIONS_H_
