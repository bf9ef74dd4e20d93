#include "plugins/targets/emu/translate/reach.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace hetc::emu {
namespace {

bool CallsThroughPointer(llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && !call->isInlineAsm() && call->getCalledFunction() == nullptr;
  });
}

}  // namespace

Functions WithCallers(llvm::ArrayRef<llvm::Function*> callees) {
  Functions found;
  for (llvm::Function* callee : callees) {
    if (callee != nullptr) found.insert(callee);
  }
  bool has_pointers = false;
  for (size_t i = 0; i < found.size(); ++i) {
    llvm::Function& callee = *found[i];
    for (llvm::User* user : callee.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) found.insert(call->getFunction());
    }
    // A kernel's address is taken only to launch it.
    if (has_pointers || callee.hasExternalLinkage() || !callee.hasAddressTaken()) continue;
    has_pointers = true;
    for (llvm::Function& function : *callee.getParent()) {
      if (CallsThroughPointer(function)) found.insert(&function);
    }
  }
  return found;
}

}  // namespace hetc::emu
