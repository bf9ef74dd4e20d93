#include "codegen/analysis/index_space.h"

#include <utility>

#include "codegen/analysis/absolute_counters.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"

namespace hetc::codegen {
namespace {

namespace match = llvm::PatternMatch;

// Past these, a part of an expression is taken as it is.
constexpr int kStepsForFootprint = 2000;
constexpr size_t kMostTerms = 64;
constexpr unsigned kWidestConstant = 40;

// Tightens the ranges by `difference`, which is at least zero if `is_order`, and otherwise not
// zero.
void Tighten(Ranges& ranges, const Polynomial& difference, bool is_order) {
  for (auto& [axis, range] : ranges) {
    const int64_t sign = difference.FactorOf(axis).AsConstant().value_or(0);
    if (sign != 1 && sign != -1) continue;
    const Polynomial root = Polynomial::Symbol(axis) - difference * sign;
    auto& [first, last] = range;
    if (!is_order) {
      if (root == first) first = first + 1;
      if (root == last) last = last - 1;
    } else if (Polynomial& end = sign > 0 ? first : last;
               ((root - end) * sign).AsConstant().value_or(0) > 0) {
      end = root;
    }
  }
}

}  // namespace

IndexSpace::IndexSpace(const Loop& root, const llvm::DominatorTree& dominators)
    : root_(root), dominators_(dominators) {
  AddAxes(root);
  symbols_.resize(axes_.size());
}

void IndexSpace::AddAxes(const Loop& loop) {
  const unsigned first = axes_.size();
  first_axes_[loop.begin] = first;
  for (const auto [dimension, trips] : llvm::enumerate(loop.Trips())) {
    llvm::CallInst* counter = CounterOf(loop, dimension);
    if (counter != nullptr) numbers_[counter] = axes_.size();
    axes_.push_back(
        {&loop, trips, counter != nullptr ? counter->getArgOperand(kInductionFirst) : nullptr});
  }
  for (llvm::CallInst* index : loop.Markers(kLoopIndexMarker)) {
    numbers_[index] = first + ConstantOperand(*index, 1);
  }
  for (const Loop* child : loop.children) AddAxes(*child);
}

bool IndexSpace::VariesIn(unsigned symbol, const Loop& loop) const {
  auto* value = llvm::dyn_cast_or_null<llvm::Instruction>(symbols_[symbol]);
  return value != nullptr && loop.scope.contains(value->getParent());
}

bool IndexSpace::IsRegular(const Polynomial& value) const {
  return !value.Mentions([&](unsigned s) { return VariesIn(s, root_); });
}

bool IndexSpace::IsFixed(const Polynomial& value) const {
  return IsRegular(value) && !value.Mentions([&](unsigned s) { return IsAxis(s); });
}

std::optional<unsigned> IndexSpace::PointerIn(const Polynomial& address) const {
  for (const auto& [monomial, coefficient] : address.AllTerms()) {
    if (monomial.size() == 1 && !IsAxis(monomial[0]) &&
        symbols_[monomial[0]]->getType()->isPointerTy()) {
      return monomial[0];
    }
  }
  return std::nullopt;
}

Polynomial IndexSpace::Opaque(llvm::Value* value) {
  auto* number = llvm::dyn_cast<llvm::ConstantInt>(value);
  if (number != nullptr && number->getValue().isSignedIntN(kWidestConstant)) {
    return number->getSExtValue();
  }
  const auto [entry, is_new] = numbers_.try_emplace(value, symbols_.size());
  if (is_new) symbols_.push_back(value);
  return Polynomial::Symbol(entry->second);
}

std::optional<Polynomial> IndexSpace::Compose(llvm::Value* value,
                                              Polynomial (IndexSpace::*read)(llvm::Value*)) {
  auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  if (step == nullptr || --steps_left_ < 0) return std::nullopt;
  auto operand = [&](unsigned i) { return (this->*read)(step->getOperand(i)); };
  const llvm::APInt* shift = nullptr;
  if (match::match(step, match::m_Shl(match::m_Value(), match::m_APInt(shift))) && shift->ult(31)) {
    return operand(0) * (int64_t{1} << shift->getZExtValue());
  }
  const bool is_induction = AsMarker(step, kInductionMarker) != nullptr;
  const unsigned opcode = step->getOpcode();
  if (!is_induction && opcode != llvm::Instruction::Add && opcode != llvm::Instruction::Sub &&
      opcode != llvm::Instruction::Mul) {
    return std::nullopt;
  }
  const Polynomial a = operand(0);
  const Polynomial b = operand(1);
  if (is_induction) return b + a * operand(2);
  if (opcode == llvm::Instruction::Add) return a + b;
  if (opcode == llvm::Instruction::Sub) return a - b;
  if (a.AllTerms().size() * b.AllTerms().size() > kMostTerms) return std::nullopt;
  return a * b;
}

Polynomial IndexSpace::Wrapping(llvm::Value* value) {
  if (const auto known = numbers_.find(value); known != numbers_.end() && IsAxis(known->second)) {
    return Polynomial::Symbol(known->second);
  }
  if (auto* cast = llvm::dyn_cast<llvm::CastInst>(value);
      cast != nullptr && cast->getSrcTy()->isIntegerTy() &&
      cast->getSrcTy()->getIntegerBitWidth() <= 64) {
    llvm::Value* source = cast->getOperand(0);
    if (llvm::isa<llvm::TruncInst>(cast)) return Wrapping(source);
    if (llvm::isa<llvm::SExtInst>(cast) || cast->hasNonNeg()) return Signed(source);
    return Extended(source, cast, /*is_signed=*/false);
  }
  std::optional<Polynomial> composed = Compose(value, &IndexSpace::Wrapping);
  return composed ? *std::move(composed) : Opaque(value);
}

Polynomial IndexSpace::Signed(llvm::Value* value) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  if (bits > 64) return Opaque(value);
  if (bits == 64 || llvm::isa<llvm::SExtInst, llvm::ZExtInst>(value)) return Wrapping(value);
  if (auto* cut = llvm::dyn_cast<llvm::TruncInst>(value);
      cut != nullptr && cut->hasNoSignedWrap() && cut->getSrcTy()->getIntegerBitWidth() <= 64) {
    return Signed(cut->getOperand(0));
  }
  auto* arithmetic = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(value);
  llvm::CallInst* induction = AsMarker(value, kInductionMarker);
  if ((arithmetic != nullptr && arithmetic->hasNoSignedWrap()) ||
      (induction != nullptr && ConstantOperand(*induction, 3) != 0)) {
    if (std::optional<Polynomial> exact = Compose(value, &IndexSpace::Signed)) return *exact;
  }
  return Extended(value, value, /*is_signed=*/true);
}

