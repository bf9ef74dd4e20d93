#include "codegen/lockstep/body.h"

#include <bit>

#include "codegen/analysis/absolute_counters.h"
#include "codegen/analysis/counted_loops.h"
#include "codegen/lockstep/loop_forms.h"
#include "codegen/lockstep/operations.h"
#include "codegen/lockstep/panels.h"
#include "codegen/loop_counters.h"
#include "codegen/source_notes.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace hetc::codegen::lockstep {
namespace {

// Leaves the builder inside the new branch.
void EnterIf(llvm::IRBuilderBase& builder, llvm::Value* condition) {
  if (condition == builder.getTrue()) return;
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), /*Unreachable=*/false));
}

void SetPointer(llvm::Instruction& access, llvm::Value* address) {
  access.setOperand(llvm::isa<llvm::StoreInst>(access) ? 1 : 0, address);
}

}  // namespace

Body::Body(Nest& nest, const Plan& plan) : header(nest.root.Header()), nest_(nest), plan_(plan) {
  for (const Access& access : nest.accesses)
    strides_[&access] = nest.StrideOf(access, plan.Across());
  // New blocks at both ends hold what is added there, apart from the loops' own blocks.
  llvm::BasicBlock* first = nest.root.body.front();
  entry = llvm::BasicBlock::Create(header->getContext(), "", header->getParent(), first);
  llvm::BranchInst::Create(first, entry);
  header->getTerminator()->setSuccessor(0, entry);
  llvm::BasicBlock* end = llvm::SplitBlockPredecessors(header, LatchOf(nest.root), "");
  last_ = end->splitBasicBlock(end->getTerminator());

  for (const Access& access : nest.accesses) {
    if (access.is_polynomial && !plan.IsPromoted(access) && !plan.IsPacked(access))
      SetAddress(*access.instruction, access);
  }
  for (const PackedOperand& operand : plan.packed) {
    SetAddress(*operand.access->instruction, PanelAddress(nest, plan, operand), kPanel,
               Layout::kScratch);
  }
  llvm::BasicBlock* blocked = ReplaceLoops();
  for (const Promotion& promotion : plan.promotions)
    promotion.constraints ? Promote(promotion) : PromoteOnFirstUse(promotion);
  ReplaceMarkers();
  llvm::DominatorTree dominators(*header->getParent());
  llvm::PromoteMemToReg(variables_, dominators);
  if (blocked != nullptr) MakeResumable(blocked);
  Tidy();
}

llvm::Value* Body::Placeholder(unsigned symbol) {
  llvm::Value*& placeholder = placeholders[symbol];
  if (placeholder != nullptr) return placeholder;
  llvm::IRBuilder<> builder(entry, entry->begin());
  llvm::Type* type = builder.getInt64Ty();
  if (symbol == kPanel || symbol == kState) type = builder.getPtrTy();
  if (symbol == kStarts || symbol == kFinishes) type = builder.getInt1Ty();
  // Nothing takes a call for a constant, or for dead.
  return placeholder = EmitCall(builder, "hetc.placeholder." + TypeSuffix(type), type, {});
}

llvm::Value* Body::ValueOf(unsigned symbol) {
  if (symbol >= kFirstLane) return Placeholder(symbol);
  if (!nest_.space.IsAxis(symbol)) return nest_.space.Symbols()[symbol];
  for (const Coordinate& coordinate : plan_.grid.coordinates) {
    if ((coordinate.axes & Nest::Bit(symbol)) != 0) return Placeholder(coordinate.Axis());
  }
  const Loop& loop = nest_.space.LoopOf(symbol);
  return CounterOf(loop, symbol - nest_.space.FirstAxisOf(loop));
}

llvm::Value* Body::Evaluate(llvm::IRBuilderBase& builder, const Polynomial& value) {
  return EmitPolynomial(builder, value, [&](unsigned s) { return ValueOf(s); });
}

