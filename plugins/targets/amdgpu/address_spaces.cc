#include "plugins/targets/amdgpu/address_spaces.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

namespace hetc::amdgpu {
namespace {

using llvm::Attribute;

void MoveToGlobalMemory(llvm::GlobalVariable& variable) {
  auto* moved = new llvm::GlobalVariable(
      *variable.getParent(), variable.getValueType(), variable.isConstant(), variable.getLinkage(),
      variable.hasInitializer() ? variable.getInitializer() : nullptr, "", &variable,
      llvm::GlobalValue::NotThreadLocal, llvm::AMDGPUAS::GLOBAL_ADDRESS);
  moved->setAlignment(variable.getAlign());
  moved->setUnnamedAddr(variable.getUnnamedAddr());
  moved->takeName(&variable);
  variable.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
  variable.eraseFromParent();
}

void MoveToPrivateMemory(llvm::AllocaInst& alloca) {
  llvm::IRBuilder<> builder(&alloca);
  llvm::AllocaInst* moved = builder.CreateAlloca(alloca.getAllocatedType(), alloca.getArraySize());
  moved->setAlignment(alloca.getAlign());
  for (llvm::User* user : llvm::make_early_inc_range(alloca.users())) {
    auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    if (marker == nullptr) continue;
    llvm::IRBuilder<>(marker).CreateIntrinsic(marker->getIntrinsicID(), moved->getType(), moved);
    marker->eraseFromParent();
  }
  alloca.replaceAllUsesWith(builder.CreateAddrSpaceCast(moved, alloca.getType()));
  alloca.eraseFromParent();
}

// The stack pointer is a private address too.
void RetypeStackPointer(llvm::IntrinsicInst& call) {
  llvm::IRBuilder<> builder(&call);
  if (call.getIntrinsicID() == llvm::Intrinsic::stacksave) {
    call.replaceAllUsesWith(builder.CreateAddrSpaceCast(builder.CreateStackSave(), call.getType()));
  } else if (call.getIntrinsicID() == llvm::Intrinsic::stackrestore) {
    builder.CreateStackRestore(builder.CreateAddrSpaceCast(
        call.getArgOperand(0), builder.getPtrTy(llvm::AMDGPUAS::PRIVATE_ADDRESS)));
  } else {
    return;
  }
  call.eraseFromParent();
}

// The back end takes `byval` and `sret` pointers for private addresses. They become plain pointers,
// and the callee makes the copy.
void PassPlainPointers(llvm::Function& function) {
  for (llvm::Argument& parameter : function.args()) {
    if (parameter.hasByValAttr() && !function.isDeclaration()) {
      llvm::IRBuilder<> builder(&function.getEntryBlock().front());
      llvm::AllocaInst* copy = builder.CreateAlloca(parameter.getParamByValType());
      copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
      parameter.replaceAllUsesWith(builder.CreateAddrSpaceCast(copy, parameter.getType()));
      builder.CreateMemCpy(copy, copy->getAlign(), &parameter, llvm::Align(1),
                           parameter.getPassPointeeByValueCopySize(function.getDataLayout()));
      parameter.removeAttr(Attribute::Alignment);
      parameter.removeAttr(Attribute::ReadNone);
      parameter.removeAttr(Attribute::WriteOnly);
      function.removeFnAttr(Attribute::Memory);
    }
    parameter.removeAttr(Attribute::ByVal);
    parameter.removeAttr(Attribute::StructRet);
  }
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    for (unsigned i = 0; call != nullptr && i < call->arg_size(); ++i) {
      if (call->getAttributes().hasParamAttr(i, Attribute::ByVal)) {
        call->setTailCall(false);
        call->removeFnAttr(Attribute::Memory);
        call->removeParamAttr(i, Attribute::Alignment);
      }
      call->removeParamAttr(i, Attribute::ByVal);
      call->removeParamAttr(i, Attribute::StructRet);
    }
  }
}

}  // namespace

void AssignAddressSpaces(llvm::Module& device) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(device.globals())) {
    if (variable.getAddressSpace() == 0 && !variable.hasAppendingLinkage()) {
      MoveToGlobalMemory(variable);
    }
  }
  for (llvm::Function& function : device) {
    llvm::SmallVector<llvm::AllocaInst*> allocas;
    for (llvm::Instruction& step : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&step)) {
        allocas.push_back(alloca);
      } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&step)) {
        RetypeStackPointer(*call);
      }
    }
    for (llvm::AllocaInst* alloca : allocas) MoveToPrivateMemory(*alloca);
    PassPlainPointers(function);
  }
}

}  // namespace hetc::amdgpu
