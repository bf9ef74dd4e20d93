// The OpenACC offload kind: it has the front ends read directives and lower them to unmapped
// kernels and calls of the runtime.

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "codegen/default_sizes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "openacc/passes.h"
#include "plugins/kinds/kernel_runtime/kernel_runtime.h"
#include "plugins/offload_kind.h"
#include "plugins/plugin.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kDisable = "-fno-openacc";
constexpr llvm::StringLiteral kSizes = "-fopenacc-dim=";
constexpr llvm::StringLiteral kCopyScalars = "-fopenacc-serial-copy";

constexpr std::array kOptions = {
    Option{"-fopenacc", Option::Form::kFlag, "", "Compile OpenACC directives"},
    Option{kDisable, Option::Form::kFlag, "", "Ignore OpenACC directives (the default)"},
    Option{"-acc", Option::Form::kFlag, "", "The same as -fopenacc"},
    Option{"-acc=", Option::Form::kJoined, "<devices>",
           "-fopenacc for a list of 'gpu', 'multicore' and 'host'"},
    Option{kSizes, Option::Form::kJoined, "<g>:<w>:<v>",
           "The gangs, workers and vector length on a GPU, where a directive gives none"},
    Option{kCopyScalars, Option::Form::kFlag, "",
           "Copy back the scalars that 'serial' assigns with no clause, as 'kernels' does"},
};

// As in GCC, an empty field or `-` leaves the choice to the runtime.
absl::Status ParseSizes(llvm::StringRef value, codegen::DefaultSizes& sizes) {
  sizes = {};
  const auto fields = llvm::to_vector(llvm::split(value, ':'));
  for (const auto [level, field] : llvm::enumerate(fields)) {
    const bool is_open = field.empty() || field == "-";
    if (level >= sizes.size() ||
        (!is_open && (field.getAsInteger(10, sizes[level]) || sizes[level] == 0))) {
      return Failure("invalid value '" + value + "' in '" + kSizes + value +
                     "'; use up to three positive numbers, as in 1024:1:128");
    }
  }
  return absl::OkStatus();
}

class OpenAccKind final : public OffloadKind {
 public:
  llvm::StringRef Name() const override { return "openacc"; }
  llvm::StringRef Description() const override { return "OpenACC in C, C++ and Fortran"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }

  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    if (option.spelling == kSizes) return ParseSizes(value, sizes_);
    if (option.spelling == kCopyScalars) {
      copies_serial_scalars_ = true;
      return absl::OkStatus();
    }
    enabled_ = option.spelling != kDisable;
    if (option.form != Option::Form::kJoined) return absl::OkStatus();
    devices_.clear();
    for (llvm::StringRef device : llvm::split(value, ',')) {
      if (device != "gpu" && device != "multicore" && device != "host") {
        return Failure("invalid value '" + device + "' in '-acc=" + value +
                       "'; use 'gpu', 'multicore' or 'host'");
      }
      devices_.push_back(device.str());
    }
    return absl::OkStatus();
  }

  bool IsEnabled() const override { return enabled_; }

  bool Claims(Language language) const override { return IsHostLanguage(language); }

  std::vector<std::string> ChooseArchs(std::vector<std::string> archs,
                                       const ArchSurvey& survey) const override {
    if (archs.empty() && devices_.empty()) return DefaultArchs();
    const bool names_gpu =
        llvm::any_of(archs, [](llvm::StringRef arch) { return arch != kMulticoreArch; });
    if (llvm::is_contained(devices_, "multicore")) archs.push_back(kMulticoreArch.str());
    if (llvm::is_contained(devices_, "gpu") && !names_gpu) {
      const std::vector<std::string> native = survey.NativeArchs();
      std::vector<std::string> portable = survey.PortableArchs();
      // Unlike PTX, such code is for one processor, and needs ROCm.
      llvm::erase_if(portable, [](llvm::StringRef arch) { return arch.starts_with("gfx"); });
      llvm::append_range(archs, native.empty() ? portable : native);
    }
    return archs;
  }

  std::vector<std::string> IncludeFolders(llvm::StringRef resources) const override {
    return {(resources + "/include").str()};
  }

  Words FlagsForOtherPasses() const override { return {"-D_OPENACC=202211"}; }

  void AddHooks(frontend::Hooks& hooks) const override {
    hooks.add_acc_lowering = openacc::AddLoweringPasses;
    hooks.copies_serial_scalars = copies_serial_scalars_;
  }

  std::vector<Step> Steps() const override {
    if (sizes_ == codegen::DefaultSizes()) return {};
    return {{"default-sizes", [this](Unit& unit) {
               codegen::SetDefaultSizes(unit.host, sizes_);
               return absl::OkStatus();
             }}};
  }

  const SharedRuntime* Runtime() const override { return &KernelRuntime(); }

 private:
  bool enabled_ = false;
  bool copies_serial_scalars_ = false;
  std::vector<std::string> devices_;  // Of the last -acc=.
  codegen::DefaultSizes sizes_ = {};
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_openacc(hetc::plugins::Registrar& registrar) {
  registrar.AddKind(std::make_unique<hetc::plugins::OpenAccKind>());
}
