// The `emu` arch: the kernels that a GPU would get, compiled for the host. The runtime plays the
// GPU, and its threads, barriers and shuffles are calls into it.

#include <cstddef>
#include <memory>

#include "codegen/gpu/device_program.h"
#include "codegen/kernel_form.h"
#include "codegen/optimize.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "plugins/status.h"
#include "plugins/target.h"
#include "plugins/targets/emu/checks.h"
#include "plugins/targets/emu/emu_toolchain.h"
#include "plugins/targets/lowering/code_generator.h"
#include "runtime/emu/grid_abi.h"

namespace hetc::plugins {
namespace {

class EmulatedGpu : public codegen::GpuTarget {
 public:
  explicit EmulatedGpu(llvm::StringRef arch) : is_wide_(arch == kHetcEmuWideArch) {}

  HetcDeviceType DeviceType() const override { return kHetcDeviceEmu; }
  codegen::DeviceFamily Family() const override { return codegen::DeviceFamily::kNvidia; }
  unsigned WarpSize() const override { return is_wide_ ? kHetcEmuWideWarpSize : kHetcEmuWarpSize; }

  // So few that small programs run what large ones do on a GPU.
  int64_t BusyThreads() const override { return 256; }

  llvm::Value* EmitIndex(llvm::IRBuilderBase& builder, Index index,
                         unsigned dimension) const override {
    constexpr size_t kFields[] = {
        offsetof(HetcEmuThread, thread_id), offsetof(HetcEmuThread, thread_count),
        offsetof(HetcEmuThread, block_id), offsetof(HetcEmuThread, block_count)};
    return EmitField(builder, builder.getInt32Ty(),
                     kFields[static_cast<size_t>(index)] + dimension * sizeof(int32_t));
  }

  void EmitBlockBarrier(llvm::IRBuilderBase& builder) const override {
    EmitRuntimeCall(builder, "hetc_emu_block_barrier", builder.getVoidTy(), {});
  }

  void EmitWarpBarrier(llvm::IRBuilderBase& builder) const override {
    EmitRuntimeCall(builder, "hetc_emu_warp_barrier", builder.getVoidTy(), {});
  }

  llvm::Value* EmitShuffle(llvm::IRBuilderBase& builder, llvm::Value* value,
                           llvm::Value* source) const override {
    return EmitRuntimeCall(builder, "hetc_emu_shuffle", builder.getInt32Ty(), {value, source});
  }

  llvm::Value* EmitSharedMemory(llvm::IRBuilderBase& builder) const override {
    return EmitField(builder, builder.getPtrTy(), offsetof(HetcEmuThread, shared));
  }

  llvm::Value* EmitKeepsLoops(llvm::IRBuilderBase& builder) const override {
    llvm::CallInst* keeps =
        EmitRuntimeCall(builder, "hetc_emu_keeps_loops", builder.getInt32Ty(), {});
    keeps->setDoesNotAccessMemory();
    return builder.CreateIsNotNull(keeps);
  }

  void WatchLoops(llvm::Function& kernel) const override { plugins::WatchLoops(kernel); }

 private:
  static llvm::Value* EmitField(llvm::IRBuilderBase& builder, llvm::Type* type, size_t offset) {
    llvm::CallInst* thread = EmitRuntimeCall(builder, "hetc_emu_thread", builder.getPtrTy(), {});
    thread->setDoesNotAccessMemory();
    thread->addFnAttr(llvm::Attribute::WillReturn);
    llvm::LoadInst* field =
        builder.CreateLoad(type, builder.CreateInBoundsPtrAdd(thread, builder.getInt64(offset)));
    field->setMetadata(llvm::LLVMContext::MD_invariant_load,
                       llvm::MDNode::get(builder.getContext(), {}));
    return field;
  }

  bool is_wide_;
};

// A trap ends the kernel with a message, as on a GPU, and not the process with a signal.
void RedirectTraps(llvm::Module& device) {
  llvm::Function* trap = llvm::Intrinsic::getDeclarationIfExists(&device, llvm::Intrinsic::trap);
  if (trap == nullptr) return;
  const llvm::FunctionCallee report =
      device.getOrInsertFunction("hetc_emu_trap", trap->getFunctionType());
  for (llvm::User* call : llvm::make_early_inc_range(trap->users())) {
    llvm::cast<llvm::CallBase>(call)->setCalledFunction(report);
  }
}

class EmuTarget : public Target {
 public:
  llvm::StringRef Name() const override { return "emu"; }
  llvm::StringRef Description() const override {
    return "the GPU's kernels on the CPU, with separate memory";
  }
  bool Claims(llvm::StringRef arch) const override { return arch.split(':').first == Name(); }
  absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const override {
    if (llvm::is_contained(Archs(), arch)) return arch.str();
    return absl::NotFoundError("unknown feature in the arch '" + arch.str() + "'");
  }
  std::vector<std::string> Archs() const override { return {Name().str(), kHetcEmuWideArch}; }
  absl::Status CheckArchs(llvm::ArrayRef<std::string> archs) const override {
    if (archs.size() < 2) return absl::OkStatus();
    return Failure("the archs '" + archs[0] + "' and '" + archs[1] +
                   "' conflict: the emulated GPU has warps of one width");
  }
  bool HasDeviceCode() const override { return true; }

  const DeviceToolchain* ToolchainFor(llvm::StringRef runtime) const override {
    if (runtime == "cudart") return &cuda_;
    return runtime == "amdhip64" ? &hip_ : nullptr;
  }
  absl::Status RunJob(const Job& job) const override { return EmuToolchain::RunJob(job); }

  absl::StatusOr<std::unique_ptr<llvm::Module>> LinkDeviceCode(
      const DeviceLink& link) const override {
    const EmulatedGpu gpu(link.arch);
    llvm::Expected<codegen::DeviceProgram> program =
        codegen::LinkDeviceProgram(link.bitcode, gpu, *link.context, *link.host);
    if (!program) return ToStatus(program.takeError());
    HETC_RETURN_IF_ERROR(link.run_passes(*program->device));
    RedirectTraps(*program->device);
    // Threads run one at a time, so loop optimisations would buy little for their compile time.
    codegen::RunPasses(*program->device, "function(sroa,early-cse),globaldce", link.host);
    WatchAccesses(*program->device);
    codegen::RunPasses(*program->device, "function(instcombine<no-verify-fixpoint>,simplifycfg)",
                       link.host);
    if (link.prints_assembly) {
      llvm::Expected<std::string> text = GenerateCode(
          *llvm::CloneModule(*program->device), *link.host, llvm::CodeGenFileType::AssemblyFile);
      if (!text) return ToStatus(text.takeError());
      llvm::errs() << *text;
    }
    if (llvm::Linker::linkModules(*program->host, std::move(program->device))) {
      return Failure("cannot link the kernels for 'emu'");
    }
    codegen::AddImage(*program, gpu, {.arch = link.arch});
    return std::move(program->host);
  }

 private:
  const EmuToolchain cuda_{*this, EmuToolchain::Vendor::kNvidia};
  const EmuToolchain hip_{*this, EmuToolchain::Vendor::kAmd};
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_emu(hetc::plugins::Registrar& registrar) {
  registrar.AddTarget(std::make_unique<hetc::plugins::EmuTarget>());
}
