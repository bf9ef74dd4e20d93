#include "codegen/gpu/array_reductions.h"

#include <optional>

#include "codegen/analysis/counted_loops.h"
#include "codegen/assign_levels.h"
#include "codegen/expand_reductions.h"
#include "codegen/memory_uses.h"
#include "codegen/remarks.h"
#include "codegen/source_notes.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen {
namespace {

using llvm::Instruction;

// The operator that a step applies, for scalars of that kind.
std::optional<ReductionOperator> OperatorOf(const Instruction& step, ScalarKind kind) {
  using enum ReductionOperator;
  namespace Intrinsic = llvm::Intrinsic;
  constexpr std::pair<unsigned, ReductionOperator> kInstructions[] = {
      {Instruction::Add, kAdd},   {Instruction::Sub, kAdd},    {Instruction::FAdd, kAdd},
      {Instruction::FSub, kAdd},  {Instruction::And, kBitAnd}, {Instruction::Or, kBitOr},
      {Instruction::Xor, kBitXor}};
  constexpr std::tuple<Intrinsic::ID, ScalarKind, ReductionOperator> kIntrinsics[] = {
      {Intrinsic::fmuladd, ScalarKind::kFloat, kAdd},
      {Intrinsic::maxnum, ScalarKind::kFloat, kMax},
      {Intrinsic::minnum, ScalarKind::kFloat, kMin},
      {Intrinsic::smax, ScalarKind::kSigned, kMax},
      {Intrinsic::smin, ScalarKind::kSigned, kMin},
      {Intrinsic::umax, ScalarKind::kUnsigned, kMax},
      {Intrinsic::umin, ScalarKind::kUnsigned, kMin}};
  for (const auto& [opcode, op] : kInstructions) {
    if (step.getOpcode() == opcode) return op;
  }
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&step);
  for (const auto& [id, of_kind, op] : kIntrinsics) {
    if (call != nullptr && call->getIntrinsicID() == id && kind == of_kind) return op;
  }
  return std::nullopt;
}

// The store of `*p = *p op x`, if the load is that one's and nothing comes between.
llvm::StoreInst* UpdateOf(llvm::LoadInst& load, const Reducer& reducer) {
  if (!load.isSimple() || load.getType() != reducer.type || !load.hasOneUse()) return nullptr;
  auto* step = llvm::cast<Instruction>(load.user_back());
  if (OperatorOf(*step, reducer.kind) != reducer.op || !step->hasOneUse()) return nullptr;
  const unsigned position = load.use_begin()->getOperandNo();
  const bool is_product = reducer.op == ReductionOperator::kAdd && llvm::isa<llvm::CallInst>(step);
  const bool is_in_place = is_product ? position == 2 : step->isCommutative() || position == 0;
  auto* store = llvm::dyn_cast<llvm::StoreInst>(step->user_back());
  return is_in_place && store != nullptr && store->isSimple() &&
                 store->getPointerOperand() == load.getPointerOperand() &&
                 store->getParent() == load.getParent() &&
                 std::none_of(load.getIterator(), store->getIterator(), WritesMemory)
             ? store
             : nullptr;
}

void MakeAtomic(llvm::LoadInst& load, llvm::StoreInst& store, const Reducer& reducer) {
  auto* step = llvm::cast<Instruction>(load.user_back());
  step->dropPoisonGeneratingFlags();
  // On the identity, the step gives what it would have added.
  load.replaceAllUsesWith(reducer.Identity());
  llvm::IRBuilder<> builder(&store);
  CopySourceNotes(store, *builder.CreateCall(reducer.AtomicCombiner(*store.getModule()),
                                             {store.getPointerOperand(), step}));
  store.eraseFromParent();
  load.eraseFromParent();
}

// All the gang's threads share it. `body` gets each element's offset in bytes.
void EmitLoopOverElements(Instruction& before, const llvm::CallInst& reduce,
                          llvm::function_ref<void(llvm::IRBuilderBase&, llvm::Value*)> body) {
  llvm::BasicBlock* start = before.getParent();
  llvm::BasicBlock* after = start->splitBasicBlock(&before);
  auto* header = llvm::BasicBlock::Create(before.getContext(), "", after->getParent(), after);
  auto* inside = llvm::BasicBlock::Create(before.getContext(), "", after->getParent(), after);
  start->getTerminator()->setSuccessor(0, header);
  llvm::IRBuilder<> builder(start->getTerminator());
  llvm::Value* unset = builder.getInt64(0);
  constexpr unsigned kRequest = kRequestIndependent | kRequestVector | kRequestNoGang;
  llvm::Value* loop =
      EmitLoopBegin(builder, {llvm::Constant::getNullValue(builder.getPtrTy()),
                              builder.getInt32(kRequest * kEveryFamily), unset, unset, unset, unset,
                              reduce.getArgOperand(kReduceElements)});
  builder.SetInsertPoint(header);
  builder.CreateCondBr(EmitCall(builder, kLoopNextMarker, builder.getInt1Ty(), loop), inside,
                       after);
  builder.SetInsertPoint(inside);
  llvm::Value* index =
      EmitCall(builder, kLoopIndexMarker, builder.getInt64Ty(), {loop, builder.getInt32(0)});
  body(builder, builder.CreateMul(index, reduce.getArgOperand(kReduceElementBytes)));
  builder.CreateBr(header);
  builder.SetInsertPoint(&before);
  EmitCall(builder, kLoopEndMarker, builder.getVoidTy(), loop);
}

