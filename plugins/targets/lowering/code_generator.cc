#include "plugins/targets/lowering/code_generator.h"

#include "codegen/kernel_form.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"

namespace hetc::plugins {

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> CreateGpuMachine(llvm::StringRef triple,
                                                                      llvm::StringRef processor,
                                                                      llvm::StringRef features) {
  const llvm::Triple parsed(triple);
  std::string reason;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(parsed, reason);
  if (target == nullptr) return llvm::createStringError(reason);
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      parsed, processor, features, llvm::TargetOptions(), llvm::Reloc::PIC_, std::nullopt,
      llvm::CodeGenOptLevel::Aggressive));
}

void InternalizeAllButKernels(llvm::Module& device) {
  for (llvm::GlobalObject& object : device.global_objects()) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&object);
    if (object.isDeclaration() || object.hasAppendingLinkage() ||
        (function != nullptr && codegen::IsKernel(*function))) {
      continue;
    }
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setComdat(nullptr);
  }
}

llvm::Error VerifyDeviceCode(const llvm::Module& device, llvm::StringRef kind) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (!llvm::verifyModule(device, &stream)) return llvm::Error::success();
  return llvm::createStringError("internal error: the code for " + kind + " is invalid: " + faults);
}

llvm::Expected<std::string> GenerateCode(llvm::Module& device, llvm::TargetMachine& machine,
                                         llvm::CodeGenFileType form) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  const bool lacks_form = machine.addPassesToEmitFile(passes, stream, nullptr, form);
  if (!lacks_form) passes.run(device);
  if (lacks_form || device.getContext().getDiagHandlerPtr()->HasErrors) {
    return llvm::createStringError("cannot compile the kernels for " + machine.getTargetCPU());
  }
  return bytes.str().str();
}

}  // namespace hetc::plugins
