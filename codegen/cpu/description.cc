#include "codegen/cpu/description.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include "codegen/arguments.h"
#include "codegen/cpu/shares.h"
#include "codegen/lockstep/nest.h"
#include "codegen/lockstep/operations.h"
#include "codegen/memory_uses.h"
#include "codegen/reducer.h"
#include "codegen/slice.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "runtime/abi.h"

namespace hetc::codegen {
namespace {

using lockstep::Nest;

constexpr double kCallCost = 60;
constexpr double kDivisionCost = 12;
constexpr double kAtomicCost = 20;
constexpr double kVectorGain = 6;

// A function of the kernel's arguments, which computes values of the kernel again.
class Mirror {
 public:
  explicit Mirror(llvm::Function& kernel)
      : builder(kernel.getContext()),
        kernel_(kernel),
        slice_([this](llvm::Instruction& step) { return first_loads_.contains(&step); }) {
    for (llvm::Instruction& step : llvm::instructions(kernel)) {
      for (llvm::Value* operand : step.operand_values()) {
        if (llvm::isa<llvm::GlobalVariable, llvm::ConstantExpr>(operand))
          slice_.Map(operand, operand);
      }
    }
    // Whatever else it does, the kernel starts with these.
    for (llvm::Instruction* step = &kernel.front().front();
         step != nullptr && !WritesMemory(*step);) {
      if (llvm::isa<llvm::LoadInst>(step)) first_loads_.insert(step);
      llvm::BasicBlock* next = step->getParent()->getSingleSuccessor();
      step = !step->isTerminator()                          ? step->getNextNode()
             : next != nullptr && next->hasNPredecessors(1) ? &next->front()
                                                            : nullptr;
    }
  }

  bool CanCompute(llvm::Value* value) { return slice_.CanCompute(value); }
  bool CanCompute(const Polynomial& value, const IndexSpace& space) {
    return !value.Mentions(
        [&](unsigned s) { return space.IsAxis(s) || !CanCompute(space.Symbols()[s]); });
  }

  // Its parameters are the kernel's, and then `more`.
  void Start(const char* suffix, llvm::ArrayRef<llvm::Type*> more) {
    llvm::SmallVector<llvm::Type*> parameters(kernel_.getFunctionType()->params());
    llvm::append_range(parameters, more);
    function_ = DefineFunction(builder, *kernel_.getParent(), kernel_.getName() + suffix,
                               builder.getInt64Ty(), parameters);
    for (auto [from, to] : llvm::zip(kernel_.args(), function_->args())) slice_.Map(&from, &to);
  }

  llvm::Value* Added(unsigned parameter) const {
    return function_->getArg(kernel_.arg_size() + parameter);
  }

  // The first loads that fit into HetcGang::inputs.
  llvm::SetVector<llvm::Instruction*> Inputs() {
    llvm::SetVector<llvm::Instruction*> inputs;
    for (llvm::Instruction* load : first_loads_) {
      if (inputs.size() < kHetcMostInputs &&
          load->getDataLayout().getTypeAllocSize(load->getType()) <= sizeof(int64_t) &&
          CanCompute(load))
        inputs.insert(load);
    }
    return inputs;
  }

  llvm::Value* Compute(llvm::Value* value) { return slice_.Emit(builder, value); }
  llvm::Value* Compute(const Polynomial& value, const IndexSpace& space) {
    return EmitPolynomial(builder, value, [&](unsigned s) { return Compute(space.Symbols()[s]); });
  }

  llvm::Function* Finish(llvm::Value* result) {
    builder.CreateRet(builder.CreateFreeze(result));
    // A launch that has been put off may still have to write what this reads.
    for (llvm::Instruction& step : function_->front()) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&step);
      if (load == nullptr) continue;
      load->dropUnknownNonDebugMetadata();
      builder.SetInsertPoint(load);
      EmitCall(builder, "hetc_chain_touch", builder.getVoidTy(),
               {load->getPointerOperand(),
                builder.getInt64(load->getDataLayout().getTypeStoreSize(load->getType())),
                builder.getInt32(0)});
    }
    return PackArguments(*function_, function_->arg_size() - kernel_.arg_size());
  }

