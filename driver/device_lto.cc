#include "driver/device_lto.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;
using Debug = plugins::DeviceCode::Debug;

// What the host may look up by name.
bool IsEntry(const llvm::GlobalValue& value) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&value);
  if (function == nullptr) return !value.hasHiddenVisibility();
  return function->hasKernelCallingConv() || function->hasProtectedVisibility();
}

// The front end has left its processor and features on each function.
absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine(
    const llvm::Module& module, const plugins::DeviceCompile& device, unsigned optimization_level) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  if (target == nullptr) return Failure(error);
  llvm::StringRef features;
  for (const llvm::Function& function : module) {
    if (!features.empty() || function.isDeclaration()) continue;
    features = function.getFnAttribute("target-features").getValueAsString();
  }
  llvm::TargetOptions options;
  options.UseInitArray = true;
  const auto level = llvm::CodeGenOpt::getLevel(static_cast<int>(optimization_level));
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      module.getTargetTriple(), llvm::StringRef(device.processor).split(':').first,
      features.str() + (features.empty() || device.features.empty() ? "" : ",") + device.features,
      options, llvm::Reloc::PIC_, std::nullopt, level.value_or(llvm::CodeGenOptLevel::Default)));
}

void Optimize(llvm::Module& module, llvm::TargetMachine& machine, unsigned level) {
  const std::array levels = {llvm::OptimizationLevel::O0, llvm::OptimizationLevel::O1,
                             llvm::OptimizationLevel::O2, llvm::OptimizationLevel::O3};
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager cycles;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = level > 1;
  llvm::PassBuilder passes(&machine, tuning);
  passes.registerModuleAnalyses(modules);
  passes.registerCGSCCAnalyses(cycles);
  passes.registerFunctionAnalyses(functions);
  passes.registerLoopAnalyses(loops);
  passes.crossRegisterProxies(loops, functions, cycles, modules);
  passes.buildLTODefaultPipeline(levels.at(level), nullptr).run(module, modules);
}

}  // namespace

absl::StatusOr<std::unique_ptr<llvm::Module>> JoinBitcode(
    llvm::ArrayRef<llvm::MemoryBufferRef> files, llvm::LLVMContext& context) {
  context.enableDebugTypeODRUniquing();
  auto joined = std::make_unique<llvm::Module>("device", context);
  llvm::Linker linker(*joined);
  for (const llvm::MemoryBufferRef file : files) {
    auto module = llvm::parseBitcodeFile(file, context);
    if (!module) {
      return plugins::ToStatus(
          llvm::createFileError(file.getBufferIdentifier(), module.takeError()));
    }
    if (linker.linkInModule(std::move(*module))) {
      return Failure("cannot link the device code in '" + file.getBufferIdentifier() + "'");
    }
  }
  return joined;
}

Debug DebugInfoOf(const llvm::Module& module) {
  Debug debug = Debug::kNone;
  for (const llvm::DICompileUnit* unit : module.debug_compile_units()) {
    if (!unit->isDebugDirectivesOnly()) return Debug::kFull;
    debug = Debug::kLines;
  }
  return debug;
}

unsigned OptimizationLevelOf(const llvm::Module& module, unsigned wanted) {
  if (wanted > 0) return wanted;
  return llvm::any_of(module, [](const llvm::Function& one) { return one.hasOptNone(); }) ? 0 : 2;
}

absl::StatusOr<std::string> CompileWholeProgram(llvm::Module& module,
                                                const plugins::DeviceCompile& device,
                                                unsigned optimization_level,
                                                const llvm::StringSet<>& referenced) {
  HETC_ASSIGN_OR_RETURN(machine, CreateMachine(module, device, optimization_level));
  llvm::internalizeModule(module, [&](const llvm::GlobalValue& value) {
    return IsEntry(value) || referenced.contains(value.getName());
  });
  Optimize(module, *machine, optimization_level);

  llvm::SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  const auto form = device.type == plugins::kAssemblyType ? llvm::CodeGenFileType::AssemblyFile
                                                          : llvm::CodeGenFileType::ObjectFile;
  if (machine->addPassesToEmitFile(passes, out, nullptr, form)) {
    return Failure("cannot write code for '" + device.triple + "'");
  }
  passes.run(module);
  return code.str().str();
}

}  // namespace hetc::driver
