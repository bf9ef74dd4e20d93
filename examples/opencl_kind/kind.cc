// The offload kind for OpenCL C: it takes .cl files, and with -fopencl gives C and C++ files the
// header that runs their kernels.

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels.h"
#include "plugins/kinds/kernel_runtime/kernel_runtime.h"
#include "plugins/offload_kind.h"

namespace opencl {
namespace {

namespace plugins = hetc::plugins;
using plugins::Language;
using plugins::Option;

constexpr char kArch[] = "emu";

constexpr std::array kOptions = {
    Option{"-fopencl", Option::Form::kFlag, "", "Let C and C++ run .cl kernels, by <hetc_cl.h>"},
    // Clang would take the C files of the command for OpenCL C too.
    Option{"-cl-std=", Option::Form::kJoined, "<version>", "The version of OpenCL C in .cl files"},
};

// The IR of C and C++ has no such note.
absl::Status EmbedIfOpenCl(plugins::Unit& unit) {
  if (unit.host.getNamedMetadata("opencl.ocl.version") == nullptr) return absl::OkStatus();
  return EmbedKernels(unit.host);
}

class OpenClKind final : public plugins::OffloadKind {
 public:
  explicit OpenClKind(std::string folder) : folder_(std::move(folder)) {}

  llvm::StringRef Name() const override { return "opencl"; }
  llvm::StringRef Description() const override { return "OpenCL C kernels, on emu"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }
  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    if (option.form == Option::Form::kFlag) {
      enabled_ = true;
    } else {
      flags_.push_back((option.spelling + value).str());
    }
    return absl::OkStatus();
  }

  std::vector<plugins::InputType> InputTypes() const override {
    return {{.name = "cl", .suffixes = {".cl"}, .flags = flags_}};
  }
  bool IsEnabled() const override { return enabled_; }
  bool Claims(Language language) const override {
    return language == Language::kC || language == Language::kCxx;
  }

  std::vector<std::string> ChooseArchs(std::vector<std::string> archs,
                                       const plugins::ArchSurvey& survey) const override {
    archs.emplace_back(kArch);
    return archs;
  }

  std::vector<std::string> IncludeFolders(llvm::StringRef resources) const override {
    return {folder_, (resources + "/include").str()};
  }
  std::vector<plugins::Step> Steps() const override { return {{"embed", EmbedIfOpenCl}}; }

  const plugins::SharedRuntime* Runtime() const override { return &plugins::KernelRuntime(); }
  plugins::LinkInputs InputsForLink(plugins::LinkOutput output,
                                    llvm::StringRef resources) const override {
    return {.runtime = plugins::WholeArchive(folder_ + "/liblaunch.a")};
  }

 private:
  std::string folder_;
  // Clang's own way of including its base header fails under -save-temps.
  std::vector<std::string> flags_ = {"-cl-no-stdinc",
                                     "-Xclang",
                                     "-fdeclare-opencl-builtins",
                                     "-include",
                                     folder_ + "/cl_builtins.h",
                                     "-fgnu89-inline",
                                     "-Wno-psabi"};
  bool enabled_ = false;
};

}  // namespace
}  // namespace opencl

extern "C" void hetc_plugin_opencl(hetc::plugins::Registrar& registrar) {
  registrar.AddKind(std::make_unique<opencl::OpenClKind>(registrar.Folder() + "/opencl"));
}