  llvm::IRBuilder<> builder;

 private:
  llvm::Function& kernel_;
  llvm::SetVector<llvm::Instruction*> first_loads_;
  Slice slice_;
  llvm::Function* function_ = nullptr;
};

// Nothing if it may be anything.
std::optional<double> CostOf(llvm::Instruction& step) {
  if (IsLoopMarker(&step) ||
      llvm::isa<llvm::PHINode, llvm::CastInst, llvm::GetElementPtrInst>(step))
    return 0;
  if (step.isAtomic() || AsMarker(&step, kCombinerPrefix) != nullptr) return kAtomicCost;
  if (step.isIntDivRem() || step.getOpcode() == llvm::Instruction::FDiv) return kDivisionCost;
  auto* call = llvm::dyn_cast<llvm::CallBase>(&step);
  if (call == nullptr || AsMarker(call, kStoreLastMarker) != nullptr) return 1;
  if (auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(call)) {
    const std::optional<llvm::APInt> bytes = fill->getLengthInBytes();
    return bytes ? std::optional(1 + bytes->roundToDouble() / 16) : std::nullopt;
  }
  if (lockstep::HasVectorForm(*call) && !lockstep::IsHint(*call) &&
      lockstep::FormOf(llvm::cast<llvm::CallInst>(*call)) != lockstep::CallForm::kInstruction)
    return kCallCost;
  if (call->getIntrinsicID() == llvm::Intrinsic::sqrt) return kDivisionCost;
  return llvm::isa<llvm::IntrinsicInst>(call) ? std::optional(1.0) : std::nullopt;
}

// The bytes from `low` to `high`, plus `stride` for each row.
struct Span {
  Polynomial stride;
  Polynomial low;
  Polynomial high;
  bool writes;
};

class Describer {
 public:
  Describer(llvm::Function& kernel, LoopNest& loops, Nest& nest)
      : kernel_(kernel), loops_(loops), nest_(nest), space_(nest.space) {}

  llvm::Function* Work() {
    Mirror mirror(kernel_);
    llvm::MapVector<const Loop*, double> costs;
    for (llvm::Instruction& step : llvm::instructions(kernel_)) {
      const Loop* loop = loops_.Around(&step);
      while (loop != nullptr && loop->next == nullptr) loop = loop->parent;
      const llvm::Loop* cycle = nest_.loops.getLoopFor(step.getParent());
      const std::optional<double> cost = CostOf(step);
      if (!cost || (cycle != nullptr && nest_.Counted(*cycle) == nullptr)) return nullptr;
      if (loop != nullptr) costs[loop] += *cost / (nest_.is_vectorizable ? kVectorGain : 1);
    }
    std::vector<Polynomial> trips;
    for (unsigned axis = 0; axis < space_.AxisCount(); ++axis) {
      const std::optional<Polynomial> most = MostTrips(axis, mirror);
      if (!most) return nullptr;
      trips.push_back(*most);
    }
    mirror.Start(".work", {});
    llvm::IRBuilder<>& builder = mirror.builder;
    auto number = [&](double value) { return llvm::ConstantFP::get(builder.getDoubleTy(), value); };
    llvm::Value* work = number(0);
    for (const auto& [loop, cost] : costs) {
      llvm::Value* product = number(cost);
      for (unsigned axis = 0; axis < space_.AxisCount(); ++axis) {
        if (!space_.LoopOf(axis).InBody(loop->next)) continue;
        llvm::Value* count = builder.CreateBinaryIntrinsic(
            llvm::Intrinsic::smax, mirror.Compute(trips[axis], space_), builder.getInt64(0));
        product = builder.CreateFMul(product, builder.CreateSIToFP(count, builder.getDoubleTy()));
      }
      work = builder.CreateFAdd(work, product);
    }
    return mirror.Finish(
        builder.CreateIntrinsic(builder.getInt64Ty(), llvm::Intrinsic::fptosi_sat, work));
  }

