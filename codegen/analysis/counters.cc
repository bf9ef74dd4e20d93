#include "codegen/analysis/counters.h"

#include <optional>

#include "codegen/kernel_form.h"
#include "llvm/Transforms/Utils/Local.h"

namespace hetc::codegen {
namespace {

// How a value differs from a counter: by a sum of invariants, each times a number.
struct Offset {
  llvm::SmallVector<std::pair<llvm::Value*, int64_t>> parts;
  bool no_wrap = true;
  llvm::Value* counter = nullptr;

  Offset(const llvm::Loop& loop, llvm::Value* value) {
    for (llvm::Value* rest = value; rest != nullptr; rest = Peel(loop, rest)) counter = rest;
  }

  llvm::Value* Emit(llvm::IRBuilderBase& builder, llvm::Type* type) const {
    llvm::Value* sum = llvm::ConstantInt::get(type, 0);
    for (const auto& [part, times] : parts) {
      llvm::Value* term = builder.CreateSExtOrTrunc(part, type);
      if (times != 1) term = builder.CreateMul(term, llvm::ConstantInt::getSigned(type, times));
      sum = &part == &parts.front().first ? term : builder.CreateAdd(sum, term);
    }
    return sum;
  }

 private:
  llvm::Value* Peel(const llvm::Loop& loop, llvm::Value* value) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    if (step == nullptr || !loop.contains(step) || step->getNumOperands() != 2) return nullptr;
    llvm::Value* rest = step->getOperand(0);
    llvm::Value* part = step->getOperand(1);
    int64_t times = 1;
    if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(step)) {
      times = static_cast<int64_t>(
          step->getDataLayout().getTypeAllocSize(address->getSourceElementType()).getFixedValue());
    } else if (step->getOpcode() == llvm::Instruction::Sub) {
      times = -1;
    } else if (step->getOpcode() != llvm::Instruction::Add) {
      return nullptr;
    } else if (loop.isLoopInvariant(rest)) {
      std::swap(rest, part);
    }
    if (!loop.isLoopInvariant(part)) return nullptr;
    no_wrap &= step->getType()->isPointerTy() || step->hasNoSignedWrap();
    parts.emplace_back(part, times);
    return rest;
  }
};

llvm::Type* StepType(llvm::Value* counter) {
  llvm::Type* type = counter->getType();
  return type->isPointerTy() ? llvm::Type::getInt64Ty(type->getContext()) : type;
}

llvm::Value* EmitSum(llvm::IRBuilderBase& builder, llvm::Value* first, llvm::Value* distance) {
  return first->getType()->isPointerTy() ? builder.CreatePtrAdd(first, distance)
                                         : builder.CreateAdd(first, distance);
}

std::optional<Offset> StepOf(const llvm::Loop& loop, llvm::Value* value) {
  auto* counter = llvm::dyn_cast<llvm::PHINode>(value);
  if (counter == nullptr || counter->getParent() != loop.getHeader() ||
      !counter->getType()->isIntOrPtrTy() || StepType(counter)->getIntegerBitWidth() > 64) {
    return std::nullopt;
  }
  Offset step(loop, counter->getIncomingValueForBlock(loop.getLoopLatch()));
  if (step.counter != counter) return std::nullopt;
  // A sum of steps, or a negated one, may wrap where the counter does not.
  auto is_small = [](const auto& part) {
    auto* number = llvm::dyn_cast<llvm::ConstantInt>(part.first);
    return number != nullptr && number->getValue().isSignedIntN(16);
  };
  step.no_wrap &=
      (step.parts.size() == 1 && step.parts[0].second == 1) || llvm::all_of(step.parts, is_small);
  return step;
}

struct Progression {
  llvm::Value* first;
  int64_t step;
  bool no_wrap;
};

