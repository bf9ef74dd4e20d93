// The `sm_NN` archs. An image holds PTX, and a cubin if there is a toolkit to make one.

#include <memory>

#include "plugins/status.h"
#include "plugins/target.h"
#include "plugins/targets/nvptx/nvptx_toolchain.h"
#include "plugins/targets/nvptx/ptx.h"
#include "plugins/toolkits/cuda_toolkit.h"

namespace hetc::plugins {
namespace {

struct Arch {
  llvm::StringLiteral name;
  // The oldest that has it, so that older drivers take the PTX. Without one it runs no kernels, and
  // is only for device passes.
  unsigned ptx_version = 0;
};

// Kernels run from Volta on: locks need threads that make progress on their own.
constexpr Arch kArchs[] = {
    {"sm_70", 70},  {"sm_72", 70},  {"sm_75", 70},  {"sm_80", 70},  {"sm_86", 71},
    {"sm_87", 74},  {"sm_89", 78},  {"sm_90", 78},  {"sm_100", 86}, {"sm_103", 88},
    {"sm_110", 90}, {"sm_120", 87}, {"sm_121", 88}, {"sm_50"},      {"sm_52"},
    {"sm_53"},      {"sm_60"},      {"sm_61"},      {"sm_62"},      {"sm_90a"},
    {"sm_100a"},    {"sm_103a"},    {"sm_110a"},    {"sm_120a"},    {"sm_121a"}};

constexpr Option kOptions[] = {
    {"--cuda-path=", Option::Form::kJoined, "<dir>", "The CUDA toolkit, or 'none'"},
    {"-Xcuda-ptxas", Option::Form::kSeparate, "<arg>", "Pass <arg> to ptxas"},
};

const Arch* FindArch(llvm::StringRef name) {
  const Arch* arch = llvm::find_if(kArchs, [&](const Arch& known) { return known.name == name; });
  return arch != std::end(kArchs) ? arch : nullptr;
}

class NvptxTarget : public Target {
 public:
  llvm::StringRef Name() const override { return "nvptx"; }
  llvm::StringRef Description() const override { return "NVIDIA GPUs, through the CUDA driver"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }

  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    if (option.spelling == kOptions[0].spelling) {
      cuda_path_ = value;
    } else {
      ptxas_options_.push_back(value.str());
    }
    return absl::OkStatus();
  }

  bool Claims(llvm::StringRef arch) const override { return arch.starts_with("sm_"); }

  absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const override {
    if (FindArch(arch) != nullptr) return arch.str();
    return absl::NotFoundError("unknown NVIDIA arch '" + arch.str() + "'");
  }

  std::vector<std::string> Archs() const override {
    std::vector<std::string> names;
    for (const Arch& arch : kArchs) names.push_back(arch.name.str());
    return names;
  }

  std::vector<std::string> NativeArchs() const override {
    std::vector<std::string> archs = InstalledNvidiaArchs();
    llvm::erase_if(archs, [](const std::string& arch) { return FindArch(arch) == nullptr; });
    return archs;
  }

  std::string PortableArch() const override { return kPortableNvidiaArch.str(); }

  const DeviceToolchain* ToolchainFor(llvm::StringRef runtime) const override {
    return NvptxToolchainFor(runtime);
  }

  bool RunsKernels(llvm::StringRef arch) const override {
    return FindArch(arch) != nullptr && FindArch(arch)->ptx_version != 0;
  }
  bool HasDeviceCode() const override { return true; }

  absl::StatusOr<std::unique_ptr<llvm::Module>> LinkDeviceCode(
      const DeviceLink& link) const override {
    std::optional<CudaToolkit> toolkit;
    HETC_RETURN_IF_ERROR(ToStatus(CudaToolkit::Find(cuda_path_).moveInto(toolkit)));
    const NvidiaGpu gpu;
    auto program = codegen::LinkDeviceProgram(link.bitcode, gpu, *link.context, *link.host);
    if (!program) return ToStatus(program.takeError());
    HETC_RETURN_IF_ERROR(link.run_passes(*program->device));
    llvm::Expected<std::string> ptx = CompileToPtx(
        *program, link.arch, FindArch(link.arch)->ptx_version, toolkit ? toolkit->Libdevice() : "");
    if (!ptx) return ToStatus(ptx.takeError());
    if (link.prints_assembly) llvm::errs() << *ptx;
    std::string cubin;
    if (toolkit && !program->kernels.empty()) {
      HETC_RETURN_IF_ERROR(ToStatus(toolkit->Assemble(*ptx, link, ptxas_options_).moveInto(cubin)));
    }
    codegen::AddImage(*program, gpu, {link.arch, cubin, *ptx});
    return std::move(program->host);
  }

 private:
  std::string cuda_path_;
  std::vector<std::string> ptxas_options_;
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_nvptx(hetc::plugins::Registrar& registrar) {
  registrar.AddTarget(std::make_unique<hetc::plugins::NvptxTarget>());
}
