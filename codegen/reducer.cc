#include "codegen/reducer.h"

#include <optional>

#include "codegen/kernel_form.h"
#include "llvm/IR/Module.h"

namespace hetc::codegen {
namespace {

using Op = ReductionOperator;
using llvm::AtomicRMWInst;

bool IsLogical(Op op) {
  return op == Op::kAnd || op == Op::kOr || op == Op::kEqual || op == Op::kNotEqual;
}

// What an operator amounts to on zeros and ones.
Op OnBooleans(Op op) {
  switch (op) {
    case Op::kAdd:
    case Op::kMax:
    case Op::kBitOr:
      return Op::kOr;
    case Op::kMultiply:
    case Op::kMin:
    case Op::kBitAnd:
      return Op::kAnd;
    case Op::kBitXor:
      return Op::kNotEqual;
    default:
      return op;
  }
}

llvm::Constant* Number(llvm::Type* type, int value) {
  if (auto* complex = llvm::dyn_cast<llvm::StructType>(type)) {
    llvm::Type* part = complex->getElementType(0);
    return llvm::ConstantStruct::get(complex, {Number(part, value), Number(part, 0)});
  }
  return type->isIntOrIntVectorTy() ? llvm::ConstantInt::getSigned(type, value)
                                    : llvm::ConstantFP::get(type, value);
}

llvm::Value* IsTrue(llvm::IRBuilderBase& builder, llvm::Value* value) {
  if (value->getType()->isStructTy()) {
    llvm::Value* real = IsTrue(builder, builder.CreateExtractValue(value, 0));
    return builder.CreateOr(real, IsTrue(builder, builder.CreateExtractValue(value, 1)));
  }
  llvm::Constant* zero = Number(value->getType(), 0);
  return value->getType()->isIntOrIntVectorTy() ? builder.CreateICmpNE(value, zero)
                                                : builder.CreateFCmpUNE(value, zero);
}

llvm::Value* CombineLogical(llvm::IRBuilderBase& builder, Op op, llvm::Value* a, llvm::Value* b) {
  llvm::Value* left = IsTrue(builder, a);
  llvm::Value* right = IsTrue(builder, b);
  llvm::Value* result = op == Op::kAnd     ? builder.CreateAnd(left, right)
                        : op == Op::kOr    ? builder.CreateOr(left, right)
                        : op == Op::kEqual ? builder.CreateICmpEQ(left, right)
                                           : builder.CreateXor(left, right);
  return builder.CreateSelect(result, Number(a->getType(), 1), Number(a->getType(), 0));
}

llvm::Value* CombineComplex(llvm::IRBuilderBase& builder, Op op, llvm::Value* a, llvm::Value* b) {
  llvm::Value* a_real = builder.CreateExtractValue(a, 0);
  llvm::Value* a_imaginary = builder.CreateExtractValue(a, 1);
  llvm::Value* b_real = builder.CreateExtractValue(b, 0);
  llvm::Value* b_imaginary = builder.CreateExtractValue(b, 1);
  auto pack = [&](llvm::Value* real, llvm::Value* imaginary) {
    return builder.CreateInsertValue(builder.CreateInsertValue(a, real, 0), imaginary, 1);
  };
  if (op == Op::kAdd) {
    llvm::Value* real = builder.CreateFAdd(a_real, b_real);
    return pack(real, builder.CreateFAdd(a_imaginary, b_imaginary));
  }
  llvm::Value* products[] = {
      builder.CreateFMul(a_real, b_real), builder.CreateFMul(a_imaginary, b_imaginary),
      builder.CreateFMul(a_real, b_imaginary), builder.CreateFMul(a_imaginary, b_real)};
  llvm::Value* real = builder.CreateFSub(products[0], products[1]);
  return pack(real, builder.CreateFAdd(products[2], products[3]));
}

std::optional<AtomicRMWInst::BinOp> AtomicInstruction(const Reducer& reducer) {
  if (reducer.kind == ScalarKind::kBoolean || reducer.kind == ScalarKind::kComplex ||
      reducer.type->getPrimitiveSizeInBits() > 64) {
    return std::nullopt;
  }
  if (reducer.kind == ScalarKind::kFloat) {
    return reducer.op == Op::kAdd ? std::optional(AtomicRMWInst::FAdd) : std::nullopt;
  }
  const bool is_signed = reducer.kind == ScalarKind::kSigned;
  switch (reducer.op) {
    case Op::kAdd:
      return AtomicRMWInst::Add;
    case Op::kMax:
      return is_signed ? AtomicRMWInst::Max : AtomicRMWInst::UMax;
    case Op::kMin:
      return is_signed ? AtomicRMWInst::Min : AtomicRMWInst::UMin;
    default:
      return std::nullopt;
  }
}

// Stores nothing if the value stays the same, as a maximum mostly does.
void EmitCompareAndSwapLoop(llvm::IRBuilderBase& builder, const Reducer& reducer,
                            llvm::Value* target, llvm::Value* value, llvm::SyncScope::ID scope) {
  constexpr auto kRelaxed = llvm::AtomicOrdering::Monotonic;
  llvm::BasicBlock* entry = builder.GetInsertBlock();
  const llvm::DataLayout& layout = entry->getDataLayout();
  llvm::Type* bits = builder.getIntNTy(layout.getTypeAllocSizeInBits(reducer.type));
  const llvm::Align alignment = layout.getABITypeAlign(reducer.type);
  llvm::Value* slot = builder.CreateAlloca(bits);
  llvm::LoadInst* first = builder.CreateAlignedLoad(bits, target, alignment);
  first->setAtomic(kRelaxed, scope);
  auto add_block = [&] {
    return llvm::BasicBlock::Create(entry->getContext(), "", entry->getParent());
  };
  llvm::BasicBlock* retry = add_block();
  llvm::BasicBlock* swap = add_block();
  llvm::BasicBlock* done = add_block();
  builder.CreateBr(retry);

  builder.SetInsertPoint(retry);
  llvm::PHINode* old = builder.CreatePHI(bits, 2);
  old->addIncoming(first, entry);
  builder.CreateStore(old, slot);
  builder.CreateStore(reducer.Combine(builder, builder.CreateLoad(reducer.type, slot), value),
                      slot);
  llvm::Value* updated = builder.CreateLoad(bits, slot);
  builder.CreateCondBr(builder.CreateICmpEQ(old, updated), done, swap);

  builder.SetInsertPoint(swap);
  llvm::Value* outcome =
      builder.CreateAtomicCmpXchg(target, old, updated, alignment, kRelaxed, kRelaxed, scope);
  old->addIncoming(builder.CreateExtractValue(outcome, 0), swap);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), done, retry);
  builder.SetInsertPoint(done);
}

}  // namespace

