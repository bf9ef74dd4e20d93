// Each operation that SPIR-V lacks, in terms of simpler ones. Those may still be on integers of any
// width, and are expanded in their turn if need be.

#include "codegen/kernel_form.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"
#include "plugins/targets/spirv/parts.h"
#include "plugins/targets/spirv/steps.h"

namespace hetc::plugins::spirv {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using llvm::APInt;
using llvm::AtomicRMWInst;
using llvm::Instruction;
using llvm::Type;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

unsigned BitsOf(const Value* value) { return value->getType()->getPrimitiveSizeInBits(); }

Value* Like(Value* value, uint64_t number) {
  return llvm::ConstantInt::get(value->getType(), number);
}

Value* AsBits(Builder& b, Value* value) {
  if (value->getType()->isPointerTy()) return b.CreatePtrToInt(value, b.getInt64Ty());
  return b.CreateBitCast(value, b.getIntNTy(BitsOf(value)));
}

Value* EmitPair(Builder& b, Type* pair, Value* first, Value* second) {
  return b.CreateInsertValue(b.CreateInsertValue(llvm::PoisonValue::get(pair), first, 0), second,
                             1);
}

// ---- Integers -----------------------------------------------------------------------------------

Value* EmitReversal(Builder& b, Value* value, unsigned group) {
  Value* result = Like(value, 0);
  for (unsigned bit = 0; bit < BitsOf(value); bit += group) {
    Value* piece = b.CreateAnd(b.CreateLShr(value, bit), (1U << group) - 1);
    result = b.CreateOr(result, b.CreateShl(piece, BitsOf(value) - group - bit));
  }
  return result;
}

Value* EmitFunnelShift(Builder& b, llvm::IntrinsicInst& call) {
  Value* high = call.getArgOperand(0);
  Value* low = call.getArgOperand(1);
  const unsigned bits = BitsOf(high);
  Value* distance = llvm::isPowerOf2_32(bits)
                        ? b.CreateAnd(call.getArgOperand(2), bits - 1)
                        : b.CreateURem(call.getArgOperand(2), Like(high, bits));
  Value* rest = b.CreateSub(Like(high, bits - 1), distance);
  if (call.getIntrinsicID() == Intrinsic::fshl) {
    return b.CreateOr(b.CreateShl(high, distance), b.CreateLShr(b.CreateLShr(low, 1), rest));
  }
  return b.CreateOr(b.CreateShl(b.CreateShl(high, 1), rest), b.CreateLShr(low, distance));
}

// With overflow, or saturating.
Value* EmitChecked(Builder& b, llvm::BinaryOpIntrinsic& call) {
  const unsigned bits = BitsOf(call.getLHS());
  const bool is_signed = call.isSigned();
  Type* wide = b.getIntNTy(2 * bits);
  Value* exact = b.CreateBinOp(call.getBinaryOp(), b.CreateIntCast(call.getLHS(), wide, is_signed),
                               b.CreateIntCast(call.getRHS(), wide, is_signed));
  Value* result = b.CreateTrunc(exact, call.getLHS()->getType());
  Value* overflows = b.CreateICmpNE(exact, b.CreateIntCast(result, wide, is_signed));
  if (llvm::isa<llvm::WithOverflowInst>(call))
    return EmitPair(b, call.getType(), result, overflows);
  Value* limit = b.CreateSelect(
      b.CreateIsNeg(exact), b.getInt(is_signed ? APInt::getSignedMinValue(bits) : APInt(bits, 0)),
      b.getInt(is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)));
  return b.CreateSelect(overflows, limit, result);
}

// ---- Conversions --------------------------------------------------------------------------------

