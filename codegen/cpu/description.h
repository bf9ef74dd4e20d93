// Two functions of a kernel's arguments that tell the runtime about a launch before it runs: how
// much work it is, and which memory each row of its gang loop touches. See HetcKernel.

#ifndef HETC_CODEGEN_CPU_DESCRIPTION_H_
#define HETC_CODEGEN_CPU_DESCRIPTION_H_

#include <cstdint>

#include "llvm/IR/Instructions.h"

namespace hetc::codegen {

struct Description {
  // Either is null if the arguments do not tell.
  llvm::Function* work = nullptr;
  llvm::Function* spans = nullptr;
  int64_t span_count = 0;

  llvm::SmallVector<llvm::LoadInst*> inputs;

  // Has the kernel heed the rows and the inputs that its HetcGang names, if it has spans.
  void LetChain(llvm::Function& kernel, llvm::Value* gang) const;
  void Erase() const;
};

// The kernel's loops are prepared (prepare_loops.h).
Description Describe(llvm::Function& kernel);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_DESCRIPTION_H_
