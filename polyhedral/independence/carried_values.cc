#include "polyhedral/independence/carried_values.h"

#include "codegen/analysis/counted_loops.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"
#include "polyhedral/independence/scalars.h"

namespace hetc::polyhedral {
namespace {

using namespace llvm::PatternMatch;  // NOLINT(google-build-using-namespace)
using codegen::Loop;
using codegen::ScalarKind;
using llvm::Instruction;
using Op = codegen::ReductionOperator;
namespace Intrinsic = llvm::Intrinsic;

struct Operation {
  unsigned code;  // An opcode or an intrinsic.
  Op op;
  ScalarKind scalar;
  unsigned positions;  // A bit for each operand that may be the accumulator.
};

constexpr Operation kInstructions[] = {
    {Instruction::Add, Op::kAdd, ScalarKind::kSigned, 3},
    {Instruction::Sub, Op::kAdd, ScalarKind::kSigned, 1},
    {Instruction::Mul, Op::kMultiply, ScalarKind::kSigned, 3},
    {Instruction::And, Op::kBitAnd, ScalarKind::kSigned, 3},
    {Instruction::Or, Op::kBitOr, ScalarKind::kSigned, 3},
    {Instruction::Xor, Op::kBitXor, ScalarKind::kSigned, 3},
    {Instruction::FAdd, Op::kAdd, ScalarKind::kFloat, 3},
    {Instruction::FSub, Op::kAdd, ScalarKind::kFloat, 1},
    {Instruction::FMul, Op::kMultiply, ScalarKind::kFloat, 3},
};

constexpr Operation kIntrinsics[] = {
    {Intrinsic::fmuladd, Op::kAdd, ScalarKind::kFloat, 4},
    {Intrinsic::fma, Op::kAdd, ScalarKind::kFloat, 4},
    {Intrinsic::maxnum, Op::kMax, ScalarKind::kFloat, 3},
    {Intrinsic::minnum, Op::kMin, ScalarKind::kFloat, 3},
    {Intrinsic::smax, Op::kMax, ScalarKind::kSigned, 3},
    {Intrinsic::smin, Op::kMin, ScalarKind::kSigned, 3},
    {Intrinsic::umax, Op::kMax, ScalarKind::kUnsigned, 3},
    {Intrinsic::umin, Op::kMin, ScalarKind::kUnsigned, 3},
};

std::optional<Operation> OperationOf(Instruction& step) {
  if (step.getType()->isIntegerTy(1)) {
    if (match(&step, m_LogicalAnd())) return Operation{0, Op::kAnd, ScalarKind::kBoolean, 3};
    if (!match(&step, m_LogicalOr())) return std::nullopt;
    return Operation{0, Op::kOr, ScalarKind::kBoolean, llvm::isa<llvm::SelectInst>(step) ? 5U : 3U};
  }
  llvm::Value* a = nullptr;
  llvm::Value* b = nullptr;
  llvm::CmpPredicate test;
  if (match(&step,
            m_Select(m_OneUse(m_FCmp(test, m_Value(a), m_Value(b))), m_Value(), m_Value()))) {
    const bool straight = step.getOperand(1) == a && step.getOperand(2) == b;
    const bool greater = (test & llvm::CmpInst::FCMP_OGT) != 0;
    const bool less = (test & llvm::CmpInst::FCMP_OLT) != 0;
    if (greater != less && (straight || (step.getOperand(1) == b && step.getOperand(2) == a))) {
      return Operation{0, greater == straight ? Op::kMax : Op::kMin, ScalarKind::kFloat, 6};
    }
  }
  auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&step);
  const unsigned code = call != nullptr ? call->getIntrinsicID() : step.getOpcode();
  for (const Operation& row : call ? llvm::ArrayRef(kIntrinsics) : llvm::ArrayRef(kInstructions)) {
    if (row.code == code) return row;
  }
  return std::nullopt;
}

// The comparison inside a minimum or maximum of floats.
bool IsPartOfExtremum(llvm::User* user) {
  if (!llvm::isa<llvm::FCmpInst>(user) || !user->hasOneUse()) return false;
  const std::optional<Operation> operation =
      OperationOf(*llvm::cast<Instruction>(user->user_back()));
  return operation && operation->scalar == ScalarKind::kFloat;
}

// All that a loop computes from one value of its header.
class Web {
 public:
  Web(llvm::PHINode& start, const Loop& loop) : start_(start), loop_(loop) {
    members_.insert(&start);
    for (size_t i = 0; i < members_.size(); ++i) {
      for (llvm::User* user : members_[i]->users()) {
        if (loop.InBody(user) && !IsPartOfExtremum(user)) members_.insert(user);
      }
    }
  }