  void AddSpans(Description& description) {
    Mirror mirror(kernel_);
    inputs_ = mirror.Inputs();
    if (nest_.condition.Size() != 0 || !Streams() || !FindSpans() || spans_.size() > kHetcMostSpans)
      return;
    auto is_known = [&](const Polynomial& value) { return mirror.CanCompute(value, space_); };
    if (!mirror.CanCompute(nest_.root.Trips().front()) || !llvm::all_of(assumed_, is_known) ||
        !llvm::all_of(spans_, [&](const Span& span) {
          return is_known(span.stride) && is_known(span.low) && is_known(span.high);
        })) {
      return;
    }
    llvm::IRBuilder<>& builder = mirror.builder;
    mirror.Start(".spans", {builder.getPtrTy(), builder.getPtrTy()});
    for (const auto [i, input] : llvm::enumerate(inputs_)) {
      builder.CreateStore(mirror.Compute(input),
                          builder.CreateConstGEP1_64(builder.getInt64Ty(), mirror.Added(1), i));
      description.inputs.push_back(llvm::cast<llvm::LoadInst>(input));
    }
    size_t offset = 0;
    for (const Span& span : spans_) {
      // The members of HetcSpan.
      for (const Polynomial& member :
           {span.low, span.high - span.low, span.stride, Polynomial(span.writes ? 1 : 0)}) {
        llvm::Value* value = builder.CreateFreeze(mirror.Compute(member, space_));
        builder.CreateStore(value, builder.CreatePtrAdd(mirror.Added(0), builder.getInt64(offset)));
        offset += sizeof(int64_t);
      }
    }
    llvm::Value* rows = mirror.Compute(nest_.root.Trips().front());
    for (const Polynomial& need : assumed_) {
      rows = builder.CreateSelect(builder.CreateIsNotNeg(mirror.Compute(need, space_)), rows,
                                  builder.getInt64(0));
    }
    description.spans = mirror.Finish(rows);
    description.span_count = static_cast<int64_t>(spans_.size());
    // It runs once for a launch that is large, so it is not worth compiling well.
    description.spans->addFnAttr(llvm::Attribute::NoInline);
    description.spans->addFnAttr(llvm::Attribute::OptimizeNone);
  }

 private:
  std::optional<Polynomial> MostTrips(unsigned axis, Mirror& mirror) {
    Domain domain = nest_.domains.Of(space_.LoopOf(axis).body.front());
    Polynomial count = nest_.domains.End(axis) - nest_.domains.First(axis);
    if (mirror.CanCompute(count, space_)) return count;
    for (unsigned other = space_.AxisCount(); other-- > 0;) {
      if (other != axis) domain = domain.Without(other);
    }
    for (const Polynomial& lower : domain.constraints) {
      for (const Polynomial& upper : domain.constraints) {
        if (lower.FactorOf(axis) == 1 && upper.FactorOf(axis) == -1 &&
            mirror.CanCompute(lower + upper, space_))
          return lower + upper + 1;
      }
    }
    return std::nullopt;
  }

  // Whether no loop goes over the same data again, so that memory sets the pace.
  bool Streams() const {
    return llvm::all_of(llvm::seq(space_.AxisCount()), [&](unsigned axis) {
      const lockstep::Directions around = nest_.AxesAround(space_.LoopOf(axis).next);
      return llvm::any_of(nest_.accesses, [&](const lockstep::Access& access) {
        return (nest_.variance.Of(access.Address()) & around) == around;
      });
    });
  }