Value* EmitWideToReal(Builder& b, Value* value, Type* real, bool is_signed) {
  Value* negative = is_signed ? b.CreateIsNeg(value) : b.getFalse();
  value = b.CreateSelect(negative, b.CreateNeg(value), value);
  Value* zeros = b.CreateBinaryIntrinsic(Intrinsic::ctlz, value, b.getFalse());
  Value* excess = b.CreateSub(b.getInt32(BitsOf(value) - 64), b.CreateTrunc(zeros, b.getInt32Ty()));
  excess = b.CreateSelect(b.CreateIsNeg(excess), b.getInt32(0), excess);
  Value* distance = b.CreateZExt(excess, value->getType());
  Value* leading = b.CreateLShr(value, distance);
  // The lowest of the leading bits stands for all the rest.
  Value* inexact = b.CreateICmpNE(b.CreateShl(leading, distance), value);
  Value* word =
      b.CreateOr(b.CreateTrunc(leading, b.getInt64Ty()), b.CreateZExt(inexact, b.getInt64Ty()));
  Value* size = b.CreateLdexp(b.CreateUIToFP(word, real), excess);
  return b.CreateSelect(negative, b.CreateFNeg(size), size);
}

Value* EmitRealToWide(Builder& b, Value* value, Type* wide) {
  const llvm::fltSemantics& format = value->getType()->getFltSemantics();
  const unsigned fraction_bits = llvm::APFloat::semanticsPrecision(format) - 1;
  const uint64_t one = uint64_t{1} << fraction_bits;
  Value* bits = AsBits(b, value);
  Value* digits = b.CreateZExt(b.CreateOr(b.CreateAnd(bits, one - 1), one), wide);
  Value* exponent = b.CreateZExt(b.CreateLShr(b.CreateShl(bits, 1), fraction_bits + 1), wide);
  Value* bias = Like(digits, llvm::APFloat::semanticsMaxExponent(format));
  Value* up = b.CreateSub(b.CreateSub(exponent, bias), Like(digits, fraction_bits));
  Value* size = b.CreateSelect(b.CreateIsNeg(up), b.CreateLShr(digits, b.CreateNeg(up)),
                               b.CreateShl(digits, up));
  size = b.CreateSelect(b.CreateICmpULT(exponent, bias), Like(digits, 0), size);
  return b.CreateSelect(b.CreateIsNeg(bits), b.CreateNeg(size), size);
}

Value* EmitSaturated(Builder& b, Value* value, Type* type, bool is_signed) {
  const unsigned bits = type->getIntegerBitWidth();
  const APInt least = is_signed ? APInt::getSignedMinValue(bits) : APInt(bits, 0);
  Value* result = is_signed ? b.CreateFPToSI(value, type) : b.CreateFPToUI(value, type);
  for (const APInt& limit : {least, ~least}) {
    llvm::APFloat real(value->getType()->getFltSemantics());
    real.convertFromAPInt(limit, is_signed, llvm::APFloat::rmTowardZero);
    Value* beyond = b.CreateFCmp(limit == least ? llvm::CmpInst::FCMP_OLT : llvm::CmpInst::FCMP_OGT,
                                 value, llvm::ConstantFP::get(value->getType(), real));
    result = b.CreateSelect(beyond, b.getInt(limit), result);
  }
  return b.CreateSelect(b.CreateFCmpUNO(value, value), Like(result, 0), result);
}

Value* EmitVectorCast(Builder& b, Value* value, Type* type) {
  Value* bits = nullptr;
  if (auto* from = llvm::dyn_cast<llvm::FixedVectorType>(value->getType())) {
    bits = b.getIntN(BitsOf(value), 0);
    for (unsigned i = 0; i < from->getNumElements(); ++i) {
      Value* element = b.CreateZExt(AsBits(b, b.CreateExtractElement(value, i)), bits->getType());
      bits = b.CreateOr(bits, b.CreateShl(element, i * from->getScalarSizeInBits()));
    }
  } else {
    bits = AsBits(b, value);
  }
  auto* to = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (to == nullptr) return b.CreateBitCast(bits, type);
  Value* result = llvm::PoisonValue::get(to);
  const unsigned size = to->getScalarSizeInBits();
  for (unsigned i = 0; i < to->getNumElements(); ++i) {
    Value* element = b.CreateTrunc(b.CreateLShr(bits, i * size), b.getIntNTy(size));
    result = b.CreateInsertElement(result, b.CreateBitCast(element, to->getElementType()), i);
  }
  return result;
}