  std::optional<Carried> Classify() {
    llvm::Value* next = start_.getIncomingValueForBlock(codegen::LatchOf(loop_));
    for (llvm::Value* member : llvm::drop_begin(members_)) {
      if (!Accept(*llvm::cast<Instruction>(member))) return std::nullopt;
    }
    if (!members_.contains(next)) assigned_.insert(next);
    Carried carried = {&start_};
    carried.steps.append(members_.begin(), members_.end());
    if (operation_) {
      if (!assigned_.empty() || !ConversionsSuit(*operation_)) return std::nullopt;
      carried.op = operation_->op;
      carried.scalar = operation_->scalar;
      return carried;
    }
    if (converts_ || tests_truth_) return std::nullopt;
    if (assigned_.size() == 1) carried.flag = llvm::dyn_cast<llvm::ConstantInt>(assigned_[0]);
    if (carried.flag == nullptr && depends_on_iteration_) return std::nullopt;
    carried.kind = carried.flag != nullptr ? Carried::Kind::kFlag : Carried::Kind::kLastValue;
    return carried;
  }

 private:
  bool ConversionsSuit(const Operation& operation) const {
    if (operation.scalar == ScalarKind::kBoolean) return !converts_;
    const bool orders = operation.op == Op::kMax || operation.op == Op::kMin;
    return !tests_truth_ && !(converts_ && orders && operation.scalar != ScalarKind::kFloat);
  }

  bool Accept(Instruction& step) {
    llvm::Type* type = step.getType();
    if (!type->isIntegerTy() && !type->isFloatingPointTy() && type != start_.getType())
      return false;
    if (const std::optional<Operation> operation = OperationOf(step)) {
      unsigned positions = 0;
      for (const llvm::Use& use : step.operands()) {
        if (members_.contains(use.get())) positions |= 1U << use.getOperandNo();
      }
      if (!operation_) operation_ = operation;
      return llvm::has_single_bit(positions) && (positions & operation->positions) != 0 &&
             operation_->op == operation->op && operation_->scalar == operation->scalar;
    }
    if (llvm::isa<llvm::PHINode, llvm::SelectInst>(step)) return AcceptMerge(step);
    if (type->isIntegerTy(1)) {
      tests_truth_ = true;
      return llvm::isa<llvm::TruncInst>(step) ||
             match(&step, m_SpecificICmp(llvm::CmpInst::ICMP_NE, m_Value(), m_Zero()));
    }
    if (llvm::isa<llvm::ZExtInst>(step) && step.getOperand(0)->getType()->isIntegerTy(1)) {
      return tests_truth_ = true;
    }
    converts_ = true;
    return llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst, llvm::FPExtInst,
                     llvm::FPTruncInst>(step) &&
           type->getScalarSizeInBits() >= start_.getType()->getScalarSizeInBits();
  }

  bool AcceptMerge(Instruction& step) {
    const bool is_select = llvm::isa<llvm::SelectInst>(step);
    if (step.getParent() == loop_.Header() ||
        (is_select && members_.contains(step.getOperand(0)))) {
      return false;
    }
    for (llvm::Value* operand : llvm::drop_begin(step.operand_values(), is_select ? 1 : 0)) {
      if (!members_.contains(operand)) assigned_.insert(operand);
    }
    depends_on_iteration_ |=
        is_select ? loop_.InBody(step.getOperand(0)) : !HeadsEvenLoop(step.getParent(), loop_);
    return true;
  }

  // Whether it is the header of a loop inside `outer` that always has the same trip counts.
  bool HeadsEvenLoop(llvm::BasicBlock* block, const Loop& outer) const {
    return llvm::any_of(outer.children, [&](const Loop* inner) {
      if (inner->next == nullptr || inner->Header() != block) return HeadsEvenLoop(block, *inner);
      return llvm::none_of(inner->Trips(), [&](llvm::Value* trip) { return loop_.InBody(trip); });
    });
  }

