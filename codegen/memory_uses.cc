#include "codegen/memory_uses.h"

#include "codegen/kernel_form.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen {
namespace {

MemoryUse Classify(llvm::Use& use) {
  llvm::User* user = use.getUser();
  auto access = [&](bool writes) { return MemoryUse{&use, writes, /*escapes=*/false}; };
  if (llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user)) return access(false);
  if (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1) return access(true);
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user) && use.getOperandNo() == 0) {
    return access(true);
  }
  if (AsMarker(user, kIdentityMarker) || AsMarker(user, kStoreLastMarker)) return access(true);
  if (AsMarker(user, kReduceMarker)) return access(use.getOperandNo() != 0);
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(user); call && call->isArgOperand(&use)) {
    const unsigned position = call->getArgOperandNo(&use);
    if (call->isByValArgument(position)) return access(false);
    if (call->doesNotCapture(position)) return access(!call->onlyReadsMemory(position));
  }
  return {&use, /*writes=*/true, /*escapes=*/true};
}

}  // namespace

llvm::SmallVector<MemoryUse> MemoryUsesOf(llvm::Value* pointer) {
  llvm::SmallVector<MemoryUse> uses;
  llvm::SetVector<llvm::Value*> addresses;
  addresses.insert(pointer);
  for (size_t i = 0; i < addresses.size(); ++i) {
    for (llvm::Use& use : addresses[i]->uses()) {
      llvm::User* user = use.getUser();
      if (!llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
        uses.push_back(Classify(use));
        continue;
      }
      if (!addresses.insert(user) || llvm::isa<llvm::GetElementPtrInst>(user)) continue;
      llvm::SmallVector<const llvm::Value*> objects;
      llvm::getUnderlyingObjects(user, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
      if (objects.size() > 1) uses.push_back({&use, /*writes=*/true, /*escapes=*/true});
    }
  }
  return uses;
}

bool IsWritten(llvm::Value* pointer) {
  return llvm::any_of(MemoryUsesOf(pointer), [](const MemoryUse& use) { return use.writes; });
}

llvm::SmallVector<llvm::AllocaInst*> AllocasOf(llvm::Function& function) {
  llvm::SmallVector<llvm::AllocaInst*> allocas;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) allocas.push_back(alloca);
  }
  return allocas;
}

bool WritesMemory(llvm::Instruction& instruction) {
  auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return instruction.mayWriteToMemory() && !IsLoopMarker(&instruction) &&
         (intrinsic == nullptr || !intrinsic->isAssumeLikeIntrinsic());
}

void MarkIndependentAccesses(llvm::ArrayRef<llvm::Instruction*> accesses,
                             llvm::ArrayRef<llvm::BasicBlock*> latches) {
  if (latches.empty()) return;
  constexpr unsigned kGroups = llvm::LLVMContext::MD_access_group;
  llvm::LLVMContext& context = latches.front()->getContext();
  llvm::MDNode* group = llvm::MDNode::getDistinct(context, {});
  for (llvm::Instruction* access : accesses) {
    access->setMetadata(kGroups, llvm::uniteAccessGroups(access->getMetadata(kGroups), group));
  }
  llvm::MDNode* parallel = llvm::MDNode::get(
      context, {llvm::MDString::get(context, "llvm.loop.parallel_accesses"), group});
  llvm::MDNode* identity = llvm::MDNode::getDistinct(context, {nullptr, parallel});
  identity->replaceOperandWith(0, identity);
  for (llvm::BasicBlock* latch : latches) {
    latch->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, identity);
  }
}

bool Rebase(llvm::Use& use, llvm::Value* from, llvm::Value* to) {
  if (use.get() == from) {
    use.set(to);
    return true;
  }
  auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(use.get());
  if (step == nullptr || llvm::isa<llvm::PHINode>(use.getUser())) return false;
  llvm::Instruction* copy = step->clone();
  copy->insertBefore(llvm::cast<llvm::Instruction>(use.getUser())->getIterator());
  if (!Rebase(copy->getOperandUse(0), from, to)) {
    copy->eraseFromParent();
    return false;
  }
  use.set(copy);
  return true;
}

}  // namespace hetc::codegen
