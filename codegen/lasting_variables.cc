#include "codegen/lasting_variables.h"

#include <optional>

#include "codegen/heap_arrays.h"
#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen {
namespace {

struct Variable {
  llvm::AllocaInst* alloca;
  llvm::Instruction* declaration = nullptr;  // The first instruction of its life.
  llvm::SmallVector<MemoryUse> uses;
};

Variable Describe(llvm::AllocaInst* alloca) {
  Variable variable = {alloca};
  for (const MemoryUse& use : MemoryUsesOf(alloca)) {
    auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(use.User());
    if (marker == nullptr) {
      variable.uses.push_back(use);
    } else if (marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
      variable.declaration = marker->getNextNode();
    }
  }
  return variable;
}

// Whether the iteration may decide where the write goes, or if it happens.
bool DependsOnIteration(llvm::Instruction* write, const Loop& loop,
                        llvm::PostDominatorTree& joins) {
  llvm::SetVector<llvm::Value*> causes;
  auto add_branches_to = [&](const llvm::SmallPtrSet<llvm::BasicBlock*, 4>& blocks) {
    llvm::ReverseIDFCalculator frontier(joins);
    frontier.setDefiningBlocks(blocks);
    llvm::SmallVector<llvm::BasicBlock*> deciding;
    frontier.calculate(deciding);
    for (llvm::BasicBlock* block : deciding) causes.insert(block->getTerminator());
  };
  add_branches_to({write->getParent()});
  causes.insert_range(
      llvm::drop_begin(write->operand_values(), llvm::isa<llvm::StoreInst>(write) ? 1 : 0));
  for (size_t i = 0; i < causes.size(); ++i) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(causes[i]);
    if (step == nullptr || !loop.InBody(step)) continue;
    if (llvm::is_contained(step->operand_values(), loop.begin)) return true;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(step);
        load && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(load->getPointerOperand()))) {
      return true;
    }
    if (auto* merge = llvm::dyn_cast<llvm::PHINode>(step)) {
      add_branches_to({merge->block_begin(), merge->block_end()});
    }
    causes.insert_range(step->operand_values());
  }
  return false;
}

// What every iteration writes in the same place can only be a temporary.
bool Lasts(const Variable& variable, const Loop& loop) {
  if (!BlocksBetween(loop.end->getParent(), variable.declaration->getParent())
           .contains(loop.begin->getParent())) {
    return false;
  }
  llvm::PostDominatorTree joins(*loop.begin->getFunction());
  return llvm::all_of(variable.uses, [&](const MemoryUse& use) {
    return !use.writes || DependsOnIteration(use.User(), loop, joins);
  });
}

// The program has written nothing to it yet.
void ClearFirstByte(const Variable& variable) {
  llvm::AllocaInst* alloca = variable.alloca;
  llvm::IRBuilder<> builder(variable.declaration);
  llvm::Value* is_filled =
      builder.CreateIsNotNull(EmitAllocaBytes(builder, *alloca, alloca->getArraySize()));
  builder.CreateMemSet(alloca, builder.getInt8(0),
                       builder.CreateZExt(is_filled, builder.getInt64Ty()), alloca->getAlign());
}

void Anchor(Variable variable, const LoopNest& nest) {
  llvm::SmallVector<const Loop*> around;
  for (const Loop* loop = nest.Around(variable.uses.front().User()); loop; loop = loop->parent) {
    auto is_inside = [&](const MemoryUse& use) { return loop->InBody(use.User()); };
    if (loop->next != nullptr && loop->end != nullptr && loop->IsIndependentAnywhere() &&
        !loop->InBody(variable.declaration) && llvm::all_of(variable.uses, is_inside)) {
      around.push_back(loop);
    }
  }
  for (const Loop* loop : llvm::reverse(around)) {
    if (!loop->scope.contains(variable.declaration->getParent()) && Lasts(variable, *loop)) {
      return ClearFirstByte(variable);
    }
    variable.declaration = &*loop->body.front()->getFirstNonPHIIt();
  }
}

}  // namespace

void AnchorLastingVariables(llvm::Function& function) {
  std::optional<LoopNest> nest;
  for (llvm::AllocaInst* alloca : AllocasOf(function)) {
    if (llvm::none_of(alloca->users(), llvm::IsaPred<llvm::LifetimeIntrinsic>)) continue;
    if (!nest) nest.emplace(function);
    const Variable variable = Describe(alloca);
    if (variable.declaration != nullptr && !variable.uses.empty()) Anchor(variable, *nest);
  }
}

}  // namespace hetc::codegen
