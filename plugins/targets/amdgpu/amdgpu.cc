// The `gfxNNN` archs, as target IDs such as `gfx90a:xnack+`. An image is a code object, and a fat
// binary a bundle of them.

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "clang/Basic/TargetID.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"
#include "plugins/bundle.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"
#include "plugins/target.h"
#include "plugins/toolkits/rocm.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kTriple = "amdgcn-amd-amdhsa";
constexpr unsigned kPageSize = 4096;  // The runtime maps code objects where they lie.

llvm::StringRef ProcessorOf(llvm::StringRef arch) { return arch.split(':').first; }

// As libomptarget takes them: one code object for each arch.
class CodeObjectToolchain : public DeviceToolchain {
 public:
  DeviceCompile Describe(llvm::StringRef arch) const override {
    Words features;
    for (const llvm::StringRef feature : llvm::drop_begin(llvm::split(arch, ':'))) {
      features.push_back((feature.take_back() + feature.drop_back()).str());
    }
    return {.arch = arch.str(),
            .triple = kTriple.str(),
            .processor = arch.str(),
            .features = llvm::join(features, ","),
            .type = kObjectType,
            .links_bitcode = true};
  }

  absl::StatusOr<Words> FlagsForPass(llvm::StringRef arch,
                                     const Invocation& invocation) const override {
    if (invocation.Flag("--no-offloadlib", "--offloadlib")) return Words();
    HETC_ASSIGN_OR_RETURN(folder, FindRocmDeviceLibraries(invocation));
    // Flang knows only the second, and looks in its amdgcn/bitcode.
    return Words{"--rocm-device-lib-path=" + folder, "--rocm-path=" + folder + "/../.."};
  }

  bool Serves(llvm::StringRef compiled, llvm::StringRef linked) const override {
    return clang::isCompatibleTargetID(compiled, linked);
  }

  absl::StatusOr<std::vector<File>> MakeImage(ActionBuilder& builder,
                                              const DeviceCode& code) const override {
    const File image = builder.NewFile("image", ".out");
    Words command = {LlvmTool("ld.lld"), "-m", "elf64_amdgpu", "--no-undefined",
                     "-shared",          "-o", image.path};
    for (const File& object : code.files) command.push_back(object.path);
    llvm::append_range(command, UsersLinkerFlags(code.arch, builder.invocation()));
    HETC_ASSIGN_OR_RETURN(linked, builder.RunTool("linker", code.files, image, command));
    return std::vector{linked};
  }
};

class HipToolchain final : public CodeObjectToolchain {
 public:
  explicit HipToolchain(const Plugin& bundler) : bundler_(bundler) {}

  std::string FatBinarySuffix() const override { return ".hipfb"; }

  absl::StatusOr<File> MakeFatBinary(ActionBuilder& builder,
                                     llvm::ArrayRef<File> images) const override {
    Words archs;
    for (const File& image : images) archs.push_back(image.arch);
    return builder.RunJob("fat-binary", images, builder.NewFile("hip-fatbin", FatBinarySuffix()),
                          bundler_, archs);
  }

  absl::StatusOr<LinkInputs> InputsForLink(LinkOutput output, llvm::StringRef resources,
                                           const Invocation& invocation) const override {
    if (output == LinkOutput::kObject || invocation.Has("-no-hip-rt")) return LinkInputs();
    HETC_ASSIGN_OR_RETURN(prefix, FindHip(invocation));
    if (prefix == "/usr") return LinkInputs{.flags = {"-lamdhip64"}};
    return LinkInputs{.flags = {"-L" + prefix + "/lib", "-rpath", prefix + "/lib", "-lamdhip64"}};
  }

 private:
  const Plugin& bundler_;
};

class AmdgpuTarget final : public Target {
 public:
  llvm::StringRef Name() const override { return "amdgpu"; }
  llvm::StringRef Description() const override { return "AMD GPUs, for HIP and OpenMP"; }

  bool Claims(llvm::StringRef arch) const override { return arch.starts_with("gfx"); }

  absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const override {
    if (llvm::AMDGPU::parseArchAMDGCN(ProcessorOf(arch)) == llvm::AMDGPU::GK_NONE) {
      return absl::NotFoundError("unknown AMD arch '" + arch.str() + "'");
    }
    const llvm::Triple triple(kTriple);
    llvm::StringMap<bool> features;
    if (!arch.contains("::") && !arch.ends_with(":")) {
      if (const auto processor = clang::parseTargetID(triple, arch, &features)) {
        return clang::getCanonicalTargetID(*processor, features);
      }
    }
    const auto known = clang::getAllPossibleTargetIDFeatures(triple, ProcessorOf(arch));
    return Failure("invalid target ID '" + arch + "': " + ProcessorOf(arch) +
                   (known.empty() ? " has no features"
                                  : " takes ':" + llvm::join(known, "+', ':") +
                                        "+', or the same with '-', once each"));
  }

  std::vector<std::string> Archs() const override {
    llvm::SmallVector<llvm::StringRef> names;
    llvm::AMDGPU::fillValidArchListAMDGCN(names);
    llvm::erase_if(names, [&](llvm::StringRef name) { return !Claims(name); });
    return {names.begin(), names.end()};
  }

  std::vector<std::string> NativeArchs() const override {
    std::vector<std::string> archs = InstalledAmdArchs();
    llvm::erase_if(archs, [&](const std::string& arch) { return !Canonicalize(arch).ok(); });
    return archs;
  }

  // Clang's and hipcc's default.
  std::string PortableArch() const override { return "gfx906"; }

  absl::Status CheckArchs(llvm::ArrayRef<std::string> archs) const override {
    const auto pair = clang::getConflictTargetIDCombination({archs.begin(), archs.end()});
    if (!pair) return absl::OkStatus();
    return Failure("the archs '" + pair->first + "' and '" + pair->second +
                   "' conflict: name a feature in all of a processor's target IDs, or in none");
  }

  const DeviceToolchain* ToolchainFor(llvm::StringRef runtime) const override {
    if (runtime == "amdhip64") return &bundles_;
    return runtime == "omptarget" ? &code_objects_ : nullptr;
  }

  // Bundles its inputs, whose archs are its arguments.
  absl::Status RunJob(const Job& job) const override {
    std::vector<BundleEntry> entries = {
        {{kHostBundle.str(), "x86_64-unknown-linux-gnu"}, "/dev/null"}};
    for (const auto& [arch, path] : llvm::zip(job.arguments, job.inputs)) {
      entries.push_back({{"hipv4", kTriple.str(), arch}, path});
    }
    return WriteBundle(entries, "o", job.output, job.invocation, kPageSize);
  }

  bool RunsKernels(llvm::StringRef arch) const override { return false; }
  bool HasDeviceCode() const override { return true; }

 private:
  const CodeObjectToolchain code_objects_;
  const HipToolchain bundles_{*this};
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_amdgpu(hetc::plugins::Registrar& registrar) {
  registrar.AddTarget(std::make_unique<hetc::plugins::AmdgpuTarget>());
}
