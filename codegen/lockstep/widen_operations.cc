#include "codegen/lockstep/widen_operations.h"

#include "codegen/lockstep/operations.h"
#include "codegen/source_notes.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"

namespace hetc::codegen::lockstep {
namespace {

bool IsTrue(llvm::Value* mask) { return Wide::Uniform(mask).IsTrue(); }

}  // namespace

llvm::Instruction* OperationWidener::WithTags(llvm::Instruction* made,
                                              const llvm::Instruction& original) const {
  made->copyMetadata(original, {llvm::LLVMContext::MD_tbaa, llvm::LLVMContext::MD_invariant_load});
  CopySourceNotes(original, *made);
  if (body_.keeps_scopes)
    made->copyMetadata(original,
                       {llvm::LLVMContext::MD_alias_scope, llvm::LLVMContext::MD_noalias});
  return made;
}

Wide OperationWidener::Get(llvm::Value* value) const {
  const auto known = values_.find(value);
  return known != values_.end() ? known->second : Wide::Uniform(value);
}

void OperationWidener::Emit(llvm::Instruction& step, const Mask& mask) {
  if (fixed_.contains(&step)) return;
  builder_.SetCurrentDebugLocation(step.getDebugLoc());
  Set(&step,
      llvm::isa<llvm::LoadInst, llvm::StoreInst>(step) ? Access(step, mask) : Compute(step, mask));
}

Wide OperationWidener::Needed(const Mask& mask, Directions varies) const {
  if (mask.has_some && (mask.active.varies & varies) == 0) return Wide::Uniform(builder_.getTrue());
  return tile_.Any(mask.active, varies);
}

// For one that does not vary by lane.
Wide OperationWidener::SafeAddress(llvm::Value* address, const Mask& mask) {
  Wide own = Get(address);
  const Wide needed = Needed(mask, own.varies);
  if (needed.IsTrue()) return own;
  if (spare_ == nullptr) spare_ = StackBlock(builder_, 8, 64);
  return tile_.Select(needed, own, Wide::Uniform(spare_));
}

llvm::Value* OperationWidener::VectorAccess(llvm::Instruction& step, Layout layout,
                                            llvm::Value* start, unsigned part, llvm::Value* value,
                                            llvm::Value* mask) {
  llvm::Type* element = llvm::getLoadStoreType(&step);
  const int64_t lanes = tile_.shape.lanes;
  auto* type = llvm::FixedVectorType::get(element, lanes);
  const llvm::Align alignment =
      std::min(llvm::getLoadStoreAlignment(&step), step.getDataLayout().getABITypeAlign(element));
  const bool is_backward = layout == Layout::kBackward;
  auto ordered = [&](llvm::Value* vector) {
    return is_backward ? builder_.CreateVectorReverse(vector) : vector;
  };
  llvm::Value* address = builder_.CreateGEP(
      element, start, builder_.getInt64(is_backward ? 1 - (part + 1) * lanes : part * lanes));
  if (value != nullptr) {
    value = ordered(value);
    if (layout == Layout::kStreaming && IsTrue(mask)) {
      llvm::StoreInst* store = builder_.CreateAlignedStore(
          value, address, llvm::Align(step.getDataLayout().getTypeStoreSize(type)));
      store->setMetadata(llvm::LLVMContext::MD_nontemporal,
                         llvm::MDNode::get(step.getContext(),
                                           llvm::ConstantAsMetadata::get(builder_.getInt32(1))));
      return WithTags(store, step);
    }
    if (IsTrue(mask)) return WithTags(builder_.CreateAlignedStore(value, address, alignment), step);
    return WithTags(builder_.CreateMaskedStore(value, address, alignment, ordered(mask)), step);
  }
  if (IsTrue(mask))
    return ordered(WithTags(builder_.CreateAlignedLoad(type, address, alignment), step));
  return ordered(WithTags(builder_.CreateMaskedLoad(type, address, alignment, ordered(mask),
                                                    llvm::Constant::getNullValue(type)),
                          step));
}

// A load for a row that is not active reads that of another row. The choice is made before the
// steps that all rows share, so that it can be moved out of the loops.
std::optional<Wide> OperationWidener::BorrowedAddress(llvm::Value* address, const Mask& mask) {
  auto* last = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
  if (last == nullptr || last->getNumIndices() != 1 || !mask.has_some ||
      (mask.active.varies & kByRow) == 0)
    return std::nullopt;
  const Wide base = Get(last->getPointerOperand());
  const Wide offset = Get(last->getOperand(1));
  if (base.varies != kByRow || offset.varies != 0) return std::nullopt;
  std::optional<Wide> safe = BorrowedAddress(last->getPointerOperand(), mask);
  if (!safe) {
    const Wide needed = Needed(mask, kByRow);
    llvm::Value* any = base.pieces.back();
    for (const auto [piece, is_needed] : llvm::drop_end(llvm::zip(base.pieces, needed.pieces)))
      any = builder_.CreateSelect(is_needed, piece, any);
    safe = tile_.Select(needed, base, Wide::Uniform(any));
  }
  return tile_.Make(kByRow, [&](const Tile::Place& at) {
    return builder_.CreateGEP(last->getSourceElementType(), at.read(*safe), offset.pieces[0]);
  });
}

Wide OperationWidener::AccessInRuns(llvm::Instruction& step, const Wide& address,
                                    const Wide& value) {
  llvm::Type* element = llvm::getLoadStoreType(&step);
  const unsigned length = kRunBytes / step.getDataLayout().getTypeStoreSize(element);
  auto* type = llvm::FixedVectorType::get(element, length);
  const llvm::Align alignment(kRunBytes);
  llvm::Value* run = llvm::PoisonValue::get(type);
  llvm::Value* start = nullptr;
  return tile_.Make(address.varies | value.varies, [&](const Tile::Place& at) {
    const unsigned place = at.part % length;
    if (place == 0) start = at.read(address);
    if (llvm::isa<llvm::LoadInst>(step)) {
      if (place == 0) run = WithTags(builder_.CreateAlignedLoad(type, start, alignment), step);
      return builder_.CreateExtractElement(run, place);
    }
    run = builder_.CreateInsertElement(run, at.read(value), place);
    if (place + 1 == length) WithTags(builder_.CreateAlignedStore(run, start, alignment), step);
    return run;
  });
}

Wide OperationWidener::ThreadAccess(llvm::Instruction& step, const Mask& mask) {
  const bool writes = llvm::isa<llvm::StoreInst>(step);
  const Wide address = Get(llvm::getLoadStorePointerOperand(&step));
  const Wide value = writes ? Get(step.getOperand(0)) : Wide();
  const Directions varies = address.varies | value.varies;
  const Wide needed = writes && !role_.owns.pieces.empty()
                          ? tile_.Any(tile_.And(role_.owns, mask.active), varies)
                          : Needed(mask, varies);
  if (needed.IsTrue() && role_.in_runs.contains(&step)) return AccessInRuns(step, address, value);
  const llvm::Align alignment = llvm::getLoadStoreAlignment(&step);
  return tile_.Make(varies, [&](const Tile::Place& at) -> llvm::Value* {
    if (!writes) {
      return tile_.ValueIf(at.read(needed), [&] {
        return WithTags(builder_.CreateAlignedLoad(step.getType(), at.read(address), alignment),
                        step);
      });
    }
    tile_.When(at.read(needed), [&] {
      WithTags(builder_.CreateAlignedStore(at.read(value), at.read(address), alignment), step);
    });
    return nullptr;
  });
}

Wide OperationWidener::Access(llvm::Instruction& step, const Mask& mask) {
  if (tile_.shape.is_for_gpu) return ThreadAccess(step, mask);
  const bool writes = llvm::isa<llvm::StoreInst>(step);
  llvm::Value* pointer = llvm::getLoadStorePointerOperand(&step);
  const Wide address = Get(pointer);
  const Wide value = writes ? Get(step.getOperand(0)) : Wide();
  const llvm::Align alignment = llvm::getLoadStoreAlignment(&step);
  const auto layout = body_.layouts.find(&step);
  const bool has_layout = layout != body_.layouts.end();
  const Directions varies = address.varies | value.varies | (has_layout ? kByLane : 0);
  if (varies == address.varies && (varies & kByLane) == 0) {
    const std::optional<Wide> borrowed = writes ? std::nullopt : BorrowedAddress(pointer, mask);
    const Wide safe = borrowed ? *borrowed : SafeAddress(pointer, mask);
    return tile_.Make(varies, [&](const Tile::Place& at) {
      if (writes)
        return WithTags(builder_.CreateAlignedStore(at.read(value), at.read(safe), alignment),
                        step);
      return WithTags(builder_.CreateAlignedLoad(step.getType(), at.read(safe), alignment), step);
    });
  }
  const Wide needed = has_layout && layout->second == Layout::kScratch
                          ? Wide::Uniform(builder_.getTrue())
                          : Needed(mask, varies);
  return tile_.Make(varies | kByLane, [&](const Tile::Place& at) -> llvm::Value* {
    llvm::Value* stored = writes ? at.read(value) : nullptr;
    if (has_layout)
      return VectorAccess(step, layout->second, tile_.Piece(address, at.row, 0), at.part, stored,
                          at.read(needed));
    llvm::Value* addresses = at.read(address);
    if (writes)
      return WithTags(builder_.CreateMaskedScatter(stored, addresses, alignment, at.read(needed)),
                      step);
    auto* type = llvm::FixedVectorType::get(step.getType(), tile_.shape.lanes);
    return WithTags(builder_.CreateMaskedGather(type, addresses, alignment, at.read(needed),
                                                llvm::Constant::getNullValue(type)),
                    step);
  });
}

Wide OperationWidener::Compute(llvm::Instruction& step, const Mask& mask) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
  llvm::SmallVector<Wide> operands;
  Directions varies = 0;
  for (llvm::Value* operand : call != nullptr ? call->args() : step.operands())
    varies |= operands.emplace_back(Get(operand)).varies;
  // Iterations that are not active must not trap, nor send the library down its slow paths.
  if (step.isIntDivRem() && !llvm::isSafeToSpeculativelyExecute(&step)) {
    operands[1] = tile_.Select(Needed(mask, varies), operands[1],
                               Wide::Uniform(llvm::ConstantInt::get(step.getType(), 1)));
  } else if (call != nullptr && FormOf(*call) != CallForm::kInstruction) {
    for (const auto [argument, operand] : llvm::zip(call->args(), operands)) {
      llvm::Type* type = argument->getType();
      if (llvm::isa<llvm::Constant>(argument)) continue;
      llvm::Constant* harmless = type->isFloatingPointTy() ? llvm::ConstantFP::get(type, 0.5)
                                                           : llvm::Constant::getNullValue(type);
      operand = tile_.Select(Needed(mask, varies), operand, Wide::Uniform(harmless));
    }
  }
  const bool has_lanes = (varies & kByLane) != 0 && !tile_.shape.is_for_gpu;
  return tile_.Make(varies, [&](const Tile::Place& at) -> llvm::Value* {
    if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&step)) {
      const auto pieces = llvm::map_to_vector(
          operands, [&](const Wide& one) { return tile_.Piece(one, at.row, at.part); });
      return builder_.CreateGEP(address->getSourceElementType(), pieces.front(),
                                llvm::ArrayRef(pieces).drop_front(), "", address->getNoWrapFlags());
    }
    const auto pieces = llvm::map_to_vector(operands, at.read);
    if (call != nullptr && has_lanes) return EmitVectorCall(builder_, *call, pieces);
    llvm::Instruction* copy = step.clone();
    copy->dropUBImplyingAttrsAndMetadata();
    if (has_lanes) copy->mutateType(llvm::FixedVectorType::get(step.getType(), tile_.shape.lanes));
    for (const auto [i, piece] : llvm::enumerate(pieces)) copy->setOperand(i, piece);
    return builder_.Insert(copy);
  });
}

}  // namespace hetc::codegen::lockstep
