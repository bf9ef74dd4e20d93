// The arch `solo`: a device with memory of its own, whose gangs have one thread each. Its kernels
// are the GPU-mapped ones, compiled as functions of the host.

#include "plugins/target.h"

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "codegen/gpu/device_program.h"
#include "codegen/optimize.h"
#include "llvm/Linker/Linker.h"
#include "plugins/kinds/kernel_runtime/kernel_runtime.h"
#include "plugins/status.h"
#include "solo.h"

namespace solo {
namespace {

namespace codegen = hetc::codegen;
namespace plugins = hetc::plugins;

// A thread that is alone has nobody to wait for or to exchange with.
class Operations final : public codegen::GpuTarget {
 public:
  HetcDeviceType DeviceType() const override { return HetcDeviceType{kDeviceType}; }
  codegen::DeviceFamily Family() const override { return codegen::DeviceFamily::kOther; }
  unsigned WarpSize() const override { return 1; }

  llvm::Value* EmitIndex(llvm::IRBuilderBase& builder, Index index,
                         unsigned dimension) const override {
    if (index == Index::kThreadId) return builder.getInt32(0);
    if (index == Index::kThreadCount) return builder.getInt32(1);
    const size_t field = index == Index::kBlockId ? offsetof(Gang, id) : offsetof(Gang, count);
    return Read(builder, builder.getInt32Ty(), field + dimension * sizeof(int32_t));
  }
  void EmitBlockBarrier(llvm::IRBuilderBase& builder) const override {}
  void EmitWarpBarrier(llvm::IRBuilderBase& builder) const override {}
  llvm::Value* EmitShuffle(llvm::IRBuilderBase& builder, llvm::Value* value,
                           llvm::Value* source) const override {
    return value;
  }
  llvm::Value* EmitSharedMemory(llvm::IRBuilderBase& builder) const override {
    return Read(builder, builder.getPtrTy(), offsetof(Gang, shared));
  }

 private:
  static llvm::Value* Read(llvm::IRBuilderBase& builder, llvm::Type* type, size_t offset) {
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    llvm::CallInst* gang =
        builder.CreateCall(module.getOrInsertFunction(kGangFunction, builder.getPtrTy()));
    gang->getCalledFunction()->addFnAttr(codegen::kProvidedAttribute);
    gang->setDoesNotAccessMemory();
    return builder.CreateLoad(type, builder.CreatePtrAdd(gang, builder.getInt64(offset)));
  }
};

class SoloTarget final : public plugins::Target {
 public:
  explicit SoloTarget(std::string folder) : folder_(std::move(folder)) {}

  llvm::StringRef Name() const override { return kName; }
  llvm::StringRef Description() const override {
    return "gangs of one thread, with separate memory";
  }
  bool Claims(llvm::StringRef arch) const override { return arch == kName; }
  absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const override {
    return arch.str();
  }
  std::vector<std::string> Archs() const override { return {kName}; }
  bool HasDeviceCode() const override { return true; }

  absl::StatusOr<std::unique_ptr<llvm::Module>> LinkDeviceCode(
      const plugins::DeviceLink& link) const override {
    const Operations operations;
    auto program = codegen::LinkDeviceProgram(link.bitcode, operations, *link.context, *link.host);
    if (!program) return plugins::ToStatus(program.takeError());
    HETC_RETURN_IF_ERROR(link.run_passes(*program->device));
    codegen::RunPasses(*program->device, "default<O1>", link.host);
    if (llvm::Linker::linkModules(*program->host, std::move(program->device))) {
      return plugins::Failure("cannot link the kernels for 'solo'");
    }
    codegen::AddImage(*program, operations, {.arch = link.arch});
    return std::move(program->host);
  }

  // Libraries share one copy, or use the executable's. Its constructor registers it.
  plugins::LinkInputs InputsForLink(plugins::LinkOutput output,
                                    llvm::StringRef resources) const override {
    if (output == plugins::LinkOutput::kSharedLibrary) return {{folder_ + "/libback_end.so"}};
    return {plugins::WholeArchive(folder_ + "/libback_end.a")};
  }

 private:
  std::string folder_;
};

}  // namespace
}  // namespace solo

extern "C" void hetc_plugin_solo(hetc::plugins::Registrar& registrar) {
  registrar.AddTarget(std::make_unique<solo::SoloTarget>(registrar.Folder() + "/solo"));
}