Value* ExpandCast(Builder& b, llvm::CastInst& cast) {
  Value* value = cast.getOperand(0);
  Type* type = cast.getType();
  if (value->getType() == type) return value;
  if (llvm::isa<llvm::BitCastInst>(cast) &&
      (type->isVectorTy() || value->getType()->isVectorTy())) {
    return EmitVectorCast(b, value, type);
  }
  if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(cast) && BitsOf(value) > 64) {
    return EmitWideToReal(b, value, type, llvm::isa<llvm::SIToFPInst>(cast));
  }
  const bool is_wide = llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast) && BitsOf(&cast) > 64;
  return is_wide && IsNative(value->getType()) ? EmitRealToWide(b, value, type) : nullptr;
}

// ---- Floating point -----------------------------------------------------------------------------

Value* EmitIsOfClass(Builder& b, Value* value, uint64_t classes) {
  const llvm::fltSemantics& format = value->getType()->getFltSemantics();
  Value* bits = AsBits(b, value);
  Value* size = b.CreateAnd(bits, APInt::getSignedMaxValue(BitsOf(value)));
  const APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
  // Each class with the least size in it, from the smallest up.
  const std::pair<llvm::FPClassTest, APInt> starts[] = {
      {llvm::fcZero, APInt(BitsOf(value), 0)},
      {llvm::fcSubnormal, APInt(BitsOf(value), 1)},
      {llvm::fcNormal, llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt()},
      {llvm::fcInf, infinity},
      {llvm::fcSNan, infinity + 1},
      {llvm::fcQNan, llvm::APFloat::getQNaN(format).bitcastToAPInt()}};
  Value* found = b.getInt32(0);
  for (const auto& [kind, start] : starts) {
    found = b.CreateSelect(b.CreateICmpUGE(size, b.getInt(start)), b.getInt32(kind), found);
  }
  Value* wanted =
      b.CreateSelect(b.CreateIsNeg(bits), b.getInt32(classes & ~unsigned{llvm::fcPositive}),
                     b.getInt32(classes & ~unsigned{llvm::fcNegative}));
  return b.CreateIsNotNull(b.CreateAnd(found, wanted));
}

// NaN wins, and -0 is less than +0.
Value* EmitExtremum(Builder& b, Value* x, Value* y, bool least) {
  Value* is_less =
      b.CreateSelect(b.CreateFCmpOEQ(x, y), b.CreateIsNeg(AsBits(b, x)), b.CreateFCmpOLT(x, y));
  return b.CreateSelect(b.CreateFCmpUNO(x, y), b.CreateFAdd(x, y),
                        b.CreateSelect(is_less, least ? x : y, least ? y : x));
}

// The C library's functions that are not one of OpenCL's.
Value* ExpandMathCall(Builder& b, llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || call.arg_empty()) return nullptr;
  Value* x = call.getArgOperand(0);
  if (!x->getType()->isFloatingPointTy()) return nullptr;
  llvm::StringRef name = callee->getName();
  if (name.consume_front("llvm.")) name = name.split('.').first;
  name.consume_back("f");
  if (name == "sincos" && call.arg_size() == 3) {
    b.CreateStore(b.CreateUnaryIntrinsic(Intrinsic::sin, x), call.getArgOperand(1));
    return b.CreateStore(b.CreateUnaryIntrinsic(Intrinsic::cos, x), call.getArgOperand(2));
  }
  if (!name.consume_front("ll") && !name.consume_front("l")) return nullptr;
  if ((name != "rint" && name != "round") || !call.getType()->isIntegerTy()) return nullptr;
  return b.CreateFPToSI(
      b.CreateUnaryIntrinsic(name == "rint" ? Intrinsic::rint : Intrinsic::round, x),
      call.getType());
}

