#include "plugins/targets/emu/translate/translate.h"

#include <algorithm>
#include <string>
#include <utility>

#include "codegen/math_calls.h"
#include "codegen/optimize.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Target/TargetMachine.h"
#include "plugins/targets/emu/translate/kernel_entry.h"
#include "plugins/targets/emu/translate/leave_gpu.h"
#include "plugins/targets/emu/translate/library.h"
#include "plugins/targets/emu/translate/lockstep.h"
#include "plugins/targets/emu/translate/shared_memory.h"
#include "plugins/targets/emu/translate/unsupported.h"
#include "plugins/targets/emu/translate/vendor_calls.h"
#include "runtime/emu/grid_abi.h"

namespace hetc::emu {
namespace {

// No pass in it copies or merges the calls at which lanes meet, or looks across functions at who
// uses a variable.
constexpr llvm::StringLiteral kInlining =
    "function(lower-expect,sroa,early-cse,simplifycfg),globaldce,"
    "cgscc(devirt<2>(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,"
    "lower-constant-intrinsics,simplifycfg))),globaldce,function(loop-simplify)";

// What the host may name. Only these have external linkage during the translation.
struct Exports {
  llvm::SmallVector<llvm::Function*> kernels;
  llvm::SmallVector<uint32_t> max_threads;
  llvm::SmallVector<llvm::GlobalVariable*> variables;
};

// From __launch_bounds__.
uint32_t MaxThreads(const llvm::Function& kernel) {
  llvm::StringRef bound = kernel.getFnAttribute("nvvm.maxntid").getValueAsString();
  if (bound.empty()) {
    bound =
        kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString().split(',').second;
  }
  uint32_t threads = 0;
  return bound.getAsInteger(10, threads) ? kHetcEmuMaxThreads
                                         : std::min(threads, kHetcEmuMaxThreads);
}

void DropMetadata(llvm::Module& device) {
  for (const char* name : {"llvm.used", "llvm.compiler.used"}) {
    if (llvm::GlobalVariable* list = device.getNamedGlobal(name)) list->eraseFromParent();
  }
  const auto debug_version = device.getModuleFlag("Debug Info Version");
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(device.named_metadata())) {
    if (node.getName() != "llvm.dbg.cu") node.eraseFromParent();
  }
  if (debug_version != nullptr) {
    device.addModuleFlag(llvm::Module::Warning, "Debug Info Version", debug_version);
  }
}

// Gives a variable that ../emu_managed.h has marked the form that Clang gives those of HIP.
void ReachThroughPointer(llvm::GlobalVariable& storage) {
  auto* pointer = new llvm::GlobalVariable(*storage.getParent(), storage.getType(),
                                           /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage,
                                           llvm::Constant::getNullValue(storage.getType()));
  pointer->setExternallyInitialized(true);
  pointer->takeName(&storage);
  storage.setName(pointer->getName() + kHetcEmuManagedSuffix);
  storage.setSection("");
  llvm::convertUsersOfConstantsToInstructions({&storage});
  for (llvm::Use& use : llvm::make_early_inc_range(storage.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user == nullptr) continue;
    llvm::BasicBlock& entry = user->getFunction()->front();
    llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    use.set(builder.CreateLoad(storage.getType(), pointer));
  }
}

Exports Isolate(llvm::Module& device) {
  Exports exports;
  for (llvm::GlobalValue& symbol : device.global_values()) {
    if (symbol.getName().starts_with("llvm.")) continue;
    auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol);
    symbol.setName(symbol.getName() + kDeviceSuffix);
    symbol.setVisibility(llvm::GlobalValue::DefaultVisibility);
    // Such as threadIdx, whose address is taken and never used.
    if (variable != nullptr && variable->hasExternalWeakLinkage()) {
      variable->setInitializer(llvm::Constant::getNullValue(variable->getValueType()));
    }
    if (symbol.isDeclaration()) continue;
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&symbol)) object->setComdat(nullptr);
    symbol.setLinkage(llvm::GlobalValue::ExternalLinkage);
    if (function != nullptr && function->hasKernelCallingConv()) {
      exports.kernels.push_back(function);
      exports.max_threads.push_back(MaxThreads(*function));
    } else if (variable != nullptr && variable->isExternallyInitialized() &&
               variable->getAddressSpace() != kSharedAddressSpace) {
      variable->setConstant(false);
      exports.variables.push_back(variable);
    } else {
      symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
  return exports;
}

// Writes the structures of runtime/emu/grid_abi.h, member by member.
class Tables {
 public:
  explicit Tables(llvm::Module& device) : device_(device), builder_(device.getContext()) {}

