// The `gfxNNN` archs, as target IDs such as `gfx90a:xnack+`. An image is a code object, and a fat
// binary a bundle of them.

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "clang/Basic/TargetID.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/TargetParser.h"
#include "plugins/bundle.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"
#include "plugins/target.h"
#include "plugins/targets/amdgpu/code_object.h"
#include "plugins/toolkits/rocm.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kTriple = amdgpu::kTriple;
constexpr unsigned kPageSize = 4096;  // The runtime maps code objects where they lie.

constexpr llvm::StringLiteral kCodeObjectVersion = "-mcode-object-version=";
constexpr llvm::StringLiteral kFineGrained = "-fatomic-fine-grained-memory";
constexpr llvm::StringLiteral kNotFineGrained = "-fno-atomic-fine-grained-memory";
constexpr llvm::StringLiteral kRemote = "-fatomic-remote-memory";
constexpr llvm::StringLiteral kNotRemote = "-fno-atomic-remote-memory";

// They are Clang's too, but the device link of kernels gets only the options of plugins.
constexpr Option kOptions[] = {
    {"--rocm-path=", Option::Form::kJoined, "<dir>", "Where ROCm is"},
    {"--rocm-device-lib-path=", Option::Form::kJoined, "<dir>", "The folder with ocml.bc"},
    {kCodeObjectVersion, Option::Form::kJoined, "<4|5|6>", "The format of AMD's code objects"},
    {kFineGrained, Option::Form::kFlag, "", "Atomics may be on pinned or hipMallocManaged memory"},
    {kNotFineGrained, Option::Form::kFlag, "", "They are not (default)"},
    {kRemote, Option::Form::kFlag, "", "Atomics may be on the memory of the host or another GPU"},
    {kNotRemote, Option::Form::kFlag, "", "They are not (default)"},
};

// The uses of those options.
class TakenOptions final : public Invocation {
 public:
  void Add(llvm::StringRef name, llvm::StringRef value) { uses_.emplace_back(name, value); }

  Words Values(llvm::StringRef name) const override {
    Words values;
    for (const auto& [used, value] : uses_) {
      if (used == name) values.push_back(value);
    }
    return values;
  }

  llvm::StringRef LastOf(llvm::ArrayRef<llvm::StringRef> names) const override {
    for (const auto& use : llvm::reverse(uses_)) {
      if (llvm::is_contained(names, use.first)) return use.first;
    }
    return {};
  }

 private:
  std::vector<std::pair<llvm::StringRef, std::string>> uses_;
};

llvm::StringRef ProcessorOf(llvm::StringRef arch) { return arch.split(':').first; }

// Nothing unless `arch` is a valid target ID. Clang's functions take no other.
std::optional<std::string> CanonicalTargetId(llvm::StringRef arch) {
  if (arch.contains("::") || arch.ends_with(":")) return std::nullopt;
  llvm::StringMap<bool> features;
  const auto processor = clang::parseTargetID(llvm::Triple(kTriple), arch, &features);
  if (!processor) return std::nullopt;
  return clang::getCanonicalTargetID(*processor, features);
}

// As LLVM spells them: "+xnack" for "gfx90a:xnack+".
std::string FeaturesOf(llvm::StringRef arch) {
  Words features;
  for (const llvm::StringRef feature : llvm::drop_begin(llvm::split(arch, ':'))) {
    features.push_back((feature.take_back() + feature.drop_back()).str());
  }
  return llvm::join(features, ",");
}

absl::StatusOr<amdgpu::Settings> SettingsFor(llvm::StringRef arch, const Invocation& options) {
  const llvm::StringRef processor = ProcessorOf(arch);
  const bool is_generic = processor.ends_with("-generic");
  // The oldest that has the processor and sizes the stack at launch, so that most ROCms load it.
  const unsigned version =
      std::stoi(options.Value(kCodeObjectVersion).value_or(is_generic ? "6" : "5"));
  if (is_generic && version < 6) {
    return Failure("the arch '" + arch + "' needs '" + kCodeObjectVersion + "6'");
  }
  return amdgpu::Settings{.processor = processor.str(),
                          .features = FeaturesOf(arch),
                          .wavefront_size = DefaultWavefrontSize(arch),
                          .code_object_version = version,
                          .has_fine_grained_memory = options.Flag(kFineGrained, kNotFineGrained),
                          .has_remote_memory = options.Flag(kRemote, kNotRemote),
                          .libraries = FindRocmDeviceLibraries(options)};
}

