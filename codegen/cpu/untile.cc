#include "codegen/cpu/untile.h"

#include "codegen/analysis/counted_loops.h"
#include "codegen/analysis/index_space.h"
#include "codegen/assign_levels.h"
#include "codegen/cpu/lockstep/choose_plan.h"
#include "codegen/kernel_form.h"
#include "codegen/optimize.h"
#include "codegen/remarks.h"
#include "llvm/IR/PatternMatch.h"

namespace hetc::codegen {
namespace {

bool IsTiled(const llvm::CallInst* begin) {
  return begin->getOperandBundle(kUntiledTripsBundle).has_value();
}

bool IsGang(const Loop* loop) { return (loop->Request() & kGangDimensionMask) != 0; }

bool FollowsMemory(const Loop& loop, const llvm::DominatorTree& dominators) {
  IndexSpace space(loop, dominators);
  const unsigned innermost = space.FirstAxisOf(loop) + loop.Trips().size() - 1;
  llvm::SmallVector<Reference> references;
  for (llvm::BasicBlock* block : loop.body) {
    for (llvm::Instruction& step : *block) AddReferences(step, references);
  }
  return llvm::none_of(references, [&](const Reference& reference) {
    return lockstep::IsFar(space.FootprintOf(reference).address.FactorOf(innermost));
  });
}

void Untile(const Loop& loop) {
  const llvm::ArrayRef<llvm::Use> trips = loop.begin->getOperandBundle(kUntiledTripsBundle)->Inputs;
  llvm::IRBuilder<> builder(loop.begin);
  llvm::SmallVector<llvm::Value*> operands(loop.begin->args());
  operands.resize(kLoopTrips);
  llvm::append_range(operands, trips);
  for (llvm::CallInst* index : loop.Markers(kLoopIndexMarker)) {
    const auto dimension = static_cast<size_t>(ConstantOperand(*index, 1));
    if (dimension >= trips.size()) {
      index->setArgOperand(1, builder.getInt32(dimension - trips.size()));
    } else {
      index->replaceAllUsesWith(builder.getInt64(0));
      index->eraseFromParent();
    }
  }
  llvm::CallInst* begin = EmitLoopBegin(builder, operands);
  begin->copyMetadata(*loop.begin);
  loop.begin->replaceAllUsesWith(begin);
  loop.begin->eraseFromParent();
}

// They kept the last tiles inside the loops' bounds.
void DropGuards(llvm::Function& kernel) {
  namespace match = llvm::PatternMatch;
  for (llvm::CallInst* index : MarkersIn(kernel, kLoopIndexMarker)) {
    const Loop loop{llvm::cast<llvm::CallInst>(index->getArgOperand(0))};
    const auto is_guard =
        match::m_SpecificICmp(llvm::CmpInst::ICMP_SLT, match::m_Specific(index),
                              match::m_Specific(loop.Trips()[ConstantOperand(*index, 1)]));
    for (llvm::User* user : index->users()) {
      if (match::match(user, is_guard))
        user->replaceAllUsesWith(llvm::ConstantInt::getTrue(user->getType()));
    }
  }
}

}  // namespace

void UntileRows(llvm::Function& kernel) {
  if (llvm::none_of(MarkersIn(kernel, kLoopBeginMarker), IsTiled)) return;
  LoopNest nest(kernel);
  const llvm::DominatorTree dominators(kernel);
  llvm::SmallVector<const Loop*> chosen;
  bool gangs_keep_tiles = llvm::any_of(kernel, CallsGangRoutine);
  for (const Loop& loop : nest.Loops()) {
    if (!IsTiled(loop.begin) || loop.Request() == 0) continue;
    if (FollowsMemory(loop, dominators)) {
      chosen.push_back(&loop);
    } else {
      gangs_keep_tiles |= IsGang(&loop);
    }
  }
  // Gang loops with equal trip counts and tiles have to be shared out alike.
  if (gangs_keep_tiles) llvm::erase_if(chosen, IsGang);
  for (const Loop* loop : chosen) {
    Remark(*loop, "on a CPU, loop is collapsed and not tiled: its rows follow memory");
    Untile(*loop);
  }
  Simplify(kernel);
  DropGuards(kernel);
  Simplify(kernel);
}

}  // namespace hetc::codegen
