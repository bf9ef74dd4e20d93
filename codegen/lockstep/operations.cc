#include "codegen/lockstep/operations.h"

#include <string>

#include "codegen/kernel_form.h"
#include "codegen/math_calls.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen::lockstep {
namespace {

// Those of libmvec 2.35, by their names for double.
constexpr llvm::StringLiteral kLibraryFunctions[] = {
    "acos",  "acosh", "asin", "asinh", "atan",  "atan2", "atanh", "cbrt",  "cos",
    "cosh",  "erf",   "erfc", "exp",   "exp10", "exp2",  "expm1", "hypot", "log",
    "log10", "log1p", "log2", "pow",   "sin",   "sinh",  "tan",   "tanh"};

// Empty if the library has no such function.
llvm::StringRef LibraryName(const llvm::CallInst& call) {
  llvm::StringRef name = call.getCalledFunction()->getName();
  if (call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic) {
    name = llvm::Intrinsic::getBaseName(call.getIntrinsicID()).split('.').second;
  } else if (call.getType()->isFloatTy()) {
    name.consume_back("f");
  }
  const unsigned arity = name == "atan2" || name == "hypot" || name == "pow" ? 2 : 1;
  const bool fits =
      call.getType()->isFloatingPointTy() && call.arg_size() == arity &&
      llvm::all_of(call.args(), [&](llvm::Value* v) { return v->getType() == call.getType(); });
  return fits && llvm::is_contained(kLibraryFunctions, name) ? name : "";
}

// LLVM turns these powers into products, quotients and roots.
bool IsSimplePower(const llvm::CallInst& call) {
  auto* exponent = LibraryName(call) == "pow"
                       ? llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(1))
                       : nullptr;
  return exponent != nullptr && ((call.hasApproxFunc() && exponent->getValue().isInteger()) ||
                                 llvm::any_of(std::array{-1.0, 0.0, 0.5, 1.0, 2.0}, [&](double x) {
                                   return exponent->isExactlyValue(x);
                                 }));
}

bool StaysScalar(llvm::Intrinsic::ID id, unsigned argument) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(id, argument, /*TTI=*/nullptr);
}

llvm::Value* EmitLaneByLane(llvm::IRBuilderBase& builder, llvm::CallInst& call,
                            llvm::ArrayRef<llvm::Value*> arguments, llvm::FixedVectorType* type) {
  llvm::Value* results = llvm::PoisonValue::get(type);
  for (unsigned lane = 0; lane < type->getNumElements(); ++lane) {
    llvm::Instruction* copy = call.clone();
    for (const auto [i, argument] : llvm::enumerate(arguments)) {
      if (!llvm::isa<llvm::Constant>(call.getArgOperand(i)))
        copy->setOperand(i, builder.CreateExtractElement(argument, lane));
    }
    results = builder.CreateInsertElement(results, builder.Insert(copy), lane);
  }
  return results;
}

}  // namespace

bool HasLanes(const llvm::Type* type) {
  return type->isFloatTy() || type->isDoubleTy() || type->isPointerTy() || type->isVoidTy() ||
         llvm::any_of(std::array{1U, 8U, 16U, 32U, 64U},
                      [&](unsigned bits) { return type->isIntegerTy(bits); });
}

bool IsHint(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getType()->isVoidTy() && call->isAssumeLikeIntrinsic();
}

bool HasVectorForm(const llvm::Instruction& instruction) {
  if (IsHint(instruction) || llvm::isa<llvm::BranchInst>(instruction)) return true;
  auto has_lanes = [](const llvm::Value* value) {
    return llvm::isa<llvm::BasicBlock>(value) || HasLanes(value->getType());
  };
  if (!has_lanes(&instruction) || !llvm::all_of(instruction.operand_values(), has_lanes))
    return false;
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    const llvm::Function* callee = call->getCalledFunction();
    return callee != nullptr && callee->isDeclaration() && call->doesNotAccessMemory() &&
           !call->arg_empty() &&
           (llvm::isTriviallyVectorizable(call->getIntrinsicID()) ||
            IsDeviceMathFunction(callee->getName()));
  }
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    return !instruction.isAtomic() && !instruction.isVolatile() &&
           !llvm::getLoadStoreType(&instruction)->isIntegerTy(1);
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
                   llvm::SelectInst, llvm::GetElementPtrInst, llvm::PHINode, llvm::FreezeInst,
                   llvm::SwitchInst>(instruction);
}

CallForm FormOf(const llvm::CallInst& call) {
  if (IsSimplePower(call)) return CallForm::kInstruction;
  if (!LibraryName(call).empty()) return CallForm::kLibrary;
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  const bool has_form =
      id != llvm::Intrinsic::not_intrinsic && llvm::all_of(call.args(), [&](const llvm::Use& use) {
        return !StaysScalar(id, use.getOperandNo()) || llvm::isa<llvm::Constant>(use);
      });
  return has_form ? CallForm::kInstruction : CallForm::kLaneByLane;
}

bool IsDivisionOrRoot(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return instruction.getOpcode() == llvm::Instruction::FDiv || instruction.isIntDivRem() ||
         (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::sqrt);
}

bool IsLibraryCall(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->doesNotAccessMemory() && FormOf(*call) == CallForm::kLibrary;
}

llvm::Value* EmitVectorCall(llvm::IRBuilderBase& builder, llvm::CallInst& call,
                            llvm::ArrayRef<llvm::Value*> arguments) {
  const unsigned lanes =
      llvm::cast<llvm::FixedVectorType>(arguments.front()->getType())->getNumElements();
  auto* type = llvm::FixedVectorType::get(call.getType(), lanes);
  const CallForm form = FormOf(call);
  if (form == CallForm::kLaneByLane) return EmitLaneByLane(builder, call, arguments, type);
  if (form == CallForm::kLibrary) {
    // The letter for the instruction set, as in the vector function ABI.
    const unsigned bits = type->getPrimitiveSizeInBits();
    const char* set = bits == 512 ? "e" : bits == 256 ? "d" : "b";
    llvm::CallInst* result = EmitCall(
        builder,
        "_ZGV" + llvm::Twine(set) + "N" + llvm::Twine(lanes) + std::string(arguments.size(), 'v') +
            "_" + LibraryName(call) + (call.getType()->isFloatTy() ? "f" : ""),
        type, arguments);
    result->setDoesNotAccessMemory();
    result->addFnAttr(llvm::Attribute::WillReturn);
    return result;
  }
  const llvm::Intrinsic::ID id = IsSimplePower(call) ? llvm::Intrinsic::pow : call.getIntrinsicID();
  llvm::SmallVector<llvm::Value*> operands(arguments);
  for (unsigned i = 0; i < operands.size(); ++i) {
    if (StaysScalar(id, i)) operands[i] = call.getArgOperand(i);
  }
  llvm::CallInst* result = builder.CreateIntrinsic(type, id, operands);
  result->copyIRFlags(&call);
  return result;
}

}  // namespace hetc::codegen::lockstep
