#include "codegen/gpu/legalize.h"

#include "codegen/device_code.h"
#include "codegen/device_library/device_library.h"
#include "codegen/gpu/gpu_target.h"
#include "codegen/kernel_form.h"
#include "codegen/math_calls.h"
#include "codegen/optimize.h"
#include "codegen/wide_atomics.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen {
namespace {

using llvm::Attribute;

constexpr llvm::StringLiteral kOnDeviceQueries[] = {"acc_on_device", "hetc_on_device_f"};
constexpr llvm::StringLiteral kEveryGpuHas[] = {"free", "malloc", "printf"};

void DropHostAttributes(llvm::Module& module) {
  for (llvm::Function& function : module) {
    llvm::AttributeMask dropped;
    for (const Attribute attribute : function.getAttributes().getFnAttrs()) {
      if (attribute.isStringAttribute() && !attribute.getKindAsString().starts_with("hetc.")) {
        dropped.addAttribute(attribute.getKindAsString());
      }
    }
    if (function.hasOptNone()) dropped.addAttribute(Attribute::NoInline);
    for (const auto kind :
         {Attribute::OptimizeNone, Attribute::UWTable, Attribute::StackProtect,
          Attribute::StackProtectStrong, Attribute::StackProtectReq, Attribute::SanitizeAddress,
          Attribute::SanitizeThread, Attribute::SanitizeMemory}) {
      dropped.addAttribute(kind);
    }
    function.removeFnAttrs(dropped);
    function.setAlignment(llvm::MaybeAlign());
  }
}

// Profile counters and the sanitiser's reports are the host's. A check that must not return traps.
void DropInstrumentation(llvm::Function& function) {
  if (!function.isDeclaration()) return;
  if (function.getName().starts_with("llvm.instrprof.")) {
    while (!function.use_empty())
      llvm::cast<llvm::Instruction>(function.user_back())->eraseFromParent();
  } else if (function.getName().starts_with("__ubsan_handle_")) {
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
    if (function.doesNotReturn()) builder.CreateIntrinsic(llvm::Intrinsic::trap, {});
    builder.CreateRetVoid();
    function.addFnAttr(Attribute::AlwaysInline);
  }
}

llvm::Value* EmitUnconstrained(llvm::ConstrainedFPIntrinsic& strict) {
  llvm::IRBuilder<> builder(&strict);
  const auto operands = llvm::to_vector_of<llvm::Value*>(
      llvm::ArrayRef(strict.arg_begin(), strict.getNonMetadataArgCount()));
  if (const auto* comparison = llvm::dyn_cast<llvm::ConstrainedFPCmpIntrinsic>(&strict)) {
    return builder.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
  }
  unsigned opcode = 0;
  switch (strict.getIntrinsicID()) {
#define INSTRUCTION(name, count, rounds, constrained) \
  case llvm::Intrinsic::constrained:                  \
    opcode = llvm::Instruction::name;                 \
    break;
#define CMP_INSTRUCTION(...)
#define FUNCTION(name, count, rounds, constrained) \
  case llvm::Intrinsic::constrained:               \
    return builder.CreateIntrinsic(strict.getType(), llvm::Intrinsic::name, operands);
#include "llvm/IR/ConstrainedOps.def"
    default:
      break;
  }
  if (!llvm::Instruction::isCast(opcode)) return builder.CreateNAryOp(opcode, operands);
  return builder.CreateCast(static_cast<llvm::Instruction::CastOps>(opcode), operands[0],
                            strict.getType());
}

// A GPU has no rounding modes or exception flags, and its back end lacks the strict operations.
void DropFloatingPointEnvironment(llvm::Function& function) {
  function.removeFnAttr(Attribute::StrictFP);
  for (llvm::Instruction& step : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* strict = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&step)) {
      strict->replaceAllUsesWith(EmitUnconstrained(*strict));
      strict->eraseFromParent();
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&step)) {
      call->removeFnAttr(Attribute::StrictFP);
    }
  }
}

void AnswerOnDevice(llvm::Function& query, HetcDeviceType device_type) {
  if (!query.isDeclaration() || query.arg_size() != 1 || !query.getReturnType()->isIntegerTy() ||
      !query.getArg(0)->getType()->isIntegerTy()) {
    return;
  }
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(query.getContext(), "", &query));
  auto asks_for = [&](HetcDeviceType type) {
    return builder.CreateICmpEQ(query.getArg(0),
                                llvm::ConstantInt::get(query.getArg(0)->getType(), type));
  };
  llvm::Value* any_device = asks_for(kHetcDeviceNotHost);
  builder.CreateRet(builder.CreateZExt(builder.CreateOr(any_device, asks_for(device_type)),
                                       query.getReturnType()));
  query.addFnAttr(Attribute::AlwaysInline);
}

// Functions that only a table names, such as virtual ones, need not have device code.
void DropUncalledDeclarations(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() || IsDeviceMathFunction(function.getName())) continue;
    function.replaceUsesWithIf(
        llvm::Constant::getNullValue(function.getType()),
        [](llvm::Use& use) { return !llvm::isa<llvm::Instruction>(use.getUser()); });
  }
}

