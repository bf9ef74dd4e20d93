#include "codegen/cpu/wide_subscripts.h"

#include "codegen/kernel_form.h"
#include "llvm/IR/InstIterator.h"

namespace hetc::codegen {
namespace {

constexpr int kDeepest = 6;

// Whether its value only goes into addresses.
bool IsSubscript(const llvm::Value& value, int depth = kDeepest) {
  return depth > 0 && llvm::all_of(value.users(), [&](const llvm::User* user) {
           return llvm::isa<llvm::GetElementPtrInst>(user) ||
                  (llvm::isa<llvm::OverflowingBinaryOperator>(user) &&
                   IsSubscript(*user, depth - 1));
         });
}

llvm::Value* Widen(llvm::IRBuilderBase& builder, llvm::Value* narrow, int depth = kDeepest) {
  auto* step = llvm::dyn_cast<llvm::BinaryOperator>(narrow);
  if (depth > 0 && step != nullptr && llvm::isa<llvm::OverflowingBinaryOperator>(step) &&
      step->hasNoSignedWrap()) {
    llvm::Value* left = Widen(builder, step->getOperand(0), depth - 1);
    llvm::Value* right = Widen(builder, step->getOperand(1), depth - 1);
    return builder.Insert(llvm::BinaryOperator::CreateNSW(step->getOpcode(), left, right));
  }
  llvm::CallInst* induction = AsMarker(narrow, kInductionMarker);
  if (depth > 0 && induction != nullptr && ConstantOperand(*induction, kInductionNoWrap) != 0) {
    auto wide = [&](InductionOperand i) { return Widen(builder, induction->getArgOperand(i), 0); };
    llvm::Value* first = wide(kInductionFirst);
    llvm::Value* distance =
        builder.CreateNSWMul(induction->getArgOperand(kInductionIndex), wide(kInductionStep));
    return builder.CreateNSWAdd(first, distance);
  }
  return builder.CreateSExt(narrow, builder.getInt64Ty());
}

}  // namespace

void WidenSubscripts(llvm::Function& kernel) {
  for (llvm::Instruction& step : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (!llvm::isa<llvm::SExtInst>(step) || !step.getType()->isIntegerTy(64) || !IsSubscript(step))
      continue;
    llvm::IRBuilder<> builder(&step);
    step.replaceAllUsesWith(Widen(builder, step.getOperand(0)));
    step.eraseFromParent();
  }
}

}  // namespace hetc::codegen