Value* ExpandIntrinsic(Builder& b, llvm::IntrinsicInst& call) {
  // Arrays of run-time size are on the heap by now.
  if (call.getIntrinsicID() == Intrinsic::stacksave)
    return llvm::Constant::getNullValue(call.getType());
  if (call.arg_empty() || call.getType()->isVectorTy()) return nullptr;
  Value* x = call.getArgOperand(0);
  Value* y = call.getArgOperand(call.arg_size() - 1);
  if (auto* checked = llvm::dyn_cast<llvm::BinaryOpIntrinsic>(&call))
    return EmitChecked(b, *checked);
  if (auto* extremum = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call)) {
    return b.CreateSelect(b.CreateICmp(extremum->getPredicate(), x, y), x, y);
  }
  if (auto* order = llvm::dyn_cast<llvm::CmpIntrinsic>(&call)) {
    return b.CreateSub(b.CreateZExt(b.CreateICmp(order->getGTPredicate(), x, y), call.getType()),
                       b.CreateZExt(b.CreateICmp(order->getLTPredicate(), x, y), call.getType()));
  }
  switch (const Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::abs:
      return b.CreateSelect(b.CreateIsNeg(x), b.CreateNeg(x), x);
    case Intrinsic::bswap:
    case Intrinsic::bitreverse:
      return EmitReversal(b, x, id == Intrinsic::bswap ? 8 : 1);
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return EmitFunnelShift(b, call);
    case Intrinsic::fptosi_sat:
    case Intrinsic::fptoui_sat:
      return EmitSaturated(b, x, call.getType(), id == Intrinsic::fptosi_sat);
    case Intrinsic::is_fpclass:
      return EmitIsOfClass(b, x, codegen::ConstantOperand(call, 1));
    case Intrinsic::minimum:
    case Intrinsic::maximum:
      return EmitExtremum(b, x, y, id == Intrinsic::minimum);
    case Intrinsic::ptrmask:
      return b.CreateIntToPtr(b.CreateAnd(AsBits(b, x), y), call.getType());
    case Intrinsic::invariant_start:
      return y;
    case Intrinsic::annotation:
    case Intrinsic::arithmetic_fence:
    case Intrinsic::canonicalize:
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::ptr_annotation:
    case Intrinsic::strip_invariant_group:
      return x;
    default:
      return ExpandMathCall(b, call);
  }
}

// ---- Atomics ------------------------------------------------------------------------------------

// Replaces the value at `address` by what `update` makes of it, through a compare-and-swap of the
// word that holds it. Returns the old value.
Value* EmitSwapLoop(Builder& b, Value* address, Type* type, llvm::AtomicOrdering ordering,
                    llvm::function_ref<Value*(Value*)> update) {
  const unsigned bits = b.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
  Type* word_type = b.getIntNTy(std::max(bits, 32U));
  Value* shift = llvm::ConstantInt::get(word_type, 0);
  if (bits < 32) {
    Value* offset = b.CreateAnd(AsBits(b, address), 3);
    address = b.CreatePtrAdd(address, b.CreateNeg(offset));
    shift = b.CreateTrunc(b.CreateShl(offset, 3), word_type);
  }
  llvm::LoadInst* first = b.CreateLoad(word_type, address);
  first->setAtomic(llvm::AtomicOrdering::Monotonic);
  llvm::BasicBlock* before = b.GetInsertBlock();
  llvm::BasicBlock* loop = before->splitBasicBlock(b.GetInsertPoint());
  llvm::BasicBlock* after = loop->splitBasicBlock(loop->begin());
  loop->getTerminator()->eraseFromParent();
  b.SetInsertPoint(loop);
  llvm::PHINode* word = b.CreatePHI(word_type, 2);
  Value* old_bits = b.CreateTrunc(b.CreateLShr(word, shift), b.getIntNTy(bits));
  Value* old = b.CreateBitOrPointerCast(old_bits, type);
  Value* change = b.CreateZExt(b.CreateXor(old_bits, AsBits(b, update(old))), word_type);
  Value* outcome = b.CreateAtomicCmpXchg(
      address, word, b.CreateXor(word, b.CreateShl(change, shift)), {}, ordering,
      llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering));
  word->addIncoming(first, before);
  word->addIncoming(b.CreateExtractValue(outcome, 0), loop);
  b.CreateCondBr(b.CreateExtractValue(outcome, 1), after, loop);
  b.SetInsertPoint(after, after->begin());
  return old;
}

