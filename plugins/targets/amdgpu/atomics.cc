#include "plugins/targets/amdgpu/atomics.h"

#include "codegen/kernel_form.h"
#include "codegen/wide_atomics.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace hetc::amdgpu {
namespace {

namespace Intrinsic = llvm::Intrinsic;

constexpr char kIsCoarseGrained[] = "amdgpu.no.fine.grained.memory";

void Promise(llvm::Instruction& instruction, llvm::StringRef fact) {
  instruction.setMetadata(fact, llvm::MDNode::get(instruction.getContext(), {}));
}

// Beside an addend of 2^-100 or more, a subnormal is lost in the rounding, and the sum is not one.
void AddInHardwareWhereExact(llvm::AtomicRMWInst& addition) {
  llvm::IRBuilder<> builder(&addition);
  llvm::Value* is_large =
      builder.CreateFCmpOGE(builder.CreateUnaryIntrinsic(Intrinsic::fabs, addition.getValOperand()),
                            llvm::ConstantFP::get(addition.getType(), 0x1p-100));
  llvm::Instruction* large = nullptr;
  llvm::Instruction* small = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(is_large, addition.getIterator(), &large, &small);
  llvm::BasicBlock* after = addition.getParent();
  llvm::Instruction* exact = addition.clone();
  Promise(*exact, "amdgpu.ignore.denormal.mode");
  exact->insertBefore(large->getIterator());
  addition.moveBefore(small->getIterator());
  // Without a result, it is quicker, and more processors have it.
  if (addition.use_empty()) return;
  llvm::PHINode* old = llvm::PHINode::Create(addition.getType(), 2, "", after->begin());
  addition.replaceAllUsesWith(old);
  old->addIncoming(exact, large->getParent());
  old->addIncoming(&addition, small->getParent());
}

// A wavefront's lanes run in step, so one that holds a lock would wait for ever for those that spin
// on it. Returns a function that calls `locked` for one active lane after another.
llvm::Function* LaneByLane(llvm::Function& locked, unsigned wavefront_size) {
  llvm::IRBuilder<> builder(locked.getContext());
  llvm::Function* function =
      codegen::DefineFunction(builder, *locked.getParent(), "hetc_lane_by_lane",
                              locked.getReturnType(), locked.getFunctionType()->params());
  locked.replaceAllUsesWith(function);
  llvm::Value* all = builder.getInt32(-1);
  llvm::Value* lane =
      builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_lo, {all, builder.getInt32(0)});
  if (wavefront_size == 64) lane = builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_hi, {all, lane});
  llvm::Type* mask = builder.getIntNTy(wavefront_size);
  llvm::Value* active = builder.CreateIntrinsic(Intrinsic::amdgcn_ballot, mask, builder.getTrue());
  llvm::BasicBlock* entry = builder.GetInsertBlock();
  auto add_block = [&] { return llvm::BasicBlock::Create(locked.getContext(), "", function); };
  llvm::BasicBlock* turn = add_block();
  llvm::BasicBlock* own = add_block();
  llvm::BasicBlock* next = add_block();
  llvm::BasicBlock* done = add_block();
  builder.CreateBr(turn);

  // All lanes stay in the loop to its end, or the call could be moved after it.
  builder.SetInsertPoint(turn);
  llvm::PHINode* waiting = builder.CreatePHI(mask, 2);
  llvm::PHINode* before = builder.CreatePHI(locked.getReturnType(), 2);
  llvm::Value* first = builder.CreateBinaryIntrinsic(Intrinsic::cttz, waiting, builder.getTrue());
  builder.CreateCondBr(builder.CreateICmpEQ(first, builder.CreateZExt(lane, mask)), own, next);
  builder.SetInsertPoint(own);
  llvm::Value* outcome = builder.CreateCall(
      &locked, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(function->args())));
  builder.CreateBr(next);
  builder.SetInsertPoint(next);
  llvm::PHINode* result = builder.CreatePHI(locked.getReturnType(), 2);
  result->addIncoming(before, turn);
  result->addIncoming(outcome, own);
  builder.CreateIntrinsic(Intrinsic::amdgcn_wave_barrier, {});
  llvm::Value* rest =
      builder.CreateAnd(waiting, builder.CreateSub(waiting, llvm::ConstantInt::get(mask, 1)));
  builder.CreateCondBr(builder.CreateIsNull(rest), done, turn);
  waiting->addIncoming(active, entry);
  waiting->addIncoming(rest, next);
  before->addIncoming(llvm::Constant::getNullValue(before->getType()), entry);
  before->addIncoming(result, next);
  builder.SetInsertPoint(done);
  builder.CreateRet(result);
  return function;
}

}  // namespace

void LowerAtomics(llvm::Module& device, const Settings& settings) {
  llvm::LLVMContext& context = device.getContext();
  const llvm::SyncScope::ID neutral = context.getOrInsertSyncScopeID(codegen::kDeviceScope);
  for (llvm::Function& function : device) {
    for (llvm::Instruction& access : llvm::instructions(function)) {
      if (!access.isAtomic() || llvm::getAtomicSyncScopeID(&access) != neutral) continue;
      llvm::setAtomicSyncScopeID(&access, context.getOrInsertSyncScopeID("agent"));
      if (!llvm::isa<llvm::AtomicRMWInst>(access)) continue;
      if (!settings.has_fine_grained_memory) Promise(access, kIsCoarseGrained);
      if (!settings.has_remote_memory) Promise(access, "amdgpu.no.remote.memory");
    }
  }
  for (llvm::Function& function : device) {
    if (function.getName().starts_with(codegen::kLockedSwapPrefix)) {
      // Out of line, it keeps the many kernels that may use it small.
      LaneByLane(function, settings.wavefront_size)->addFnAttr(llvm::Attribute::NoInline);
    }
  }
}

void AddFloatsInHardware(llvm::Module& device, const llvm::MCSubtargetInfo& processor) {
  if (!processor.checkFeatures("+atomic-fadd-no-rtn-insts") ||
      processor.checkFeatures("+memory-atomic-fadd-f32-denormal-support")) {
    return;
  }
  llvm::SmallVector<llvm::AtomicRMWInst*> additions;
  for (llvm::Function& function : device) {
    for (llvm::Instruction& access : llvm::instructions(function)) {
      auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
      if (update != nullptr && update->getOperation() == llvm::AtomicRMWInst::FAdd &&
          update->getType()->isFloatTy() && update->hasMetadata(kIsCoarseGrained)) {
        additions.push_back(update);
      }
    }
  }
  for (llvm::AtomicRMWInst* addition : additions) AddInHardwareWhereExact(*addition);
}

}  // namespace hetc::amdgpu
