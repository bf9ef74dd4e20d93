#include "codegen/expand_reductions.h"

#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "codegen/optimize.h"
#include "codegen/reducer.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace hetc::codegen {
namespace {

// Gives `inner` an accumulator of its own for the fields in `reduces`, if it writes to `outer`.
void Inherit(const Loop& inner, llvm::AllocaInst* outer, llvm::ArrayRef<llvm::CallInst*> reduces) {
  llvm::SmallVector<MemoryUse> uses = MemoryUsesOf(outer);
  const bool escapes_outside = llvm::any_of(
      uses, [&](const MemoryUse& use) { return use.escapes && !inner.InBody(use.User()); });
  llvm::erase_if(uses, [&](const MemoryUse& use) { return !inner.InBody(use.User()); });
  const bool follows = llvm::all_of(uses, [&](const MemoryUse& use) {
    return !llvm::isa<llvm::PHINode>(use.User()) &&
           llvm::getUnderlyingObject(use.use->get(), 0) == outer;
  });
  if (escapes_outside || !follows) {
    // Its updates cannot all be found, so threads must not share its iterations.
    inner.SetRequest(inner.Request() & ~kThreadLevels & ~kRequestIndependent);
    return;
  }
  if (llvm::none_of(uses, [](const MemoryUse& use) { return use.writes; })) return;

  llvm::IRBuilder<> start(inner.begin->getNextNode());
  llvm::Instruction* copy = outer->clone();
  copy->insertBefore(outer->isStaticAlloca() ? outer->getIterator() : start.GetInsertPoint());
  for (const MemoryUse& use : uses) Rebase(*use.use, outer, copy);
  for (llvm::CallInst* reduce : reduces) {
    llvm::SmallVector<llvm::Value*> operands(reduce->args());
    operands[kReduceCopy] = copy;
    operands[kReduceLoop] = inner.begin;
    operands[kReduceTarget] = outer;
    EmitCall(start, kIdentityMarker, start.getVoidTy(),
             llvm::ArrayRef(operands).take_front(kReduceLoop));
    llvm::IRBuilder<> finish(inner.end);
    EmitCall(finish, kReduceMarker, finish.getVoidTy(), operands);
  }
}

void InheritBelow(const Loop& loop, llvm::AllocaInst* accumulator,
                  llvm::ArrayRef<llvm::CallInst*> reduces) {
  for (const Loop* child : loop.children) {
    if (child->IsIndependentAnywhere() && child->end != nullptr) {
      Inherit(*child, accumulator, reduces);
    } else {
      InheritBelow(*child, accumulator, reduces);
    }
  }
}

void PropagateInwards(LoopNest& nest) {
  for (const Loop& loop : nest.Loops()) {
    llvm::MapVector<llvm::Value*, llvm::SmallVector<llvm::CallInst*>> fields;
    for (llvm::CallInst* reduce : loop.Markers(kReduceMarker)) {
      fields[reduce->getArgOperand(kReduceCopy)].push_back(reduce);
    }
    for (const auto& [copy, reduces] : fields) {
      auto* accumulator = llvm::cast<llvm::AllocaInst>(copy);
      accumulator->setMetadata(kPerThreadMetadata, llvm::MDNode::get(copy->getContext(), {}));
      InheritBelow(loop, accumulator, reduces);
    }
  }
}

// Whether other threads may combine into the target at the same time.
bool IsShared(const LoopNest& nest, llvm::CallInst& reduce) {
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(
      llvm::getUnderlyingObject(reduce.getArgOperand(kReduceTarget), 0));
  if (variable == nullptr) return true;
  const llvm::SmallVector<MemoryUse> uses = MemoryUsesOf(variable);
  const bool becomes_value =
      reduce.getArgOperand(kReduceTarget)->stripInBoundsConstantOffsets() == variable &&
      llvm::all_of(uses, [&](const MemoryUse& use) {
        return !use.escapes && use.use->get()->stripInBoundsConstantOffsets() == variable;
      });
  if (becomes_value || variable->hasMetadata(kPerThreadMetadata)) return false;
  const Loop* loop = nest.Around(&reduce);
  while (loop != nullptr && !loop->IsIndependentAnywhere()) loop = loop->parent;
  return loop != nullptr &&
         llvm::any_of(uses, [&](const MemoryUse& use) { return !loop->InBody(use.User()); });
}

// Replaces the marker by `emit` for the byte offset of each scalar of its field.
void ForEachScalar(llvm::CallInst* marker,
                   llvm::function_ref<void(llvm::IRBuilder<>&, llvm::Value*)> emit) {
  llvm::IRBuilder<> builder(marker);
  llvm::Value* count = marker->getArgOperand(kReduceCount);
  auto emit_at = [&](llvm::Value* index) {
    const uint64_t bytes = marker->getDataLayout().getTypeAllocSize(ReducerOfField(*marker).type);
    llvm::Value* element = builder.CreateMul(builder.CreateUDiv(index, count),
                                             marker->getArgOperand(kReduceElementBytes));
    llvm::Value* within =
        builder.CreateMul(builder.CreateURem(index, count), builder.getInt64(bytes));
    emit(builder, builder.CreateAdd(builder.CreateAdd(element, within),
                                    marker->getArgOperand(kReduceOffset)));
  };
  llvm::Value* scalars = builder.CreateMul(marker->getArgOperand(kReduceElements), count);
  auto* known = llvm::dyn_cast<llvm::ConstantInt>(scalars);
  if (known != nullptr && known->getZExtValue() <= kMostScalarsInRegisters) {
    for (uint64_t i = 0; i < known->getZExtValue(); ++i) emit_at(builder.getInt64(i));
  } else {
    llvm::Instruction* some = llvm::SplitBlockAndInsertIfThen(
        builder.CreateIsNotNull(scalars), marker->getIterator(), /*Unreachable=*/false);
    const auto [body, index] = llvm::SplitBlockAndInsertSimpleForLoop(scalars, some->getIterator());
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(marker->getDebugLoc());
    emit_at(index);
  }
  marker->eraseFromParent();
}

void ExpandIdentity(llvm::CallInst* marker) {
  ForEachScalar(marker, [&](llvm::IRBuilder<>& builder, llvm::Value* offset) {
    builder.CreateStore(ReducerOfField(*marker).Identity(),
                        builder.CreateInBoundsPtrAdd(marker->getArgOperand(kReduceCopy), offset));
  });
}

void ExpandReduce(llvm::CallInst* marker, bool shared) {
  const Reducer reducer = ReducerOfField(*marker);
  ForEachScalar(marker, [&](llvm::IRBuilder<>& builder, llvm::Value* offset) {
    llvm::Value* partial = builder.CreateLoad(
        reducer.type, builder.CreateInBoundsPtrAdd(marker->getArgOperand(kReduceCopy), offset));
    llvm::Value* target =
        builder.CreateInBoundsPtrAdd(marker->getArgOperand(kReduceTarget), offset);
    llvm::Value* before = reducer.Identity();
    if (!shared) before = builder.CreateLoad(reducer.type, target);
    llvm::Value* total =
        reducer.EmitTotal(builder, marker->getArgOperand(kReduceLoop), partial, before);
    if (shared) {
      builder.CreateCall(reducer.AtomicCombiner(*marker->getModule()), {target, total});
    } else {
      builder.CreateStore(total, target);
    }
  });
}

}  // namespace

Reducer ReducerOfField(const llvm::CallInst& marker) {
  const auto kind = static_cast<ScalarKind>(ConstantOperand(marker, kReduceKind));
  return {static_cast<ReductionOperator>(ConstantOperand(marker, kReduceOperator)), kind,
          Reducer::TypeFor(marker.getContext(), kind, ConstantOperand(marker, kReduceBits))};
}

void ExpandReductions(llvm::Function& function) {
  if (MarkersIn(function, kIdentityMarker).empty()) return;
  LoopNest nest(function);
  PropagateInwards(nest);
  llvm::SmallVector<std::pair<llvm::CallInst*, bool>> reduces;
  for (llvm::CallInst* reduce : MarkersIn(function, kReduceMarker)) {
    reduces.emplace_back(reduce, IsShared(nest, *reduce));
  }
  for (const auto& [reduce, shared] : reduces) ExpandReduce(reduce, shared);
  for (llvm::CallInst* identity : MarkersIn(function, kIdentityMarker)) ExpandIdentity(identity);
  Simplify(function);
}

}  // namespace hetc::codegen
