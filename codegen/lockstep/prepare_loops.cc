#include "codegen/lockstep/prepare_loops.h"

#include "codegen/analysis/absolute_counters.h"
#include "codegen/analysis/counted_loops.h"
#include "codegen/lockstep/nest.h"
#include "codegen/loop_counters.h"
#include "codegen/optimize.h"
#include "llvm/Analysis/ValueTracking.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

namespace hetc::codegen {
namespace {

constexpr uint64_t kFewTrips = 7;
constexpr uint64_t kFewTripsOverVariable = 32;
constexpr uint64_t kMostWrittenOut = 1500;
constexpr int kMostRounds = 3;
constexpr size_t kMostSteps = 40;

bool IsShort(const Loop& loop) {
  auto* trips =
      loop.Trips().size() == 1 ? llvm::dyn_cast<llvm::ConstantInt>(loop.Trips().front()) : nullptr;
  if (trips == nullptr || !loop.children.empty() || loop.end == nullptr ||
      (loop.Request() & kGangDimensionMask) != 0 || !HasIndependentAround(loop) ||
      !loop.Markers(kStoreLastMarker).empty() || !loop.Header()->hasNPredecessors(2) ||
      loop.body.contains(loop.end->getParent())) {
    return false;
  }
  uint64_t size = 0;
  bool uses_variable = false;
  for (llvm::BasicBlock* block : loop.body) {
    size += block->size();
    for (llvm::Instruction& step : *block) {
      llvm::Value* address = llvm::getLoadStorePointerOperand(&step);
      uses_variable |=
          address != nullptr && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address));
    }
  }
  return trips->getZExtValue() <= (uses_variable ? kFewTripsOverVariable : kFewTrips) &&
         trips->getZExtValue() * size <= kMostWrittenOut;
}

// Puts a copy of each iteration before the loop, which is left with none.
void WriteOut(const Loop& loop) {
  llvm::BasicBlock* header = loop.Header();
  llvm::BasicBlock* before = loop.Preheader();
  llvm::BasicBlock* latch = LatchOf(loop);
  llvm::IRBuilder<> builder(header->getContext());
  const llvm::SmallVector<llvm::CallInst*> indices = loop.Markers(kLoopIndexMarker);
  for (int64_t trip = 0; trip < ConstantOperand(*loop.begin, kLoopTrips); ++trip) {
    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    for (llvm::BasicBlock* block :
         llvm::concat<llvm::BasicBlock* const>(llvm::ArrayRef(header), loop.body)) {
      copies[block] =
          blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", header->getParent()));
    }
    auto replace = [&](llvm::Value* original, llvm::Value* value) {
      auto* copy = llvm::cast<llvm::Instruction>(copies[original]);
      copies[original] = value;
      copy->eraseFromParent();
    };
    for (llvm::PHINode& value : header->phis())
      replace(&value, value.getIncomingValueForBlock(before));
    for (llvm::CallInst* index : indices) replace(index, builder.getInt64(trip));
    replace(loop.next, builder.getTrue());
    llvm::remapInstructionsInBlocks(blocks, copies);
    llvm::Instruction* test = blocks.front()->getTerminator();
    llvm::BranchInst::Create(test->getSuccessor(0), blocks.front());
    test->eraseFromParent();
    auto* last = llvm::cast<llvm::BasicBlock>(copies[latch]);
    last->getTerminator()->replaceSuccessorWith(blocks.front(), header);
    last->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
    before->getTerminator()->replaceSuccessorWith(header, blocks.front());
    for (llvm::PHINode& value : header->phis()) {
      llvm::Value* next = value.getIncomingValueForBlock(latch);
      value.setIncomingValueForBlock(before, copies.count(next) != 0 ? &*copies[next] : next);
    }
    header->replacePhiUsesWith(std::exchange(before, last), last);
    for (llvm::BasicBlock* block : blocks) {
      for (llvm::Instruction& step : llvm::make_early_inc_range(*block)) {
        llvm::CallInst* induction = AsMarker(&step, kInductionMarker);
        if (induction != nullptr) ExpandInduction(induction);
      }
    }
  }
  for (llvm::CallInst* total : loop.Markers(kTotalMarker)) ExpandTotal(total);
  ReplaceControl(loop, builder.getFalse(), {builder.getInt64(0)});
  loop.end->eraseFromParent();
  loop.begin->eraseFromParent();
}

