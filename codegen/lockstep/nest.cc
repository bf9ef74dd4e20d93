#include "codegen/lockstep/nest.h"

#include "codegen/analysis/absolute_counters.h"
#include "codegen/analysis/counted_loops.h"
#include "codegen/analysis/dependences.h"
#include "codegen/lockstep/operations.h"
#include "codegen/memory_uses.h"
#include "llvm/IR/CFG.h"

namespace hetc::codegen::lockstep {
namespace {

constexpr size_t kMostInstructions = 6000;

size_t AxisCountOf(const Loop& loop) {
  size_t count = loop.Trips().size();
  for (const Loop* child : loop.children) count += AxisCountOf(*child);
  return count;
}

bool HasCountedForm(const Loop& loop) {
  if (loop.end == nullptr) return false;
  if (loop.next != nullptr) {
    llvm::BasicBlock* header = loop.Header();
    llvm::Instruction* test = header->getTerminator();
    if (loop.body.empty() || !header->hasNPredecessors(2) ||
        &*header->getFirstNonPHIIt() != loop.next || loop.next->getNextNode() != test ||
        CounterOf(loop, 0) == nullptr ||
        llvm::any_of(llvm::successors(header), [](llvm::BasicBlock* next) {
          return !next->hasNPredecessors(1) || !next->phis().empty();
        })) {
      return false;
    }
  }
  return llvm::all_of(loop.children, [](const Loop* child) { return HasCountedForm(*child); });
}

Variance VarianceOf(const Loop& root, const IndexSpace& space,
                    const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops) {
  Variance::Seeds seeds;
  for (unsigned axis = 0; axis < space.AxisCount(); ++axis) {
    const Loop& loop = space.LoopOf(axis);
    llvm::CallInst* counter = CounterOf(loop, axis - space.FirstAxisOf(loop));
    seeds.fixed[counter] = Nest::Bit(axis);
    if (!llvm::isa<llvm::Constant>(counter->getArgOperand(kInductionFirst))) {
      seeds.also_reads.emplace_back(loop.next, counter->getArgOperand(kInductionFirst));
    }
    for (llvm::PHINode& value : loop.Header()->phis()) {
      (&loop == &root ? seeds.fixed : seeds.added)[&value] |= Nest::Bit(axis);
    }
  }
  return {root.body.front(), dominators, loops, seeds};
}

// The reducer of the total that `user` of a carried value leads to.
std::optional<Reducer> ReducerAt(llvm::User* user, llvm::Value* value, const Loop& loop) {
  const bool is_part = llvm::isa<llvm::InsertValueInst>(user);
  llvm::Value* partial = value;
  while (llvm::isa<llvm::InsertValueInst>(user) && user->hasOneUse()) {
    partial = std::exchange(user, user->user_back());
  }
  llvm::CallInst* total = AsMarker(user, kTotalMarker);
  if (total == nullptr || total->getArgOperand(kTotalLoop) != loop.begin ||
      total->getArgOperand(kTotalPartial) != partial) {
    return std::nullopt;
  }
  const Reducer reducer = Reducer::OfTotal(*total);
  if (!is_part) return reducer;
  if (reducer.op != ReductionOperator::kAdd) return std::nullopt;
  return Reducer{reducer.op, ScalarKind::kFloat, value->getType()};
}

bool IsIdempotent(ReductionOperator op) {
  using enum ReductionOperator;
  return llvm::is_contained({kMax, kMin, kBitAnd, kBitOr, kAnd, kOr}, op);
}

// Whether an iteration may set it anew. The result then tells how many copies there were.
bool IsOverwritten(llvm::PHINode& value, const Loop& loop) {
  llvm::SetVector<llvm::Value*> derived;
  derived.insert(&value);
  for (size_t i = 0; i < derived.size(); ++i) {
    for (llvm::User* user : derived[i]->users()) {
      if (loop.InBody(user)) derived.insert(user);
    }
  }
  llvm::SetVector<llvm::Value*> next;
  next.insert(value.getIncomingValueForBlock(LatchOf(loop)));
  for (size_t i = 0; i < next.size(); ++i) {
    if (!derived.contains(next[i])) return true;
    if (next[i] == &value) continue;
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(next[i]))
      next.insert_range(phi->incoming_values());
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(next[i]))
      next.insert_range(llvm::drop_begin(choice->operand_values()));
  }
  return false;
}

}  // namespace

bool Nest::CanHold(const Loop& root) {
  size_t instructions = 0;
  for (const llvm::BasicBlock* block : root.body) instructions += block->size();
  return root.next != nullptr && instructions <= kMostInstructions &&
         AxisCountOf(root) <= kMostAxes && HasCountedForm(root) &&
         llvm::all_of(root.body,
                      [](const llvm::BasicBlock* block) { return llvm::succ_size(block) > 0; });
}

Nest::Nest(const Loop& root, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops)
    : root(root),
      dominators(dominators),
      loops(loops),
      origins(root.begin->getFunction()->arg_size()),
      space(root, dominators),
      domains(root, space, dominators, condition),
      variance(VarianceOf(root, space, dominators, loops)),
      aliasing_(origins, root.body.getArrayRef()) {
  has_vector_forms = HasPlainControl();
  for (llvm::BasicBlock* block : root.body) {
    for (llvm::Instruction& instruction : *block) {
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) AddAccess(instruction);
      has_vector_forms &= IsLoopMarker(&instruction) ? !instruction.getType()->isStructTy() &&
                                                           HasLanes(instruction.getType())
                                                     : HasVectorForm(instruction);
    }
  }
  if (auto found = has_vector_forms ? AccumulatorsOf(root) : std::nullopt) {
    accumulators = *std::move(found);
    is_vectorizable = true;
  }
  // A variable is one piece of memory for all iterations, though it may belong to each.
  for (llvm::AllocaInst* variable : AllocasOf(*root.begin->getFunction())) {
    for (const MemoryUse& use : MemoryUsesOf(variable)) {
      const bool is_stored_away = use.escapes && llvm::isa<llvm::StoreInst>(use.User());
      if (is_stored_away || (use.writes && root.InBody(use.User()))) is_vectorizable = false;
    }
  }
}

