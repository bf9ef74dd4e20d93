#include "codegen/cpu/tally_atomics.h"

#include <cstddef>

#include "codegen/analysis/aliasing.h"
#include "codegen/analysis/index_space.h"
#include "codegen/kernel_form.h"
#include "codegen/reducer.h"
#include "codegen/remarks.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "runtime/abi.h"

namespace hetc::codegen {
namespace {

using llvm::AtomicRMWInst;

struct Update {
  AtomicRMWInst::BinOp instruction;
  ReductionOperator op;
  ScalarKind kind;
};

// What is subtracted is added up first.
constexpr Update kUpdates[] = {
    {AtomicRMWInst::Add, ReductionOperator::kAdd, ScalarKind::kSigned},
    {AtomicRMWInst::Sub, ReductionOperator::kAdd, ScalarKind::kSigned},
    {AtomicRMWInst::FAdd, ReductionOperator::kAdd, ScalarKind::kFloat},
    {AtomicRMWInst::FSub, ReductionOperator::kAdd, ScalarKind::kFloat},
    {AtomicRMWInst::And, ReductionOperator::kBitAnd, ScalarKind::kSigned},
    {AtomicRMWInst::Or, ReductionOperator::kBitOr, ScalarKind::kSigned},
    {AtomicRMWInst::Xor, ReductionOperator::kBitXor, ScalarKind::kSigned},
    {AtomicRMWInst::Max, ReductionOperator::kMax, ScalarKind::kSigned},
    {AtomicRMWInst::Min, ReductionOperator::kMin, ScalarKind::kSigned},
};

// Null unless the instruction may be put off.
const Update* UpdateOf(llvm::Instruction& step) {
  auto* atomic = llvm::dyn_cast<AtomicRMWInst>(&step);
  if (atomic == nullptr || !atomic->use_empty() || atomic->isVolatile() ||
      atomic->getOrdering() != llvm::AtomicOrdering::Monotonic) {
    return nullptr;
  }
  const uint64_t bytes = step.getDataLayout().getTypeAllocSize(atomic->getType());
  const auto* found = llvm::find_if(
      kUpdates, [&](const Update& one) { return one.instruction == atomic->getOperation(); });
  return found != std::end(kUpdates) && bytes <= sizeof(uint64_t) && atomic->getAlign() >= bytes
             ? found
             : nullptr;
}

// What may run after the update, in its own iteration of each independent loop around it.
llvm::SetVector<llvm::Instruction*> StepsAfter(llvm::Instruction& update, const Loop& outermost,
                                               const LoopNest& nest) {
  llvm::SetVector<llvm::Instruction*> steps;
  steps.insert(update.getNextNode());
  for (size_t i = 0; i < steps.size(); ++i) {
    if (!steps[i]->isTerminator()) {
      steps.insert(steps[i]->getNextNode());
      continue;
    }
    const Loop* own = nest.Around(steps[i]);
    const bool ends_iteration =
        own->Request() != 0 && steps[i]->getParent() == own->Header() && own->InBody(&update);
    for (llvm::BasicBlock* next : llvm::successors(steps[i])) {
      if (outermost.InBody(&next->front()) && !(ends_iteration && own->body.contains(next)))
        steps.insert(&next->front());
    }
  }
  return steps;
}

// Bytes, and whatever is not a plain load or store, may be part of anything.
bool MayHaveType(llvm::Instruction& access, llvm::Type* type) {
  return !llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) ||
         !access.hasMetadata(llvm::LLVMContext::MD_tbaa) ||
         llvm::getLoadStoreType(&access) == type ||
         llvm::getLoadStoreType(&access)->isIntegerTy(8) ||
         llvm::getLoadStoreType(&access)->isAggregateType() ||
         llvm::getLoadStoreType(&access)->isVectorTy();
}

struct Tallied {
  llvm::SmallVector<AtomicRMWInst*> updates;
  // Accesses that would notice if an update of their memory were put off.
  llvm::SmallVector<Reference> watchers;
};

// All of the loop's atomic operations, or none.
Tallied UpdatesToPutOff(const Loop& loop, const LoopNest& nest) {
  llvm::SmallVector<AtomicRMWInst*> updates;
  llvm::SmallVector<Reference> watchers;
  llvm::SmallVector<Reference> references;
  for (llvm::BasicBlock* block : loop.body) {
    for (llvm::Instruction& step : *block) {
      if (UpdateOf(step) != nullptr) {
        updates.push_back(llvm::cast<AtomicRMWInst>(&step));
        references.push_back({&step, updates.back()->getPointerOperand(), nullptr, true});
      } else if (!AddReferences(step, references)) {
        return {};
      }
    }
  }
  const std::vector<Origin> origins(loop.begin->getFunction()->arg_size());
  const Aliasing aliasing(origins, loop.body.getArrayRef());
  for (AtomicRMWInst* update : updates) {
    const Reference own = {update, update->getPointerOperand(), nullptr, true};
    // A private variable would be another's by then.
    if (llvm::isa<llvm::AllocaInst>(ObjectOf(own.address))) return {};
    const llvm::SetVector<llvm::Instruction*> later = StepsAfter(*update, loop, nest);
    for (const Reference& other : references) {
      const Update* kind = UpdateOf(*other.instruction);
      const bool commutes = kind != nullptr && kind->op == UpdateOf(*update)->op &&
                            other.instruction->getType() == update->getType();
      // Atomic operations have no type tags, but a variable has only one type.
      const bool may_be_same = kind != nullptr
                                   ? other.instruction->getType() == update->getType()
                                   : MayHaveType(*other.instruction, update->getType()) &&
                                         !aliasing.AreApart(own, other);
      if (!later.contains(other.instruction) || commutes || !may_be_same) continue;
      if (kind != nullptr) return {};
      watchers.push_back(other);
    }
  }
  return {updates, watchers};
}

using Bytes = std::pair<llvm::Value*, llvm::Value*>;

// Computes the memory of each before the loop; or returns nothing if that is not known by then.
std::optional<llvm::SmallVector<Bytes>> EmitWatched(const Loop& loop,
                                                    llvm::ArrayRef<Reference> watchers) {
  const llvm::DominatorTree dominators(*loop.begin->getFunction());
  IndexSpace space(loop, dominators);
  std::set<std::pair<Polynomial, Polynomial>> extents;
  Alternative assumed;
  for (const Reference& watcher : watchers) {
    const Footprint footprint = space.FootprintOf(watcher);
    assumed.merge(space.Everywhere(footprint.assumed, footprint.ranges));
    const Polynomial low =
        space.Bound(footprint.address, /*upper=*/false, 0, footprint.ranges, assumed);
    const Polynomial high = space.Bound(footprint.address + footprint.bytes, /*upper=*/true, 0,
                                        footprint.ranges, assumed);
    if (!space.IsFixed(low) || !space.IsFixed(high)) return std::nullopt;
    extents.emplace(low, high);
  }
  if (!llvm::all_of(assumed, [&](const Polynomial& need) { return space.IsFixed(need); }))
    return std::nullopt;
  llvm::IRBuilder<> builder(loop.begin);
  Choice choice;
  choice.Offer(assumed);
  Condition condition;
  condition.Require(choice);
  llvm::Value* holds = condition.Emit(builder, space.Symbols());
  auto evaluate = [&](const Polynomial& value, int64_t otherwise) {
    llvm::Value* own =
        EmitPolynomial(builder, value, [&](unsigned s) { return space.Symbols()[s]; });
    return builder.CreateSelect(holds, builder.CreateFreeze(own), builder.getInt64(otherwise));
  };
  llvm::SmallVector<Bytes> watched;
  for (const auto& [low, high] : extents) {
    llvm::Value* first = evaluate(low, INT64_MIN);
    watched.emplace_back(first, evaluate(high, INT64_MAX));
  }
  return watched;
}

// `void (ptr target, ptr value)`, as in HetcTally.
llvm::Function* ApplierOf(AtomicRMWInst& update) {
  llvm::Module& module = *update.getModule();
  const std::string name = ("hetc_apply_" + AtomicRMWInst::getOperationName(update.getOperation()) +
                            "_" + TypeSuffix(update.getType()))
                               .str();
  if (llvm::Function* existing = module.getFunction(name)) return existing;
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* applier = DefineFunction(builder, module, name, builder.getVoidTy(),
                                           {builder.getPtrTy(), builder.getPtrTy()});
  llvm::Value* value = builder.CreateLoad(update.getType(), applier->getArg(1));
  llvm::Instruction* copy = builder.Insert(update.clone());
  copy->dropUnknownNonDebugMetadata();
  copy->setDebugLoc({});
  copy->setOperand(0, applier->getArg(0));
  copy->setOperand(1, value);
  builder.CreateRetVoid();
  return applier;
}

void PutOff(AtomicRMWInst& update, llvm::Value* table, uint64_t kind,
            llvm::ArrayRef<Bytes> watched) {
  llvm::IRBuilder<> builder(&update);
  const Reducer reducer = {UpdateOf(update)->op, UpdateOf(update)->kind, update.getType()};
  llvm::Value* address = builder.CreatePtrToInt(update.getPointerOperand(), builder.getInt64Ty());
  const uint64_t bytes = update.getDataLayout().getTypeAllocSize(update.getType());
  llvm::Value* place = builder.CreateUDiv(address, builder.getInt64(bytes));
  llvm::Value* mask = builder.CreateLoad(
      builder.getInt64Ty(),
      builder.CreateInBoundsPtrAdd(table, builder.getInt64(offsetof(HetcTallies, mask))));
  llvm::Value* entries = builder.CreateLoad(builder.getPtrTy(), table);
  llvm::Value* entry = builder.CreateInBoundsPtrAdd(
      entries,
      builder.CreateMul(builder.CreateAnd(place, mask), builder.getInt64(sizeof(HetcTally))));
  llvm::Value* key = builder.CreateOr(address, kind << kHetcTallyKindShift);
  llvm::Value* is_other =
      builder.CreateICmpNE(builder.CreateLoad(builder.getInt64Ty(), entry), key);
  llvm::Value* value =
      builder.CreateInBoundsPtrAdd(entry, builder.getInt64(offsetof(HetcTally, value)));
  llvm::Instruction* start = nullptr;
  llvm::Instruction* add = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(
      is_other, update.getIterator(), &start, &add,
      llvm::MDBuilder(update.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(start);
  llvm::Value* is_watched = builder.getFalse();
  for (const auto& [first, end] : watched) {
    llvm::Value* reaches =
        builder.CreateICmpSGT(builder.CreateAdd(address, builder.getInt64(bytes)), first);
    is_watched = builder.CreateOr(builder.CreateAnd(reaches, builder.CreateICmpSLT(address, end)),
                                  is_watched);
  }
  llvm::Instruction* at_once = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(is_watched, start->getIterator(), &at_once, &start);
  builder.SetInsertPoint(start);
  llvm::Value* started = EmitCall(builder, "hetc_cpu_tally_start", builder.getPtrTy(),
                                  {place, key, ApplierOf(update)});
  builder.CreateStore(
      update.getValOperand(),
      builder.CreateInBoundsPtrAdd(started, builder.getInt64(offsetof(HetcTally, value))));
  builder.SetInsertPoint(add);
  builder.CreateStore(
      reducer.Combine(builder, builder.CreateLoad(update.getType(), value), update.getValOperand()),
      value);
  update.moveBefore(at_once->getIterator());
}

}  // namespace

void TallyAtomics(llvm::Function& kernel) {
  LoopNest nest(kernel);
  llvm::SmallVector<
      std::tuple<const Loop*, llvm::SmallVector<AtomicRMWInst*>, llvm::SmallVector<Bytes>>>
      found;
  for (const Loop& loop : nest.Loops()) {
    if ((loop.Request() & kGangDimensionMask) == 0 || loop.end == nullptr ||
        llvm::any_of(found,
                     [&](const auto& outer) { return std::get<0>(outer)->InBody(loop.begin); })) {
      continue;
    }
    const Tallied tallied = UpdatesToPutOff(loop, nest);
    if (tallied.updates.empty()) continue;
    if (const auto watched = EmitWatched(loop, tallied.watchers))
      found.emplace_back(&loop, tallied.updates, *watched);
  }
  for (const auto& [loop, updates, watched] : found) {
    Remark(*loop, "on the CPU, each thread combines its atomic updates before it makes them");
    llvm::IRBuilder<> builder(loop->begin);
    llvm::Value* table = EmitCall(builder, "hetc_cpu_tally", builder.getPtrTy(), {});
    builder.SetInsertPoint(loop->Header()->getTerminator()->getSuccessor(1)->getFirstInsertionPt());
    EmitCall(builder, "hetc_cpu_tally_finish", builder.getVoidTy(), {});
    llvm::SetVector<llvm::Function*> kinds;
    for (AtomicRMWInst* update : updates) {
      llvm::Function* applier = ApplierOf(*update);
      kinds.insert(applier);
      PutOff(*update, table, llvm::find(kinds, applier) - kinds.begin(), watched);
    }
  }
}

}  // namespace hetc::codegen
