#include "codegen/gpu/totals.h"

#include "codegen/loop_counters.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace hetc::codegen {
namespace {

constexpr uint64_t kWidestScalar = 32;  // A complex long double.

// `T (T value, i32 lane)`: a butterfly, in which each step doubles the lanes that a value covers.
llvm::Function* WarpTotal(llvm::Module& module, const GpuTarget& target, const Reducer& reducer) {
  const std::string name = "hetc_warp_total_" + reducer.Name();
  if (llvm::Function* existing = module.getFunction(name)) return existing;
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type* word = builder.getInt32Ty();
  llvm::Function* function =
      DefineFunction(builder, module, name, reducer.type, {reducer.type, word});
  function->setConvergent();
  const uint64_t words = llvm::divideCeil(module.getDataLayout().getTypeStoreSize(reducer.type), 4);
  llvm::Type* all_words = llvm::ArrayType::get(word, words);
  llvm::AllocaInst* slot = builder.CreateAlloca(all_words);
  slot->setAlignment(llvm::Align(16));
  builder.CreateStore(llvm::Constant::getNullValue(all_words), slot);
  // A loop, which only the targets that gain by it unroll.
  llvm::BasicBlock* start = builder.GetInsertBlock();
  llvm::BasicBlock* step = llvm::BasicBlock::Create(module.getContext(), "", function);
  builder.CreateBr(step);
  builder.SetInsertPoint(step);
  llvm::PHINode* value = builder.CreatePHI(reducer.type, 2);
  llvm::PHINode* distance = builder.CreatePHI(word, 2);
  value->addIncoming(function->getArg(0), start);
  distance->addIncoming(builder.getInt32(target.WarpSize() / 2), start);
  llvm::Value* partner = builder.CreateXor(function->getArg(1), distance);
  builder.CreateStore(value, slot);
  for (uint64_t i = 0; i < words; ++i) {
    llvm::Value* address = builder.CreateConstGEP1_64(word, slot, i);
    builder.CreateStore(target.EmitShuffle(builder, builder.CreateLoad(word, address), partner),
                        address);
  }
  llvm::Value* total = reducer.Combine(builder, value, builder.CreateLoad(reducer.type, slot));
  llvm::Value* half = builder.CreateLShr(distance, 1);
  value->addIncoming(total, builder.GetInsertBlock());
  distance->addIncoming(half, builder.GetInsertBlock());
  llvm::BasicBlock* end = llvm::BasicBlock::Create(module.getContext(), "", function);
  builder.CreateCondBr(builder.CreateIsNull(half), end, step);
  builder.SetInsertPoint(end);
  builder.CreateRet(total);
  return function;
}

}  // namespace

llvm::Value* Totals::EmitWarpTotal(llvm::IRBuilderBase& builder, const Reducer& reducer,
                                   llvm::Value* value) {
  if (gang_.Target().WarpSize() == 1) return value;
  gang_.NoteShuffles();
  llvm::Value* lane =
      builder.CreateAnd(gang_.EmitThreadId(builder, kThreadLevels), gang_.Target().WarpSize() - 1);
  llvm::Value* total =
      builder.CreateCall(WarpTotal(*gang_.Kernel().getParent(), gang_.Target(), reducer),
                         {value, builder.CreateTrunc(lane, builder.getInt32Ty())});
  if (gang_.Has(kHetcVector)) return total;
  // A gang of one worker and no lanes is less than a warp.
  return builder.CreateSelect(
      builder.CreateICmpEQ(gang_.EmitThreadCount(builder, kThreadLevels), builder.getInt64(1)),
      value, total);
}

