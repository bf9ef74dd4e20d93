#include "codegen/cpu/versions.h"

#include "codegen/kernel_form.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace hetc::codegen {
namespace {

// Of the x86-64 psABI, as hetc_cpu_level gives them.
constexpr int kLevels[] = {3, 4};

void ForbidFusing(llvm::Function& kernel) {
  for (llvm::Instruction& step : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (!llvm::isa<llvm::FPMathOperator>(step)) continue;
    step.setHasAllowContract(false);
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&step);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::fmuladd) continue;
    llvm::IRBuilder<> builder(call);
    llvm::Value* product =
        builder.CreateFMulFMF(call->getArgOperand(0), call->getArgOperand(1), call);
    call->replaceAllUsesWith(builder.CreateFAddFMF(product, call->getArgOperand(2), call));
    call->eraseFromParent();
  }
}

// How a wide vector is passed, and what inline assembly may do, depends on the processor.
bool DependsOnProcessor(llvm::Instruction& step) {
  auto* call = llvm::dyn_cast<llvm::CallBase>(&step);
  auto is_vector = [](const llvm::Value* value) { return value->getType()->isVectorTy(); };
  return call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call) &&
         (call->isInlineAsm() || is_vector(call) || llvm::any_of(call->args(), is_vector));
}

}  // namespace

llvm::Function* MakeVersions(llvm::Function& kernel,
                             llvm::function_ref<llvm::Function*(llvm::Function&)> finish) {
  if (kernel.hasFnAttribute(llvm::Attribute::StrictFP) ||
      llvm::any_of(llvm::instructions(kernel), DependsOnProcessor)) {
    return finish(kernel);
  }
  ForbidFusing(kernel);
  llvm::SmallVector<llvm::Function*> versions;
  for (const int level : kLevels) {
    llvm::ValueToValueMapTy copies;
    llvm::Function* copy = llvm::CloneFunction(&kernel, copies);
    copy->setName(kernel.getName() + ".v" + llvm::Twine(level));
    copy->setLinkage(llvm::GlobalValue::InternalLinkage);
    copy->addFnAttr("target-cpu", "x86-64-v" + std::to_string(level));
    versions.push_back(finish(*copy));
  }
  llvm::Function* baseline = finish(kernel);
  llvm::IRBuilder<> builder(baseline->getContext());
  llvm::Function* chooser = DefineFunction(builder, *baseline->getParent(), "", builder.getVoidTy(),
                                           baseline->getFunctionType()->params());
  chooser->setUWTableKind(baseline->getUWTableKind());
  baseline->replaceAllUsesWith(chooser);
  chooser->takeName(baseline);
  baseline->setName(chooser->getName() + ".v1");
  llvm::Value* own = EmitCall(builder, "hetc_cpu_level", builder.getInt32Ty(), {});
  llvm::Value* chosen = baseline;
  for (const auto [level, version] : llvm::zip(kLevels, versions)) {
    chosen =
        builder.CreateSelect(builder.CreateICmpSGE(own, builder.getInt32(level)), version, chosen);
  }
  builder.CreateCall(baseline->getFunctionType(), chosen,
                     llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(chooser->args())));
  builder.CreateRetVoid();
  return chooser;
}

}  // namespace hetc::codegen
