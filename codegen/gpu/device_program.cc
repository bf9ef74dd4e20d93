#include "codegen/gpu/device_program.h"

#include "codegen/cpu/cpu_mapping.h"
#include "codegen/flatten.h"
#include "codegen/gpu/gpu_mapping.h"
#include "codegen/gpu/legalize.h"
#include "codegen/gpu/preview.h"
#include "codegen/math_calls.h"
#include "codegen/optimize.h"
#include "codegen/remarks.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace hetc::codegen {
namespace {

llvm::Error LinkFiles(llvm::Module& device, llvm::ArrayRef<llvm::MemoryBufferRef> bitcode) {
  llvm::Linker linker(device);
  for (const llvm::MemoryBufferRef& file : bitcode) {
    llvm::Expected<std::unique_ptr<llvm::Module>> part =
        llvm::parseBitcodeFile(file, device.getContext());
    if (!part) return llvm::createFileError(file.getBufferIdentifier(), part.takeError());
    (*part)->setTargetTriple(device.getTargetTriple());
    (*part)->setDataLayout(device.getDataLayout());
    // The host's link judges duplicate definitions, and takes the first if it allows them.
    for (llvm::GlobalObject& object : (*part)->global_objects()) {
      if (!object.isDeclaration() && object.hasExternalLinkage() &&
          device.getNamedValue(object.getName()) != nullptr &&
          device.getNamedValue(object.getName())->isStrongDefinitionForLinker()) {
        object.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
      }
    }
    if (linker.linkInModule(std::move(*part))) {
      return llvm::createStringError("cannot link the device code of " +
                                     file.getBufferIdentifier());
    }
  }
  return llvm::Error::success();
}

// What could not be inlined is recursive, or called through a pointer. One thread runs all of it.
llvm::Error MapRemainingLoops(llvm::Module& device, DeviceFamily family) {
  for (llvm::Function& function : device) {
    if (IsKernel(function) || !HasLoops(function)) continue;
    Flatten(function);
    for (LoopNest nest(function); const Loop& loop : nest.Loops()) {
      if ((loop.Request(family) & kGangDimensionMask) == 0) continue;
      return llvm::createStringError(
          LocationOf(loop.begin->getArgOperand(kLoopSite)) +
          ": error: on a GPU, a gang loop cannot be in a routine that is recursive or called "
          "through a pointer");
    }
    MapToOneThread(function);
  }
  return llvm::Error::success();
}

llvm::Error MapKernels(DeviceProgram& program, const GpuTarget& target) {
  llvm::Module& device = *program.device;
  LeaveHost(device, target.DeviceType());
  for (llvm::Function* kernel : KernelsOf(device)) {
    Flatten(*kernel);
    if (llvm::Error error = CheckKernel(*kernel)) return error;
  }
  RunPasses(device, "globaldce");
  if (llvm::Error error = MapRemainingLoops(device, target.Family())) return error;
  HostVariables variables(device, target);
  RunPasses(device, "inferattrs,cgscc(function-attrs)");
  for (llvm::Function* kernel : KernelsOf(device)) {
    program.kernels.push_back(MapKernelToGpu(*kernel, target, variables, *program.host));
  }
  return llvm::Error::success();
}

// A GPU whose code is never run.
class ImaginedGpu final : public GpuTarget {
 public:
  explicit ImaginedGpu(DeviceFamily family) : family_(family) {}

  HetcDeviceType DeviceType() const override { return kHetcDeviceNotHost; }
  DeviceFamily Family() const override { return family_; }
  unsigned WarpSize() const override { return 32; }
  llvm::Value* EmitIndex(llvm::IRBuilderBase& builder, Index, unsigned) const override {
    return EmitCall(builder, "hetc_index", builder.getInt32Ty(), {});
  }
  void EmitBlockBarrier(llvm::IRBuilderBase& builder) const override { EmitWarpBarrier(builder); }
  void EmitWarpBarrier(llvm::IRBuilderBase& builder) const override {
    EmitCall(builder, "hetc_barrier", builder.getVoidTy(), {});
  }
  llvm::Value* EmitShuffle(llvm::IRBuilderBase& builder, llvm::Value* value,
                           llvm::Value* source) const override {
    return EmitCall(builder, "hetc_shuffle", builder.getInt32Ty(), {value, source});
  }
  llvm::Value* EmitSharedMemory(llvm::IRBuilderBase& builder) const override {
    return EmitCall(builder, "hetc_shared_memory", builder.getPtrTy(), {});
  }