llvm::Value* Body::EmitAddress(llvm::IRBuilderBase& builder, const Polynomial& address,
                               unsigned pointer,
                               llvm::function_ref<llvm::Value*(unsigned)> value_of,
                               llvm::function_ref<bool(unsigned)> comes_last) {
  const Polynomial early = address.Without(comes_last);
  // With it last, LLVM sees which accesses are neighbours.
  const Polynomial constant = address.At({});
  llvm::Value* sum = value_of(pointer);
  for (const Polynomial& offset :
       {early - Polynomial::Symbol(pointer) - constant, address - early, constant}) {
    if (offset != 0) sum = builder.CreatePtrAdd(sum, EmitPolynomial(builder, offset, value_of));
  }
  return sum;
}

// In 64 bits and without promises, it is right even for a lane that is not active.
void Body::SetAddress(llvm::Instruction& access, const Polynomial& address, unsigned pointer,
                      std::optional<Layout> layout) {
  auto is_inner = [&](unsigned s) {
    return nest_.space.IsAxis(s) && (plan_.grid.Axes() & Nest::Bit(s)) == 0;
  };
  llvm::IRBuilder<> builder(&access);
  SetPointer(
      access,
      EmitAddress(builder, address, pointer, [&](unsigned s) { return ValueOf(s); }, is_inner));
  if (layout) layouts[&access] = *layout;
}

void Body::SetAddress(llvm::Instruction& instruction, const Access& access) {
  Polynomial address = plan_.grid.Canonical(access.footprint.address);
  std::optional<Layout> layout;
  if (const std::optional<Polynomial> stride = strides_.at(&access);
      IsUnit(stride, access) && !plan_.shape.is_for_gpu) {
    layout = stride == access.bytes ? Layout::kForward : Layout::kBackward;
    address =
        address.With(plan_.grid.coordinates[*plan_.across].Axis(), Polynomial::Symbol(kFirstLane));
  }
  CopySourceNotes(*access.instruction, instruction);
  SetAddress(instruction, address, *nest_.space.PointerIn(access.footprint.address), layout);
}

// It starts as zero.
llvm::AllocaInst* Body::NewVariable(llvm::Type* type) {
  llvm::BasicBlock& top = header->getParent()->getEntryBlock();
  llvm::IRBuilder<> builder(&top, top.begin());
  variables_.push_back(builder.CreateAlloca(type));
  builder.SetInsertPoint(entry->begin());
  builder.CreateStore(llvm::Constant::getNullValue(type), variables_.back());
  return variables_.back();
}

llvm::IRBuilder<> Body::AtEnd() {
  last_ = last_->splitBasicBlock(last_->getTerminator());
  return llvm::IRBuilder<>(last_->getSinglePredecessor()->getTerminator());
}

void Body::PromoteOnFirstUse(const Promotion& promotion) {
  enum State : uint8_t { kUntouched, kRead, kWritten };
  const Access& model = *promotion.accesses.front();
  llvm::Type* type = llvm::getLoadStoreType(model.instruction);
  const llvm::Align alignment = llvm::getLoadStoreAlignment(model.instruction);
  llvm::AllocaInst* variable = NewVariable(type);
  llvm::AllocaInst* state = NewVariable(llvm::Type::getInt32Ty(type->getContext()));
  auto enter_if = [&](llvm::IRBuilderBase& builder, State wanted) {
    EnterIf(builder, builder.CreateICmpEQ(builder.CreateLoad(builder.getInt32Ty(), state),
                                          builder.getInt32(wanted)));
  };
  for (const Access* access : promotion.accesses) {
    SetPointer(*access->instruction, variable);
    llvm::IRBuilder<> builder(access->instruction);
    if (!access->writes) {
      enter_if(builder, kUntouched);
      llvm::LoadInst* load = builder.CreateAlignedLoad(type, variable, alignment);
      SetAddress(*load, model);
      builder.CreateStore(load, variable);
    }
    builder.CreateStore(builder.getInt32(access->writes ? kWritten : kRead), state);
  }
  llvm::IRBuilder<> builder = AtEnd();
  enter_if(builder, kWritten);
  SetAddress(*builder.CreateAlignedStore(builder.CreateLoad(type, variable), variable, alignment),
             model);
}