// Moves loads of one place, which nothing in the nest changes, in front of it, such as those of a
// matrix's pointer and sizes. Each is made only if some iteration would have made it.
bool HoistFixedLoads(lockstep::Nest& nest) {
  bool moved = false;
  llvm::IRBuilder<> builder(nest.root.begin);
  auto evaluate = [&](const Polynomial& value) {
    return EmitPolynomial(builder, value, [&](unsigned s) { return nest.space.Symbols()[s]; });
  };
  for (const lockstep::Access& access : nest.accesses) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(access.instruction);
    if (load == nullptr || !access.is_polynomial || !nest.space.IsFixed(access.footprint.address))
      continue;
    Condition needs = nest.condition;
    auto leaves_it = [&](const lockstep::Access& other) {
      return !other.writes || nest.Separate(other, access, needs);
    };
    Domain domain = nest.domains.Of(load->getParent());
    for (unsigned axis = nest.space.AxisCount(); axis-- > 0;) domain = domain.Without(axis);
    if (!domain.is_exact || !llvm::all_of(nest.accesses, leaves_it) || needs.Size() != 0) continue;
    llvm::Value* is_made = builder.getTrue();
    for (const Polynomial& constraint : domain.constraints)
      is_made = builder.CreateAnd(builder.CreateIsNotNeg(evaluate(constraint)), is_made);
    const unsigned pointer = *nest.space.PointerIn(access.footprint.address);
    load->setOperand(
        0, builder.CreatePtrAdd(nest.space.Symbols()[pointer],
                                evaluate(access.footprint.address - Polynomial::Symbol(pointer))));
    is_made = builder.CreateFreeze(is_made);
    load->moveBefore(nest.root.begin->getIterator());
    GuardLoad(*load, is_made);
    moved = true;
  }
  return moved;
}

bool HoistFixedLoads(llvm::Function& kernel) {
  LoopNest nest(kernel);
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  bool moved = false;
  for (const Loop& loop : nest.Loops()) {
    if (loop.Request() == 0 || HasIndependentAround(loop) || !lockstep::Nest::CanHold(loop))
      continue;
    lockstep::Nest facts(loop, dominators, loops);
    moved |= facts.has_vector_forms && HoistFixedLoads(facts);
  }
  return moved;
}

// A periodic boundary, as in `(i + 1) % n`, needs no division: it wraps at most once.
void AvoidRemainders(llvm::Function& kernel) {
  llvm::SmallVector<llvm::Instruction*> remainders;
  for (LoopNest nest(kernel); llvm::Instruction& step : llvm::instructions(kernel)) {
    if ((step.getOpcode() == llvm::Instruction::SRem ||
         step.getOpcode() == llvm::Instruction::URem) &&
        step.getType()->isIntegerTy() && !llvm::isa<llvm::Constant>(step.getOperand(1)) &&
        nest.Around(&step) != nullptr && MovesSlowly(step.getOperand(0), nest)) {
      remainders.push_back(&step);
    }
  }
  for (llvm::Instruction* remainder : remainders) {
    llvm::IRBuilder<> builder(remainder);
    llvm::BasicBlock* before = remainder->getParent();
    llvm::Value* value = builder.CreateFreeze(remainder->getOperand(0));
    llvm::Value* period = remainder->getOperand(1);
    llvm::Value* wrapped = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, value,
                                                         builder.CreateSub(value, period));
    llvm::Value* is_negative = builder.CreateIsNeg(builder.CreateOr(value, period));
    llvm::Instruction* divides = llvm::SplitBlockAndInsertIfThen(
        builder.CreateOr(builder.CreateICmpUGE(wrapped, period), is_negative),
        remainder->getIterator(), /*Unreachable=*/false);
    llvm::PHINode* result =
        llvm::PHINode::Create(value->getType(), 2, "", remainder->getIterator());
    remainder->replaceAllUsesWith(result);
    remainder->moveBefore(divides->getIterator());
    result->addIncoming(wrapped, before);
    result->addIncoming(remainder, divides->getParent());
  }
}

