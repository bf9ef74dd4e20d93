// The vector registers of the processor that a function is compiled for.

#ifndef HETC_CODEGEN_LOCKSTEP_VECTOR_UNIT_H_
#define HETC_CODEGEN_LOCKSTEP_VECTOR_UNIT_H_

#include <optional>

#include "llvm/IR/Function.h"

namespace hetc::codegen {

struct VectorUnit {
  unsigned bits;
  unsigned registers;
  bool has_mask_registers;
};

// Nothing unless it has masked loads and stores, as x86-64 has from AVX2 on.
std::optional<VectorUnit> VectorUnitOf(const llvm::Function& function);

// Whether it is compiled for any x86-64, so that the machine that runs it may have wider vectors.
bool IsForBaselineProcessor(const llvm::Function& function);

// Lets LLVM use the whole width, which it otherwise avoids on some processors.
void UseFullWidth(llvm::Function& function, const VectorUnit& unit);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_LOCKSTEP_VECTOR_UNIT_H_
