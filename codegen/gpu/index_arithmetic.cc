#include "codegen/gpu/index_arithmetic.h"

#include "codegen/kernel_form.h"
#include "codegen/lockstep/tile.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

namespace hetc::codegen {
namespace {

// LLVM's own analyses lose the range of a widened number at the first subtraction.
llvm::ConstantRange RangeOf(llvm::Value* value, int depth) {
  if (auto* known = llvm::dyn_cast<llvm::ConstantInt>(value)) return {known->getValue()};
  const unsigned bits = value->getType()->getIntegerBitWidth();
  auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  if (step == nullptr || depth == 0) return llvm::ConstantRange::getFull(bits);
  auto operand = [&](unsigned i) { return RangeOf(step->getOperand(i), depth - 1); };
  if (auto* arithmetic = llvm::dyn_cast<llvm::BinaryOperator>(step))
    return operand(0).binaryOp(arithmetic->getOpcode(), operand(1));
  if (llvm::isa<llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst>(step))
    return operand(0).castOp(llvm::cast<llvm::CastInst>(step)->getOpcode(), bits);
  if (llvm::isa<llvm::SelectInst>(step))
    return operand(1).unionWith(operand(2), llvm::ConstantRange::Signed);
  if (auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(step))
    return llvm::ConstantRange::intrinsic(extreme->getIntrinsicID(), {operand(0), operand(1)});
  return llvm::ConstantRange::getFull(bits);
}

llvm::Function* DefineQuotient(llvm::Module& module, llvm::StringRef name) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type* wide = builder.getInt64Ty();
  llvm::Function* function = DefineFunction(builder, module, name, wide, {wide, wide});
  function->addFnAttr(llvm::Attribute::AlwaysInline);
  function->setDoesNotAccessMemory();
  llvm::Value* a = function->getArg(0);
  llvm::Value* b = function->getArg(1);
  llvm::BasicBlock* entry = builder.GetInsertBlock();
  auto* narrow = llvm::BasicBlock::Create(module.getContext(), "", function);
  auto* by_bits = llvm::BasicBlock::Create(module.getContext(), "", function);
  auto* done = llvm::BasicBlock::Create(module.getContext(), "", function);
  builder.CreateCondBr(builder.CreateIsNull(builder.CreateLShr(builder.CreateOr(a, b), 32)), narrow,
                       by_bits);
  builder.SetInsertPoint(narrow);
  llvm::Value* divisor = builder.CreateTrunc(b, builder.getInt32Ty());
  builder.CreateRet(builder.CreateZExt(
      builder.CreateUDiv(builder.CreateTrunc(a, builder.getInt32Ty()), divisor), wide));

  // The quotient has a bit if the dividend still holds the divisor that many times.
  builder.SetInsertPoint(by_bits);
  llvm::PHINode* shift = builder.CreatePHI(wide, 2);
  llvm::PHINode* rest = builder.CreatePHI(wide, 2);
  llvm::PHINode* found = builder.CreatePHI(wide, 2);
  llvm::Value* fits = builder.CreateICmpUGE(builder.CreateLShr(rest, shift), b);
  llvm::Value* quotient =
      builder.CreateOr(builder.CreateShl(found, 1), builder.CreateZExt(fits, wide));
  shift->addIncoming(builder.getInt64(62), entry);
  shift->addIncoming(builder.CreateSub(shift, builder.getInt64(1)), by_bits);
  rest->addIncoming(a, entry);
  rest->addIncoming(
      builder.CreateSelect(fits, builder.CreateSub(rest, builder.CreateShl(b, shift)), rest),
      by_bits);
  found->addIncoming(builder.getInt64(0), entry);
  found->addIncoming(quotient, by_bits);
  lockstep::Tile::KeepAsItIs(*builder.CreateCondBr(builder.CreateIsNull(shift), done, by_bits));
  builder.SetInsertPoint(done);
  builder.CreateRet(quotient);
  return function;
}

}  // namespace

bool FitsIn31Bits(llvm::Value* count) {
  constexpr int kDeepest = 8;
  const llvm::ConstantRange range = RangeOf(count, kDeepest);
  // A count is never negative, whatever its operands may be by themselves.
  return !range.isFullSet() && range.getSignedMax().sle(int64_t{1} << 31);
}

llvm::Value* EmitQuotient(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) {
  constexpr char kName[] = "hetc_quotient";
  if (llvm::isa<llvm::Constant>(b)) return builder.CreateUDiv(a, b);
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::Function* function = module.getFunction(kName);
  return builder.CreateCall(function != nullptr ? function : DefineQuotient(module, kName), {a, b});
}

}  // namespace hetc::codegen
