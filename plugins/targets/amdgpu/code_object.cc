#include "plugins/targets/amdgpu/code_object.h"

#include "codegen/gpu/device_program.h"
#include "codegen/optimize.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "plugins/actions.h"
#include "plugins/status.h"
#include "plugins/targets/amdgpu/address_spaces.h"
#include "plugins/targets/amdgpu/atomics.h"
#include "plugins/targets/amdgpu/rocm_libraries.h"
#include "plugins/targets/lowering/code_generator.h"

namespace hetc::amdgpu {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using plugins::Failure;
using plugins::ToStatus;

class AmdGpu final : public codegen::GpuTarget {
 public:
  explicit AmdGpu(const Settings& settings) : settings_(settings) {}

  HetcDeviceType DeviceType() const override { return kHetcDeviceRadeon; }
  codegen::DeviceFamily Family() const override { return codegen::DeviceFamily::kRadeon; }
  unsigned WarpSize() const override { return settings_.wavefront_size; }

  llvm::Value* EmitIndex(llvm::IRBuilderBase& builder, Index index,
                         unsigned dimension) const override {
    if (index == Index::kThreadId || index == Index::kBlockId) {
      const std::string name = std::string("llvm.amdgcn.") +
                               (index == Index::kThreadId ? "workitem" : "workgroup") + ".id." +
                               "xyz"[dimension];
      return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(name), {});
    }
    // From version 5 on, the hidden arguments start with the blocks' counts and then their sizes.
    // Before, only the dispatch packet has the sizes, and the whole grid's in threads.
    const bool is_hidden = settings_.code_object_version >= 5;
    llvm::Value* sizes = builder.CreateIntrinsic(
        is_hidden ? Intrinsic::amdgcn_implicitarg_ptr : Intrinsic::amdgcn_dispatch_ptr, {});
    auto field = [&](unsigned bytes, unsigned start) {
      llvm::LoadInst* value = builder.CreateLoad(
          builder.getIntNTy(8 * bytes),
          builder.CreateInBoundsPtrAdd(sizes, builder.getInt64(start + bytes * dimension)));
      value->setMetadata(llvm::LLVMContext::MD_invariant_load,
                         llvm::MDNode::get(builder.getContext(), {}));
      return builder.CreateZExt(value, builder.getInt32Ty());
    };
    if (index == Index::kThreadCount) return field(2, is_hidden ? 12 : 4);
    if (is_hidden) return field(4, 0);
    llvm::Value* threads = field(4, 12);
    return builder.CreateExactUDiv(threads, field(2, 4));
  }

  void EmitBlockBarrier(llvm::IRBuilderBase& builder) const override {
    EmitBarrier(builder, Intrinsic::amdgcn_s_barrier, "workgroup");
  }

  void EmitWarpBarrier(llvm::IRBuilderBase& builder) const override {
    EmitBarrier(builder, Intrinsic::amdgcn_wave_barrier, "wavefront");
  }

  llvm::Value* EmitShuffle(llvm::IRBuilderBase& builder, llvm::Value* value,
                           llvm::Value* source) const override {
    return builder.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute,
                                   {builder.CreateShl(source, 2), value});
  }

  llvm::Value* EmitSharedMemory(llvm::IRBuilderBase& builder) const override {
    return codegen::EmitDynamicSharedMemory(builder, llvm::AMDGPUAS::LOCAL_ADDRESS);
  }

 private:
  // The instruction itself orders no memory.
  static void EmitBarrier(llvm::IRBuilderBase& builder, Intrinsic::ID barrier,
                          llvm::StringRef scope_name) {
    const llvm::SyncScope::ID scope = builder.getContext().getOrInsertSyncScopeID(scope_name);
    builder.CreateFence(llvm::AtomicOrdering::Release, scope);
    builder.CreateIntrinsic(barrier, {});
    builder.CreateFence(llvm::AtomicOrdering::Acquire, scope);
  }

  const Settings& settings_;
};

// Its one parameter lies in the kernarg segment.
void MakeEntry(llvm::Function& mapped, const codegen::MappedKernel& kernel) {
  llvm::IRBuilder<> builder(mapped.getContext());
  llvm::LLVMContext& context = mapped.getContext();
  llvm::Function* entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(),
                              builder.getPtrTy(llvm::AMDGPUAS::CONSTANT_ADDRESS), false),
      llvm::GlobalValue::ExternalLinkage, "", mapped.getParent());
  entry->takeName(&mapped);
  entry->copyMetadata(&mapped, 0);
  entry->addFnAttrs(llvm::AttrBuilder(context, mapped.getAttributes().getFnAttrs()));
  entry->setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  entry->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  entry->addFnAttr("amdgpu-flat-work-group-size", "1," + std::to_string(kernel.max_threads));
  entry->addFnAttr("uniform-work-group-size", "true");
  entry->addParamAttr(
      0, llvm::Attribute::getWithByRefType(
             context, llvm::ArrayType::get(builder.getInt8Ty(), kernel.parameter_bytes)));
  entry->addParamAttr(0, llvm::Attribute::getWithAlignment(context, llvm::Align(8)));
  entry->splice(entry->begin(), &mapped);
  builder.SetInsertPoint(&entry->getEntryBlock().front());
  mapped.getArg(0)->replaceAllUsesWith(
      builder.CreateAddrSpaceCast(entry->getArg(0), builder.getPtrTy()));
  mapped.eraseFromParent();
}

