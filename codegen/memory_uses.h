// Who touches the memory behind one pointer, within its function.

#ifndef HETC_CODEGEN_MEMORY_USES_H_
#define HETC_CODEGEN_MEMORY_USES_H_

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Instructions.h"

namespace hetc::codegen {

struct MemoryUse {
  llvm::Use* use;
  bool writes;
  // The address goes where it cannot be followed, or is mixed with others. Counts as a write.
  bool escapes;

  llvm::Instruction* User() const { return llvm::cast<llvm::Instruction>(use->getUser()); }
};

// The uses of `pointer` and of the addresses computed from it, bar those computations.
llvm::SmallVector<MemoryUse> MemoryUsesOf(llvm::Value* pointer);

bool IsWritten(llvm::Value* pointer);

llvm::SmallVector<llvm::AllocaInst*> AllocasOf(llvm::Function& function);

// Whether the instruction may change what the program reads later. Markers and hints do not.
bool WritesMemory(llvm::Instruction& instruction);

// Tells the vectoriser that no two iterations of the loop with these back edges conflict in
// `accesses`.
void MarkIndependentAccesses(llvm::ArrayRef<llvm::Instruction*> accesses,
                             llvm::ArrayRef<llvm::BasicBlock*> latches);

// Makes `use`, an address computed from `from` by GEPs, the same address within `to`. Returns
// false, and changes nothing, if it is computed otherwise.
bool Rebase(llvm::Use& use, llvm::Value* from, llvm::Value* to);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_MEMORY_USES_H_