void Nest::AddAccess(llvm::Instruction& instruction) {
  llvm::SmallVector<Reference, 1> references;
  if (!AddReferences(instruction, references)) return;
  const Reference& reference = references.front();
  Access access = {&instruction, reference.writes,
                   llvm::cast<llvm::ConstantInt>(reference.bytes)->getSExtValue(),
                   space.FootprintOf(reference), /*is_polynomial=*/false};
  const Footprint& footprint = access.footprint;
  const std::optional<unsigned> pointer = space.PointerIn(footprint.address);
  const Alternative needs = space.Everywhere(footprint.assumed, footprint.ranges);
  Choice choice;
  choice.Offer(needs);
  access.is_polynomial =
      pointer && footprint.address.FactorOf(*pointer) == 1 &&
      Unguarded(reference.address) == reference.address && !choice.Alternatives().empty() &&
      llvm::all_of(needs, [&](const Polynomial& need) { return space.IsFixed(need); });
  if (access.is_polynomial) condition.Require(choice);
  accesses.push_back(std::move(access));
}

std::optional<std::vector<Accumulator>> AccumulatorsOf(const Loop& loop) {
  std::vector<Accumulator> accumulators;
  for (llvm::PHINode& value : loop.Header()->phis()) {
    llvm::SmallVector<llvm::User*> after(value.users());
    llvm::erase_if(after, [&](llvm::User* user) { return loop.InBody(user); });
    if (after.size() != 1 || !HasLanes(value.getType())) return std::nullopt;
    const std::optional<Reducer> reducer = ReducerAt(after.front(), &value, loop);
    if (!reducer || (!IsIdempotent(reducer->op) && IsOverwritten(value, loop))) return std::nullopt;
    accumulators.push_back({&value, *reducer});
  }
  return accumulators;
}

// No jump enters a loop other than at its top, and each loop is entered from one block.
bool Nest::HasPlainControl() const {
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> earlier;
  for (llvm::BasicBlock* block : BlocksUnder(root.body.front(), dominators)) {
    earlier.insert(block);
    for (llvm::BasicBlock* next : llvm::successors(block)) {
      if (earlier.contains(next) && !dominators.dominates(next, block)) return false;
    }
    if (loops.getLoopFor(block)->getLoopPreheader() == nullptr) return false;
  }
  return earlier.size() == root.body.size();
}

Directions Nest::AxesOf(const Loop& loop) const {
  return (Bit(loop.Trips().size()) - 1) << space.FirstAxisOf(loop);
}

Directions Nest::AxesAround(llvm::Instruction* instruction) const {
  Directions axes = 0;
  for (unsigned axis = 0; axis < space.AxisCount(); ++axis) {
    if (space.LoopOf(axis).InBody(instruction)) axes |= Bit(axis);
  }
  return axes;
}

const Loop* Nest::Counted(const llvm::Loop& loop) const {
  for (unsigned axis = 0; axis < space.AxisCount(); ++axis) {
    if (space.LoopOf(axis).Header() == loop.getHeader()) return &space.LoopOf(axis);
  }
  return nullptr;
}

std::optional<Polynomial> Nest::StrideOf(const Access& access, Directions axes) const {
  if ((variance.Of(access.Address()) & axes) == 0) return 0;
  auto is_along = [&](unsigned s) { return space.IsAxis(s) && (axes & Bit(s)) != 0; };
  auto is_uneven = [&](unsigned s) {
    return !space.IsAxis(s) && (variance.Of(space.Symbols()[s]) & axes) != 0;
  };
  const Polynomial& address = access.footprint.address;
  if (!access.is_polynomial || address.Mentions(is_uneven)) return std::nullopt;
  Polynomial stride;
  for (unsigned axis = 0; axis < space.AxisCount(); ++axis) {
    if (is_along(axis)) stride = stride + address.FactorOf(axis);
  }
  if (stride.Mentions(is_along)) return std::nullopt;
  return stride;
}

bool Nest::Separate(const Access& a, const Access& b, Condition& needs) const {
  auto reference = [](const Access& access) {
    return Reference{access.instruction, access.Address(), nullptr, access.writes};
  };
  if (aliasing_.AreApart(reference(a), reference(b))) {
    return true;
  }
  // Parts of one array tend to interleave, and a check that fails costs more than none.
  if (space.PointerIn(a.footprint.address) == space.PointerIn(b.footprint.address)) return false;
  const Choice choice = Disjointness(a.footprint, b.footprint, root, space);
  if (!choice.Alternatives().empty()) needs.Require(choice);
  return !choice.Alternatives().empty();
}

bool Nest::IsUneven() {
  const Directions own = AxesOf(root);
  return llvm::any_of(root.body, [&](llvm::BasicBlock* block) {
    if (loops.getLoopFor(block) != loops.getLoopFor(root.Header()) &&
        loops.getLoopFor(block)->isLoopExiting(block) &&
        (variance.Of(block->getTerminator()) & own) != 0) {
      return true;
    }
    return llvm::any_of(domains.Of(block).constraints, [&](const Polynomial& constraint) {
      auto moves = [&](unsigned axis) { return constraint.FactorOf(axis) != 0; };
      return llvm::count_if(llvm::seq<unsigned>(root.Trips().size()), moves) > 1;
    });
  });
}

}  // namespace hetc::codegen::lockstep
