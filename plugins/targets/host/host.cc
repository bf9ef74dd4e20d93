// The host's own triple as an arch, such as `x86_64-pc-linux-gnu`. An image is a shared library,
// which libomptarget loads as a device with memory of its own.

#include <memory>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"
#include "plugins/target.h"

namespace hetc::plugins {
namespace {

std::string HostTriple() { return llvm::sys::getDefaultTargetTriple(); }

bool IsHostTriple(llvm::StringRef arch) {
  return llvm::Triple(arch).getArch() == llvm::Triple(HostTriple()).getArch();
}

class SharedLibraryToolchain final : public DeviceToolchain {
 public:
  DeviceCompile Describe(llvm::StringRef arch) const override {
    return {.arch = arch.str(), .triple = arch.str(), .type = kObjectType};
  }

  bool Serves(llvm::StringRef compiled, llvm::StringRef linked) const override {
    return IsHostTriple(compiled);
  }

  // Target regions may call into any of the program's libraries.
  absl::StatusOr<std::vector<File>> MakeImage(ActionBuilder& builder,
                                              const DeviceCode& code) const override {
    if (llvm::is_contained(code.undefined, "__kmpc_target_init")) {
      return Failure("Flang compiles OpenMP target regions only for GPUs, not for '" + code.arch +
                     "'; without that arch they run on the host");
    }
    const File image = builder.NewFile("image", ".so");
    Words command = {LlvmTool("ld.lld"), "-shared", "-Bsymbolic", "--no-undefined",
                     "--eh-frame-hdr",   "-o",      image.path};
    for (const File& object : code.files) command.push_back(object.path);
    command.emplace_back("--as-needed");
    for (const std::string& library : code.libraries) {
      // One may be a script that names another by its file's name alone.
      llvm::append_values(command, "-L", llvm::sys::path::parent_path(library).str(), library);
    }
    llvm::append_range(command, UsersLinkerFlags(code.arch, builder.invocation()));
    HETC_ASSIGN_OR_RETURN(linked, builder.RunTool("linker", code.files, image, command));
    return std::vector{linked};
  }
};

class HostTarget final : public Target {
 public:
  llvm::StringRef Name() const override { return "host"; }
  llvm::StringRef Description() const override { return "the CPU as an OpenMP device"; }

  bool Claims(llvm::StringRef arch) const override { return IsHostTriple(arch); }

  absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const override {
    if (!arch.contains('-') || llvm::Triple(llvm::Triple::normalize(arch)).isOSLinux()) {
      return HostTriple();
    }
    return absl::NotFoundError("unknown offload triple '" + arch.str() + "'");
  }

  std::vector<std::string> Archs() const override { return {HostTriple()}; }

  const DeviceToolchain* ToolchainFor(llvm::StringRef runtime) const override {
    return runtime == "omptarget" ? &toolchain_ : nullptr;
  }

  bool RunsKernels(llvm::StringRef arch) const override { return false; }
  bool HasDeviceCode() const override { return true; }

 private:
  const SharedLibraryToolchain toolchain_;
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_host(hetc::plugins::Registrar& registrar) {
  registrar.AddTarget(std::make_unique<hetc::plugins::HostTarget>());
}
