#include "codegen/optimize.h"
#include "llvm/IR/Instructions.h"
#include "plugins/targets/spirv/steps.h"

namespace hetc::plugins::spirv {

llvm::Value* EmitHiddenZero(llvm::IRBuilderBase& builder, const codegen::GpuTarget& target) {
  return builder.CreateAnd(target.EmitIndex(builder, codegen::GpuTarget::Index::kThreadId, 2),
                           ~15U);
}

void GiveCyclesOneEntry(llvm::Function& function, const codegen::GpuTarget& target) {
  if (!codegen::MakeReducible(function)) return;
  llvm::IRBuilder<> builder(function.getContext());
  builder.SetInsertPointPastAllocas(&function);
  llvm::Value* never = builder.CreateIsNotNull(EmitHiddenZero(builder, target));
  for (llvm::BasicBlock& block : function) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (branch == nullptr || !branch->isConditional()) continue;
    if (!llvm::isa<llvm::PHINode>(branch->getCondition())) continue;
    builder.SetInsertPoint(branch);
    branch->setCondition(builder.CreateXor(branch->getCondition(), never));
  }
}

}  // namespace hetc::plugins::spirv