// As libomptarget takes them: one code object for each arch.
class CodeObjectToolchain : public DeviceToolchain {
 public:
  DeviceCompile Describe(llvm::StringRef arch) const override {
    return {.arch = arch.str(),
            .triple = kTriple.str(),
            .processor = arch.str(),
            .features = FeaturesOf(arch),
            .type = kObjectType,
            .links_bitcode = true};
  }

  absl::StatusOr<Words> FlagsForPass(llvm::StringRef arch,
                                     const Invocation& invocation) const override {
    Words flags;
    if (const auto version = invocation.Value(kCodeObjectVersion)) {
      flags.push_back(kCodeObjectVersion.str() + *version);
    }
    if (invocation.Flag(kFineGrained, kNotFineGrained)) flags.push_back(kFineGrained.str());
    if (invocation.Flag(kRemote, kNotRemote)) flags.push_back(kRemote.str());
    if (invocation.Flag("--no-offloadlib", "--offloadlib")) return flags;
    const absl::StatusOr<std::string> folder = FindRocmDeviceLibraries(invocation);
    if (!folder.ok()) {
      return Failure(MessageOf(folder.status()) + ", or build without them with -nogpulib");
    }
    // Flang knows only the second, and looks in its amdgcn/bitcode.
    llvm::append_values(flags, "--rocm-device-lib-path=" + *folder,
                        "--rocm-path=" + *folder + "/../..");
    return flags;
  }

  bool Serves(llvm::StringRef compiled, llvm::StringRef linked) const override {
    // They may be spelled as an object has them.
    return CanonicalTargetId(compiled) && CanonicalTargetId(linked) &&
           clang::isCompatibleTargetID(compiled, linked);
  }

  absl::StatusOr<std::vector<File>> MakeImage(ActionBuilder& builder,
                                              const DeviceCode& code) const override {
    const File image = builder.NewFile("image", ".out");
    Words command = amdgpu::LinkerCommand(image.path);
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
  llvm::StringRef Description() const override { return "AMD GPUs, through the HIP runtime"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }

  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    if (option.spelling == kCodeObjectVersion && !llvm::is_contained({"4", "5", "6"}, value)) {
      return Failure("invalid value '" + value + "' in '" + kCodeObjectVersion + value +
                     "'; use 4, 5 or 6");
    }
    options_.Add(option.spelling, value);
    return absl::OkStatus();
  }

  bool Claims(llvm::StringRef arch) const override { return arch.starts_with("gfx"); }

  absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const override {
    if (llvm::AMDGPU::parseArchAMDGCN(ProcessorOf(arch)) == llvm::AMDGPU::GK_NONE) {
      return absl::NotFoundError("unknown AMD arch '" + arch.str() + "'");
    }
    if (const std::optional<std::string> canonical = CanonicalTargetId(arch)) return *canonical;
    const auto known =
        clang::getAllPossibleTargetIDFeatures(llvm::Triple(kTriple), ProcessorOf(arch));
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
    // Many processors have a GPU in them, whose owners do not compute on it.
    if (!FindRocmDeviceLibraries(options_).ok() && !FindHip(options_).ok()) return {};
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

  // ROCm 5 supports no earlier generation.
  bool RunsKernels(llvm::StringRef arch) const override {
    return llvm::AMDGPU::getIsaVersion(ProcessorOf(arch)).Major >= 9;
  }
  bool HasDeviceCode() const override { return true; }

  absl::StatusOr<std::unique_ptr<llvm::Module>> LinkDeviceCode(
      const DeviceLink& link) const override {
    HETC_ASSIGN_OR_RETURN(settings, SettingsFor(link.arch, options_));
    return amdgpu::BuildImage(link, settings);
  }

 private:
  TakenOptions options_;
  const CodeObjectToolchain code_objects_;
  const HipToolchain bundles_{*this};
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_amdgpu(hetc::plugins::Registrar& registrar) {
  registrar.AddTarget(std::make_unique<hetc::plugins::AmdgpuTarget>());
}