// The arithmetic by which one loop's body computes an address from its counter.
class ChosenAddress {
 public:
  ChosenAddress(llvm::LoadInst& load, const LoopNest& nest) : load_(&load) {
    const Loop* loop = nest.Around(&load);
    if (loop == nullptr || !load.isSimple() || !Collect(load.getPointerOperand(), *loop)) {
      choice_ = nullptr;
    }
  }

  bool HasOneChoice() const { return choice_ != nullptr; }

  // Returns the address that the load had.
  llvm::Value* Split() const {
    llvm::Instruction* if_true = nullptr;
    llvm::Instruction* if_false = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(choice_, load_->getIterator(), &if_true, &if_false);
    auto* result = llvm::PHINode::Create(load_->getType(), 2, "", load_->getIterator());
    for (llvm::Instruction* end : {if_true, if_false}) {
      Copies copies;
      result->addIncoming(Copy(*load_, end == if_true, *end, copies), end->getParent());
    }
    llvm::Value* address = load_->getPointerOperand();
    load_->replaceAllUsesWith(result);
    load_->eraseFromParent();
    return address;
  }

 private:
  using Copies = llvm::DenseMap<llvm::Value*, llvm::Value*>;

  bool Collect(llvm::Value* value, const Loop& loop) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    if (step == nullptr || !loop.InBody(step) || AsMarker(step, kLoopIndexMarker) != nullptr ||
        AsMarker(step, kInductionMarker) != nullptr || !steps_.insert(step).second) {
      return true;
    }
    const bool is_choice = llvm::isa<llvm::SelectInst>(step);
    if (is_choice) {
      auto* test = llvm::dyn_cast<llvm::FCmpInst>(step->getOperand(0));
      if (test == nullptr || !loop.InBody(test) || (choice_ != nullptr && choice_ != test)) {
        return false;
      }
      choice_ = test;
    } else if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::GetElementPtrInst>(step)) {
      return false;
    }
    return steps_.size() <= kMostSteps &&
           llvm::all_of(llvm::drop_begin(step->operand_values(), is_choice ? 1 : 0),
                        [&](llvm::Value* operand) { return Collect(operand, loop); });
  }

  llvm::Value* Copy(llvm::Instruction& step, bool outcome, llvm::Instruction& end,
                    Copies& copies) const {
    auto copy_of = [&](llvm::Value* value) -> llvm::Value* {
      auto* earlier = llvm::dyn_cast<llvm::Instruction>(value);
      if (earlier == nullptr || !steps_.contains(earlier)) return value;
      if (llvm::Value* known = copies.lookup(value)) return known;
      llvm::Value* copy = Copy(*earlier, outcome, end, copies);
      return copies[value] = copy;
    };
    if (llvm::isa<llvm::SelectInst>(step)) return copy_of(step.getOperand(outcome ? 1 : 2));
    llvm::Instruction* copy = step.clone();
    for (llvm::Use& operand : copy->operands()) operand.set(copy_of(operand));
    copy->insertBefore(end.getIterator());
    return copy;
  }

  llvm::LoadInst* load_;
  llvm::FCmpInst* choice_ = nullptr;
  llvm::SmallPtrSet<llvm::Instruction*, 8> steps_;
};

bool OnlyComputesIndices(llvm::BasicBlock& block) {
  return block.size() <= kMostSteps &&
         llvm::all_of(llvm::drop_end(block), [](llvm::Instruction& step) {
           return llvm::isa<llvm::BinaryOperator, llvm::CastInst>(step) &&
                  step.getType()->isIntegerTy() && !step.isIntDivRem();
         });
}

