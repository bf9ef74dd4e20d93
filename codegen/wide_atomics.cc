#include "codegen/wide_atomics.h"

#include "codegen/kernel_form.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace hetc::codegen {
namespace {

using SetLock = llvm::function_ref<void(llvm::IRBuilderBase&, bool)>;

// `T (ptr, T expected, T desired, i1 always)`, which returns the old value.
llvm::Function* LockedSwap(llvm::Module& module, llvm::Type* type, SetLock set_lock) {
  const std::string name = kLockedSwapPrefix + TypeSuffix(type);
  if (llvm::Function* existing = module.getFunction(name)) return existing;
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* function = DefineFunction(builder, module, name, type,
                                            {builder.getPtrTy(), type, type, builder.getInt1Ty()});
  constexpr llvm::Align kOfComplexHalf = llvm::Align::Constant<2>();
  set_lock(builder, true);
  llvm::Value* old = builder.CreateAlignedLoad(type, function->getArg(0), kOfComplexHalf, true);
  llvm::Value* swaps =
      builder.CreateOr(function->getArg(3), builder.CreateICmpEQ(old, function->getArg(1)));
  builder.CreateAlignedStore(builder.CreateSelect(swaps, function->getArg(2), old),
                             function->getArg(0), kOfComplexHalf, /*isVolatile=*/true);
  set_lock(builder, false);
  builder.CreateRet(old);
  return function;
}

bool NeedsLock(llvm::Type* type, llvm::Align alignment) {
  const uint64_t bytes = type->getPrimitiveSizeInBits() / 8;
  return type->isIntegerTy() && (bytes > 8 || alignment.value() < bytes);
}

llvm::Value* EmitLocked(llvm::Instruction& atomic, SetLock set_lock) {
  llvm::IRBuilder<> builder(&atomic);
  auto swap = [&](llvm::Value* expected, llvm::Value* desired, bool always) {
    return builder.CreateCall(LockedSwap(*atomic.getModule(), desired->getType(), set_lock),
                              {atomic.getOperand(0), expected, desired, builder.getInt1(always)});
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) {
    if (!NeedsLock(load->getType(), load->getAlign())) return nullptr;
    llvm::Value* zero = llvm::Constant::getNullValue(load->getType());
    return swap(zero, zero, /*always=*/false);
  }
  if (auto* modify = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic)) {
    if (modify->getOperation() != llvm::AtomicRMWInst::Xchg ||
        !NeedsLock(modify->getType(), modify->getAlign())) {
      return nullptr;
    }
    return swap(modify->getValOperand(), modify->getValOperand(), /*always=*/true);
  }
  auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&atomic);
  if (exchange == nullptr) return nullptr;
  llvm::Value* expected = exchange->getCompareOperand();
  if (!NeedsLock(expected->getType(), exchange->getAlign())) return nullptr;
  llvm::Value* old = swap(expected, exchange->getNewValOperand(), /*always=*/false);
  llvm::Value* outcome =
      builder.CreateInsertValue(llvm::PoisonValue::get(atomic.getType()), old, 0);
  return builder.CreateInsertValue(outcome, builder.CreateICmpEQ(old, expected), 1);
}

}  // namespace

void LockWideAtomics(llvm::Module& module, SetLock set_lock) {
  const llvm::SyncScope::ID scope = module.getContext().getOrInsertSyncScopeID(kDeviceScope);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (!access.isAtomic() || llvm::getAtomicSyncScopeID(&access) != scope) continue;
      if (llvm::Value* locked = EmitLocked(access, set_lock)) {
        access.replaceAllUsesWith(locked);
        access.eraseFromParent();
      }
    }
  }
}

}  // namespace hetc::codegen
