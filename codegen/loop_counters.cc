#include "codegen/loop_counters.h"

#include "codegen/reducer.h"
#include "llvm/IR/CFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace hetc::codegen {
namespace {

void Replace(llvm::Instruction* marker, llvm::Value* value) {
  marker->replaceAllUsesWith(value);
  marker->eraseFromParent();
}

}  // namespace

void ExpandInduction(llvm::CallInst* marker) {
  llvm::IRBuilder<> builder(marker);
  llvm::Type* wide =
      marker->getType()->getIntegerBitWidth() > 64 ? marker->getType() : builder.getInt64Ty();
  const bool no_wrap = ConstantOperand(*marker, 3) != 0;
  auto widen = [&](unsigned i) { return builder.CreateSExt(marker->getArgOperand(i), wide); };
  llvm::Value* distance = builder.CreateMul(widen(0), widen(2));
  Replace(marker, builder.CreateTrunc(builder.CreateAdd(widen(1), distance), marker->getType(), "",
                                      /*IsNUW=*/false, /*IsNSW=*/no_wrap));
}

void ExpandTotal(llvm::CallInst* total) {
  llvm::IRBuilder<> builder(total);
  Replace(total, Reducer::OfTotal(*total).Combine(builder, total->getArgOperand(kTotalBefore),
                                                  total->getArgOperand(kTotalPartial)));
}

llvm::Value* EmitProduct(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> factors) {
  llvm::Value* product = factors.front();
  for (llvm::Value* factor : factors.drop_front()) product = builder.CreateNSWMul(product, factor);
  return product;
}

llvm::Value* EmitDivideRoundingUp(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) {
  return builder.CreateUDiv(builder.CreateAdd(a, builder.CreateSub(b, builder.getInt64(1))), b);
}

llvm::SmallVector<llvm::Value*> EmitIndices(llvm::IRBuilderBase& builder, llvm::Value* flat,
                                            llvm::ArrayRef<llvm::Value*> trips, Divider divide) {
  llvm::SmallVector<llvm::Value*> indices(trips.size());
  for (size_t d = trips.size() - 1; d > 0; --d) {
    llvm::Value* trip =
        builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, trips[d], builder.getInt64(1));
    llvm::Value* rest = divide ? divide(builder, flat, trip) : builder.CreateUDiv(flat, trip);
    indices[d] = builder.CreateNUWSub(flat, builder.CreateNUWMul(rest, trip));
    flat = rest;
  }
  indices.front() = flat;
  return indices;
}

llvm::PHINode* AddCounter(const Loop& loop, llvm::Value* first, llvm::Value* step, bool no_wrap) {
  llvm::BasicBlock* header = loop.Header();
  llvm::BasicBlock* preheader = loop.Preheader();
  llvm::IRBuilder<> builder(header, header->begin());
  llvm::PHINode* counter = builder.CreatePHI(first->getType(), 2);
  for (llvm::BasicBlock* from : llvm::predecessors(header)) {
    llvm::Value* value = first;
    if (counter->getBasicBlockIndex(from) >= 0) {
      value = counter->getIncomingValueForBlock(from);
    } else if (from != preheader) {
      builder.SetInsertPoint(from->getTerminator());
      value = builder.CreateAdd(counter, step, "", /*HasNUW=*/false, no_wrap);
    }
    counter->addIncoming(value, from);
  }
  return counter;
}

void ReplaceControl(const Loop& loop, llvm::Value* more, llvm::ArrayRef<llvm::Value*> indices) {
  for (llvm::CallInst* index : loop.Markers(kLoopIndexMarker)) {
    Replace(index, indices[ConstantOperand(*index, 1)]);
  }
  Replace(loop.next, more);
}

void MakePlain(const Loop& loop) {
  for (llvm::CallInst* index : loop.Markers(kLoopIndexMarker)) {
    for (llvm::User* user : llvm::to_vector(index->users())) {
      if (llvm::CallInst* induction = AsMarker(user, kInductionMarker)) ExpandInduction(induction);
    }
  }
  if (loop.next != nullptr) {
    llvm::IRBuilder<> builder(loop.next);
    llvm::Value* counter = AddCounter(loop, builder.getInt64(0), builder.getInt64(1), true);
    llvm::Value* more = builder.CreateICmpSLT(counter, EmitProduct(builder, loop.Trips()));
    ReplaceControl(loop, more, EmitIndices(builder, counter, loop.Trips()));
  }
  loop.end->eraseFromParent();
  loop.begin->eraseFromParent();
}

void ReplaceLastStores(const Loop& loop,
                       llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&)> ran_last) {
  for (llvm::CallInst* marker : loop.Markers(kStoreLastMarker)) {
    llvm::IRBuilder<> builder(marker);
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(ran_last(builder), marker->getIterator(),
                                                           /*Unreachable=*/false));
    builder.CreateAlignedStore(marker->getArgOperand(2), marker->getArgOperand(1), llvm::Align(1));
    marker->eraseFromParent();
  }
}

void EraseLoopMarkers(llvm::Function& function) {
  for (llvm::CallInst* marker : MarkersIn(function, kInductionMarker)) ExpandInduction(marker);
  for (llvm::CallInst* total : MarkersIn(function, kTotalMarker)) ExpandTotal(total);
  for (const char* name : {kLoopEndMarker, kLoopBeginMarker}) {
    for (llvm::CallInst* marker : MarkersIn(function, name)) marker->eraseFromParent();
  }
}

}  // namespace hetc::codegen