  llvm::PHINode& start_;
  const Loop& loop_;
  llvm::SetVector<llvm::Value*> members_;
  llvm::SetVector<llvm::Value*> assigned_;  // What takes its place, without depending on it.
  std::optional<Operation> operation_;
  bool converts_ = false;
  bool tests_truth_ = false;
  bool depends_on_iteration_ = false;  // Whether that happens.
};

llvm::Value* EmitExtremum(llvm::SelectInst& choice) {
  llvm::IRBuilder<> builder(&choice);
  llvm::Value* a = choice.getTrueValue();
  llvm::Value* b = choice.getFalseValue();
  llvm::CmpPredicate test;
  if (a->getType()->isIntegerTy() &&
      match(choice.getCondition(), m_c_ICmp(test, m_Specific(a), m_Specific(b))) &&
      !llvm::ICmpInst::isEquality(test)) {
    const bool greater = llvm::ICmpInst::isGT(test) || llvm::ICmpInst::isGE(test);
    return builder.CreateBinaryIntrinsic(llvm::ICmpInst::isSigned(test)
                                             ? (greater ? Intrinsic::smax : Intrinsic::smin)
                                             : (greater ? Intrinsic::umax : Intrinsic::umin),
                                         a, b);
  }
  // As in Fortran's `maxval`: a number also beats a NaN.
  auto is_nan = m_SpecificFCmp(llvm::CmpInst::FCMP_UNE, m_Specific(b), m_Specific(b));
  auto is_number = m_SpecificFCmp(llvm::CmpInst::FCMP_OEQ, m_Specific(a), m_Specific(a));
  if (match(choice.getCondition(),
            m_Or(m_FCmp(test, m_Specific(a), m_Specific(b)), m_And(is_nan, is_number)))) {
    if (test == llvm::CmpInst::FCMP_OGT) return builder.CreateMaxNum(a, b);
    if (test == llvm::CmpInst::FCMP_OLT) return builder.CreateMinNum(a, b);
  }
  return nullptr;
}

// The store to a shared scalar that is the only use of the value after the loop.
llvm::StoreInst* FinalStore(llvm::PHINode& value, const Loop& loop) {
  auto after = llvm::to_vector_of<llvm::User*>(value.users());
  llvm::erase_if(after, [&](llvm::User* user) { return loop.InBody(user); });
  auto* store = after.size() == 1 ? llvm::dyn_cast<llvm::StoreInst>(after[0]) : nullptr;
  return store != nullptr && IsWriteBack(*store) ? store : nullptr;
}

bool IsLoadOf(llvm::Value* value, llvm::Value* scalar) {
  return match(value, m_Load(m_Specific(scalar)));
}

llvm::AllocaInst* NewVariable(const Loop& loop, llvm::Type* type) {
  return llvm::IRBuilder<>(&loop.begin->getFunction()->front().front()).CreateAlloca(type);
}

// Where the threads leave their result; it starts as `first`. `convert` turns what it holds after
// the loop into the value's last.
llvm::Value* PlaceResult(
    const Carried& carried, const Loop& loop, llvm::Value* first,
    llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, llvm::Value*)> convert) {
  llvm::IRBuilder<> builder(loop.begin);
  llvm::StoreInst* store = FinalStore(*carried.value, loop);
  if (store != nullptr && store->getParent() == loop.end->getParent() &&
      store->comesBefore(loop.end)) {
    llvm::Value* scalar = store->getPointerOperand();
    if (!IsLoadOf(first, scalar)) builder.CreateAlignedStore(first, scalar, store->getAlign());
    store->eraseFromParent();
    return scalar;
  }
  llvm::Value* result = NewVariable(loop, first->getType());
  builder.CreateStore(first, result);
  builder.SetInsertPoint(loop.end->getNextNode());
  carried.value->replaceUsesWithIf(convert(builder, builder.CreateLoad(first->getType(), result)),
                                   [&](llvm::Use& use) { return !loop.InBody(use.getUser()); });
  return result;
}

// Returns each thread's accumulator.
llvm::Value* AddReduction(const Carried& carried, const Loop& loop, llvm::Type* type,
                          llvm::Value* target) {
  llvm::IRBuilder<> builder(loop.begin->getNextNode());
  llvm::Value* copy = NewVariable(loop, type);
  llvm::SmallVector<llvm::Value*> operands(codegen::kReduceLoop, builder.getInt64(1));
  operands[codegen::kReduceCopy] = copy;
  operands[codegen::kReduceElementBytes] =
      builder.getInt64(loop.begin->getDataLayout().getTypeAllocSize(type));
  operands[codegen::kReduceOperator] = builder.getInt64(static_cast<int>(carried.op));
  operands[codegen::kReduceOffset] = builder.getInt64(0);
  operands[codegen::kReduceKind] = builder.getInt64(static_cast<int>(carried.scalar));
  operands[codegen::kReduceBits] = builder.getInt64(type->getScalarSizeInBits());
  codegen::EmitCall(builder, codegen::kIdentityMarker, builder.getVoidTy(), operands);
  operands.append({loop.begin, target});
  builder.SetInsertPoint(loop.end);
  codegen::EmitCall(builder, codegen::kReduceMarker, builder.getVoidTy(), operands);
  return copy;
}

