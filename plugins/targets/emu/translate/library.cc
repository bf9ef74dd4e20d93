#include "plugins/targets/emu/translate/library.h"

#include <algorithm>
#include <string>
#include <utility>

#include "codegen/device_library/link_bitcode.h"
#include "codegen/kernel_form.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"

namespace hetc::emu {

// The build generates their definitions.
extern const char* const kLibraryBitcode;
extern const size_t kLibraryBitcodeSize;

namespace {

void Internalize(llvm::Module& module, const llvm::StringSet<>& names) {
  for (llvm::GlobalObject& global : module.global_objects()) {
    if (global.isDeclaration() || !names.contains(global.getName())) continue;
    global.setLinkage(llvm::GlobalValue::InternalLinkage);
    global.setComdat(nullptr);
    if (auto* function = llvm::dyn_cast<llvm::Function>(&global)) function->setConvergent();
  }
}

}  // namespace

llvm::Value* Convert(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* type) {
  llvm::Type* from = value->getType();
  if (from == type || type->isVoidTy()) return value;
  if (from->isIntegerTy() && type->isIntegerTy()) return builder.CreateZExtOrTrunc(value, type);
  if (from->isFloatingPointTy() && type->isFloatingPointTy()) {
    return builder.CreateFPCast(value, type);
  }
  if (from->isPointerTy()) return builder.CreatePointerCast(value, type);
  if (type->isPointerTy() && from->isIntegerTy()) return builder.CreateIntToPtr(value, type);
  const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const uint64_t bytes = std::max(layout.getTypeAllocSize(from).getFixedValue(),
                                  layout.getTypeAllocSize(type).getFixedValue());
  llvm::AllocaInst* slot = codegen::StackBlock(builder, bytes, 16);
  builder.CreateMemSet(slot, builder.getInt8(0), bytes, slot->getAlign());
  builder.CreateAlignedStore(value, slot, slot->getAlign());
  return builder.CreateAlignedLoad(type, slot, slot->getAlign());
}

Library::Library(llvm::LLVMContext& context)
    : module_(llvm::cantFail(llvm::getLazyBitcodeModule(
          llvm::MemoryBufferRef({kLibraryBitcode, kLibraryBitcodeSize}, "emu's library"),
          context))) {}

const llvm::Function* Library::Find(const llvm::Twine& name) const {
  std::string symbol = ("emu_" + name).str();
  std::ranges::replace(symbol, '.', '_');
  return module_->getFunction(symbol);
}

llvm::Value* Library::EmitCall(llvm::IRBuilderBase& builder, const llvm::Twine& name,
                               llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) const {
  const llvm::Function* function = Find(name);
  if (function == nullptr || function->arg_size() != arguments.size() ||
      (function->getReturnType()->isVoidTy() && !result->isVoidTy())) {
    return nullptr;
  }
  llvm::SmallVector<llvm::Value*> converted;
  for (const auto& [argument, parameter] : llvm::zip(arguments, function->args())) {
    converted.push_back(Convert(builder, argument, parameter.getType()));
  }
  llvm::CallInst* call =
      codegen::EmitCall(builder, function->getName(), function->getReturnType(), converted);
  return Convert(builder, call, result);
}

llvm::Error Library::LinkInto(llvm::Module& module) && {
  return codegen::LinkBitcode(module, std::move(module_), llvm::Linker::LinkOnlyNeeded,
                              Internalize);
}

}  // namespace hetc::emu