std::optional<Progression> ProgressionOf(llvm::IRBuilderBase& builder, const llvm::Loop& loop,
                                         llvm::Value* value) {
  if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(value)) {
    auto* cast = llvm::cast<llvm::CastInst>(value);
    const std::optional<Progression> narrow = ProgressionOf(builder, loop, cast->getOperand(0));
    const bool is_signed = llvm::isa<llvm::SExtInst>(cast);
    if (!narrow || (is_signed && !narrow->no_wrap)) return std::nullopt;
    return Progression{builder.CreateCast(cast->getOpcode(), narrow->first, cast->getType()),
                       narrow->step, is_signed};
  }
  const Offset offset(loop, value);
  const std::optional<Offset> step = StepOf(loop, offset.counter);
  if (!step) return std::nullopt;
  auto* known = llvm::dyn_cast<llvm::ConstantInt>(step->Emit(builder, StepType(value)));
  if (known == nullptr || known->isZero() || !known->getValue().isSignedIntN(32)) {
    return std::nullopt;
  }
  llvm::Value* first =
      llvm::cast<llvm::PHINode>(offset.counter)->getIncomingValueForBlock(loop.getLoopPreheader());
  if (!offset.parts.empty()) first = EmitSum(builder, first, offset.Emit(builder, StepType(value)));
  return Progression{first, known->getSExtValue(), step->no_wrap && offset.no_wrap};
}

// The iterations for which `counter test bound` holds.
llvm::Value* EmitTrips(llvm::IRBuilderBase& builder, const Progression& counter,
                       llvm::CmpInst::Predicate test, llvm::Value* bound) {
  using llvm::ICmpInst;
  const bool rises = counter.step > 0;
  const int64_t stride = std::abs(counter.step);
  const bool is_pointer = bound->getType()->isPointerTy();
  const bool cannot_wrap = counter.no_wrap && (is_pointer || ICmpInst::isSigned(test));
  // With such a stride, a counter that wraps repeats its values, and the loop never ends.
  if (!cannot_wrap && !llvm::isPowerOf2_64(stride)) {
    if (test != ICmpInst::ICMP_NE || !counter.no_wrap) return nullptr;
  }
  auto distance = [&](llvm::Type* type) {
    auto convert = [&](llvm::Value* value) {
      return is_pointer ? builder.CreatePtrToInt(value, type)
                        : builder.CreateIntCast(value, type, ICmpInst::isSigned(test));
    };
    llvm::Value* from = convert(counter.first);
    llvm::Value* to = convert(bound);
    return rises ? builder.CreateSub(to, from) : builder.CreateSub(from, to);
  };
  auto in_steps = [&](llvm::Value* length) {
    return stride == 1 ? length : builder.CreateUDiv(length, builder.getInt64(stride));
  };
  if (test == ICmpInst::ICMP_NE) {
    return in_steps(builder.CreateZExt(distance(StepType(bound)), builder.getInt64Ty()));
  }
  const bool stays_below = ICmpInst::isLT(test) || ICmpInst::isLE(test);
  if (test == ICmpInst::ICMP_EQ || stays_below != rises) return nullptr;
  const int64_t rounding = ICmpInst::isStrictPredicate(test) ? stride - 1 : stride;
  llvm::Value* trips =
      in_steps(builder.CreateAdd(distance(builder.getInt64Ty()), builder.getInt64(rounding)));
  return builder.CreateSelect(builder.CreateICmp(test, counter.first, bound), trips,
                              builder.getInt64(0));
}

// Whether `value` chooses between `variable` and invariants in the same way in each iteration.
bool IsSettled(const llvm::Loop& loop, llvm::Value* value, llvm::PHINode& variable) {
  if (value == &variable || loop.isLoopInvariant(value)) return true;
  auto* choice = llvm::dyn_cast<llvm::SelectInst>(value);
  return choice != nullptr && loop.isLoopInvariant(choice->getCondition()) &&
         loop.isLoopInvariant(choice->getTrueValue()) &&
         IsSettled(loop, choice->getFalseValue(), variable);
}

llvm::Value* EmitSettled(llvm::IRBuilderBase& builder, const llvm::Loop& loop, llvm::Value* value,
                         llvm::Value* first) {
  if (loop.isLoopInvariant(value)) return value;
  auto* choice = llvm::dyn_cast<llvm::SelectInst>(value);
  if (choice == nullptr) return first;
  return builder.CreateSelect(choice->getCondition(), choice->getTrueValue(),
                              EmitSettled(builder, loop, choice->getFalseValue(), first));
}

