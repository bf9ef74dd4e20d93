#include "codegen/device_library/long_double_arithmetic.h"

#include <algorithm>
#include <memory>
#include <string>

#include "codegen/device_library/embedded_library.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen {
namespace {

using llvm::Type;
using llvm::Value;
using Values = llvm::SmallVector<Value*, 4>;

bool IsLongDouble(const Value* value) { return value->getType()->getScalarType()->isX86_FP80Ty(); }

// The instruction's opcode or its intrinsic, such as "fadd" or "sqrt"; empty if it computes
// nothing.
llvm::StringRef OperationName(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    if (!llvm::Intrinsic::isOverloaded(call->getIntrinsicID())) return "";
    llvm::StringRef name = llvm::Intrinsic::getBaseName(call->getIntrinsicID());
    name.consume_front("llvm.");
    return name;
  }
  const bool computes = instruction.isUnaryOp() || instruction.isBinaryOp() ||
                        llvm::isa<llvm::FCmpInst>(instruction) ||
                        (instruction.isCast() && !llvm::isa<llvm::BitCastInst>(instruction));
  return computes ? instruction.getOpcodeName() : "";
}

// Replaces one instruction.
class Lowering {
 public:
  Lowering(llvm::Instruction& instruction, const llvm::Module& library)
      : instruction_(instruction),
        name_(OperationName(instruction)),
        library_(library),
        builder_(&instruction) {}

  Value* Lower() {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction_);
    const Values operands(call != nullptr ? call->args() : instruction_.operands());
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction_.getType());
    if (vector == nullptr) return LowerScalar(operands, instruction_.getType());
    Value* result = llvm::PoisonValue::get(vector);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      Values scalars = operands;
      for (Value*& scalar : scalars) {
        if (scalar->getType()->isVectorTy()) scalar = builder_.CreateExtractElement(scalar, lane);
      }
      Value* element = LowerScalar(scalars, vector->getElementType());
      result = builder_.CreateInsertElement(result, element, lane);
    }
    return result;
  }

 private:
  Value* LowerScalar(const Values& operands, Type* type) {
    Value* x = operands.front();
    if (name_ == "fcmp") return Compare(operands);
    if (name_ == "fpext" || name_ == "fptrunc") return ConvertFloat(x, type);
    if (name_.ends_with("itofp")) return FromInteger(x, name_ == "sitofp");
    if (name_.starts_with("fpto")) return ToInteger(x, type, name_.starts_with("fptosi"));
    if (Has(name_)) return Call(name_, operands, type);
    if (Has(name_ + "_0")) {
      return MakeStruct(type, [&](unsigned i, Type* member) {
        return Call(name_ + "_" + llvm::Twine(i), x, member);
      });
    }
    return ThroughDouble(operands, type);
  }

  static std::string Symbol(const llvm::Twine& name) {
    std::string symbol = ("f80_" + name).str();
    llvm::replace(symbol, '.', '_');
    return symbol;
  }

  bool Has(const llvm::Twine& name) const { return FindExport(library_, Symbol(name)) != nullptr; }

  // The library takes and gives floats as their bits.
  Value* Call(const llvm::Twine& name, llvm::ArrayRef<Value*> operands, Type* type) {
    const std::string symbol = Symbol(name);
    llvm::FunctionType* signature = FindExport(library_, symbol)->getFunctionType();
    Values arguments;
    for (auto [operand, parameter] : llvm::zip(operands, signature->params())) {
      Value* bits = builder_.CreateBitCast(operand, BitsType(operand->getType()));
      arguments.push_back(builder_.CreateIntCast(bits, parameter, /*isSigned=*/bits == operand));
    }
    Value* result = builder_.CreateCall(
        instruction_.getModule()->getOrInsertFunction(symbol, signature), arguments);
    return builder_.CreateBitCast(builder_.CreateSExtOrTrunc(result, BitsType(type)), type);
  }

  Type* BitsType(Type* type) { return builder_.getIntNTy(type->getScalarSizeInBits()); }
  Type* LongDouble() { return Type::getX86_FP80Ty(builder_.getContext()); }

  Value* MakeStruct(Type* type, llvm::function_ref<Value*(unsigned, Type*)> make_member) {
    Value* result = llvm::PoisonValue::get(type);
    for (unsigned i = 0; i < type->getStructNumElements(); ++i) {
      result = builder_.CreateInsertValue(result, make_member(i, type->getStructElementType(i)), i);
    }
    return result;
  }

  // A predicate is the set of the orderings that satisfy it.
  Value* Compare(const Values& operands) {
    const unsigned predicate = llvm::cast<llvm::FCmpInst>(instruction_).getPredicate();
    Value* ordering = Call("compare", operands, builder_.getInt32Ty());
    return builder_.CreateIsNotNull(builder_.CreateAnd(ordering, predicate));
  }

  Value* ConvertFloat(Value* x, Type* type) {
    Type* other = IsLongDouble(x) ? type : x->getType();
    const unsigned precision = llvm::APFloat::semanticsPrecision(other->getFltSemantics());
    Value* exponent_bits = builder_.getInt32(other->getScalarSizeInBits() - precision);
    return Call(IsLongDouble(x) ? "to_float" : "from_float",
                {x, exponent_bits, builder_.getInt32(precision)}, type);
  }

  Value* FromInteger(Value* x, bool is_signed) {
    const unsigned width = std::max(x->getType()->getIntegerBitWidth(), 128U);
    x = builder_.CreateIntCast(x, builder_.getIntNTy(width), is_signed);
    Value* negative = is_signed ? builder_.CreateIsNeg(x) : builder_.getFalse();
    x = builder_.CreateSelect(negative, builder_.CreateNeg(x), x);
    Value* scale = builder_.getIntN(width, 0);
    if (width > 128) {
      // The lowest of the leading 128 bits stands for all the rest.
      Value* zeros = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, x, builder_.getFalse());
      scale = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat,
                                             builder_.getIntN(width, width - 128), zeros);
      Value* leading = builder_.CreateLShr(x, scale);
      Value* inexact = builder_.CreateICmpNE(builder_.CreateShl(leading, scale), x);
      x = builder_.CreateOr(leading, builder_.CreateZExt(inexact, x->getType()));
    }
    return Call("from_integer", {x, negative, scale}, LongDouble());
  }

  Value* ToInteger(Value* x, Type* type, bool is_signed) {
    const unsigned width = type->getIntegerBitWidth();
    if (width <= 128) {
      return Call("to_integer", {x, builder_.getInt32(width), builder_.getInt1(is_signed)}, type);
    }
    Value* scale = builder_.CreateBinaryIntrinsic(
        llvm::Intrinsic::smax, builder_.getInt32(0),
        builder_.CreateSub(Call("frexp_1", x, builder_.getInt32Ty()), builder_.getInt32(127)));
    Value* scaled = Call("ldexp", {x, builder_.CreateNeg(scale)}, LongDouble());
    Value* leading = Call("to_integer", {scaled, builder_.getInt32(128), builder_.getTrue()}, type);
    return builder_.CreateShl(leading, builder_.CreateZExt(scale, type));
  }

  Type* AsDouble(Type* type) {
    if (type->isStructTy()) {
      return llvm::StructType::get(
          type->getContext(),
          llvm::to_vector(llvm::map_range(type->subtypes(), [&](Type* t) { return AsDouble(t); })));
    }
    return type->getScalarType()->isX86_FP80Ty() ? type->getWithNewType(builder_.getDoubleTy())
                                                 : type;
  }

  // Converts between long doubles and doubles, alone or as the members of a struct or vector.
  Value* ConvertTo(Value* x, Type* type) {
    if (x->getType() == type) return x;
    if (type->isStructTy()) {
      return MakeStruct(type, [&](unsigned i, Type* member) {
        return ConvertTo(builder_.CreateExtractValue(x, i), member);
      });
    }
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    if (vector == nullptr) return ConvertFloat(x, type);
    Value* result = llvm::PoisonValue::get(type);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      Value* element = ConvertFloat(builder_.CreateExtractElement(x, lane), type->getScalarType());
      result = builder_.CreateInsertElement(result, element, lane);
    }
    return result;
  }

  // What is left are the transcendental intrinsics.
  Value* ThroughDouble(Values operands, Type* type) {
    for (Value*& operand : operands) operand = ConvertTo(operand, AsDouble(operand->getType()));
    const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(("llvm." + name_).str());
    return ConvertTo(builder_.CreateIntrinsic(AsDouble(type), id, operands), type);
  }

  llvm::Instruction& instruction_;
  llvm::StringRef name_;
  const llvm::Module& library_;
  llvm::IRBuilder<> builder_;
};