bool IsLongArrayOfScalars(const llvm::CallInst& reduce, const Reducer& reducer) {
  llvm::IRBuilder<> builder(reduce.getContext());
  const uint64_t bytes = reduce.getDataLayout().getTypeAllocSize(reducer.type);
  const auto* elements = llvm::dyn_cast<llvm::ConstantInt>(reduce.getArgOperand(kReduceElements));
  return (elements == nullptr || elements->getZExtValue() > kMostScalarsInRegisters) &&
         (bytes == 4 || bytes == 8) && !reducer.type->isStructTy() &&
         reducer.kind != ScalarKind::kBoolean &&
         reduce.getArgOperand(kReduceElementBytes) == builder.getInt64(bytes) &&
         llvm::isa<llvm::Argument>(llvm::getUnderlyingObject(reduce.getArgOperand(kReduceTarget)));
}

bool Share(llvm::CallInst& reduce) {
  const Reducer reducer = ReducerOfField(reduce);
  auto* copy = llvm::cast<llvm::AllocaInst>(reduce.getArgOperand(kReduceCopy));
  if (!IsLongArrayOfScalars(reduce, reducer)) return false;
  LoopNest nest(*reduce.getFunction());
  const Loop& loop = *llvm::find_if(nest.Loops(), [&](const Loop& one) {
    return one.begin == reduce.getArgOperand(kReduceLoop);
  });
  llvm::CallInst* identity = nullptr;
  llvm::SmallVector<std::pair<llvm::LoadInst*, llvm::StoreInst*>> updates;
  size_t stores = 0;
  for (const MemoryUse& use : MemoryUsesOf(copy)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(use.User());
    if (llvm::StoreInst* store = load != nullptr ? UpdateOf(*load, reducer) : nullptr) {
      updates.emplace_back(load, store);
    } else if (llvm::isa<llvm::StoreInst>(use.User()) && !use.escapes) {
      ++stores;
    } else if (identity == nullptr && AsMarker(use.User(), kIdentityMarker) != nullptr) {
      identity = llvm::cast<llvm::CallInst>(use.User());
    } else if (use.User() != &reduce) {
      return false;
    }
  }
  if (loop.parent != nullptr || loop.end == nullptr || stores != updates.size() ||
      identity == nullptr || identity->getParent() != loop.begin->getParent()) {
    return false;
  }
  Remark(loop,
         "an array's reduction has one copy for each gang, which its threads update atomically");
  for (const auto& [load, store] : updates) MakeAtomic(*load, *store, reducer);
  copy->setMetadata(kTallyMetadata, llvm::MDNode::get(copy->getContext(), {}));
  loop.begin->moveAfter(identity);
  EmitLoopOverElements(*identity, reduce, [&](llvm::IRBuilderBase& builder, llvm::Value* offset) {
    builder.CreateStore(reducer.Identity(), builder.CreateInBoundsPtrAdd(copy, offset));
  });
  EmitLoopOverElements(
      *loop.end->getNextNode(), reduce, [&](llvm::IRBuilderBase& builder, llvm::Value* offset) {
        llvm::Value* own =
            builder.CreateLoad(reducer.type, builder.CreateInBoundsPtrAdd(copy, offset));
        builder.CreateCall(
            reducer.AtomicCombiner(*reduce.getModule()),
            {builder.CreateInBoundsPtrAdd(reduce.getArgOperand(kReduceTarget), offset), own});
      });
  identity->eraseFromParent();
  reduce.eraseFromParent();
  return true;
}

}  // namespace

bool ShareArrayReductions(llvm::Function& kernel) {
  if (AttributeOf(kernel, kKernelAttribute) == kSerialKernel) return false;
  bool has_changed = false;
  for (llvm::CallInst* reduce : MarkersIn(kernel, kReduceMarker)) has_changed |= Share(*reduce);
  return has_changed;
}

}  // namespace hetc::codegen
