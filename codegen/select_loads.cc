#include "codegen/select_loads.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace hetc::codegen {

void KeepLoadsOutOfSelects(llvm::Function& function) {
  for (llvm::Instruction& step : llvm::instructions(function)) {
    if (!llvm::isa<llvm::SelectInst>(step) || !step.getType()->isFloatingPointTy()) continue;
    for (llvm::Use& choice : llvm::drop_begin(step.operands())) {
      if (llvm::isa<llvm::LoadInst>(choice))
        choice.set(new llvm::FreezeInst(choice, "", step.getIterator()));
    }
  }
}

}  // namespace hetc::codegen
