#include "plugins/targets/emu/translate/vendor_calls.h"

#include <optional>
#include <string>
#include <utility>

#include "codegen/kernel_form.h"
#include "codegen/math_calls.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "plugins/targets/emu/translate/inline_ptx.h"

namespace hetc::emu {
namespace {

using Values = llvm::SmallVector<llvm::Value*>;

struct Synonym {
  llvm::StringRef name;
  llvm::StringRef usual;
};

// Of math functions, without their family's prefix and their type.
// clang-format off
constexpr Synonym kMathSynonyms[] = {
    {"i0", "cyl_bessel_i0"}, {"i1", "cyl_bessel_i1"}, {"len3", "norm3d"}, {"len4", "norm4d"},
    {"rlen3", "rnorm3d"}, {"rlen4", "rnorm4d"}, {"ncdf", "normcdf"}, {"ncdfinv", "normcdfinv"},
    {"pown", "powi"}, {"rsq", "rsqrt"}, {"finitef", "isfinite"}, {"isfinited", "isfinite"},
    {"isinfd", "isinf"}, {"isnand", "isnan"}, {"signbitd", "signbit"},
};
// Of other functions, and the library's.
constexpr Synonym kSynonyms[] = {
    {"ockl_clz_u32", "math_clz"}, {"ockl_clz_u64", "math_clzll"}, {"ockl_sadd_u32", "math_usad"},
    {"ockl_mul24_i32", "math_mul24"}, {"ockl_mul24_u32", "math_umul24"},
    {"ockl_mul_hi_i32", "math_mulhi"}, {"ockl_mul_hi_u32", "math_umulhi"},
    {"nvvm.mulhi.i", "math_mulhi"}, {"nvvm.mulhi.ui", "math_umulhi"},
    {"nvvm.mulhi.ll", "math_mul64hi"}, {"nvvm.mulhi.ull", "math_umul64hi"},
    {"readcyclecounter", "nvvm.read.ptx.sreg.clock64"}, {"debugtrap", "trap"},
};
// clang-format on

// The suffixes of libdevice and of OCML, in the order of the library's Rounding.
constexpr Synonym kRoundings[] = {{"rn", "rte"}, {"rz", "rtz"}, {"ru", "rtp"}, {"rd", "rtn"}};

llvm::StringRef Usual(llvm::StringRef name, llvm::ArrayRef<Synonym> synonyms) {
  const Synonym* found = std::ranges::find(synonyms, name, &Synonym::name);
  return found != synonyms.end() ? found->usual : name;
}

// "amdgcn.ballot" for "amdgcn.ballot.i32".
llvm::StringRef WithoutTypes(llvm::StringRef name) {
  while (true) {
    const auto [rest, last] = name.rsplit('.');
    const bool is_type =
        last.size() > 1 && llvm::StringRef("ifp").contains(last[0]) && llvm::isDigit(last[1]);
    if (!is_type) return name;
    name = rest;
  }
}

class Replacer {
 public:
  Replacer(llvm::CallInst& call, const Library& library)
      : call_(call), library_(library), builder_(&call), arguments_(call.args()) {}

  // Null if there is none.
  llvm::Value* Emit(llvm::StringRef name) {
    const bool is_intrinsic = name.consume_front("llvm.");
    name = is_intrinsic ? WithoutTypes(name) : name.ltrim('_');
    if (llvm::Value* value =
            library_.EmitCall(builder_, Usual(name, kSynonyms), call_.getType(), arguments_)) {
      return value;
    }
    if (is_intrinsic) return EmitIntrinsic(name);
    if (name == "nvvm_reflect") return llvm::Constant::getNullValue(call_.getType());
    if (name.consume_front("nv_")) {
      name.consume_front("fast_");
      return EmitMath(name, call_.getType(), arguments_);
    }
    if (!name.consume_front("ocml_")) return nullptr;
    name.consume_front("native_");
    return EmitForEachElement(name.rsplit('_').first);
  }

 private:
  llvm::Value* EmitIntrinsic(llvm::StringRef name) {
    if (name.consume_front("nvvm.atomic.")) {
      const auto rest = llvm::ArrayRef(arguments_).drop_front();
      return EmitAtomic(builder_, name.split('.').first, /*is_signed=*/true, arguments_[0], rest);
    }
    if (name == "nvvm.reflect") return builder_.getInt32(0);
    if (name == "amdgcn.icmp" || name == "amdgcn.fcmp") {
      const auto predicate = llvm::CmpInst::Predicate(codegen::ConstantOperand(call_, 2));
      return library_.EmitCall(builder_, "amdgcn.ballot", call_.getType(),
                               builder_.CreateCmp(predicate, arguments_[0], arguments_[1]));
    }
    if (!name.consume_front("amdgcn.")) return nullptr;
    if (name == "log") return EmitForEachElement("log2");
    constexpr llvm::StringLiteral kPlainMath[] = {"exp2", "rcp", "rsq", "sqrt"};
    return llvm::is_contained(kPlainMath, name) ? EmitForEachElement(name) : nullptr;
  }