llvm::Type* Reducer::TypeFor(llvm::LLVMContext& context, ScalarKind kind, unsigned bits) {
  if (kind == ScalarKind::kComplex) {
    llvm::Type* part = TypeFor(context, ScalarKind::kFloat, bits);
    return llvm::StructType::get(part, part);
  }
  if (kind != ScalarKind::kFloat) return llvm::Type::getIntNTy(context, bits);
  switch (bits) {
    case 16:
      return llvm::Type::getHalfTy(context);
    case 32:
      return llvm::Type::getFloatTy(context);
    case 64:
      return llvm::Type::getDoubleTy(context);
    case 80:
      return llvm::Type::getX86_FP80Ty(context);
    default:
      return llvm::Type::getFP128Ty(context);
  }
}

Reducer Reducer::OfTotal(const llvm::CallInst& total) {
  return {static_cast<Op>(ConstantOperand(total, kTotalOperator)),
          static_cast<ScalarKind>(ConstantOperand(total, kTotalKind)), total.getType()};
}

std::string Reducer::Name() const {
  return std::to_string(static_cast<int>(op)) + "_" + std::to_string(static_cast<int>(kind)) + "_" +
         TypeSuffix(type);
}

llvm::Constant* Reducer::Identity() const {
  const Op effective = kind == ScalarKind::kBoolean ? OnBooleans(op) : op;
  if (effective == Op::kMax || effective == Op::kMin) {
    const bool least = effective == Op::kMax;
    if (kind == ScalarKind::kFloat) return llvm::ConstantFP::getInfinity(type, /*Negative=*/least);
    const unsigned bits = type->getIntegerBitWidth();
    if (kind == ScalarKind::kUnsigned) return Number(type, least ? 0 : -1);
    return llvm::ConstantInt::get(
        type, least ? llvm::APInt::getSignedMinValue(bits) : llvm::APInt::getSignedMaxValue(bits));
  }
  if (effective == Op::kBitAnd) return Number(type, -1);
  const bool one = effective == Op::kMultiply || effective == Op::kAnd || effective == Op::kEqual;
  return Number(type, one ? 1 : 0);
}