  void AddKernel(const llvm::Function& kernel, KernelEntry entry, SharedUse shared,
                 uint32_t max_threads) {
    const llvm::DISubprogram* source = kernel.getSubprogram();
    const std::string name = llvm::demangle(DeviceName(kernel));
    kernels_.push_back(llvm::ConstantStruct::getAnon(
        {Text(DeviceName(kernel)), Text(source != nullptr ? source->getFilename() : name),
         builder_.getInt64(source != nullptr ? source->getLine() : 0), entry.function,
         builder_.getInt64(shared.extent), builder_.getInt64(shared.bytes),
         builder_.getInt32(max_threads), builder_.getInt32(entry.flags)}));
  }

  void AddVariable(llvm::GlobalVariable& variable) {
    llvm::Constant* first = variable.getInitializer();
    const bool is_zero = first->isNullValue() || llvm::isa<llvm::UndefValue>(first);
    variables_.push_back(llvm::ConstantStruct::getAnon(
        {Text(DeviceName(variable)),
         llvm::ConstantExpr::getPointerCast(&variable, builder_.getPtrTy()),
         is_zero ? llvm::Constant::getNullValue(builder_.getPtrTy()) : Constant(first),
         builder_.getInt64(device_.getDataLayout().getTypeAllocSize(variable.getValueType()))}));
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), llvm::Align(16)));
  }

  void Finish() {
    llvm::GlobalVariable* table = Constant(llvm::ConstantStruct::getAnon(
        {builder_.getInt64(kHetcEmuModuleMark), Rows(kernels_), builder_.getInt64(kernels_.size()),
         Rows(variables_), builder_.getInt64(variables_.size())}));
    table->setName(kTableName);
    table->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }

 private:
  llvm::GlobalVariable* Constant(llvm::Constant* contents) {
    return new llvm::GlobalVariable(device_, contents->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, contents, "hetc.table");
  }
  llvm::Constant* Text(llvm::StringRef text) {
    return Constant(llvm::ConstantDataArray::getString(device_.getContext(), text));
  }
  llvm::Constant* Rows(llvm::ArrayRef<llvm::Constant*> rows) {
    return Constant(llvm::ConstantStruct::getAnon(device_.getContext(), rows));
  }

  llvm::Module& device_;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<llvm::Constant*> kernels_;
  llvm::SmallVector<llvm::Constant*> variables_;
};

llvm::Error MakeHostCode(llvm::Module& device, bool is_amd) {
  Library library(device.getContext());
  for (llvm::Function& function : device) KeepGpuBehavior(function, is_amd, library);
  ReplaceVendorCalls(device, library);
  if (llvm::Error error = std::move(library).LinkInto(device)) return error;
  for (llvm::Function& function : device) {
    DropBuildAttributes(function);
    codegen::PurifyMathCalls(function);
  }
  return llvm::Error::success();
}

llvm::Error AddTables(llvm::Module& device, const Exports& exports) {
  // As CUDA and HIP have it, whichever is more.
  constexpr uint64_t kMostStaticSharedBytes = 64 << 10;
  const SharedUses shared = PlaceSharedMemory(device);
  const auto entries = MakeEntries(device, exports.kernels);
  Tables tables(device);
  for (const auto& [kernel, entry, max_threads] :
       llvm::zip(exports.kernels, entries, exports.max_threads)) {
    const SharedUse use = shared.lookup(kernel);
    if (use.bytes > kMostStaticSharedBytes) {
      return llvm::createStringError("'" + llvm::demangle(DeviceName(*kernel)) + "' has " +
                                     llvm::Twine(use.bytes) +
                                     " bytes of static shared memory, more than a GPU allows");
    }
    tables.AddKernel(*kernel, entry, use, max_threads);
  }
  for (llvm::GlobalVariable* variable : exports.variables) tables.AddVariable(*variable);
  tables.Finish();
  return llvm::Error::success();
}

}  // namespace

llvm::Error Translate(llvm::Module& device, llvm::TargetMachine& host) {
  const bool is_amd = device.getTargetTriple().isAMDGCN();
  device.setTargetTriple(host.getTargetTriple());
  device.setDataLayout(host.createDataLayout());
  DropMetadata(device);
  for (llvm::GlobalVariable& variable : device.globals()) {
    if (variable.getSection() == "hetc.managed" && !variable.isDeclaration())
      ReachThroughPointer(variable);
  }
  const Exports exports = Isolate(device);
  codegen::RunPasses(device, "globaldce");
  if (llvm::Error error = MakeHostCode(device, is_amd)) return error;
  PrepareLockstep(device);
  codegen::RunPasses(device, kInlining, &host);
  if (llvm::Error error = ReportUnsupported(device)) return error;
  for (llvm::Function& function : device) {
    if (!function.isDeclaration()) KeepLockstep(function, function.hasExternalLinkage());
  }
  if (llvm::Error error = AddTables(device, exports)) return error;
  const auto is_full = [](const llvm::DICompileUnit* unit) {
    return unit->getEmissionKind() == llvm::DICompileUnit::FullDebug;
  };
  if (llvm::none_of(device.debug_compile_units(), is_full)) llvm::StripDebugInfo(device);
  codegen::RunPasses(device, "default<O2>", &host);
  return llvm::Error::success();
}

}  // namespace hetc::emu