std::string WithoutLongDoubleModifiers(llvm::StringRef format) {
  std::string result;
  bool in_conversion = false;
  for (const char c : format) {
    if (in_conversion && c == 'L') continue;
    result += c;
    in_conversion = in_conversion ? llvm::StringRef("0123456789$#-+ '.*").contains(c) : c == '%';
  }
  return result;
}

Value* FormatForDoubles(Value* format, llvm::IRBuilder<>& builder) {
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(format)) {
    Value* if_true = FormatForDoubles(choice->getTrueValue(), builder);
    Value* if_false = FormatForDoubles(choice->getFalseValue(), builder);
    return builder.CreateSelect(choice->getCondition(), if_true, if_false);
  }
  llvm::StringRef text;
  if (!llvm::getConstantStringInfo(format, text)) return format;
  return builder.CreateGlobalString(WithoutLongDoubleModifiers(text), "format");
}

void PrintAsDoubles(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  call.setArgOperand(0, FormatForDoubles(call.getArgOperand(0), builder));
  for (llvm::Use& argument : call.args()) {
    if (!argument->getType()->isX86_FP80Ty()) continue;
    argument.set(builder.CreateFPTrunc(argument, builder.getDoubleTy()));
  }
}

bool TouchesLongDouble(const llvm::Instruction& instruction) {
  return IsLongDouble(&instruction) || llvm::any_of(instruction.operand_values(), IsLongDouble);
}

}  // namespace

void LowerLongDoubleArithmetic(llvm::Module& module) {
  if (llvm::Function* print = module.getFunction("printf")) {
    for (llvm::User* user : print->users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call != nullptr && call->getCalledOperand() == print && TouchesLongDouble(*call)) {
        PrintAsDoubles(*call);
      }
    }
  }
  const std::unique_ptr<llvm::Module> library = llvm::cantFail(OpenLibrary(module.getContext()));
  for (llvm::Function& function : module) {
    for (llvm::Instruction& old : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (!TouchesLongDouble(old) || OperationName(old).empty()) continue;
      old.replaceAllUsesWith(Lowering(old, *library).Lower());
      old.eraseFromParent();
    }
  }
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.isIntrinsic() && function.use_empty()) function.eraseFromParent();
  }
}

}  // namespace hetc::codegen