llvm::Value* EmitCounter(llvm::IRBuilderBase& builder, llvm::Value* index, llvm::Value* first,
                         llvm::Value* step, bool no_wrap) {
  if (first->getType()->isPointerTy()) {
    return builder.CreatePtrAdd(first, builder.CreateMul(index, step));
  }
  return EmitInduction(builder, index, first, step, no_wrap);
}

void ReplaceCounter(const llvm::Loop& loop, llvm::CallInst& begin, llvm::Instruction& index,
                    llvm::PHINode& variable) {
  llvm::IRBuilder<> builder(&begin);
  llvm::Value* trips = begin.getArgOperand(kLoopTrips);
  llvm::Value* first = variable.getIncomingValueForBlock(loop.getLoopPreheader());
  llvm::Value* next = variable.getIncomingValueForBlock(loop.getLoopLatch());
  auto is_after = [&](llvm::Use& use) {
    return !loop.contains(llvm::cast<llvm::Instruction>(use.getUser()));
  };
  if (IsSettled(loop, next, variable)) {
    llvm::Value* runs = builder.CreateIsNotNull(trips);
    variable.replaceUsesWithIf(
        builder.CreateSelect(runs, EmitSettled(builder, loop, next, first), first), is_after);
    llvm::RecursivelyDeleteDeadPHINode(&variable);
  } else if (const std::optional<Offset> offset = StepOf(loop, &variable)) {
    llvm::Value* step = offset->Emit(builder, StepType(first));
    llvm::Value* distance = builder.CreateMul(builder.CreateTrunc(trips, step->getType()), step);
    variable.replaceUsesWithIf(EmitSum(builder, first, distance), is_after);
    builder.SetInsertPoint(index.getNextNode());
    llvm::Value* counter = EmitCounter(builder, &index, first, step, offset->no_wrap);
    variable.replaceAllUsesWith(counter);
    variable.eraseFromParent();
    llvm::RecursivelyDeleteTriviallyDeadInstructions(next);
    if (first->getType()->isIntegerTy() && counter->use_empty()) {
      llvm::cast<llvm::Instruction>(counter)->eraseFromParent();
    }
  }
}

}  // namespace

llvm::Value* EmitTripCount(llvm::IRBuilderBase& builder, const llvm::Loop& loop) {
  auto* branch = llvm::cast<llvm::BranchInst>(loop.getHeader()->getTerminator());
  auto* compare = llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition());
  if (compare == nullptr) return nullptr;
  llvm::CmpInst::Predicate test = loop.contains(branch->getSuccessor(0))
                                      ? compare->getPredicate()
                                      : compare->getInversePredicate();
  llvm::Value* value = compare->getOperand(0);
  llvm::Value* bound = compare->getOperand(1);
  if (loop.isLoopInvariant(value)) {
    std::swap(value, bound);
    test = llvm::CmpInst::getSwappedPredicate(test);
  }
  if (!loop.isLoopInvariant(bound) || StepType(bound)->getIntegerBitWidth() > 64 ||
      (test == llvm::CmpInst::ICMP_NE && llvm::isa<llvm::ZExtInst>(value))) {
    return nullptr;
  }
  const std::optional<Progression> counter = ProgressionOf(builder, loop, value);
  return counter ? EmitTrips(builder, *counter, test, bound) : nullptr;
}

void ReplaceCounters(const llvm::Loop& loop, llvm::CallInst& begin) {
  const auto indices = Loop{&begin}.Markers(kLoopIndexMarker);
  if (indices.size() != 1 || begin.arg_size() != kLoopTrips + 1) return;
  llvm::SmallVector<llvm::WeakVH> variables;
  for (llvm::PHINode& variable : loop.getHeader()->phis()) variables.emplace_back(&variable);
  for (llvm::Value* variable : variables) {
    if (variable != nullptr) {
      ReplaceCounter(loop, begin, *indices.front(), llvm::cast<llvm::PHINode>(*variable));
    }
  }
}

}  // namespace hetc::codegen