 private:
  DeviceFamily family_;
};

// Whether a `device_type` clause treats one kind of GPU apart.
bool FamiliesDiffer(const llvm::Module& device) {
  const llvm::Function* begin = device.getFunction(kLoopBeginMarker);
  return begin != nullptr && llvm::any_of(begin->users(), [](const llvm::User* user) {
           const Loop loop = {llvm::cast<llvm::CallInst>(const_cast<llvm::User*>(user))};
           return loop.Request(DeviceFamily::kNvidia) != loop.Request() ||
                  loop.Request(DeviceFamily::kRadeon) != loop.Request();
         });
}

// The link itself gives the warnings and errors.
void Preview(const llvm::Module& device, DeviceFamily family, const std::string& prefix) {
  struct Silence : llvm::DiagnosticHandler {
    bool handleDiagnostics(const llvm::DiagnosticInfo&) override { return true; }
  };
  llvm::LLVMContext& context = device.getContext();
  std::unique_ptr<llvm::DiagnosticHandler> handler = context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<Silence>());
  const RemarkScope scope(prefix);
  DeviceProgram program = {llvm::CloneModule(device), std::make_unique<llvm::Module>("", context)};
  program.host->setDataLayout(device.getDataLayout());
  llvm::consumeError(MapKernels(program, ImaginedGpu(family)));
  context.setDiagnosticHandler(std::move(handler));
}

}  // namespace

void PreviewGpuMapping(const llvm::Module& device) {
  if (!FamiliesDiffer(device)) return Preview(device, DeviceFamily::kNvidia, "on a GPU, ");
  Preview(device, DeviceFamily::kNvidia, "on an NVIDIA GPU, ");
  Preview(device, DeviceFamily::kRadeon, "on an AMD GPU, ");
  Preview(device, DeviceFamily::kOther, "on another GPU, ");
}

llvm::Expected<DeviceProgram> LinkDeviceProgram(llvm::ArrayRef<llvm::MemoryBufferRef> bitcode,
                                                const GpuTarget& target, llvm::LLVMContext& context,
                                                const llvm::TargetMachine& host) {
  auto new_module = [&](llvm::StringRef name) {
    auto module = std::make_unique<llvm::Module>(name, context);
    module->setTargetTriple(host.getTargetTriple());
    module->setDataLayout(host.createDataLayout());
    return module;
  };
  DeviceProgram program = {new_module("device"), new_module("image")};
  llvm::Module& device = *program.device;
  if (llvm::Error error = LinkFiles(device, bitcode)) return error;

  if (llvm::Error error = MapKernels(program, target)) return error;
  if (llvm::Error error = CompleteDeviceCode(device)) return error;

  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(device, &stream)) {
    return llvm::createStringError("internal error: the mapped device code is invalid: " + faults);
  }
  return program;
}

llvm::Value* EmitDynamicSharedMemory(llvm::IRBuilderBase& builder, unsigned address_space) {
  constexpr char kName[] = "hetc_shared";
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::GlobalVariable* shared = module.getNamedGlobal(kName);
  if (shared == nullptr) {
    shared =
        new llvm::GlobalVariable(module, llvm::ArrayType::get(builder.getInt8Ty(), 0),
                                 /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage, nullptr,
                                 kName, nullptr, llvm::GlobalValue::NotThreadLocal, address_space);
    shared->setAlignment(llvm::Align(64));
  }
  return builder.CreateAddrSpaceCast(shared, builder.getPtrTy());
}

void SimplifyLibraryCalls(llvm::Module& device) {
  for (llvm::Function& function : device) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("no-builtin-printf");
    function.addFnAttr("no-builtin-calloc");
    RunPasses(function, "sroa,instcombine<no-verify-fixpoint>");
    ExpandMathIntrinsics(function);
  }
}

}  // namespace hetc::codegen