// Any function may reach a barrier or ask which lanes are active. LLVM finds those that do not.
void AssumeConvergence(llvm::Module& device) {
  for (llvm::Function& function : device) {
    if (!function.isDeclaration()) function.setConvergent();
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->isIndirectCall()) call->setConvergent();
    }
  }
}

llvm::Error Lower(codegen::DeviceProgram& program, const Settings& settings,
                  llvm::TargetMachine& machine) {
  llvm::Module& device = *program.device;
  codegen::SimplifyLibraryCalls(device);
  if (llvm::Error error = AdaptLibraryCalls(device)) return error;
  device.setTargetTriple(machine.getTargetTriple());
  // Memory keeps the host's layout, which differs from AMD's only in this alignment.
  device.setDataLayout(machine.createDataLayout().getStringRepresentation() + "-i128:128");
  device.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                       100 * settings.code_object_version);
  for (const codegen::MappedKernel& kernel : program.kernels) {
    MakeEntry(*device.getFunction(kernel.symbol), kernel);
  }
  AssignAddressSpaces(device);
  LowerAtomics(device, settings);
  AssumeConvergence(device);
  if (llvm::Error error = LinkRocmLibraries(device, settings)) return error;
  plugins::InternalizeAllButKernels(device);
  if (llvm::Error error = plugins::VerifyDeviceCode(device, "AMD")) return error;
  codegen::RunPasses(device, "default<O3>", &machine);
  // The back end would, by the pass whose fault this avoids.
  for (llvm::Function& function : device) {
    if (!function.isDeclaration()) codegen::MakeReducible(function);
  }
  AddFloatsInHardware(device, *machine.getMCSubtargetInfo());
  return llvm::Error::success();
}

absl::StatusOr<std::string> MakeCodeObject(llvm::Module& device, llvm::TargetMachine& machine,
                                           const plugins::DeviceLink& link) {
  if (link.prints_assembly || link.save_temps) {
    llvm::Expected<std::string> text = plugins::GenerateCode(*llvm::CloneModule(device), machine,
                                                             llvm::CodeGenFileType::AssemblyFile);
    if (!text) return ToStatus(text.takeError());
    if (link.prints_assembly) llvm::errs() << *text;
    if (link.save_temps) HETC_RETURN_IF_ERROR(plugins::WriteFile(link.file_prefix + ".s", *text));
  }
  llvm::Expected<std::string> bytes =
      plugins::GenerateCode(device, machine, llvm::CodeGenFileType::ObjectFile);
  if (!bytes) return ToStatus(bytes.takeError());
  const std::string object = link.file_prefix + ".device.o";
  const std::string code_object = link.file_prefix + ".hsaco";
  HETC_RETURN_IF_ERROR(plugins::WriteFile(object, *bytes));
  plugins::Words command = LinkerCommand(code_object);
  command.push_back(object);
  if (link.verbose) {
    for (const std::string& word : command) {
      llvm::sys::printArg(llvm::errs() << ' ', word, /*Quote=*/true);
    }
    llvm::errs() << '\n';
  }
  if (!plugins::RunProgram(command)) return Failure("'ld.lld' failed for " + link.arch);
  return plugins::ReadFile(code_object);
}

}  // namespace

std::vector<std::string> LinkerCommand(const std::string& output) {
  return {
      plugins::LlvmTool("ld.lld"), "-m", "elf64_amdgpu", "--no-undefined", "-shared", "-o", output};
}

absl::StatusOr<std::unique_ptr<llvm::Module>> BuildImage(const plugins::DeviceLink& link,
                                                         const Settings& settings) {
  auto machine = plugins::CreateGpuMachine(
      kTriple, settings.processor,
      "+wavefrontsize" + std::to_string(settings.wavefront_size) + "," + settings.features);
  if (!machine) return ToStatus(machine.takeError());
  const AmdGpu gpu(settings);
  auto program = codegen::LinkDeviceProgram(link.bitcode, gpu, *link.context, *link.host);
  if (!program) return ToStatus(program.takeError());
  HETC_RETURN_IF_ERROR(link.run_passes(*program->device));
  std::string binary;
  if (!program->kernels.empty()) {
    HETC_RETURN_IF_ERROR(ToStatus(Lower(*program, settings, **machine)));
    HETC_ASSIGN_OR_RETURN(code_object, MakeCodeObject(*program->device, **machine, link));
    binary = std::move(code_object);
  }
  codegen::AddImage(*program, gpu, {link.arch, binary});
  return std::move(program->host);
}

}  // namespace hetc::amdgpu
