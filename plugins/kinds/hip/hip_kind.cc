// The HIP offload kind: `.hip` files, and with --hipstdpar all C++ files, for libamdhip64.

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Frontend/Offloading/OffloadWrapper.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FileSystem.h"
#include "plugins/kinds/fat_binary/fat_binary_kind.h"
#include "plugins/status.h"
#include "plugins/toolkits/rocm.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kStandardParallelism = "--hipstdpar";

constexpr std::array kOptions = {
    Option{"--hip-link", Option::Form::kFlag, "", "Link the HIP runtime, whatever the inputs are"},
    Option{kStandardParallelism, Option::Form::kFlag, "",
           "Run C++'s parallel algorithms on the GPU, through rocThrust"},
};

// How the names start by which a relocatable object refers to the fat binary and to its handle.
constexpr llvm::StringLiteral kFatBinarySymbol = "__hip_fatbin";
constexpr llvm::StringLiteral kHandleSymbol = "__hip_gpubin_handle";

unsigned WavefrontSize(llvm::StringRef processor, const Invocation& invocation) {
  const bool is_wide = invocation.Flag("-mwavefrontsize64", "-mno-wavefrontsize64");
  return is_wide ? 64 : DefaultWavefrontSize(processor);
}

absl::Status CheckThrust(const std::string& prefix, const Invocation& invocation) {
  if (invocation.Value("--hipstdpar-path=") || invocation.Value("--hipstdpar-thrust-path=") ||
      llvm::sys::fs::exists(prefix + "/include/thrust")) {
    return absl::OkStatus();
  }
  return Failure("cannot find rocThrust in '" + prefix +
                 "': install ROCm's rocThrust and rocPRIM, or name them with --hipstdpar-path=, "
                 "--hipstdpar-thrust-path= and --hipstdpar-prim-path=");
}

llvm::GlobalVariable* AddVariable(llvm::Module& host, llvm::Constant* value, bool is_constant) {
  return new llvm::GlobalVariable(host, value->getType(), is_constant,
                                  llvm::GlobalValue::InternalLinkage, value, "hip");
}

class HipKind final : public FatBinaryKind {
 public:
  llvm::StringRef Name() const override { return "hip"; }
  llvm::StringRef Description() const override { return "HIP C++ (.hip)"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }

  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    enabled_ = true;
    takes_cxx_ |= option.spelling == kStandardParallelism;
    return absl::OkStatus();
  }

  bool IsEnabled() const override { return enabled_; }
  bool Claims(Language language) const override { return takes_cxx_ && language == Language::kCxx; }
  std::vector<InputType> InputTypes() const override { return {{"hip", {".hip"}, Language::kCxx}}; }

  Words IncludeFolders(llvm::StringRef resources) const override {
    return {(resources + "/include").str()};
  }

  llvm::StringRef RuntimeLibrary() const override { return "amdhip64"; }
  llvm::StringRef FatBinarySection() const override { return ".hip_fatbin"; }

  // A linker cannot read the bitcode of -flto inside a bundle.
  bool Bundles(const Invocation& invocation) const override {
    return !invocation.Flag("--offload-new-driver", "--no-offload-new-driver") &&
           !invocation.Flag("-flto=", "-fno-lto");
  }

  absl::StatusOr<Words> FlagsForPass(llvm::ArrayRef<DeviceCompile> devices,
                                     const DeviceCompile* device,
                                     const Invocation& invocation) const override {
    const std::string& processor = DeviceOrFirst(devices, device).processor;
    // Headers before ROCm 7 need it, and Clang no longer defines it.
    Words flags = {
        "--offload-arch=" + processor,
        "-D__AMDGCN_WAVEFRONT_SIZE=" + std::to_string(WavefrontSize(processor, invocation))};
    if (!invocation.Flag("--no-offload-inc", "--offload-inc")) {
      HETC_ASSIGN_OR_RETURN(prefix, FindHip(invocation));
      llvm::append_values(flags, "--hip-path=" + prefix, "-include", "hetc_hip_supplement.h");
      if (takes_cxx_) HETC_RETURN_IF_ERROR(CheckThrust(prefix, invocation));
    }
    if (takes_cxx_) flags.emplace_back(kStandardParallelism);
    if (device == nullptr && IsRelocatable(invocation) && !Bundles(invocation)) {
      flags.emplace_back("--offload-new-driver");  // It lists offload entries.
    }
    return flags;
  }

  bool Defines(llvm::StringRef symbol) const override {
    return symbol.starts_with(kFatBinarySymbol) || symbol.starts_with(kHandleSymbol);
  }

  absl::Status Register(llvm::Module& host, const LinkedImages& linked) const override {
    llvm::GlobalVariable* fat_binary = nullptr;
    llvm::GlobalVariable* handle = nullptr;
    if (linked.has_entries) {
      HETC_RETURN_IF_ERROR(ToStatus(llvm::offloading::wrapHIPBinary(
          host, FatBinaryOf(linked), llvm::offloading::getOffloadEntryArray(host))));
      fat_binary = host.getNamedGlobal(".fatbin_image");
      handle = host.getNamedGlobal(".hip.binary_handle");
    } else {
      llvm::LLVMContext& context = host.getContext();
      fat_binary =
          AddVariable(host, llvm::ConstantDataArray::get(context, FatBinaryOf(linked)), true);
      fat_binary->setSection(FatBinarySection());
      handle = AddVariable(host, llvm::Constant::getNullValue(llvm::PointerType::get(context, 0)),
                           false);
    }
    fat_binary->setAlignment(llvm::Align(4096));
    for (const std::string& name : linked.undefined) {
      if (host.getNamedValue(name) != nullptr) continue;
      llvm::GlobalAlias::create(llvm::GlobalValue::ExternalLinkage, name,
                                name.starts_with(kHandleSymbol) ? handle : fat_binary)
          ->setVisibility(llvm::GlobalValue::HiddenVisibility);
    }
    return absl::OkStatus();
  }

 private:
  bool enabled_ = false;
  bool takes_cxx_ = false;
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_hip(hetc::plugins::Registrar& registrar) {
  registrar.AddKind(std::make_unique<hetc::plugins::HipKind>());
}