  // For names that leave the type to the arguments, which may be halves or vectors of them.
  llvm::Value* EmitForEachElement(llvm::StringRef name) {
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(call_.getType());
    if (vector == nullptr) return EmitTyped(name, call_.getType(), arguments_);
    llvm::Value* result = llvm::PoisonValue::get(vector);
    for (unsigned i = 0; i < vector->getNumElements(); ++i) {
      Values elements = arguments_;
      for (llvm::Value*& value : elements) {
        if (value->getType()->isVectorTy()) value = builder_.CreateExtractElement(value, i);
      }
      llvm::Value* element = EmitTyped(name, vector->getElementType(), elements);
      if (element == nullptr) return nullptr;
      result = builder_.CreateInsertElement(result, element, i);
    }
    return result;
  }

  llvm::Value* EmitTyped(llvm::StringRef name, llvm::Type* result, const Values& arguments) {
    if (arguments.empty()) return nullptr;
    const bool is_double = arguments[0]->getType()->isDoubleTy();
    const auto [operation, suffix] = name.split('_');
    const Synonym* rounding = std::ranges::find(kRoundings, suffix, &Synonym::usual);
    if (rounding == std::end(kRoundings)) {
      return EmitMath((Usual(name, kMathSynonyms) + (is_double ? "" : "f")).str(), result,
                      arguments);
    }
    const std::string typed = operation == "fma" ? (is_double ? "fma" : "fmaf")
                                                 : ((is_double ? "d" : "f") + operation).str();
    return EmitMath(typed + "_" + rounding->name.str(), result, arguments);
  }

  // `name` is libdevice's.
  llvm::Value* EmitMath(llvm::StringRef name, llvm::Type* result, Values arguments) {
    auto [operation, suffix] = name.rsplit('_');
    if (const Synonym* rounding = std::ranges::find(kRoundings, suffix, &Synonym::name);
        rounding != std::end(kRoundings)) {
      operation.consume_back("_ieee");
      arguments.push_back(builder_.getInt32(rounding - kRoundings));
      return library_.EmitCall(builder_, "rounded_" + operation, result, arguments);
    }
    name = Usual(name, kMathSynonyms);
    if (codegen::IsDeviceMathFunction(name)) return EmitLibmCall(name, result, arguments);
    if (library_.Find("math_" + name) == nullptr) name.consume_back("f");
    return library_.EmitCall(builder_, "math_" + name, result, arguments);
  }

  llvm::Value* EmitLibmCall(llvm::StringRef name, llvm::Type* result, Values arguments) {
    const auto as_in_c = [&](llvm::Type* type) -> llvm::Type* {
      if (type->isPointerTy()) return builder_.getPtrTy();
      return type->isHalfTy() ? builder_.getFloatTy() : type;
    };
    for (llvm::Value*& value : arguments) {
      value = Convert(builder_, value, as_in_c(value->getType()));
    }
    return Convert(builder_, codegen::EmitCall(builder_, name, as_in_c(result), arguments), result);
  }

  llvm::CallInst& call_;
  const Library& library_;
  llvm::IRBuilder<> builder_;
  Values arguments_;
};

// A declaration whose address is taken gets a body, which calls it.
void DefineForPointers(llvm::Function& function, const Library& library) {
  const llvm::Function* known = library.Find(DeviceName(function).ltrim('_'));
  if (known == nullptr || known->getFunctionType() != function.getFunctionType()) return;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  const Values arguments(llvm::make_pointer_range(function.args()));
  llvm::Value* result =
      codegen::EmitCall(builder, known->getName(), function.getReturnType(), arguments);
  builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  function.setSubprogram(nullptr);
}

}  // namespace

llvm::StringRef DeviceName(const llvm::GlobalValue& symbol) {
  llvm::StringRef name = symbol.getName();
  name.consume_back(kDeviceSuffix);
  return name;
}

void ReplaceVendorCalls(llvm::Module& device, const Library& library) {
  llvm::SmallVector<llvm::CallInst*, 0> calls;
  for (llvm::Function& function : device) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr ? callee->isDeclaration() : call != nullptr && call->isInlineAsm()) {
        calls.push_back(call);
      }
    }
  }
  for (llvm::CallInst* call : calls) {
    llvm::Value* value =
        call->isInlineAsm() ? EmitInlinePtx(*call, library)
                            : Replacer(*call, library).Emit(DeviceName(*call->getCalledFunction()));
    if (value == nullptr) continue;
    if (!call->use_empty()) call->replaceAllUsesWith(value);
    call->eraseFromParent();
  }
  for (llvm::Function& function : device) {
    if (function.isDeclaration() && function.hasAddressTaken())
      DefineForPointers(function, library);
  }
}

}  // namespace hetc::emu