// Makes selects of the indices that the two arms of a floating-point test set.
void SelectChosenIndices(llvm::Function& kernel) {
  llvm::SmallVector<llvm::BasicBlock*> arms;
  for (llvm::BasicBlock& join : kernel) {
    llvm::BasicBlock* if_true = nullptr;
    llvm::BasicBlock* if_false = nullptr;
    llvm::BranchInst* branch =
        join.phis().empty() ? nullptr : llvm::GetIfCondition(&join, if_true, if_false);
    if (branch == nullptr || !llvm::isa<llvm::FCmpInst>(branch->getCondition()) ||
        !llvm::all_of(join.phis(),
                      [](llvm::PHINode& one) { return one.getType()->isIntegerTy(); })) {
      continue;
    }
    llvm::SmallVector<llvm::BasicBlock*> own = {if_true, if_false};
    llvm::erase(own, branch->getParent());
    if (!llvm::all_of(llvm::make_pointee_range(own), OnlyComputesIndices)) continue;
    for (llvm::BasicBlock* arm : own)
      llvm::hoistAllInstructionsInto(branch->getParent(), branch, arm);
    llvm::IRBuilder<> builder(branch);
    for (llvm::PHINode& index : llvm::make_early_inc_range(join.phis())) {
      index.replaceAllUsesWith(builder.CreateSelect(branch->getCondition(),
                                                    index.getIncomingValueForBlock(if_true),
                                                    index.getIncomingValueForBlock(if_false)));
      index.eraseFromParent();
    }
    builder.CreateBr(&join);
    branch->eraseFromParent();
    arms.append(own);
  }
  llvm::DeleteDeadBlocks(arms);
}

// Upwind schemes choose a neighbour by a sign, as in `a[v > 0 ? i - 1 : i + 1]`. A vector of such
// loads is a gather, but each choice alone reads adjacent elements, under a mask.
void SplitChosenLoads(llvm::Function& kernel) {
  llvm::SmallVector<ChosenAddress, 0> chosen;
  for (const LoopNest nest(kernel); llvm::Instruction& step : llvm::instructions(kernel)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&step);
    if (load == nullptr) continue;
    ChosenAddress address(*load, nest);
    if (address.HasOneChoice()) chosen.push_back(std::move(address));
  }
  llvm::SmallVector<llvm::WeakTrackingVH> addresses;
  for (const ChosenAddress& address : chosen) addresses.emplace_back(address.Split());
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(addresses);
}

// Clang leaves a scope through a `switch` whose default would seem to leave the loops too.
void DropImpossibleCases(llvm::Function& kernel) {
  for (llvm::BasicBlock& block : kernel) {
    auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator());
    if (choice == nullptr || !choice->defaultDestUnreachable() || choice->getNumCases() == 0)
      continue;
    choice->getDefaultDest()->removePredecessor(&block);
    choice->setDefaultDest(choice->case_begin()->getCaseSuccessor());
    llvm::SwitchInstProfUpdateWrapper(*choice).removeCase(choice->case_begin());
  }
  llvm::EliminateUnreachableBlocks(kernel);
}

}  // namespace

bool HasIndependentAround(const Loop& loop) {
  return loop.parent != nullptr &&
         (loop.parent->Request() != 0 || HasIndependentAround(*loop.parent));
}

void PrepareLoops(llvm::Function& kernel, unsigned kept) {
  SplitSmallAggregates(kernel);
  DropImpossibleCases(kernel);
  CountAllLoops(kernel);
  for (int round = 0; round < kMostRounds; ++round) {
    LoopNest nest(kernel);
    llvm::SmallVector<const Loop*> short_ones;
    for (const Loop& loop : nest.Loops()) {
      if ((loop.Request() & kept) == 0 && IsShort(loop)) short_ones.push_back(&loop);
    }
    if (short_ones.empty()) break;
    for (const Loop* loop : short_ones) WriteOut(*loop);
    Simplify(kernel);
    CountAllLoops(kernel);
  }
  SelectChosenIndices(kernel);
  SplitChosenLoads(kernel);
  AddCounters(kernel);
  // A load may need the result of another.
  for (int round = 0; round < kMostRounds && HoistFixedLoads(kernel); ++round) {
    CountAllLoops(kernel);
    AddCounters(kernel);
  }
  AvoidRemainders(kernel);
}

}  // namespace hetc::codegen
