#include "plugins/targets/emu/translate/leave_gpu.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"

namespace hetc::emu {
namespace {

void Replace(llvm::Instruction& instruction, llvm::Value* value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

void GuardDivision(llvm::IRBuilderBase& builder, llvm::Instruction& division, bool is_signed) {
  llvm::Type* type = division.getType();
  llvm::Value* divisor = division.getOperand(1);
  if (!llvm::isa<llvm::Constant>(divisor)) divisor = builder.CreateFreeze(divisor);
  llvm::Value* traps = builder.CreateIsNull(divisor);
  if (is_signed) {
    const llvm::APInt least = llvm::APInt::getSignedMinValue(type->getScalarSizeInBits());
    traps = builder.CreateOr(
        traps,
        builder.CreateLogicalAnd(
            builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type)),
            builder.CreateICmpEQ(division.getOperand(0), llvm::ConstantInt::get(type, least))));
  }
  division.setOperand(1, builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

// AMD takes the count's low bits, and NVIDIA shifts everything out.
void GuardShift(llvm::IRBuilderBase& builder, llvm::Instruction& shift, bool is_amd) {
  llvm::Type* type = shift.getType();
  llvm::Value* count = shift.getOperand(1);
  const unsigned bits = type->getScalarSizeInBits();
  if (llvm::isa<llvm::Constant>(count) || (bits != 32 && bits != 64)) return;
  llvm::Constant* most = llvm::ConstantInt::get(type, bits - 1);
  if (is_amd) return shift.setOperand(1, builder.CreateAnd(count, most));
  if (shift.getOpcode() != llvm::Instruction::AShr) {
    shift.setOperand(0,
                     builder.CreateSelect(builder.CreateICmpUGT(count, most),
                                          llvm::Constant::getNullValue(type), shift.getOperand(0)));
  }
  shift.setOperand(1, builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, count, most));
}

// Narrower integers get the low bits of a 32-bit one.
void Saturate(llvm::IRBuilderBase& builder, llvm::Instruction& conversion, llvm::Intrinsic::ID id) {
  llvm::Type* type = conversion.getType();
  llvm::Type* wide = type->getWithNewBitWidth(std::max(type->getScalarSizeInBits(), 32U));
  Replace(conversion,
          builder.CreateTrunc(builder.CreateIntrinsic(wide, id, {conversion.getOperand(0)}), type));
}

void WidenScope(llvm::IRBuilderBase& builder, llvm::Instruction& atomic, bool is_amd,
                const Library& library) {
  const llvm::SyncScope::ID scope = *llvm::getAtomicSyncScopeID(&atomic);
  if (scope == llvm::SyncScope::SingleThread) return;
  const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&atomic);
  const bool is_local =
      fence != nullptr &&
      atomic.getContext().getSyncScopeName(scope).value_or("").starts_with("workgroup");
  llvm::setAtomicSyncScopeID(&atomic,
                             is_local ? llvm::SyncScope::SingleThread : llvm::SyncScope::System);
  // A fence is all that HIP's lanes need to synchronise, since they run in step. The weak local
  // ones are those around a barrier.
  if (fence != nullptr && is_amd &&
      (!is_local || fence->getOrdering() == llvm::AtomicOrdering::SequentiallyConsistent)) {
    library.EmitCall(builder, "amdgcn.wave.barrier", builder.getVoidTy(), {});
  }
}

}  // namespace

void DropBuildAttributes(llvm::Function& function) {
  if (function.isIntrinsic()) return;
  llvm::AttributeMask dropped;
  for (const llvm::Attribute& attribute : function.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute()) dropped.addAttribute(attribute.getKindAsString());
  }
  if (function.hasOptNone()) dropped.addAttribute(llvm::Attribute::NoInline);
  function.removeFnAttrs(dropped.addAttribute(llvm::Attribute::OptimizeNone));
  if (function.hasKernelCallingConv()) function.setCallingConv(llvm::CallingConv::C);
  // Other threads run, and use the same memory, inside the calls that wait for them.
  for (llvm::Argument& parameter : function.args()) parameter.removeAttr(llvm::Attribute::NoAlias);
  // A large frame must not step over the guard of a thread's stack.
  if (!function.isDeclaration()) function.addFnAttr("probe-stack", "inline-asm");
}

void KeepGpuBehavior(llvm::Function& function, bool is_amd, const Library& library) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::IRBuilder<> builder(&instruction);
    const unsigned opcode = instruction.getOpcode();
    // `#pragma unroll` is tuning for a GPU.
    instruction.setMetadata(llvm::LLVMContext::MD_loop, nullptr);
    if (instruction.isIntDivRem()) {
      GuardDivision(builder, instruction,
                    opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem);
    } else if (instruction.isShift()) {
      GuardShift(builder, instruction, is_amd);
    } else if (opcode == llvm::Instruction::FPToSI) {
      Saturate(builder, instruction, llvm::Intrinsic::fptosi_sat);
    } else if (opcode == llvm::Instruction::FPToUI) {
      Saturate(builder, instruction, llvm::Intrinsic::fptoui_sat);
    } else if (instruction.isAtomic()) {
      WidenScope(builder, instruction, is_amd, library);
    }
  }
}

}  // namespace hetc::emu
