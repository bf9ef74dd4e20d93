#include "plugins/targets/lowering/callers.h"

#include "codegen/kernel_form.h"

namespace hetc::plugins {

codegen::ConstantSet Reaching(llvm::ArrayRef<const llvm::Function*> functions) {
  codegen::ConstantSet reaching;
  for (const llvm::Function* function : functions) {
    if (function != nullptr) reaching.insert(function);
  }
  for (size_t i = 0; i < reaching.size(); ++i) {
    for (const llvm::User* user : reaching[i]->users()) {
      const auto* step = llvm::dyn_cast<llvm::Instruction>(user);
      reaching.insert(step != nullptr ? step->getFunction() : llvm::cast<llvm::Constant>(user));
    }
  }
  return reaching;
}

llvm::Error ErrorAtUse(const llvm::Function& function, const llvm::Twine& message) {
  const codegen::ConstantSet reaching = Reaching({&function});
  for (const llvm::Function& kernel : *function.getParent()) {
    if (codegen::IsKernel(kernel) && reaching.contains(&kernel)) {
      return codegen::ErrorIn(kernel, message);
    }
  }
  return codegen::ErrorIn(function, message);
}

llvm::Expected<llvm::SmallVector<llvm::CallInst*>> OnlyCallsOf(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (const llvm::Use& use : function.uses()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    if (call == nullptr || !call->isCallee(&use)) {
      return ErrorAtUse(function, "this construct takes the address of " + function.getName() +
                                      ", which this GPU has only as a call");
    }
    calls.push_back(call);
  }
  return calls;
}

}  // namespace hetc::plugins
