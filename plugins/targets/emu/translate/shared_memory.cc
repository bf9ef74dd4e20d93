#include "plugins/targets/emu/translate/shared_memory.h"

#include <algorithm>
#include <cstddef>

#include "codegen/kernel_form.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"
#include "plugins/targets/emu/translate/reach.h"
#include "runtime/emu/grid_abi.h"

namespace hetc::emu {
namespace {

bool IsShared(const llvm::Value* address) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(address));
  return global != nullptr && global->getAddressSpace() == kSharedAddressSpace;
}

// A block's threads all run on one of the host's.
void MakeAtomicsPlain(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
    if (update != nullptr && IsShared(update->getPointerOperand()))
      llvm::lowerAtomicRMWInst(update);
  }
}

// The pointer at `field` of HetcEmuPlace, plus `offset`, at the start of `function`.
llvm::Value* EmitAddress(llvm::Function& function, size_t field, uint64_t offset) {
  llvm::IRBuilder<> builder(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* place = codegen::EmitCall(builder, kPlaceFunction, builder.getPtrTy(), {});
  llvm::Value* base =
      builder.CreateLoad(builder.getPtrTy(), builder.CreatePtrAdd(place, builder.getInt64(field)));
  return builder.CreateAddrSpaceCast(builder.CreatePtrAdd(base, builder.getInt64(offset)),
                                     builder.getPtrTy(kSharedAddressSpace));
}

// After all that the kernels that use it already have.
uint64_t Reserve(const llvm::GlobalVariable& variable, const Functions& users, SharedUses& uses) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  const uint64_t bytes = layout.getTypeAllocSize(variable.getValueType());
  const Functions callers = WithCallers(users.getArrayRef());
  uint64_t offset = 0;
  for (const llvm::Function* caller : callers) offset = std::max(offset, uses[caller].extent);
  // Programs cast such arrays to vector types, and a GPU's compiler happens to align them.
  offset = llvm::alignTo(offset, std::max(layout.getPreferredAlign(&variable), llvm::Align(16)));
  for (const llvm::Function* caller : callers) {
    uses[caller] = {offset + bytes, uses[caller].bytes + bytes};
  }
  return offset;
}

}  // namespace

SharedUses PlaceSharedMemory(llvm::Module& device) {
  for (llvm::Function& function : device) MakeAtomicsPlain(function);
  SharedUses uses;
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(device.globals())) {
    if (variable.getAddressSpace() != kSharedAddressSpace) continue;
    llvm::convertUsersOfConstantsToInstructions({&variable});
    Functions users;
    for (llvm::User* user : variable.users()) {
      if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
        users.insert(instruction->getFunction());
      }
    }
    const bool is_dynamic = variable.isDeclaration();
    const size_t field =
        is_dynamic ? offsetof(HetcEmuPlace, dynamic_shared) : offsetof(HetcEmuThread, shared);
    const uint64_t offset = is_dynamic ? 0 : Reserve(variable, users, uses);
    llvm::DenseMap<llvm::Function*, llvm::Value*> addresses;
    for (llvm::Function* user : users) addresses[user] = EmitAddress(*user, field, offset);
    for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
      auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      if (user != nullptr) use.set(addresses[user->getFunction()]);
    }
    if (variable.use_empty()) variable.eraseFromParent();
  }
  return uses;
}

}  // namespace hetc::emu
