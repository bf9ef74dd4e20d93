#include "kernels.h"

#include <string>
#include <vector>

#include "kernel_table.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/Regex.h"
#include "plugins/status.h"

namespace opencl {
namespace {

using hetc::plugins::Failure;

constexpr llvm::StringLiteral kHostPrefix = "host.";  // CL_HOST in builtins/cl_builtins.h.
constexpr llvm::StringLiteral kOwnPrefix = "opencl.";
constexpr uint64_t kLocalSpace = 3;

absl::Status CheckPrintf(const llvm::Function& printf) {
  const llvm::Regex vector_conversion("(^|[^%])(%%)*%[-+ #0-9.]*v");
  for (const llvm::User* call : printf.users()) {
    llvm::StringRef format;
    if (llvm::getConstantStringInfo(call->getOperand(0), format) &&
        vector_conversion.match(format)) {
      return Failure(printf.getParent()->getSourceFileName() +
                     ": error: printf cannot print vectors; print each element");
    }
  }
  return absl::OkStatus();
}

// Only overloaded functions have mangled names.
absl::Status CheckCallees(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration()) continue;
    if (function.getName() == "printf") HETC_RETURN_IF_ERROR(CheckPrintf(function));
    if (!function.getName().starts_with("_Z")) continue;
    return Failure(module.getSourceFileName() + ": error: the built-in function '" +
                   llvm::demangle(function.getName()) + "' is not supported");
  }
  return absl::OkStatus();
}

// Intrinsics, and what sanitizers and profiles add. Clang names the bodies of kernels that way too.
bool IsToolchains(llvm::StringRef name) {
  return name.starts_with("llvm.") || name == "printf" ||
         (name.starts_with("__") && !name.starts_with("__clang_ocl"));
}

// A file uses its own definitions, and offers them to the other .cl files. Returns whether it calls
// one of theirs.
bool SeparateFromHost(llvm::Module& module) {
  std::vector<llvm::GlobalObject*> hosts;
  bool calls_others = false;
  for (llvm::GlobalObject& object : module.global_objects()) {
    const std::string name = object.getName().str();
    if (IsToolchains(name)) continue;
    if (name.starts_with(kHostPrefix)) {
      hosts.push_back(&object);
    } else if (object.isDeclaration()) {
      object.setName(kOwnPrefix + name);
      calls_others |= llvm::isa<llvm::Function>(object);
    } else {
      object.setName(name + ".cl");
      if (object.hasLocalLinkage()) continue;
      object.setLinkage(llvm::GlobalValue::InternalLinkage);
      llvm::GlobalAlias::create(llvm::GlobalValue::WeakAnyLinkage, kOwnPrefix + name, &object);
    }
  }
  for (llvm::GlobalObject* object : hosts) {
    object->setName(object->getName().drop_front(kHostPrefix.size()).str());
  }
  return calls_others;
}

// They are the only variables with no initial value. Returns their size.
uint64_t PlaceLocalVariables(llvm::Module& module) {
  uint64_t end = 0;
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (!variable.hasInitializer() || !llvm::isa<llvm::UndefValue>(variable.getInitializer())) {
      continue;
    }
    const uint64_t offset = llvm::alignTo(end, variable.getAlign().valueOrOne());
    end = offset + module.getDataLayout().getTypeAllocSize(variable.getValueType());
    llvm::convertUsersOfConstantsToInstructions(&variable);
    for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
      auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      if (user == nullptr) continue;  // An annotation.
      llvm::IRBuilder<> builder(
          &*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      llvm::CallInst* memory = builder.CreateCall(
          module.getOrInsertFunction("hetc_cl_local_memory", builder.getPtrTy()));
      memory->setDoesNotAccessMemory();
      use.set(builder.CreatePtrAdd(memory, builder.getInt64(offset)));
    }
    if (variable.use_empty()) variable.eraseFromParent();
  }
  return end;
}

uint64_t NumberIn(const llvm::Function& kernel, llvm::StringRef list, unsigned index) {
  const llvm::MDNode* numbers = kernel.getMetadata(list);
  if (numbers == nullptr) return 0;
  return llvm::mdconst::extract<llvm::ConstantInt>(numbers->getOperand(index))->getZExtValue();
}

llvm::Function* DefineCall(llvm::Function& kernel) {
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Function* call = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), /*isVarArg=*/false),
      llvm::GlobalValue::InternalLinkage, kernel.getName() + ".call", kernel.getParent());
  // How vectors are passed depends on the processor.
  call->addFnAttrs({kernel.getContext(), kernel.getAttributes().getFnAttrs()});
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", call));
  std::vector<llvm::Value*> values;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Value* address = builder.CreateLoad(
        builder.getPtrTy(),
        builder.CreateConstGEP1_32(builder.getPtrTy(), call->getArg(0), parameter.getArgNo()));
    llvm::Type* record = parameter.getParamByValType();
    if (record == nullptr) {
      values.push_back(builder.CreateAlignedLoad(parameter.getType(), address, llvm::Align()));
      continue;
    }
    // The host's copy may be less aligned than a struct with vectors.
    llvm::AllocaInst* copy = builder.CreateAlloca(record);
    copy->setAlignment(parameter.getParamAlign().valueOrOne());
    builder.CreateMemCpy(copy, copy->getAlign(), address, llvm::Align(),
                         kernel.getDataLayout().getTypeAllocSize(record));
    values.push_back(copy);
  }
  builder.CreateCall(&kernel, values)
      ->setAttributes(kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  builder.CreateRetVoid();
  return call;
}

void AddTable(llvm::Function& kernel, llvm::StringRef name, uint64_t local_bytes,
              bool has_barriers) {
  llvm::Module& module = *kernel.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  auto global = [&](llvm::Constant* value) {
    return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, value);
  };
  std::vector<uint64_t> bytes;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Type* type =
        parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    const bool is_local =
        NumberIn(kernel, "kernel_arg_addr_space", parameter.getArgNo()) == kLocalSpace;
    bytes.push_back(is_local ? 0 : module.getDataLayout().getTypeAllocSize(type).getFixedValue());
  }
  std::vector<llvm::Constant*> members = {
      global(llvm::ConstantDataArray::getString(module.getContext(), name)),
      DefineCall(kernel),
      builder.getInt64(bytes.size()),
      global(llvm::ConstantDataArray::get(module.getContext(), bytes)),
      builder.getInt64(local_bytes),
      builder.getInt64(has_barriers ? 1 : 0)};
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    members.push_back(builder.getInt64(NumberIn(kernel, "reqd_work_group_size", dimension)));
  }
  llvm::GlobalVariable* table = global(llvm::ConstantStruct::getAnon(members));
  table->setName(kTablePrefix + name);
  table->setLinkage(llvm::GlobalValue::ExternalLinkage);
  table->setDSOLocal(false);
}

}  // namespace

absl::Status EmbedKernels(llvm::Module& module) {
  HETC_RETURN_IF_ERROR(CheckCallees(module));
  std::vector<std::pair<llvm::Function*, std::string>> kernels;
  for (llvm::Function& function : module) {
    if (function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL) continue;
    function.setCallingConv(llvm::CallingConv::C);
    if (!function.isDeclaration()) kernels.emplace_back(&function, function.getName());
  }
  const bool may_meet =
      SeparateFromHost(module) || module.getFunction("hetc_emu_block_barrier") != nullptr;
  const uint64_t local_bytes = PlaceLocalVariables(module);
  for (const auto& [kernel, name] : kernels) AddTable(*kernel, name, local_bytes, may_meet);
  return absl::OkStatus();
}

}  // namespace opencl