llvm::Value* Reducer::Combine(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) const {
  if (kind == ScalarKind::kBoolean) return CombineLogical(builder, OnBooleans(op), a, b);
  if (IsLogical(op)) return CombineLogical(builder, op, a, b);
  if (kind == ScalarKind::kComplex) return CombineComplex(builder, op, a, b);
  const bool is_float = kind == ScalarKind::kFloat;
  const bool is_signed = kind == ScalarKind::kSigned;
  namespace Intrinsic = llvm::Intrinsic;
  switch (op) {
    case Op::kAdd:
      return is_float ? builder.CreateFAdd(a, b) : builder.CreateAdd(a, b);
    case Op::kMultiply:
      return is_float ? builder.CreateFMul(a, b) : builder.CreateMul(a, b);
    case Op::kMax:
      if (is_float) return builder.CreateMaxNum(a, b);
      return builder.CreateBinaryIntrinsic(is_signed ? Intrinsic::smax : Intrinsic::umax, a, b);
    case Op::kMin:
      if (is_float) return builder.CreateMinNum(a, b);
      return builder.CreateBinaryIntrinsic(is_signed ? Intrinsic::smin : Intrinsic::umin, a, b);
    case Op::kBitAnd:
      return builder.CreateAnd(a, b);
    case Op::kBitOr:
      return builder.CreateOr(a, b);
    default:
      return builder.CreateXor(a, b);
  }
}

llvm::Value* Reducer::EmitTotal(llvm::IRBuilderBase& builder, llvm::Value* begin,
                                llvm::Value* partial, llvm::Value* before) const {
  return EmitCall(builder, kTotalMarker + TypeSuffix(type), type,
                  {begin, partial, builder.getInt32(static_cast<int>(op)),
                   builder.getInt32(static_cast<int>(kind)), before});
}

llvm::Function* Reducer::AtomicCombiner(llvm::Module& module) const {
  const std::string name = kCombinerPrefix + Name();
  if (llvm::Function* existing = module.getFunction(name)) return existing;
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* function =
      DefineFunction(builder, module, name, builder.getVoidTy(), {builder.getPtrTy(), type});
  const llvm::SyncScope::ID scope = module.getContext().getOrInsertSyncScopeID(kDeviceScope);
  if (const auto instruction = AtomicInstruction(*this)) {
    builder.CreateAtomicRMW(*instruction, function->getArg(0), function->getArg(1),
                            llvm::MaybeAlign(), llvm::AtomicOrdering::Monotonic, scope);
  } else {
    EmitCompareAndSwapLoop(builder, *this, function->getArg(0), function->getArg(1), scope);
  }
  builder.CreateRetVoid();
  function->addParamAttr(
      0, llvm::Attribute::getWithCaptureInfo(module.getContext(), llvm::CaptureInfo::none()));
  return function;
}

}  // namespace hetc::codegen