llvm::Value* Totals::EmitGangTotal(llvm::IRBuilderBase& builder, const Reducer& reducer,
                                   llvm::Value* of_warp) {
  if (exchange_ == nullptr) {
    exchange_ = gang_.AllocateShared(kWidestScalar * gang_.MostTeams(Team::kWorker),
                                     llvm::Align(16), Team::kGang);
  }
  llvm::Value* warp_size = builder.getInt64(gang_.Target().WarpSize());
  llvm::Value* thread = gang_.EmitThreadId(builder, kThreadLevels);
  llvm::Value* lane = builder.CreateURem(thread, warp_size);
  llvm::Instruction* place = &*builder.GetInsertPoint();
  gang_.EmitBarrier(builder, Team::kGang);
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNull(lane), place->getIterator(), false));
  builder.CreateStore(
      of_warp, builder.CreateGEP(reducer.type, exchange_, builder.CreateUDiv(thread, warp_size)));
  builder.SetInsertPoint(place);
  gang_.EmitBarrier(builder, Team::kGang);
  llvm::Value* warps =
      EmitDivideRoundingUp(builder, gang_.EmitThreadCount(builder, kThreadLevels), warp_size);
  llvm::Value* has_warp = builder.CreateICmpULT(lane, warps);
  llvm::Value* slot = builder.CreateSelect(has_warp, lane, builder.getInt64(0));
  llvm::Value* value =
      builder.CreateLoad(reducer.type, builder.CreateGEP(reducer.type, exchange_, slot));
  return EmitWarpTotal(builder, reducer, builder.CreateSelect(has_warp, value, reducer.Identity()));
}

Totals::Totals(Gang& gang, LoopNest& nest) : gang_(gang) {
  for (const Loop& loop : llvm::reverse(nest.Loops())) {
    for (llvm::CallInst* marker : loop.Markers(kTotalMarker)) {
      totals_[marker] = {&loop, gang.TeamIn(&loop) == Team::kLane};
      if (!totals_[marker].differs_by_lane) DeferInner(marker);
    }
  }
}

void Totals::DeferInner(llvm::CallInst* outer) {
  const Reducer reducer = Reducer::OfTotal(*outer);
  llvm::SmallVector<llvm::CallInst*> inner;
  llvm::SetVector<llvm::Value*> accumulator;
  accumulator.insert(outer->getArgOperand(kTotalPartial));
  for (size_t i = 0; i < accumulator.size(); ++i) {
    llvm::Value* value = accumulator[i];
    llvm::CallInst* total = AsMarker(value, kTotalMarker);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) {
      accumulator.insert_range(phi->incoming_values());
    } else if (total != nullptr && totals_.contains(total) && totals_[total].differs_by_lane &&
               Reducer::OfTotal(*total).Name() == reducer.Name()) {
      inner.push_back(total);
      accumulator.insert(total->getArgOperand(kTotalBefore));
    } else if (value != reducer.Identity()) {
      return;
    }
  }
  const bool is_read_elsewhere = llvm::any_of(accumulator, [&](llvm::Value* value) {
    return !llvm::isa<llvm::Constant>(value) && llvm::any_of(value->users(), [&](llvm::User* user) {
      return user != outer && !accumulator.contains(user);
    });
  });
  if (is_read_elsewhere || inner.empty()) return;
  for (llvm::CallInst* total : inner) totals_[total].is_deferred = true;
  totals_[outer].differs_by_lane = true;
}

void Totals::Gather() {
  for (const auto& [marker, total] : totals_) {
    const Team team = gang_.TeamIn(total.loop->parent);
    const bool is_shared_out = total.differs_by_lane || gang_.TeamIn(total.loop) != team;
    if (total.is_deferred || team == Team::kLane || !is_shared_out) continue;
    const Reducer reducer = Reducer::OfTotal(*marker);
    llvm::IRBuilder<> builder(marker);
    llvm::Value* value = marker->getArgOperand(kTotalPartial);
    if (total.differs_by_lane) value = EmitWarpTotal(builder, reducer, value);
    if (team == Team::kGang) value = EmitGangTotal(builder, reducer, value);
    marker->setArgOperand(kTotalPartial, value);
  }
}

}  // namespace hetc::codegen