Polynomial IndexSpace::Extended(llvm::Value* narrow, llvm::Value* stand_in, bool is_signed) {
  const unsigned bits = narrow->getType()->getIntegerBitWidth();
  Polynomial value = Wrapping(narrow);
  if (bits > kWidestConstant || !value.Mentions([&](unsigned s) { return IsAxis(s); })) {
    return Opaque(stand_in);
  }
  assumed_.insert(value - (is_signed ? llvm::minIntN(bits) : 0));
  assumed_.insert(llvm::maxIntN(is_signed ? bits : bits + 1) - value);
  return value;
}

Polynomial IndexSpace::Address(llvm::Value* address) {
  auto* step = llvm::dyn_cast<llvm::GEPOperator>(address);
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> indices;
  llvm::APInt constant(64, 0);
  if (step == nullptr ||
      !step->collectOffset(root_.begin->getDataLayout(), 64, indices, constant)) {
    return Opaque(address);
  }
  Polynomial sum = Address(step->getPointerOperand()) + constant.getSExtValue();
  for (const auto& [index, scale] : indices) sum = sum + Signed(index) * scale.getSExtValue();
  return sum;
}

Polynomial IndexSpace::Trips(llvm::Value* trips) {
  llvm::Value* positive = nullptr;
  const bool is_clamped =
      match::match(trips, match::m_SMax(match::m_Value(positive), match::m_Zero())) ||
      match::match(trips,
                   match::m_Select(match::m_Value(), match::m_Value(positive), match::m_Zero()));
  return is_clamped ? Trips(positive) : Signed(trips);
}

// A number that is the trip count where it is positive, and else says that there is none.
std::optional<Polynomial> IndexSpace::ExactTrips(llvm::Value* trips) {
  llvm::Value* positive = nullptr;
  llvm::Value* left = nullptr;
  llvm::Value* right = nullptr;
  llvm::CmpPredicate test;
  if (match::match(trips, match::m_SMax(match::m_Value(positive), match::m_Zero()))) {
    return Signed(positive);
  }
  if (!match::match(
          trips, match::m_Select(match::m_ICmp(test, match::m_Value(left), match::m_Value(right)),
                                 match::m_Value(positive), match::m_Zero()))) {
    return Signed(trips);
  }
  const bool is_signed = llvm::ICmpInst::isSigned(test);
  if (llvm::ICmpInst::isEquality(test) || !left->getType()->isIntegerTy() ||
      (!is_signed && !left->getType()->isIntegerTy(64))) {
    return std::nullopt;
  }
  if (llvm::ICmpInst::isGT(test) || llvm::ICmpInst::isGE(test)) std::swap(left, right);
  const Polynomial low = Signed(left);
  const Polynomial high = Signed(right);
  Polynomial count = Signed(positive);
  if (!is_signed) assumed_.insert({low, high});
  const bool includes_bound = !llvm::ICmpInst::isStrictPredicate(test);
  if (count == high - low || (includes_bound && count == high - low + 1)) return count;
  return std::nullopt;
}

Polynomial IndexSpace::Read(llvm::Value* value) {
  steps_left_ = kStepsForFootprint;
  const Polynomial read = Signed(value);
  return std::exchange(assumed_, {}).empty() ? read : Opaque(value);
}