void Body::Promote(const Promotion& promotion) {
  const Access& model = *promotion.accesses.front();
  llvm::Type* type = llvm::getLoadStoreType(model.instruction);
  const llvm::Align alignment = llvm::getLoadStoreAlignment(model.instruction);
  llvm::AllocaInst* variable = NewVariable(type);
  for (const Access* access : promotion.accesses) SetPointer(*access->instruction, variable);

  llvm::IRBuilder<> builder(entry->getTerminator());
  llvm::Value* exists = builder.getTrue();
  for (const Polynomial& constraint : *promotion.constraints) {
    llvm::Value* holds = builder.CreateIsNotNeg(Evaluate(builder, constraint));
    exists = exists == builder.getTrue() ? holds : builder.CreateAnd(exists, holds);
  }
  llvm::Instruction* after = entry->getTerminator();
  EnterIf(builder, exists);
  llvm::LoadInst* load = builder.CreateAlignedLoad(type, variable, alignment);
  SetAddress(*load, model);
  builder.CreateStore(load, variable);
  builder.SetInsertPoint(after);
  llvm::Value* before = builder.CreateLoad(type, variable);

  builder.SetInsertPoint(AtEnd().GetInsertPoint());
  llvm::Value* value = builder.CreateLoad(type, variable);
  if (!promotion.is_always_written) {
    llvm::Type* bits = builder.getIntNTy(8 * model.bytes);
    llvm::Value* old_bits = builder.CreateBitOrPointerCast(before, bits);
    exists = builder.CreateLogicalAnd(
        exists, builder.CreateICmpNE(old_bits, builder.CreateBitOrPointerCast(value, bits)));
  }
  EnterIf(builder, exists);
  SetAddress(*builder.CreateAlignedStore(value, variable, alignment), model);
}

// Returns the header of the loop that runs in blocks, or null.
llvm::BasicBlock* Body::ReplaceLoops() {
  struct Change {
    const Loop* loop;
    llvm::SmallVector<Dimension> dimensions;  // If it stays a loop.
    llvm::SmallVector<llvm::Value*> counters;
    llvm::Value* is_within;
  };
  // Bounds are written while the counters that they read can still be found.
  std::vector<Change> changes;
  for (unsigned axis = nest_.root.Trips().size(); axis < nest_.space.AxisCount(); ++axis) {
    const Loop& loop = nest_.space.LoopOf(axis);
    llvm::IRBuilder<> builder(loop.begin);
    if (nest_.space.FirstAxisOf(loop) == axis)
      changes.push_back({&loop, {}, {}, builder.getTrue()});
    Change& change = changes.back();
    if ((plan_.grid.Axes() & Nest::Bit(axis)) == 0) {
      llvm::Value* first = Evaluate(builder, nest_.domains.First(axis));
      change.dimensions.push_back({first, Evaluate(builder, nest_.domains.End(axis))});
      continue;
    }
    change.counters.push_back(ValueOf(axis));
    for (const Polynomial& constraint :
         plan_.grid.Canonical(nest_.domains.OfAxis(axis)).constraints) {
      change.is_within = builder.CreateAnd(builder.CreateIsNotNeg(Evaluate(builder, constraint)),
                                           change.is_within);
    }
  }
  llvm::BasicBlock* blocked = nullptr;
  // Outer loops first: they do not know the blocks that inner ones get.
  for (const Change& change : changes) {
    if (change.dimensions.empty()) {
      MakeTest(*change.loop, change.counters, change.is_within);
    } else {
      llvm::BasicBlock* made = MakeCounted(*change.loop, change.dimensions);
      if (blocked == nullptr) blocked = made;
    }
  }
  for (unsigned axis = 0; axis < nest_.root.Trips().size(); ++axis)
    ReplaceCounter(nest_.root, axis, Placeholder(axis));
  return plan_.steps ? blocked : nullptr;
}

void Body::ReplaceMarkers() {
  llvm::SmallVector<llvm::Instruction*> begins;
  for (llvm::BasicBlock* block : BlocksBetween(entry, last_)) {
    for (llvm::Instruction& step : llvm::make_early_inc_range(*block)) {
      if (llvm::CallInst* induction = AsMarker(&step, kInductionMarker)) {
        ExpandInduction(induction);
      } else if (llvm::CallInst* total = AsMarker(&step, kTotalMarker)) {
        ExpandTotal(total);
      } else if (AsMarker(&step, kLoopBeginMarker) != nullptr) {
        begins.push_back(&step);
      } else if (AsMarker(&step, kLoopEndMarker) != nullptr || IsHint(step)) {
        keeps_scopes &= !llvm::isa<llvm::NoAliasScopeDeclInst>(step);
        step.eraseFromParent();
      }
    }
  }
  for (llvm::Instruction* begin : begins) begin->eraseFromParent();
}

