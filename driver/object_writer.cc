#include "driver/object_writer.h"

#include <memory>
#include <optional>
#include <string>

#include "driver/job_files.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"
#include "plugins/status.h"

namespace hetc::driver {

using plugins::Failure;

void InitializeBackEnds() {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
}

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateHostMachine(
    const CommandLine& command, unsigned optimization_level) {
  InitializeBackEnds();
  const Argument* name = command.Find("--target=");
  if (name == nullptr) return Failure("this job needs '--target='");
  const llvm::Triple triple(name->value);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) return Failure(error);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  const llvm::CodeGenOptLevel level =
      llvm::CodeGenOpt::getLevel(static_cast<int>(optimization_level))
          .value_or(llvm::CodeGenOptLevel::Default);
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, /*CPU=*/"", /*Features=*/"", options, llvm::Reloc::PIC_, std::nullopt, level));
}

absl::Status WriteObject(llvm::Module& module, llvm::TargetMachine& machine,
                         const std::string& path) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  std::string faults;
  llvm::raw_string_ostream fault_stream(faults);
  if (llvm::verifyModule(module, &fault_stream)) {
    return Failure("the device link made invalid code: " + faults);
  }

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    return Failure("cannot write objects for '" + machine.getTargetTriple().str() + "'");
  }
  passes.run(module);
  return WriteFile(path, object);
}

}  // namespace hetc::driver