void UncoupleReduction(const Carried& carried, const Loop& loop, llvm::Value* first) {
  llvm::PHINode& value = *carried.value;
  llvm::IRBuilder<> builder(loop.begin);
  llvm::Type* type = value.getType()->isIntegerTy(1) ? builder.getInt8Ty() : value.getType();
  auto narrow = [&](llvm::IRBuilderBase& at, llvm::Value* wide) {
    return at.CreateTrunc(wide, value.getType());
  };
  llvm::Value* copy = AddReduction(
      carried, loop, type, PlaceResult(carried, loop, builder.CreateZExt(first, type), narrow));
  // Partial results may overflow where the sequential ones do not.
  for (llvm::Value* step : carried.steps) {
    if (step != nullptr) llvm::cast<Instruction>(step)->dropPoisonGeneratingFlags();
  }
  builder.SetInsertPoint(loop.body.front()->getFirstInsertionPt());
  value.replaceAllUsesWith(narrow(builder, builder.CreateLoad(type, copy)));
  llvm::BasicBlock* latch = codegen::LatchOf(loop);
  builder.SetInsertPoint(latch->getTerminator());
  builder.CreateStore(builder.CreateZExt(value.getIncomingValueForBlock(latch), type), copy);
  value.eraseFromParent();
}

void UncoupleFlag(const Carried& carried, const Loop& loop, llvm::Value* first) {
  llvm::PHINode& value = *carried.value;
  llvm::IRBuilder<> builder(loop.begin);
  llvm::Type* type = builder.getInt32Ty();
  auto choose = [&](llvm::IRBuilderBase& at, llvm::Value* is_set) {
    return at.CreateSelect(at.CreateIsNotNull(is_set), carried.flag, first);
  };
  llvm::Value* copy =
      AddReduction(carried, loop, type, PlaceResult(carried, loop, builder.getInt32(0), choose));
  value.replaceAllUsesWith(builder.CreateNot(carried.flag));
  llvm::BasicBlock* latch = codegen::LatchOf(loop);
  builder.SetInsertPoint(latch->getTerminator());
  llvm::Value* is_set = builder.CreateZExt(
      builder.CreateICmpEQ(value.getIncomingValueForBlock(latch), carried.flag), type);
  builder.CreateStore(builder.CreateOr(builder.CreateLoad(type, copy), is_set), copy);
  value.eraseFromParent();
}

void UncoupleLastValue(const Carried& carried, const Loop& loop, llvm::Value* first) {
  llvm::Value* result =
      PlaceResult(carried, loop, first, [](llvm::IRBuilderBase&, llvm::Value* v) { return v; });
  carried.value->replaceAllUsesWith(first);
  llvm::IRBuilder<> builder(loop.end);
  codegen::EmitCall(builder, codegen::kStoreLastMarker + codegen::TypeSuffix(first->getType()),
                    builder.getVoidTy(), {loop.begin, result, carried.value});
}

}  // namespace

void NameExtrema(llvm::Function& kernel) {
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (Instruction& instruction : llvm::instructions(kernel)) {
    auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction);
    if (llvm::Value* extremum = choice != nullptr ? EmitExtremum(*choice) : nullptr) {
      choice->replaceAllUsesWith(extremum);
      replaced.emplace_back(choice);
    }
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

std::optional<Carried> Classify(llvm::PHINode& value, const Loop& loop) {
  std::optional<Carried> carried = Web(value, loop).Classify();
  llvm::Type* type = value.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const bool is_reducible = type->isIntegerTy() ? llvm::isPowerOf2_32(bits) && bits <= 64
                                                : type->isFloatingPointTy() && bits >= 32;
  if (carried && carried->kind == Carried::Kind::kReduction && !is_reducible) return std::nullopt;
  return carried;
}

const char* OperatorName(const Carried& carried) {
  constexpr const char* kNames[] = {"+", "*", "max", "min", "&", "|", "^", "and", "or"};
  return carried.kind == Carried::Kind::kFlag ? "flag" : kNames[static_cast<int>(carried.op)];
}

void StoreResultEarly(const Carried& carried, const Loop& loop) {
  llvm::StoreInst* store = FinalStore(*carried.value, loop);
  if (store == nullptr || carried.kind == Carried::Kind::kFlag ||
      carried.value->getType()->isIntegerTy(1)) {
    return;
  }
  store->moveBefore(loop.end->getIterator());
  // Reading it here spares a stage that would do only that.
  llvm::Value* first = carried.value->getIncomingValueForBlock(loop.Preheader());
  if (IsLoadOf(first, store->getPointerOperand())) {
    Instruction* again = llvm::cast<Instruction>(first)->clone();
    again->insertAfter(loop.begin->getIterator());
    carried.value->setIncomingValueForBlock(loop.Preheader(), again);
  }
}

void Uncouple(const Carried& carried, const Loop& loop) {
  llvm::Value* first = carried.value->getIncomingValueForBlock(loop.Preheader());
  switch (carried.kind) {
    case Carried::Kind::kReduction:
      return UncoupleReduction(carried, loop, first);
    case Carried::Kind::kFlag:
      return UncoupleFlag(carried, loop, first);
    case Carried::Kind::kLastValue:
      return UncoupleLastValue(carried, loop, first);
  }
}

}  // namespace hetc::polyhedral