std::pair<Polynomial, Polynomial> IndexSpace::Extent(unsigned axis, Condition& condition) {
  const Axis& own = axes_[axis];
  steps_left_ = kStepsForFootprint;
  const Polynomial first = own.first != nullptr ? Signed(own.first) : 0;
  const std::optional<Polynomial> trips = ExactTrips(own.trips);
  Choice choice;
  if (trips && assumed_.empty()) return {first, first + *trips};
  if (trips && root_.InBody(own.trips)) {
    const Ranges ranges = RangesAt(*own.loop->begin);
    const Alternative needs = Everywhere(assumed_, ranges);
    if (llvm::all_of(needs, [&](const Polynomial& need) { return IsFixed(need); })) {
      choice.Offer(needs);
    }
  }
  assumed_.clear();
  if (trips && !choice.Alternatives().empty()) {
    condition.Require(choice);
    return {first, first + *trips};
  }
  const Polynomial plain = own.first != nullptr ? Read(own.first) : 0;
  return {plain, plain + Opaque(own.trips)};
}

bool IndexSpace::ReadCondition(llvm::Value* condition, bool holds, Fact report) {
  steps_left_ = kStepsForFootprint;
  return Narrow(condition, holds, report);
}

bool IndexSpace::Narrow(llvm::Value* condition, bool holds, Fact report) {
  llvm::Value* a = nullptr;
  llvm::Value* b = nullptr;
  if (--steps_left_ < 0) return false;
  if (holds ? match::match(condition, match::m_LogicalAnd(match::m_Value(a), match::m_Value(b)))
            : match::match(condition, match::m_LogicalOr(match::m_Value(a), match::m_Value(b)))) {
    const bool says_all = Narrow(a, holds, report);
    return Narrow(b, holds, report) && says_all;
  }
  auto* compare = llvm::dyn_cast<llvm::ICmpInst>(condition);
  if (compare == nullptr || !compare->getOperand(0)->getType()->isIntegerTy() ||
      compare->getOperand(0)->getType()->getIntegerBitWidth() > 64) {
    return false;
  }
  const auto test = holds ? compare->getPredicate() : compare->getInversePredicate();
  const bool is_order = llvm::ICmpInst::isSigned(test);
  if (!is_order && test != llvm::ICmpInst::ICMP_NE) return false;
  Alternative before = std::exchange(assumed_, {});
  Polynomial difference = Signed(compare->getOperand(0));
  difference = difference - Signed(compare->getOperand(1));
  if (llvm::ICmpInst::isLT(test) || llvm::ICmpInst::isLE(test)) difference = difference * -1;
  if (is_order && llvm::ICmpInst::isStrictPredicate(test)) difference = difference - 1;
  const bool is_known = std::exchange(assumed_, std::move(before)).empty();
  if (is_known) report(difference, is_order);
  return is_known;
}

Ranges IndexSpace::RangesAt(llvm::Instruction& instruction) {
  Ranges ranges;
  for (const auto [number, axis] : llvm::enumerate(axes_)) {
    if (!axis.loop->InBody(&instruction)) continue;
    const Polynomial first = axis.first != nullptr ? Signed(axis.first) : 0;
    ranges[number] = {first, first + Trips(axis.trips) - 1};
  }
  for (const llvm::DomTreeNode* node = dominators_.getNode(instruction.getParent());
       root_.body.contains(node->getBlock()); node = node->getIDom()) {
    llvm::BasicBlock* before = node->getBlock()->getSinglePredecessor();
    auto* branch = before ? llvm::dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
    if (branch != nullptr && branch->isConditional()) {
      Narrow(branch->getCondition(), branch->getSuccessor(0) == node->getBlock(),
             [&](const Polynomial& difference, bool is_order) {
               Tighten(ranges, difference, is_order);
             });
    }
  }
  return ranges;
}

Footprint IndexSpace::FootprintOf(const Reference& reference) {
  steps_left_ = kStepsForFootprint;
  Footprint footprint = {Address(Unguarded(reference.address)), Signed(reference.bytes),
                         RangesAt(*reference.instruction)};
  footprint.assumed = std::exchange(assumed_, {});
  return footprint;
}

Alternative IndexSpace::Everywhere(const Alternative& needs, const Ranges& ranges) const {
  Alternative hoisted;
  for (const Polynomial& need : needs)
    hoisted.insert(Bound(need, /*upper=*/false, 0, ranges, hoisted));
  return hoisted;
}

Polynomial IndexSpace::Bound(Polynomial value, bool upper, unsigned first, const Ranges& ranges,
                             Alternative& assumed) const {
  for (const auto& [axis, range] : llvm::reverse(ranges)) {
    if (axis < first) break;
    const Polynomial stride = value.FactorOf(axis);
    if (stride == 0 || stride.Mentions([&](unsigned s) { return IsAxis(s); })) continue;
    // Of the terms of the highest degree, sizes are added and lower bounds are taken away.
    const size_t degree = stride.AllTerms().rbegin()->first.size();
    const bool rises = llvm::any_of(stride.AllTerms(), [&](const auto& term) {
      return term.first.size() == degree && term.second > 0;
    });
    assumed.insert(rises ? stride : stride * -1);
    value =
        value + stride * ((rises == upper ? range.second : range.first) - Polynomial::Symbol(axis));
  }
  return value;
}

}  // namespace hetc::codegen