void Body::MakeResumable(llvm::BasicBlock* loop_header) {
  for (llvm::BasicBlock* block : BlocksBetween(entry, last_)) {
    for (llvm::Instruction* step : llvm::to_vector(llvm::make_pointer_range(*block))) {
      if (!llvm::isa<llvm::StoreInst>(step)) continue;
      llvm::IRBuilder<> builder(step);
      EnterIf(builder, Placeholder(kFinishes));
      step->moveBefore(builder.GetInsertPoint());
    }
  }
  auto* test = llvm::cast<llvm::ICmpInst>(loop_header->getTerminator()->getOperand(0));
  auto* counter = llvm::cast<llvm::PHINode>(test->getOperand(0));
  llvm::Instruction* way_in = counter->getIncomingBlock(0)->getTerminator();
  llvm::IRBuilder<> builder(way_in);
  counter->setIncomingValue(
      0, builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, counter->getIncomingValue(0),
                                       Placeholder(kFirstStep)));
  test->setOperand(1, builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, test->getOperand(1),
                                                    Placeholder(kEndStep)));
  llvm::BasicBlock* fresh = way_in->getParent();
  EnterIf(builder, builder.CreateNot(Placeholder(kStarts)));

  llvm::BasicBlock* after = loop_header->getTerminator()->getSuccessor(1);
  llvm::BasicBlock* choice =
      llvm::BasicBlock::Create(after->getContext(), "", after->getParent(), after);
  llvm::BasicBlock* pause =
      llvm::BasicBlock::Create(after->getContext(), "", after->getParent(), after);
  loop_header->getTerminator()->setSuccessor(1, choice);
  llvm::BranchInst::Create(after, pause, Placeholder(kFinishes), choice);
  llvm::IRBuilder<> saver(llvm::BranchInst::Create(last_, pause));

  for (llvm::PHINode& value : loop_header->phis()) {
    if (&value == counter) continue;
    const int64_t row_bytes =
        static_cast<int64_t>(value.getDataLayout().getTypeAllocSize(value.getType())) *
        plan_.shape.Width();
    const Polynomial address =
        Polynomial::Symbol(kState) + state_bytes + Polynomial::Symbol(kRowInTile) * row_bytes;
    state_bytes += row_bytes * plan_.shape.rows;
    llvm::LoadInst* saved =
        builder.CreateAlignedLoad(value.getType(), Placeholder(kState), llvm::Align(1));
    SetAddress(*saved, address, kState, Layout::kScratch);
    SetAddress(*saver.CreateAlignedStore(&value, Placeholder(kState), llvm::Align(1)), address,
               kState, Layout::kScratch);
    llvm::PHINode* start =
        llvm::PHINode::Create(value.getType(), 2, "", way_in->getParent()->begin());
    start->addIncoming(value.getIncomingValueForBlock(way_in->getParent()), fresh);
    start->addIncoming(saved, saved->getParent());
    value.setIncomingValueForBlock(way_in->getParent(), start);
  }
}

// Whatever is dead here would be dead many times over.
void Body::Tidy() {
  const llvm::SetVector<llvm::BasicBlock*> blocks = BlocksBetween(entry, last_);
  for (bool changed = true; std::exchange(changed, false);) {
    for (llvm::BasicBlock* block : llvm::reverse(blocks)) {
      for (llvm::Instruction& step : llvm::make_early_inc_range(llvm::reverse(*block))) {
        // The packer still asks those that were there for their type.
        if (!llvm::isInstructionTriviallyDead(&step) || layouts.lookup(&step) == Layout::kScratch)
          continue;
        layouts.erase(&step);
        step.eraseFromParent();
        changed = true;
      }
    }
  }
}

}  // namespace hetc::codegen::lockstep