Value* ExpandAtomic(Builder& b, Instruction& atomic) {
  if (llvm::isa<llvm::FenceInst>(atomic)) return nullptr;
  auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic);
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic);
  auto* modify = llvm::dyn_cast<AtomicRMWInst>(&atomic);
  Value* address = atomic.getOperand(store != nullptr ? 1 : 0);
  Value* operand = load != nullptr ? load : atomic.getOperand(store != nullptr ? 0 : 1);
  Type* type = operand->getType();
  const bool is_instruction = modify == nullptr || (modify->getOperation() <= AtomicRMWInst::UMin &&
                                                    modify->getOperation() != AtomicRMWInst::Nand);
  if (BitsOf(operand) > 64 ||
      (is_instruction && (type->isIntegerTy(32) || type->isIntegerTy(64)))) {
    return nullptr;
  }
  if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&atomic)) {
    Value* old = EmitSwapLoop(b, address, type, exchange->getMergedOrdering(), [&](Value* seen) {
      return b.CreateSelect(b.CreateICmpEQ(seen, operand), exchange->getNewValOperand(), seen);
    });
    return EmitPair(b, atomic.getType(), old, b.CreateICmpEQ(old, operand));
  }
  const llvm::AtomicOrdering ordering = load != nullptr    ? load->getOrdering()
                                        : store != nullptr ? store->getOrdering()
                                                           : modify->getOrdering();
  return EmitSwapLoop(b, address, type,
                      llvm::getMergedAtomicOrdering(ordering, llvm::AtomicOrdering::Monotonic),
                      [&](Value* seen) {
                        if (modify == nullptr) return load != nullptr ? seen : operand;
                        return llvm::buildAtomicRMWValue(modify->getOperation(), b, seen, operand);
                      });
}

// -------------------------------------------------------------------------------------------------

// What takes the instruction's place, or null.
Value* Expand(Instruction& instruction) {
  Builder b(&instruction);
  if (instruction.isAtomic()) return ExpandAtomic(b, instruction);
  if (llvm::isa<llvm::FreezeInst>(instruction)) return instruction.getOperand(0);
  if (auto* compare = llvm::dyn_cast<llvm::FCmpInst>(&instruction)) {
    const bool always = compare->getPredicate() == llvm::CmpInst::FCMP_TRUE;
    return always || compare->getPredicate() == llvm::CmpInst::FCMP_FALSE ? b.getInt1(always)
                                                                          : nullptr;
  }
  if (auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction)) return ExpandCast(b, *cast);
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return ExpandIntrinsic(b, *call);
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return ExpandMathCall(b, *call);
  auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  if (step == nullptr || step->getType()->isVectorTy() ||
      (step->getSourceElementType()->isIntegerTy(8) && step->getNumIndices() == 1 &&
       step->getOperand(1)->getType()->isIntegerTy(64))) {
    return nullptr;
  }
  return b.CreatePtrAdd(step->getPointerOperand(),
                        llvm::emitGEPOffset(&b, step->getDataLayout(), step), "",
                        step->getNoWrapFlags());
}

bool IsHint(const llvm::IntrinsicInst& call) {
  return call.getType()->isVoidTy() &&
         (call.isAssumeLikeIntrinsic() ||
          llvm::is_contained({Intrinsic::donothing, Intrinsic::fake_use, Intrinsic::prefetch,
                              Intrinsic::stackrestore},
                             call.getIntrinsicID()));
}

// Returns whether it did.
bool Replace(Instruction& instruction) {
  auto* division = llvm::dyn_cast<llvm::BinaryOperator>(&instruction);
  if (division != nullptr && division->isIntDivRem() && BitsOf(division) > 64) {
    const bool is_quotient =
        division->getOpcode() == Instruction::SDiv || division->getOpcode() == Instruction::UDiv;
    return is_quotient ? llvm::expandDivision(division) : llvm::expandRemainder(division);
  }
  auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (auto* set = llvm::dyn_cast<llvm::MemSetInst>(&instruction)) {
    llvm::expandMemSetAsLoop(set);
  } else if (auto* move = llvm::dyn_cast<llvm::MemMoveInst>(&instruction)) {
    llvm::expandMemMoveAsLoop(move, llvm::TargetTransformInfo(move->getDataLayout()));
  } else if (Value* replacement = Expand(instruction)) {
    if (!instruction.use_empty()) instruction.replaceAllUsesWith(replacement);
  } else if (call == nullptr || !IsHint(*call)) {
    return false;
  }
  instruction.eraseFromParent();
  return true;
}

}  // namespace

void ExpandOperations(llvm::Function& function) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Instruction* instruction :
         llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
      changed |= Replace(*instruction);
    }
  }
}

}  // namespace hetc::plugins::spirv
