// A GPU computes in 32 bits, and divides in software. These keep a loop's own arithmetic cheap.

#ifndef HETC_CODEGEN_GPU_INDEX_ARITHMETIC_H_
#define HETC_CODEGEN_GPU_INDEX_ARITHMETIC_H_

#include "llvm/IR/IRBuilder.h"

namespace hetc::codegen {

// Whether an i64 count is known to be from zero to 2^31.
bool FitsIn31Bits(llvm::Value* count);

// Of two i64 values below 2^63. It is a 32-bit division unless the dividend needs more; then it
// takes a short loop, which costs the kernel fewer registers than a call of the target's routine.
llvm::Value* EmitQuotient(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_GPU_INDEX_ARITHMETIC_H_