  bool FindSpans() {
    for (llvm::Instruction& step : llvm::instructions(kernel_)) {
      if (inputs_.contains(&step)) continue;
      llvm::SmallVector<Reference> references;
      const bool is_inside = nest_.root.InBody(&step);
      if (llvm::CallInst* combine = AsMarker(&step, kCombinerPrefix);
          combine != nullptr && !is_inside) {
        const uint64_t bytes =
            step.getDataLayout().getTypeAllocSize(combine->getArgOperand(1)->getType());
        references.push_back(
            {combine, combine->getArgOperand(0), llvm::IRBuilder<>(&step).getInt64(bytes), true});
      } else if (!AddReferences(step, references) || (!is_inside && WritesMemory(step))) {
        // The code around the loop runs again for each piece of it.
        return false;
      }
      for (const Reference& reference : references) {
        if (!llvm::isa<llvm::AllocaInst>(ObjectOf(reference.address)))
          AddSpan(space_.FootprintOf(reference), reference.writes);
      }
    }
    return true;
  }

  void AddSpan(const Footprint& footprint, bool writes) {
    assumed_.merge(space_.Everywhere(footprint.assumed, footprint.ranges));
    auto bounds = [&](unsigned first) {
      return std::pair(
          space_.Bound(footprint.address, /*upper=*/false, first, footprint.ranges, assumed_),
          space_.Bound(footprint.address + footprint.bytes, /*upper=*/true, first, footprint.ranges,
                       assumed_));
    };
    auto [low, high] = bounds(1);
    Span span = {low.FactorOf(0), low.With(0, nest_.domains.First(0)),
                 high.With(0, nest_.domains.First(0)), writes};
    if (span.stride != high.FactorOf(0)) {
      std::tie(span.low, span.high) = bounds(0);
      span.stride = 0;
    }
    // Neighbours in a row make one span.
    constexpr int64_t kNear = 256;
    for (Span& other : spans_) {
      const int64_t lower = (span.low - other.low).AsConstant().value_or(kNear);
      const int64_t higher = (span.high - other.high).AsConstant().value_or(kNear);
      if (other.stride != span.stride || other.writes != writes ||
          std::max(std::abs(lower), std::abs(higher)) >= kNear)
        continue;
      other.low = other.low + std::min<int64_t>(lower, 0);
      other.high = other.high + std::max<int64_t>(higher, 0);
      return;
    }
    spans_.push_back(std::move(span));
  }

  llvm::Function& kernel_;
  LoopNest& loops_;
  Nest& nest_;
  IndexSpace& space_;
  llvm::SetVector<llvm::Instruction*> inputs_;
  std::vector<Span> spans_;
  Alternative assumed_;
};

}  // namespace

void Description::Erase() const {
  for (llvm::Function* function : {work, spans}) {
    if (function != nullptr) function->eraseFromParent();
  }
}

void Description::LetChain(llvm::Function& kernel, llvm::Value* gang) const {
  if (spans == nullptr) return;
  KeepToRows(kernel, gang);
  for (const auto [i, load] : llvm::enumerate(inputs)) {
    llvm::IRBuilder<> builder(load);
    llvm::Value* saved = builder.CreateLoad(
        builder.getPtrTy(),
        builder.CreateInBoundsPtrAdd(gang, builder.getInt64(offsetof(HetcGang, inputs))));
    load->setOperand(
        0, builder.CreateSelect(builder.CreateIsNull(saved), load->getPointerOperand(),
                                builder.CreateConstGEP1_64(builder.getInt64Ty(), saved, i)));
    load->setAAMetadata(llvm::AAMDNodes());
    load->setAlignment(std::min(load->getAlign(), llvm::Align(sizeof(int64_t))));
  }
}

Description Describe(llvm::Function& kernel) {
  LoopNest loops(kernel);
  const Loop* loop = OnlyGangLoop(loops);
  auto is_beside = [&](const Loop& other) {
    return other.next != nullptr && !loop->InBody(other.next);
  };
  if (loop == nullptr || !Nest::CanHold(*loop) || llvm::any_of(loops.Loops(), is_beside)) return {};
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo cycles(dominators);
  Nest nest(*loop, dominators, cycles);
  Describer describer(kernel, loops, nest);
  Description description = {describer.Work()};
  if (description.work != nullptr) describer.AddSpans(description);
  return description;
}

}  // namespace hetc::codegen