// What the instruction needs that no GPU has, or nothing.
llvm::StringRef ObstacleIn(const llvm::Instruction& instruction) {
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (call->isInlineAsm()) return "inline assembly";
    const llvm::Function* callee = call->getCalledFunction();
    if (callee != nullptr && callee->getName().starts_with("llvm.x86.")) return "an x86 intrinsic";
    if (call->getIntrinsicID() == llvm::Intrinsic::vastart) return "a variable argument list";
    if (call->getIntrinsicID() == llvm::Intrinsic::threadlocal_address) {
      return "a thread-local variable";
    }
  }
  if (llvm::isa<llvm::IndirectBrInst>(instruction)) return "a computed goto";
  auto is_quad = [](const llvm::Value* value) { return value->getType()->isFP128Ty(); };
  if (llvm::isa<llvm::BinaryOperator, llvm::FCmpInst, llvm::CastInst>(instruction) &&
      (is_quad(&instruction) || is_quad(instruction.getOperand(0)))) {
    return "128-bit floating-point arithmetic";
  }
  return "";
}

llvm::SmallVector<const llvm::Function*> FunctionsReachedFrom(const llvm::Function& kernel) {
  ConstantSet roots;
  roots.insert(&kernel);
  llvm::SmallVector<const llvm::Function*> functions;
  for (const llvm::Constant* reached : ReachedFrom(roots)) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(reached)) functions.push_back(function);
  }
  return functions;
}

llvm::Error CheckCallees(const llvm::Function& kernel) {
  for (const llvm::Function* function : FunctionsReachedFrom(kernel)) {
    const llvm::StringRef name = function->getName();
    if (!function->isDeclaration() || function->isIntrinsic() || IsDeviceMathFunction(name) ||
        llvm::is_contained(kEveryGpuHas, name) || function->hasFnAttribute(kProvidedAttribute)) {
      continue;
    }
    if (name.starts_with("_Fortran")) {
      return ErrorIn(kernel, "this construct needs '" + name +
                                 "' from the Fortran runtime, which a GPU does not have");
    }
    return ErrorIn(kernel, "this construct calls '" + llvm::demangle(name) +
                               "', which has no device code; if it is yours, mark it 'acc routine' "
                               "where it is defined, and compile that file for this arch");
  }
  return llvm::Error::success();
}

void SetLock(llvm::IRBuilderBase& builder, bool held) {
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  llvm::Module& module = *function.getParent();
  llvm::Value* open = builder.getInt32(0);
  llvm::Value* lock = module.getOrInsertGlobal("hetc_lock", builder.getInt32Ty(), [&] {
    return new llvm::GlobalVariable(module, builder.getInt32Ty(), /*isConstant=*/false,
                                    llvm::GlobalValue::InternalLinkage, builder.getInt32(0),
                                    "hetc_lock");
  });
  const llvm::SyncScope::ID scope = module.getContext().getOrInsertSyncScopeID(kDeviceScope);
  if (!held) {
    builder.CreateStore(open, lock)->setAtomic(llvm::AtomicOrdering::Release, scope);
    return;
  }
  llvm::BasicBlock* spin = llvm::BasicBlock::Create(module.getContext(), "", &function);
  llvm::BasicBlock* inside = llvm::BasicBlock::Create(module.getContext(), "", &function);
  builder.CreateBr(spin);
  builder.SetInsertPoint(spin);
  llvm::Value* outcome = builder.CreateAtomicCmpXchg(
      lock, open, builder.getInt32(1), llvm::MaybeAlign(), llvm::AtomicOrdering::Acquire,
      llvm::AtomicOrdering::Monotonic, scope);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), inside, spin);
  builder.SetInsertPoint(inside);
}

void ExpandAllMathIntrinsics(llvm::Module& module) {
  for (llvm::Function& function : module) ExpandMathIntrinsics(function);
}

}  // namespace

void LeaveHost(llvm::Module& module, HetcDeviceType device_type) {
  for (const llvm::StringRef name : kOnDeviceQueries) {
    if (llvm::Function* query = module.getFunction(name)) AnswerOnDevice(*query, device_type);
  }
  for (llvm::Function& function : module) DropInstrumentation(function);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) DropFloatingPointEnvironment(function);
  }
  DropHostAttributes(module);
  for (llvm::GlobalValue& value : module.global_values()) {
    auto* function = llvm::dyn_cast<llvm::Function>(&value);
    if (!value.isDeclaration() && (function == nullptr || !IsKernel(*function))) {
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
  for (llvm::GlobalAlias& alias : module.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
  RunPasses(module, "globaldce,function(lower-invoke,unreachableblockelim),always-inline");
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setPersonalityFn(nullptr);
    function.setDoesNotThrow();
    PurifyMathCalls(function);
    if (!IsKernel(function)) Simplify(function);
  }
  DropUncalledDeclarations(module);
}

llvm::Error CheckKernel(const llvm::Function& kernel) {
  for (const llvm::Function* function : FunctionsReachedFrom(kernel)) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const llvm::StringRef obstacle = ObstacleIn(instruction); !obstacle.empty()) {
        return ErrorIn(kernel, "this construct uses " + obstacle + ", which cannot run on a GPU");
      }
    }
  }
  return llvm::Error::success();
}

llvm::Error CompleteDeviceCode(llvm::Module& module) {
  LockWideAtomics(module, SetLock);
  // The library has what some intrinsics become, and uses others itself.
  ExpandAllMathIntrinsics(module);
  if (llvm::Error error = LinkDeviceLibrary(module)) return error;
  SoftenLongDouble(module);
  ExpandAllMathIntrinsics(module);
  DropHostAttributes(module);
  RunPasses(module, "globaldce");
  for (const llvm::Function* kernel : KernelsOf(module)) {
    if (llvm::Error error = CheckCallees(*kernel)) return error;
  }
  return llvm::Error::success();
}

}  // namespace hetc::codegen
